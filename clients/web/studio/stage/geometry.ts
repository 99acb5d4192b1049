// Between the scene, the picture and the screen. A `Point` is from 0 to 1 across the picture.

import type { Camera, Point, Size, Vec3 } from "@pathcast/viewer/client";

import { along, clamp, DEGREE, dot } from "../../client/camera";

const ASPECTS = { least: 0.8, most: 2.4 };

/**
 * The picture for a box. The field of view is vertical, so in a tall box the picture is a square,
 * or it would cut the sides off what the presenter shows.
 */
export function fitPicture([width, height]: Size): Size {
    const tall = width < height * ASPECTS.least ? width : height;
    return [Math.floor(Math.min(width, tall * ASPECTS.most)), Math.floor(tall)];
}

function cross([a, b, c]: Vec3, [x, y, z]: Vec3): Vec3 {
    return [b * z - c * y, c * x - a * z, a * y - b * x];
}

function unit(vector: Vec3): Vec3 {
    return along([0, 0, 0], vector, 1 / Math.hypot(...vector));
}

/** `offset` is right of and below the centre, in picture heights. Undefined outside the picture. */
export function fromCentre([right, down]: Point, aspect: number): Point | undefined {
    const at = [0.5 + right / aspect, 0.5 + down] as const;
    return at.every((share) => share >= 0 && share <= 1) ? at : undefined;
}

export function toCentre([x, y]: Point, aspect: number): Point {
    return [(x - 0.5) * aspect, y - 0.5];
}

/** Undefined if the point is out of sight. */
export function project(point: Vec3, camera: Camera, aspect: number): Point | undefined {
    const ahead = unit(along(camera.target, camera.position, -1));
    const right = unit(cross(ahead, camera.up ?? [0, 1, 0]));
    const offset = along(point, camera.position, -1);
    const depth = dot(offset, ahead);
    const flatHeight = camera.projection === "orthographic" ? camera.height : undefined;
    const height = flatHeight ?? 2 * depth * Math.tan((camera.fov * DEGREE) / 2);
    if (depth <= 0) return undefined;
    const down = dot(offset, cross(ahead, right));
    return fromCentre([dot(offset, right) / height, down / height], aspect);
}

export function pointIn(element: Element, clientX: number, clientY: number): Point {
    const { left, top, width, height } = element.getBoundingClientRect();
    return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
}

export function placedAt([x, y]: Point): { left: string; top: string } {
    return { left: `${100 * x}%`, top: `${100 * y}%` };
}
