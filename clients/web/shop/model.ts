// What the server says of a model's materials and cameras, beyond what the element tells.

import type { Color, Scene, Vec3 } from "../client";

export interface Material {
    name: string | null;
    baseColor: Color;
    sheenColor: Vec3;
    roughness: number;
    /** The variants under which it is drawn; null stands for no variant. */
    variants: (string | null)[];
    /** It needs the right `inspect`. */
    area?: number;
}

export interface Model extends Scene {
    materials: Material[];
    cameras: { name: string | null }[];
}

export interface DrawnMaterial extends Material {
    /** Its key in a view's `materials`. Names can be missing or repeated, so it is the index. */
    key: string;
}

/** The materials on show, main one first: the largest that variants change, or else the largest. */
export function drawnMaterials(model: Model, variant: string | null): DrawnMaterial[] {
    const varies = ({ variants }: Material): number =>
        Number(model.variants.some((name) => !variants.includes(name)));
    return model.materials
        .map((material, index) => ({ ...material, key: `#${index}` }))
        .filter(({ variants }) => variants.includes(variant))
        .sort((a, b) => varies(b) - varies(a) || (b.area ?? 0) - (a.area ?? 0));
}

/** The variant that draws the same materials as no variant does, if there is one. */
export function defaultVariant({ variants, materials }: Model): string | undefined {
    return variants.find((name) =>
        materials.every((each) => each.variants.includes(name) === each.variants.includes(null)),
    );
}

/** A product with no title of its own has its scene's name for one. */
export function titleOf(scene: string, title?: string | null): string {
    return title && title !== scene ? title : spelledOut(scene);
}

/** A name from a file as a label: "Velvet Sofa" for "velvetSofa", "Oak legs" for "oak_legs". */
export function spelledOut(name: string): string {
    const words = name
        .replace(/@[0-9a-f]+$/, "")
        .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
        .replace(/_+/g, " ")
        .trim();
    return words.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase()) || name;
}
