// What the page's sections share.

import { isEditable } from "../client";
import type { Access, Patch, PathcastViewer, Product, View } from "../element";
import type { Model } from "./model";

export interface Shop {
    viewer: PathcastViewer;
    access: Access;
    product: Product;
    model: Model;
    /** Aborted when the product or the visitor's rights change, and the sections are built again. */
    signal: AbortSignal;
    /** Patches the view and shows that in every section. Tells the visitor if it is refused. */
    edit: (patch: Patch<View>) => void;
}

/** Builds its part of the page, and returns what makes that show the current view. */
export type Section = (shop: Shop) => () => void;

/** The variant in the picture: a choice's, the visitor's or the product's. */
export function shownVariant({ viewer, product }: Shop): string | undefined {
    const chosen = viewer.availableOptions
        .flatMap(({ choices }) => choices)
        .filter(({ selected, variant }) => selected && variant);
    return chosen.at(-1)?.variant ?? viewer.currentView.variant ?? product.variant;
}

/** Whether to offer the model's own controls. A product's options replace them, unless listed. */
export function offers(product: Product, field: string): boolean {
    return isEditable(product, field) && (!!product.listed || product.options.length === 0);
}
