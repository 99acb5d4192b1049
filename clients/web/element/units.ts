// Reads attributes as model-viewer writes them, such as "30deg 1.2rad 105%".

import { DEGREE } from "../client/camera.js";
import { PathcastError } from "../client/error.js";
import type { Vec3 } from "../client/protocol.js";

/** What one of each unit is worth. */
export type Units = Partial<Record<string, number>>;

export const PLAIN: Units = { "": 1 };
export const ANGLE: Units = { "": 1, rad: 1, deg: DEGREE };
export const LENGTH: Units = { "": 1, m: 1, cm: 0.01, mm: 0.001 };

export function misread(name: string, text: string, expected: string): PathcastError {
    return new PathcastError("invalid", `${name}: "${text}" is not ${expected}`);
}

/** A number for each of `terms`, or undefined where it is `auto` or left out. */
export function readTerms(
    name: string,
    text: string | null,
    terms: Units[],
): (number | undefined)[] {
    const words = text?.match(/\S+/g) ?? [];
    if (words.length > terms.length) throw misread(name, words.join(" "), `${terms.length} values`);
    return terms.map((units, index) => {
        const word = words[index] ?? "auto";
        if (word === "auto") return undefined;
        const [, number, unit = ""] =
            /^([-+]?[\d.]+(?:e[-+]?\d+)?)(%|[a-z]{0,3})$/i.exec(word) ?? [];
        const value = Number(number) * (units[unit.toLowerCase()] ?? NaN);
        if (Number.isFinite(value)) return value;
        // The docs of model-viewer give an azimuth without limit so, and pages copy them.
        if (/^-?Infinity/.test(word) && name.endsWith("-camera-orbit")) return undefined;
        const names = Object.keys(units).filter(Boolean).join(", ");
        throw misread(name, word, names ? `a number in ${names}` : "a number");
    });
}

export function readPoint(name: string, text: string): Vec3 {
    const [x = 0, y = 0, z = 0] = readTerms(name, text, [LENGTH, LENGTH, LENGTH]);
    return [x, y, z];
}

export function readObject(name: string, text: string | null): object {
    try {
        const value: unknown = JSON.parse(text || "{}");
        if (value?.constructor === Object) return value;
    } catch {
        // Reported below.
    }
    throw misread(name, text ?? "", "a JSON object");
}

export interface Vector3D {
    x: number;
    y: number;
    z: number;
    toString(): string;
}

export function vector3D([x, y, z]: Vec3): Vector3D {
    return { x, y, z, toString: () => `${x}m ${y}m ${z}m` };
}
