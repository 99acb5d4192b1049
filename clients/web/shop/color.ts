import type { Color } from "../client";

// The sRGB curve of IEC 61966-2-1.
function encode(linear: number): number {
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055;
}

/** A view's colour as "#rrggbb". */
export function hexColor(color: Color): string {
    if (typeof color === "string") return color;
    const bytes = color.slice(0, 3).map((value) => Math.round(255 * encode(Math.min(value, 1))));
    return "#" + bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
