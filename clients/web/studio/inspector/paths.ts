// Reading and patching a view by path. Names come from models, so "__proto__" is one like any other.

import { difference, merge, type Patch, type View } from "../../client";

export type Path = readonly string[];

export function isRecord(value: unknown): value is Record<string, unknown> {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: Path): unknown {
    return path.reduce(
        (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
        root,
    );
}

export function recordAt(root: unknown, path: Path): Record<string, unknown> {
    const value = valueAt(root, path);
    return isRecord(value) ? value : {};
}

export function patchAt(path: Path, value: unknown): Patch<View> {
    return path.reduceRight((inner, key) => ({ [key]: inner }), value) as Patch<View>;
}

/** The patch after which exactly `value` is at the path, where a plain one would merge with it. */
export function replacing(view: View, path: Path, value: object): Patch<View> {
    return patchAt(path, difference(recordAt(view, path), value) ?? {});
}

export function unsetting(view: View, paths: Path[]): Patch<View> {
    const without = paths.reduce((rest, path) => merge(rest, patchAt(path, null)), view);
    return difference(view, without) ?? {};
}

/** The first of "Key", "Key 2" and so on that is not taken. */
export function freshName(stem: string, taken: Iterable<string>): string {
    const names = new Set(taken);
    let name = stem;
    for (let count = 2; names.has(name); count++) name = `${stem} ${count}`;
    return name;
}
