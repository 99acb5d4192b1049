// The starting materials. In materials.json, an `attenuationDistance` is in radii of the model.

import type { Fields } from "../../../client/protocol";
import { isRecord } from "../paths";
import shelves from "./materials.json";

export interface Preset {
    name: string;
    shelf: string;
    fields: Fields;
}

const COLUMNS = 6; // of thumbnails.webp, which render.py makes

export const PRESETS: Preset[] = Object.entries<Record<string, Fields>>(shelves).flatMap(
    ([shelf, presets]) =>
        Object.entries(presets).map(([name, fields]) => ({ name, shelf, fields })),
);

export function thumbnailStyle(preset: Preset): Record<string, string> {
    const [index, rows] = [PRESETS.indexOf(preset), Math.ceil(PRESETS.length / COLUMNS)];
    const [x, y] = [(index % COLUMNS) / (COLUMNS - 1), Math.floor(index / COLUMNS) / (rows - 1)];
    return {
        backgroundSize: `${100 * COLUMNS}% ${100 * rows}%`,
        backgroundPosition: `${100 * x}% ${100 * y}%`,
    };
}

function fieldsFor({ fields }: Preset, radius: number): Fields {
    const { attenuationDistance: reach } = fields;
    if (typeof reach !== "number") return fields;
    return { ...fields, attenuationDistance: Number((reach * radius).toPrecision(3)) };
}

/** The entry that makes a material into the preset. */
export function presetEntry(preset: Preset, radius: number): Fields {
    return { from: "plain", ...fieldsFor(preset, radius) };
}

/** The same, but for the normal map of a material whose values are `own`. */
export function presetKeepingRelief(
    preset: Preset,
    radius: number,
    own: Fields,
    plain: Fields,
): Fields {
    // `from` would take the model's normal map, which a view has no name for.
    const kept = ["normalTexture", "normalScale", "doubleSided"];
    const cleared = Object.entries(plain).filter(
        ([key, value]) => !kept.includes(key) && JSON.stringify(own[key]) !== JSON.stringify(value),
    );
    return { ...Object.fromEntries(cleared), ...fieldsFor(preset, radius) };
}

export function hasRelief(values: Fields): boolean {
    return isRecord(values.normalTexture);
}
