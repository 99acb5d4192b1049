// What a material is before one entry of a view applies, by the order of docs/view.md.

import type { View } from "../../client";
import type { Fields } from "../../client/protocol";
import type { Model, Named } from "./model";
import { isRecord, recordAt, type Path } from "./paths";
import type { Stocked } from "./stock";
import type { Tree } from "./tree";

export interface Layers extends Pick<Stocked, "plain" | "beneath"> {
    model: Model;
    tree: Tree;
    view: View;
}

/** A texture in any of its forms, over what its slot held. Gives false for an empty slot. */
export function textureOver(slot: unknown, texture: unknown): Fields | false {
    const held = isRecord(slot) ? slot : undefined;
    if (texture === undefined) return held ?? false;
    const given = typeof texture === "string" ? { image: texture } : texture;
    if (!isRecord(given) || !(held ?? given.image)) return false;
    // A size replaces the scale that the slot had.
    return { ...held, ...(given.size !== undefined && { scale: 1 }), ...given };
}

export function entryOver(values: Fields, entry: Fields, plain: Fields): Fields {
    const result = entry.from === "plain" ? { ...plain, doubleSided: values.doubleSided } : values;
    const changes = Object.entries(entry).map(([key, value]) => {
        return [key, key.endsWith("Texture") ? textureOver(result[key], value) : value] as const;
    });
    return { ...result, ...Object.fromEntries(changes), from: undefined };
}

function spellings(thing: Named | undefined, index: number): string[] {
    return [...(thing?.name ? [thing.name] : []), `#${index}`];
}

/** The paths of the entries that reach a material, within a node if one is given. Later wins. */
export function entryPaths({ model, tree }: Layers, material: number, node?: number): Path[] {
    const line = node === undefined ? [] : [node, ...tree.ancestorsOf(node)].reverse();
    const holders = line.flatMap((each) =>
        spellings(model.nodes[each], each).map((key) => ["nodes", key]),
    );
    const keys = spellings(model.materials[material], material);
    return [[], ...holders].flatMap((holder) => keys.map((key) => [...holder, "materials", key]));
}

/** What each field of the entry at `path` returns to when it is reset. */
export function valuesUnder(layers: Layers, material: number, path: Path, node?: number): Fields {
    const { model, plain, beneath, view } = layers;
    let values = model.materials[material]?.values ?? {};
    for (const each of entryPaths(layers, material, node)) {
        values = entryOver(values, recordAt(beneath, each), plain);
        const entry = recordAt(view, each);
        if (each.length === path.length && each.every((key, depth) => key === path[depth]))
            return entryOver(values, { from: entry.from }, plain);
        values = entryOver(values, entry, plain);
    }
    return values;
}
