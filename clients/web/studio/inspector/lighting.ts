// The geometry of placing a light about a model.

import type { Camera, Vec3, View } from "../../client";
import { along, angleNear, DEGREE } from "../../client/camera";
import type { Spot } from "./controls/tool";
import type { Fields } from "../../client/protocol";
import type { Extent } from "./model";

/** In degrees: `around` from +Z towards +X, and `up` from the horizon. */
export interface Bearing {
    around: number;
    up: number;
    distance: number;
}

// The defaults of docs/view.md.
const KEY_LUX = 2;
const KEY: Bearing = { around: -15, up: 45, distance: 3 };

export function dot([a, b, c]: Vec3, [x, y, z]: Vec3): number {
    return a * x + b * y + c * z;
}

export function towards(from: Vec3, to: Vec3): Vec3 {
    const offset = along(to, from, -1);
    return along([0, 0, 0], offset, 1 / (Math.hypot(...offset) || 1));
}

/** Rounded far below what can be seen at this distance, so that views stay readable. */
export function tidy([x, y, z]: Vec3, distance: number): Vec3 {
    const digits = Math.min(Math.max(5 - Math.floor(Math.log10(distance)), 0), 20);
    const round = (value: number): number => Number(value.toFixed(digits)) + 0;
    return [round(x), round(y), round(z)];
}

export function wrapped(degrees: number): number {
    return angleNear(degrees * DEGREE, 0) / DEGREE;
}

export function bearingOf(position: Vec3, target: Vec3): Bearing {
    const [x, y, z] = along(position, target, -1);
    const up = Math.atan2(y, Math.hypot(x, z)) / DEGREE;
    return { around: Math.atan2(x, z) / DEGREE, up, distance: Math.hypot(x, y, z) };
}

export function positionOf({ around, up, distance }: Bearing, target: Vec3): Vec3 {
    const [turn, level] = [around * DEGREE, Math.cos(up * DEGREE)];
    const direction = [
        level * Math.sin(turn),
        Math.sin(up * DEGREE),
        level * Math.cos(turn),
    ] as const;
    return tidy(along(target, direction, distance), distance);
}

/** Where a light's reflection in the surface reaches the camera. */
export function mirrored(hit: Spot, camera: Camera, distance: number): Vec3 {
    const isFlat = camera.projection === "orthographic";
    const sight = towards(camera.position, isFlat ? camera.target : hit.position);
    const reflected = along(sight, hit.normal, -2 * dot(sight, hit.normal));
    return tidy(along(hit.position, reflected, distance), distance);
}

/** The intensity that gives the target the light of a default key. */
export function keyIntensity(type: unknown, distance: number, { radius }: Extent): number {
    return type === "sun" ? KEY_LUX : KEY_LUX * Math.max(distance, radius) ** 2;
}

/** A model's light has only a direction. It is moved about the point where that meets the model. */
export function withPivot(own: Fields, { center, radius }: Extent): Fields {
    const { type, position, target } = own as { type: string; position: Vec3; target: Vec3 };
    if (type === "sphere") return { ...own, target: center };
    const direction = towards(position, target);
    const reach = Math.max(dot(along(center, position, -1), direction), radius);
    return { ...own, target: tidy(along(position, direction, reach), reach) };
}

/** What the fields that a light leaves unset come to. `own` holds those of a model's light. */
export function lightDefaults(own: Fields, entry: Fields, extent: Extent): Fields {
    const { center, radius } = extent;
    const isRetyped = entry.type !== undefined && entry.type !== own.type;
    const crossesSun = entry.type === "sun" || own.type === "sun";
    const { color, range, position: place, target: aim, intensity } = own;
    const kept = !isRetyped
        ? own
        : { color, range, target: aim, ...(!crossesSun && { position: place, intensity }) };
    const known = Object.fromEntries(
        Object.entries(kept).filter(([, value]) => value !== undefined),
    );
    const given = { ...known, ...entry };
    const target = (given.target ?? center) as Vec3;
    const position = positionOf({ ...KEY, distance: KEY.distance * radius }, target);
    const { distance } = bearingOf((given.position ?? position) as Vec3, target);
    const covering = Math.asin(radius / Math.max(distance, radius)) / DEGREE;
    const outer = Math.min(1.25 * Math.max(covering, Number(given.innerConeAngle ?? 0)), 90);
    return {
        position,
        target: center,
        color: "#ffffff",
        intensity: keyIntensity(given.type, distance, extent),
        size: 1.5 * radius,
        radius: (given.type === "disc" ? 0.75 : 0.2) * radius,
        outerConeAngle: outer,
        innerConeAngle: 0.8 * Number(given.outerConeAngle ?? outer),
        angle: 0.53,
        range: 0,
        ...known,
        type: own.type ?? "rectangle",
    };
}

/** `around` is from the camera, `strength` in keys, and `size` in radii of the model. */
type Lamp = [around: number, up: number, strength: number, size: [number, number], color?: string];

export const RIGS: Record<string, Record<string, Lamp>> = {
    "Three-point": {
        Key: [-45, 35, 1.2, [1.5, 1.5]],
        Fill: [55, 15, 0.35, [2.5, 2.5]],
        Rim: [155, 40, 1.5, [1, 1]],
    },
    "Edge strips": {
        "Left strip": [-115, 10, 1.5, [0.4, 3]],
        "Right strip": [115, 10, 1.5, [0.4, 3]],
    },
    Overhead: { Overhead: [0, 80, 1.5, [3, 3]] },
    "Warm and cool": {
        Warm: [-65, 25, 1.5, [1.5, 1.5], "#ffb46b"],
        Cool: [100, 25, 1.2, [1.5, 1.5], "#8db8ff"],
    },
};

/** A rig's lights, for a camera at the bearing `heading`. */
export function rigLights(
    rig: string,
    heading: number,
    extent: Extent,
): NonNullable<View["lights"]> {
    const short = (value: number): number => Number(value.toPrecision(3));
    const distance = KEY.distance * extent.radius;
    const lights = Object.entries(RIGS[rig] ?? {}).map(([name, lamp]) => {
        const [around, up, strength, size, color] = lamp;
        const light = {
            position: positionOf({ around: heading + around, up, distance }, extent.center),
            intensity: short(strength * keyIntensity("rectangle", distance, extent)),
            size: size.map((side) => short(side * extent.radius)),
            ...(color && { color }),
        };
        return [name, light] as const;
    });
    return Object.fromEntries(lights);
}
