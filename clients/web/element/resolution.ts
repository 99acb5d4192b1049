// Chooses how many pixels to ask for. The server sends fewer while the view moves.

import type { Size } from "../client/protocol.js";

// Two CPU cores trace about a million pixel samples a second.
export const PIXEL_BUDGETS = { gpu: 3840 * 2160, cpu: 300_000 };
// Without a GPU a whole still takes many seconds, so one of this many pixels comes first.
export const PREVIEW_PIXELS = 20_000;
export const DATA_SAVER = { pixelRatio: 1.5, maxBytesPerSecond: 125_000 };
const LONGEST_SIDE = 4096;
const SHORTEST_SIDE = 16;

/** The size of an element in device pixels, scaled down if need be to fit the budget. */
export function pictureSize(
    [width, height]: Size,
    pixelRatio: number,
    budget: number,
    maxSize?: number | null,
): Size {
    const scale = Math.min(
        pixelRatio,
        Math.sqrt(budget / (width * height)),
        Math.min(maxSize ?? Infinity, LONGEST_SIDE) / Math.max(width, height),
    );
    // The small addend keeps a product such as 100 * 1.15 from losing a pixel to rounding.
    const side = (length: number): number =>
        Math.max(Math.floor(length * scale + 1e-6), SHORTEST_SIDE);
    return [side(width), side(height)];
}
