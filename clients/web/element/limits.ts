// Where the camera may go: what the attributes say, within what the product allows.

import { along, angleNear, clamp, DEGREE, POLE_MARGIN, type Pose } from "../client/camera.js";
import type { Box, Range, Scene } from "../client/product.js";

export type Limits = Record<keyof Pose, Range>;

export const POSE_FIELDS = ["theta", "phi", "radius", "fov", "x", "y", "z"] as const;

const ANY: Range = [-Infinity, Infinity];
const CLEARANCE = 1.1; // of the model's bounding sphere

export function mapPose<T>(value: (field: keyof Pose) => T): Record<keyof Pose, T> {
    const entries = POSE_FIELDS.map((field) => [field, value(field)]);
    return Object.fromEntries(entries) as Record<keyof Pose, T>;
}

export function boundingRadius({ min, max }: Box): number {
    return Math.hypot(...along(max, min, -1)) / 2;
}

function boxRanges({ min, max }: Box): Pick<Limits, "x" | "y" | "z"> {
    return { x: [min[0], max[0]], y: [min[1], max[1]], z: [min[2], max[2]] };
}

function productLimits({ product }: Scene): Partial<Limits> {
    const { azimuth, polar, distance, fov, target } = product.cameraLimits ?? {};
    const radians = (range?: Range): Range | undefined =>
        range && [range[0] * DEGREE, range[1] * DEGREE];
    const angles = { theta: radians(azimuth), phi: radians(polar), fov: radians(fov) };
    return { ...angles, radius: distance, ...(target && boxRanges(target)) };
}

/** `starts` are cameras that the page or the product has set, which automatic limits take in. */
export function limitsOf(
    scene: Scene,
    starts: Pose[],
    least: Partial<Pose>,
    most: Partial<Pose>,
): Limits {
    const product = productLimits(scene);
    const usual: Limits = {
        theta: ANY,
        phi: [22.5 * DEGREE, 157.5 * DEGREE],
        radius: [CLEARANCE * boundingRadius(scene.bounds), 0],
        fov: [12 * DEGREE, 0],
        ...boxRanges(scene.bounds),
    };
    const possible: Partial<Limits> = {
        phi: [POLE_MARGIN, Math.PI - POLE_MARGIN],
        radius: [1e-4 * boundingRadius(scene.bounds), Infinity],
        fov: [0.1 * DEGREE, 175 * DEGREE],
    };
    return mapPose((field) => {
        const values = starts.map((pose) => pose[field]);
        const [low, high] = product[field] ?? [
            Math.min(usual[field][0], ...values),
            Math.max(usual[field][1], ...values),
        ];
        const allow = (value: number): number =>
            clamp(clamp(value, ...(product[field] ?? ANY)), ...(possible[field] ?? ANY));
        const top = most[field] ?? Math.max(high, least[field] ?? high);
        return [allow(Math.min(least[field] ?? low, top)), allow(top)];
    });
}

export function within(pose: Pose, limits: Limits): Pose {
    return mapPose((field) => clamp(pose[field], ...limits[field]));
}

/** The same pose, in the turn that the azimuth's limits are given in, or else the one of `near`. */
export function unwound(pose: Pose, { theta: [low, high] }: Limits, near: number): Pose {
    const middle = (low + high) / 2;
    return { ...pose, theta: angleNear(pose.theta, Number.isFinite(middle) ? middle : near) };
}

/**
 * Magnifies the target's plane. The camera moves as far as it may, and then its lens does the
 * rest; going back, the lens first returns to `restingFov`.
 */
export function zoom(pose: Pose, factor: number, limits: Limits, restingFov: number): Pose {
    const span = Math.tan(pose.fov / 2);
    const fovFor = (tangent: number): number => 2 * Math.atan(tangent);
    const resting = Math.tan(restingFov / 2);
    const eased = clamp(span / factor, Math.min(span, resting), Math.max(span, resting));
    const wanted = (pose.radius * span) / factor;
    const radius = clamp(wanted / eased, ...limits.radius);
    return { ...pose, radius, fov: clamp(fovFor(wanted / radius), ...limits.fov) };
}
