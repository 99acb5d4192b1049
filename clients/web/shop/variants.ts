// A model's KHR_materials_variants, as choices with a picture each.

import { ChoiceGroup } from "./choices";
import { box, make } from "./dom";
import { defaultVariant } from "./model";
import { offers, shownVariant, type Section } from "./shop";
import { thumbnail } from "./thumbnail";

const NO_VARIANT = "";

export const variants: Section = (shop) => {
    const { product, model, edit } = shop;
    box("variants").replaceChildren();
    if (model.variants.length === 0 || !offers(product, "variant")) return () => undefined;

    const usual = product.variant ?? defaultVariant(model) ?? NO_VARIANT;
    const names = usual === NO_VARIANT ? [usual, ...model.variants] : model.variants;
    const choices = names.map((name) => ({
        name,
        label: name || "Original",
        face: make("span", { className: "tile" }, thumbnail(model.name, name || undefined)),
    }));
    const choose = (name: string): void => edit({ variant: name || null });
    const group = new ChoiceGroup("variant", "Finish", choices, choose);
    box("variants").append(group.element);
    return () => group.show(shownVariant(shop) ?? usual);
};
