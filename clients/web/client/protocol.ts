// The messages of protocol/stream.md, as far as this client reads them.

import type { Access } from "./access.js";

export type Vec3 = readonly [number, number, number];
export type Size = readonly [width: number, height: number];
export type Point = readonly [x: number, y: number];
export type Color = string | Vec3;

export interface Camera {
    position: Vec3;
    target: Vec3;
    fov: number;
    up?: Vec3;
    projection?: "perspective" | "orthographic";
    /** Of the picture, if orthographic. */
    height?: number;
}

/** The name of a choice, by the name of its group. */
export type Options = Record<string, string>;

export interface Hotspot {
    position?: Vec3;
    normal?: Vec3;
    node?: string;
}

/** The fields of a material, node, light or decal, as protocol/view.schema.json lists them. */
export type Fields = Record<string, unknown>;

export interface View {
    scene?: string;
    product?: boolean;
    variant?: string;
    options?: Options;
    stage?: string;
    animation?: { clip?: string; time?: number };
    camera?: Partial<Camera> & { name?: string; aperture?: number; focusDistance?: number };
    environment?: { map?: string; rotation?: number; intensity?: number };
    background?: Color;
    floor?: Fields;
    materials?: Record<string, Fields>;
    nodes?: Record<string, Fields>;
    lights?: Record<string, Fields>;
    decals?: Record<string, Fields>;
    hotspots?: Record<string, Hotspot>;
    render?: Fields;
    references?: Fields;
    display?: {
        exposure?: number;
        toneMap?: string;
        whiteBalance?: { temperature?: number; tint?: number };
        lut?: string;
        channel?: string;
    };
}

/** A JSON Merge Patch of a T: null removes a field. */
export type Patch<T> = unknown extends T
    ? T
    : T extends readonly unknown[]
      ? T
      : { [K in keyof T]?: Patch<T[K]> | null };

/** Where a hotspot is, from 0 to 1 across the picture from its top left. */
export interface PlacedHotspot {
    x: number;
    y: number;
    visible: boolean;
    position?: Vec3;
}

export interface Hit {
    node: string | null;
    nodeIndex: number;
    material: string | null;
    materialIndex: number;
    /** These three need the right `positions`. */
    position?: Vec3;
    normal?: Vec3;
    uv?: Point | null;
}

export interface StreamOptions {
    paused?: boolean;
    fullSize?: boolean;
    regions?: boolean;
    alpha?: boolean;
    /** Yields to every other visitor. */
    background?: boolean;
    /** The final frame is a PNG. */
    lossless?: boolean;
    /** 0 for no cap. */
    maxBytesPerSecond?: number;
}

export interface Opened {
    type: "opened";
    id: number;
    camera: Camera;
    options: Options;
    device: { name: string; cpu: boolean };
    access: Access;
}

export interface Applied {
    type: "applied";
    id: number;
    options: Options;
    /** The edit changed nothing, and no frame follows. */
    shown: boolean;
}

/** An asset of the view has a new version. */
export interface Changed {
    type: "changed";
    /** Less any choices that are no longer offered. */
    view: View;
    options: Options;
}

export interface Picked {
    type: "picked";
    id: string;
    hit: Hit | null;
}

export interface Failure {
    type: "error";
    id: number | string | null;
    code: string;
    message: string;
    /** With the code `busy`. */
    retryAfterMs?: number;
}

export interface Progress {
    type: "progress";
    id: number | null;
    stage: string;
}

export type Reply = Opened | Applied | Changed | Picked | Failure | Progress;

export type Request =
    | { type: "open"; id: number; view: View; size: Size; stream: StreamOptions; token?: string }
    | { type: "token"; id: string; token: string }
    | { type: "stream"; stream: StreamOptions }
    | { type: "patch"; id: number; view: Patch<View> }
    | { type: "resize"; id: number; size: Size }
    | { type: "pick"; id: string; at: Point }
    | { type: "ack"; frame: number };

export interface FrameHeader {
    frame: number;
    revision: number;
    patch: number | null;
    camera: Camera;
    samples: number;
    progress: number;
    width: number;
    height: number;
    final: boolean;
    hotspots?: Record<string, PlacedHotspot>;
}

/** A rectangle of a frame. An alpha part follows the colour part of the same rectangle. */
export interface Part {
    kind: "color" | "alpha" | "png";
    x: number;
    y: number;
    width: number;
    height: number;
    /** The file, which for the kind `png` is a PNG of the whole picture. */
    jpeg: Uint8Array;
}

export interface Frame extends FrameHeader {
    parts: Part[];
}

type WireHeader = FrameHeader & { parts?: (Omit<Part, "jpeg"> & { bytes: number })[] };

/** A frame that is one JPEG gets a single part. */
export function parseFrame(message: ArrayBuffer): Frame {
    const length = new DataView(message).getUint32(0, true);
    const text = new TextDecoder().decode(new Uint8Array(message, 4, length));
    const header = JSON.parse(text) as WireHeader;
    const { width, height } = header;
    let end = 4 + length;
    const listed = header.parts ?? [
        { kind: "color", x: 0, y: 0, width, height, bytes: message.byteLength - end },
    ];
    const parts = listed.map(({ bytes, ...part }) => {
        end += bytes;
        return { ...part, jpeg: new Uint8Array(message, end - bytes, bytes) };
    });
    return { ...header, parts };
}

/** Whether the frame needs nothing of those before it. */
export function isWhole({ parts, width, height }: Frame): boolean {
    return parts.some((part) => part.width === width && part.height === height);
}
