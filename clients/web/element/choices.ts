// Keeps a view's choices in the product's own terms.

import { merge } from "../client/merge.js";
import { isEditable, optionsFault, type Product } from "../client/product.js";
import type { Options, Patch, View } from "../client/protocol.js";

/** The choices that a variant selects, as the server picks them: a group's default comes first. */
export function selectedBy({ options }: Product, variant?: string | null): Options {
    const selected = options.flatMap((group) => {
        const fitting = group.choices.filter((choice) => variant && choice.variant === variant);
        const choice = fitting.find(({ name }) => name === group.default) ?? fitting[0];
        return choice ? [[group.name, choice.name] as const] : [];
    });
    return Object.fromEntries(selected);
}

/** A variant that choices set becomes those choices, so that it cannot outlive them. */
export function patched(product: Product, view: View, patch: Patch<View>): View {
    const next = merge(view, patch);
    const selected = selectedBy(product, patch.variant);
    if (Object.keys(selected).length === 0) return next;
    return merge(next, { variant: null, options: merge(selected, patch.options ?? {}) });
}

/** Those of the choices that can still be had together, or undefined if none. */
export function stillOffered(product: Product, chosen: Options = {}): Options | undefined {
    const known = Object.entries(chosen).filter(
        ([name, choice]) =>
            isEditable(product, `options.${name}`) &&
            product.options.some(
                (group) => group.name === name && group.choices.some((it) => it.name === choice),
            ),
    );
    let kept = Object.fromEntries(known);
    if (optionsFault(product, kept)) {
        kept = {};
        for (const [name, choice] of known)
            if (!optionsFault(product, { ...kept, [name]: choice })) kept[name] = choice;
    }
    return Object.keys(kept).length > 0 ? kept : undefined;
}
