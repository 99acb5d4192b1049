// Putting an image in a material's slot.

import type { Fields } from "../../client/protocol";
import { isRecord } from "./paths";

// A factor multiplies its texture, so these would tint a new image, or hide it.
const NEUTRAL: Partial<Record<string, Fields>> = {
    baseColorTexture: { baseColor: "#ffffff" },
    emissiveTexture: { emissive: "#ffffff" },
    sheenColorTexture: { sheenColor: "#ffffff" },
    metallicRoughnessTexture: { roughness: 1 },
};

/** A view's texture as an object, which a patch can add to. */
export function asObject(texture: unknown): Fields {
    return typeof texture === "string" ? { image: texture } : isRecord(texture) ? texture : {};
}

/** The patch of a material's entry. Factors are left alone if it had an image there already. */
export function withImage(entry: Fields, slot: string, image: string): Fields {
    return { ...(!asObject(entry[slot]).image && NEUTRAL[slot]), [slot]: { image } };
}

/** By the words that texture libraries put in their files' names. */
export function slotFor(name: string): string | undefined {
    const words = name
        .replace(/([a-z])([A-Z])/g, "$1 $2")
        .toLowerCase()
        .split(/[^a-z]+/);
    const says = (pattern: RegExp): boolean => words.some((word) => pattern.test(word));
    if (says(/^(normal|normalgl|nor|nrm)$/)) return says(/^dx$/) ? undefined : "normalTexture";
    if (says(/^(rough|roughness|roughnessmetallic|orm|arm)$/)) return "metallicRoughnessTexture";
    if (says(/^(emissive|emission)$/)) return "emissiveTexture";
    const isOther = says(/^(ao|occlusion|disp|displacement|height|bump|metalness|opacity|gloss)$/);
    return isOther ? undefined : "baseColorTexture";
}
