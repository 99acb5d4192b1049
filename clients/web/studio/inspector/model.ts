// What `GET /v1/scenes/NAME` says of a model, and the keys by which a view reaches its things.

import type { Scene, Vec3 } from "../../client";
import { along } from "../../client/camera";
import type { Fields } from "../../client/protocol";

export interface Named {
    name: string | null;
}

export interface ModelNode extends Named {
    parent: number | null;
    mesh: number | null;
    visible: boolean;
    triangles: number;
}

export interface ModelMaterial extends Named {
    values: Fields;
    area: number;
    /** The variants that use it, with null for none. */
    variants: (string | null)[];
}

export interface ModelLight extends Named {
    node: number;
    values: Fields;
}

export interface Model extends Scene {
    hash: string;
    /** Without the right `inspect` this is absent, and of the lists only a few names remain. */
    triangles?: number;
    nodes: ModelNode[];
    meshes: { materials: number[] }[];
    materials: ModelMaterial[];
    lights: ModelLight[];
    stages: Named[];
    cameras: Named[];
    animations: (Named & { duration: number })[];
    ignored: string[];
}

function isIndex(key: string): boolean {
    return /^#\d+$/.test(key);
}

/** A name outlives a new version of the model, so an index is only for what has none of its own. */
export function keysOf(things: readonly Named[]): string[] {
    const counts = new Map<string | null, number>();
    for (const { name } of things) counts.set(name, (counts.get(name) ?? 0) + 1);
    return things.map(({ name }, index) =>
        name && counts.get(name) === 1 && !isIndex(name) ? name : `#${index}`,
    );
}

/** The first thing that the key reaches, or -1. */
export function indexOf(things: readonly Named[], key: string | undefined): number {
    if (key === undefined) return -1;
    if (!isIndex(key)) return things.findIndex(({ name }) => name === key);
    const index = Number(key.slice(1));
    return index < things.length ? index : -1;
}

export function labelOf(thing: Named | undefined, index: number, kind: string): string {
    return thing?.name || `${kind} ${index}`;
}

/** The name of an asset without its pin. */
export function unpinned(name: string): string {
    return name.replace(/@[0-9a-f]{32}$/, "");
}

export interface Extent {
    center: Vec3;
    radius: number;
}

export function extentOf({ bounds }: Model): Extent {
    const diagonal = along(bounds.max, bounds.min, -1);
    return { center: along(bounds.min, diagonal, 0.5), radius: Math.hypot(...diagonal) / 2 || 1 };
}

export function isInUse({ variants }: ModelMaterial, variant: string | undefined): boolean {
    return variants.includes(variant ?? null);
}

/** The indices of the materials that a node's own mesh shows. */
export function materialsOf(model: Model, node: number, variant: string | undefined): number[] {
    const all = model.meshes[model.nodes[node]?.mesh ?? -1]?.materials ?? [];
    return all.filter(
        (index) => model.materials[index] && isInUse(model.materials[index], variant),
    );
}
