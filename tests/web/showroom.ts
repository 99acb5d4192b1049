// A product made of boxes, whose pictures have known answers.

import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";

import type { Point, Vec3 } from "../../clients/web/client/protocol";

/** Left to right, then top to bottom. */
export const QUARTERS = ["#c02020", "#20c020", "#2020c0", "#808080"];

const CAMERA = { position: [0, 1, 8], target: [0, 1, 0], fov: 30 };
const MATERIALS = ["paint", "plaster", "print", "sample", "glow"];
const BOXES: [name: string, material: string, centre: Vec3][] = [
    ["body", "paint", [-1.5, 0.5, 0]],
    ["seat", "paint", [0, 0.5, 0]],
    ["wall", "plaster", [1.5, 0.5, 0]],
    ["print", "print", [-0.75, 2, 0]],
    ["sample", "sample", [0.75, 2, 0]],
    ["lamp", "glow", [2.2, 2, 0]],
];

function paint(baseColor: string, sku: string): object {
    return { swatch: baseColor, data: { sku }, view: { materials: { paint: { baseColor } } } };
}

export const PRODUCT = {
    title: "Showroom",
    view: { camera: CAMERA, environment: { map: "uniform" }, render: { bounces: 1 } },
    options: {
        paint: {
            label: "Paint",
            default: "red",
            choices: {
                red: { label: "Red", ...paint("#c02020", "P-1") },
                green: { label: "Green", ...paint("#20c020", "P-2") },
                blue: { label: "Blue", ...paint("#2020c0", "P-3") },
            },
        },
        finish: { choices: { printed: {}, plain: { view: { variant: "Plain" } } } },
        seat: {
            default: "with",
            choices: { with: {}, without: { view: { nodes: { seat: { visible: false } } } } },
        },
    },
    rules: [{ exclude: { paint: ["blue"], seat: ["without"] }, reason: "Blue needs a seat" }],
    cameras: { side: { position: [8, 1, 0], target: [0, 1, 0] } },
    cameraLimits: { azimuth: [-100, 100], polar: [30, 95], distance: [4, 12] },
    hotspots: {
        badge: {
            label: "Badge",
            text: "Solid brass",
            position: [-1.8, 0.8, 0.5],
            normal: [0, 0, 1],
        },
    },
    personalise: { photo: { path: ["materials", "print", "baseColorTexture"] } },
};

/** Where the product's camera shows a point, from 0 to 1 across a picture of that shape. */
export function seen([x, y, z]: Vec3, aspect = 4 / 3): Point {
    const height = 2 * (8 - z) * Math.tan(Math.PI / 12);
    return [0.5 + x / (height * aspect), 0.5 - (y - 1) / height];
}

// Each face is given by its directions to the right and up, as seen from outside.
function cube(): { positions: number[]; uvs: number[] } {
    const [positions, uvs]: [number[], number[]] = [[], []];
    const faces = ["+x+y+z", "-x+y-z", "-z+y+x", "+z+y-x", "+x-z+y", "+x+z-y"];
    const corners = [0, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, 0];
    for (const face of faces)
        for (let at = 0; at < corners.length; at += 2) {
            const [u = 0, v = 0] = corners.slice(at);
            const reach = [u - 0.5, 0.5 - v, 0.5];
            for (const axis of "xyz") {
                const place = face.indexOf(axis);
                positions.push((face[place - 1] === "-" ? -1 : 1) * (reach[(place - 1) / 2] ?? 0));
            }
            uvs.push(u, v);
        }
    return { positions, uvs };
}

function model(picture: string): object {
    const { positions, uvs } = cube();
    const bytes = Buffer.from(Float32Array.from([...positions, ...uvs]).buffer);
    const floats = { bufferView: 0, componentType: 5126, count: uvs.length / 2 };
    const extent = { min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] };
    return {
        asset: { version: "2.0" },
        extensionsUsed: ["KHR_materials_variants"],
        extensions: { KHR_materials_variants: { variants: [{ name: "Plain" }] } },
        scenes: [{ nodes: BOXES.map((_, index) => index) }],
        nodes: BOXES.map(([name, , translation], mesh) => ({ name, mesh, translation })),
        meshes: BOXES.map(([name, material]) => ({
            primitives: [
                {
                    attributes: { POSITION: 0, TEXCOORD_0: 1 },
                    material: MATERIALS.indexOf(material),
                    extensions:
                        name === "sample"
                            ? {
                                  KHR_materials_variants: {
                                      mappings: [{ material: 1, variants: [0] }],
                                  },
                              }
                            : undefined,
                },
            ],
        })),
        materials: MATERIALS.map((name) => ({
            name,
            emissiveFactor: name === "glow" ? [1, 0.8, 0.4] : undefined,
            pbrMetallicRoughness: {
                metallicFactor: 0,
                baseColorFactor: name === "plaster" ? [0.3, 0.3, 0.3, 1] : undefined,
                baseColorTexture: name === "sample" ? { index: 0 } : undefined,
            },
        })),
        textures: [{ source: 0 }],
        images: [{ uri: picture }],
        accessors: [
            { ...floats, type: "VEC3", ...extent },
            { ...floats, type: "VEC2", bufferView: 1 },
        ],
        bufferViews: [
            { buffer: 0, byteLength: 4 * positions.length },
            { buffer: 0, byteOffset: 4 * positions.length, byteLength: 4 * uvs.length },
        ],
        buffers: [
            {
                byteLength: bytes.length,
                uri: `data:application/octet-stream;base64,${bytes.toString("base64")}`,
            },
        ],
    };
}

/** A PNG of the four quarters, as a data URL. */
export async function quartersPicture(browser: Browser): Promise<string> {
    const page = await browser.newPage();
    const url = await page.evaluate((colors) => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 32 });
        const context = canvas.getContext("2d") as CanvasRenderingContext2D;
        for (const [index, color] of colors.entries()) {
            context.fillStyle = color;
            context.fillRect(16 * (index % 2), 16 * (index >> 1), 16, 16);
        }
        return canvas.toDataURL();
    }, QUARTERS);
    await page.close();
    return url;
}

/** Writes `showroom`, with its product file, and `bare`, the same model without. Gives the folder. */
export function writeShowroom(picture: string): string {
    const folder = mkdtempSync(join(tmpdir(), "showroom-"));
    for (const name of ["showroom", "bare"])
        writeFileSync(join(folder, `${name}.gltf`), JSON.stringify(model(picture)));
    writeFileSync(join(folder, "showroom.json"), JSON.stringify(PRODUCT));
    return folder;
}
