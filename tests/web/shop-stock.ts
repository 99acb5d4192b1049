// A server whose models are two flat panels, which cost the CPU little.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Server } from "./server";
import { until } from "./visitor";

/** Text that would leave a mark if it became markup. */
export const MARKUP = `<img src="x" class="injected">&amp;`;

export const LIME_PNG = {
    name: `${MARKUP}.png`,
    mimeType: "image/png",
    buffer: Buffer.from(
        "iVBORw0KGgoAAAANSUhEUgAAAAQAAAAECAIAAAAmkwkpAAAAEklEQVR42mNk+M8AB0wMDMRwADLSAQcVOOeVAAAAAElFTkSuQmCC",
        "base64",
    ),
};

export const SQUARE = Buffer.from(
    Float32Array.of(-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0).buffer,
);
export const SQUARE_LAYOUT = {
    accessors: [
        {
            bufferView: 0,
            componentType: 5126,
            count: 6,
            type: "VEC3",
            min: [-1, -1, 0],
            max: [1, 1, 0],
        },
    ],
    bufferViews: [{ buffer: 0, byteLength: SQUARE.length }],
};

function material(name: string, ...color: number[]): object {
    const pbrMetallicRoughness = { baseColorFactor: [...color, 1], metallicFactor: 0 };
    return { name, pbrMetallicRoughness, doubleSided: true };
}

const mappings = [0, 1].map((index) => ({ material: index, variants: [index] }));
const MODEL = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_materials_variants"],
    extensions: { KHR_materials_variants: { variants: [{ name: "Red" }, { name: MARKUP }] } },
    scenes: [{ nodes: [0, 1] }],
    nodes: [
        { name: "door", mesh: 0 },
        { name: "plate", mesh: 1, translation: [0, 0, 0.1], scale: [0.3, 0.3, 1] },
    ],
    meshes: [
        { material: 0, extensions: { KHR_materials_variants: { mappings } } },
        { material: 2 },
    ].map((primitive) => ({ primitives: [{ attributes: { POSITION: 0 }, ...primitive }] })),
    materials: [
        material("red_paint", 0.6, 0.01, 0.01),
        material("blue_paint", 0.01, 0.01, 0.6),
        material("steel", 0.3, 0.3, 0.3),
    ],
    ...SQUARE_LAYOUT,
    buffers: [
        {
            byteLength: SQUARE.length,
            uri: `data:application/octet-stream;base64,${SQUARE.toString("base64")}`,
        },
    ],
};

export const DOOR = {
    title: `Door ${MARKUP}`,
    description: MARKUP,
    view: {
        render: { denoise: false },
        decals: { logo: { position: [0, 0.65, 0], normal: [0, 0, 1], size: 0.6 } },
    },
    options: {
        paint: {
            label: "Paint",
            choices: {
                red: {
                    label: "Red",
                    swatch: "#cc1111",
                    data: { sku: "R", price: 100, currency: "USD" },
                },
                blue: {
                    label: "Blue",
                    swatch: "#1111cc",
                    data: { sku: MARKUP, price: 120.5 },
                    view: { variant: MARKUP },
                },
            },
        },
        plate: {
            label: MARKUP,
            choices: {
                steel: { label: "Steel", data: { sku: "S", price: 5 } },
                none: { label: "No plate", view: { nodes: { plate: { visible: false } } } },
            },
        },
    },
    rules: [{ exclude: { paint: "blue", plate: "none" }, reason: `Blue needs a plate ${MARKUP}` }],
    cameras: { back: { label: "Back", position: [0, 1, -6], target: [0, 0, 0] } },
    hotspots: { lock: { label: "Lock", text: MARKUP, position: [-0.7, -0.3, 0.01] } },
    personalise: { logo: { label: "Your logo", path: "decals.logo.image" } },
    editable: ["camera", "options", "decals.logo.image"],
};

/** Serves `door`, which has a product file, a scene that has none, and `wrecked`. */
export class Stock {
    static readonly PLAIN = "plain & <u>simple";

    private constructor(
        private readonly folder: string,
        public server: Server,
        private readonly options: string[],
    ) {}

    static async start(options: string[] = []): Promise<Stock> {
        const folder = mkdtempSync(join(tmpdir(), "pathcast-shop-"));
        const files = { door: MODEL, [Stock.PLAIN]: MODEL, wrecked: {} };
        mkdirSync(join(folder, "stock"));
        for (const [name, model] of Object.entries(files))
            writeFileSync(join(folder, "stock", `${name}.gltf`), JSON.stringify(model));
        writeFileSync(join(folder, "stock/door.json"), JSON.stringify(DOOR));
        return new Stock(folder, await Stock.serve(folder, options), options);
    }

    private static serve(folder: string, options: string[], port?: string): Promise<Server> {
        return Server.start(
            [`${folder}/stock`, "--data", `${folder}/data`, "--samples", "2", ...options],
            port,
        );
    }

    url(query = ""): string {
        return this.server.url.href + query;
    }

    /** What `pathcast token` prints. */
    keys(...options: string[]): string {
        const command = ["token", "--data", `${this.folder}/data`, ...options];
        return execFileSync(process.env.PATHCAST ?? "", command, { encoding: "utf8" }).trim();
    }

    write(name: string, content: object): void {
        writeFileSync(join(this.folder, "stock", name), JSON.stringify(content));
    }

    /** Writes a sound model, and waits until it is served. */
    async add(name: string): Promise<void> {
        this.write(`${name}.gltf`, MODEL);
        await until(name, async () => (await fetch(this.url(`v1/scenes/${name}`))).ok);
    }

    async resume(): Promise<void> {
        this.server = await Stock.serve(this.folder, this.options, this.server.url.port);
    }

    async stop(): Promise<void> {
        await this.server.stop().finally(() => rmSync(this.folder, { recursive: true }));
    }
}
