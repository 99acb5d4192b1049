// The canvas that shows stills and frames. It has the size of the last one, and CSS stretches it.

import { straighten } from "../client/alpha.js";
import type { Frame } from "../client/protocol.js";

type Context = CanvasRenderingContext2D;
export type Source = HTMLCanvasElement | ImageBitmap;

function contextOf(canvas = document.createElement("canvas"), willReadFrequently = false): Context {
    const context = canvas.getContext("2d", { willReadFrequently });
    if (!context) throw new Error("this browser cannot draw on a canvas");
    return context;
}

// Setting a size clears the canvas, even if it is the same.
function fit({ canvas }: Context, { width, height }: Frame | Source): void {
    if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
}

function copy(context: Context, source: Source): void {
    fit(context, source);
    context.clearRect(0, 0, source.width, source.height);
    context.drawImage(source, 0, 0);
}

/** Builds a stream's frames out of their parts, off screen. */
export class Assembler {
    private readonly whole = contextOf();
    private readonly scratch = contextOf(undefined, true);

    async add(frame: Frame): Promise<Source> {
        const parts = await Promise.all(
            frame.parts.map(async (part) => {
                const file = new Blob([part.jpeg], {
                    type: part.kind === "png" ? "image/png" : "image/jpeg",
                });
                return { ...part, bitmap: await createImageBitmap(file) };
            }),
        );
        fit(this.whole, frame);
        for (const [index, { kind, x, y, bitmap }] of parts.entries()) {
            const next = parts[index + 1];
            if (next?.kind === "alpha") {
                const pixels = this.read(bitmap);
                straighten(pixels.data, this.read(next.bitmap).data);
                this.whole.putImageData(pixels, x, y);
            } else if (kind === "png") {
                copy(this.whole, bitmap);
            } else if (kind === "color") {
                this.whole.drawImage(bitmap, x, y);
            }
            bitmap.close();
        }
        return this.whole.canvas;
    }

    private read(bitmap: ImageBitmap): ImageData {
        copy(this.scratch, bitmap);
        return this.scratch.getImageData(0, 0, bitmap.width, bitmap.height);
    }
}

export class Picture {
    /** `edge` gets the corners of each picture, and is stretched behind it to fill a warp's gaps. */
    constructor(
        readonly canvas: HTMLCanvasElement,
        private readonly edge: HTMLCanvasElement,
    ) {
        edge.width = edge.height = 2;
    }

    show(source: Source): void {
        copy(contextOf(this.canvas), source);
        const edge = contextOf(this.edge);
        edge.clearRect(0, 0, 2, 2);
        for (const x of [0, 1])
            for (const y of [0, 1])
                edge.drawImage(
                    source,
                    x * (source.width - 1),
                    y * (source.height - 1),
                    1,
                    1,
                    x,
                    y,
                    1,
                    1,
                );
    }
}

/** The same picture in another format or quality, as far as the browser can write it. */
export async function encode(file: Blob, type: string, quality: number): Promise<Blob> {
    const context = contextOf();
    const bitmap = await createImageBitmap(file);
    copy(context, bitmap);
    bitmap.close();
    return new Promise((resolve) => {
        context.canvas.toBlob((blob) => resolve(blob ?? file), type, quality);
    });
}
