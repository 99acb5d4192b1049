// The arithmetic of a camera that circles its target with +Y up.

import type { Camera, Point, Size, Vec3 } from "./protocol.js";

/** Angles are radians. An orthographic camera's `fov` is the one that spans its height. */
export interface Pose {
    theta: number; // from +Z towards +X
    phi: number; // down from +Y
    radius: number;
    fov: number;
    x: number; // the target
    y: number;
    z: number;
}

/** Takes a point to homogeneous coordinates: the columns for x, y and 1. */
export type Homography = readonly [Vec3, Vec3, Vec3];

export const DEGREE = Math.PI / 180;
/** Straight above or below its target, a camera's right-hand direction is undefined. */
export const POLE_MARGIN = 0.01;
// A flat picture turned further than this no longer passes for the model.
const WARP_TURN_LIMIT = 0.4;
const ORIGIN: Vec3 = [0, 0, 0];

export function clamp(value: number, low: number, high: number): number {
    return Math.min(Math.max(value, low), high);
}

/** The same angle, within half a turn of `near`. */
export function angleNear(angle: number, near: number): number {
    return angle - 2 * Math.PI * Math.round((angle - near) / (2 * Math.PI));
}

export function along(point: Vec3, direction: Vec3, length: number): Vec3 {
    return [
        point[0] + direction[0] * length,
        point[1] + direction[1] * length,
        point[2] + direction[2] * length,
    ];
}

export function dot([a, b, c]: Vec3, [x, y, z]: Vec3): number {
    return a * x + b * y + c * z;
}

function cross([a, b, c]: Vec3, [x, y, z]: Vec3): Vec3 {
    return [b * z - c * y, c * x - a * z, a * y - b * x];
}

function direction(theta: number, phi: number): Vec3 {
    const level = Math.sin(phi);
    return [level * Math.sin(theta), Math.cos(phi), level * Math.cos(theta)];
}

function axesOf({ theta, phi }: Pose): Record<"right" | "up" | "back", Vec3> {
    return {
        right: direction(theta + Math.PI / 2, Math.PI / 2),
        up: direction(theta, phi - Math.PI / 2),
        back: direction(theta, phi),
    };
}

export function targetOf({ x, y, z }: Pose): Vec3 {
    return [x, y, z];
}

/** How much of the target's plane the picture spans, from top to bottom. */
function heightOf({ radius, fov }: Pose): number {
    return 2 * radius * Math.tan(fov / 2);
}

export function poseOf({ position, target, fov, up, projection, height }: Camera): Pose {
    const [dx, dy, dz] = along(position, target, -1);
    const radius = Math.hypot(dx, dy, dz);
    const phi = Math.atan2(Math.hypot(dx, dz), dy);
    // From straight above or below, only the picture's own up gives a heading.
    const atPole = up && Math.sin(phi) < POLE_MARGIN / 2;
    const theta = atPole ? Math.atan2(-dy * up[0], -dy * up[2]) : Math.atan2(dx, dz);
    const flatHeight = projection === "orthographic" ? height : undefined;
    const span = flatHeight ? 2 * Math.atan(flatHeight / (2 * radius)) : fov * DEGREE;
    const [x, y, z] = target;
    return { theta, phi, radius, fov: span, x, y, z };
}

/** The fields that move a camera such as `like` to the pose. */
export function cameraOf(pose: Pose, like: Camera): Partial<Camera> {
    // A millionth of the distance cannot be seen, and keeps messages and URLs short.
    const digits = clamp(6 - Math.floor(Math.log10(pose.radius)), 0, 20);
    const short = (value: number): number => Number(value.toFixed(digits));
    const point = ([x, y, z]: Vec3): Vec3 => [short(x), short(y), short(z)];
    return {
        position: point(along(targetOf(pose), axesOf(pose).back, pose.radius)),
        target: point(targetOf(pose)),
        ...(like.projection === "orthographic"
            ? { height: short(heightOf(pose)) }
            : { fov: Number((pose.fov / DEGREE).toFixed(4)) }),
        ...(like.up && { up: [0, 1, 0] }),
    };
}

/** Slides sideways, so that the target's plane moves right and down by so many picture heights. */
export function pan(pose: Pose, right: number, down: number): Pose {
    const axes = axesOf(pose);
    const height = heightOf(pose);
    const slid = along(targetOf(pose), axes.right, -right * height);
    const [x, y, z] = along(slid, axes.up, down * height);
    return { ...pose, x, y, z };
}

/** Where a point is in a picture of that shape, from 0 to 1 from its top left, unless behind it. */
export function project(camera: Camera, aspect: number, point: Vec3): Point | undefined {
    const pose = poseOf(camera);
    const offset = along(point, camera.position, -1);
    const sight = along(camera.position, camera.target, -1);
    const back = along(ORIGIN, sight, 1 / pose.radius);
    const side = camera.up ? cross(camera.up, back) : axesOf(pose).right;
    const right = along(ORIGIN, side, 1 / Math.hypot(...side));
    const depth = -dot(offset, back);
    const height = heightOf(
        camera.projection === "orthographic" ? pose : { ...pose, radius: depth },
    );
    if (depth <= 0) return undefined;
    return [
        0.5 + dot(offset, right) / (height * aspect),
        0.5 - dot(offset, cross(back, right)) / height,
    ];
}

export interface Exposure {
    pose: Pose;
    /** Width over height. */
    aspect: number;
    isOrthographic: boolean;
}

/**
 * Where the pixels of a picture, stretched over a box, go when seen from another pose. The picture
 * is taken to lie in a plane that faces its camera, `lift` in front of its target.
 */
export function warp(from: Exposure, to: Pose, [width, height]: Size, lift: number): Homography {
    const old = from.pose;
    const ease = (turn: number): number => WARP_TURN_LIMIT * Math.tanh(turn / WARP_TURN_LIMIT);
    const theta = old.theta + ease(angleNear(to.theta - old.theta, 0));
    const next = axesOf({ ...to, theta, phi: old.phi + ease(to.phi - old.phi) });
    const focal = height / heightOf(to);
    // `offset` is from the new target, and `weight` is 1 for a point or 0 for a direction.
    const toPixels = (offset: Vec3, weight: number): Vec3 => {
        const w = weight - (from.isOrthographic ? 0 : dot(offset, next.back) / to.radius);
        const x = (w * width) / 2 + focal * dot(offset, next.right);
        return [x, (w * height) / 2 - focal * dot(offset, next.up), w];
    };
    const { right, up, back } = axesOf(old);
    const ahead = Math.min(lift, old.radius / 2, to.radius / 2);
    const tall = heightOf(old) * (from.isOrthographic ? 1 : 1 - ahead / old.radius);
    const wide = tall * from.aspect;
    const centre = along(along(targetOf(old), targetOf(to), -1), back, ahead);
    return [
        toPixels(along(ORIGIN, right, wide / width), 0),
        toPixels(along(ORIGIN, up, -tall / height), 0),
        toPixels(along(along(centre, right, -wide / 2), up, tall / 2), 1),
    ];
}

export function warpPoint([across, down, corner]: Homography, [x, y]: Point): Point {
    const [u, v, w] = along(along(corner, across, x), down, y);
    return [u / w, v / w];
}
