// The product's option groups.

import { isEditable } from "../client";
import { ChoiceGroup, chip } from "./choices";
import { detour } from "./detour";
import { box, make } from "./dom";
import type { Section } from "./shop";

function swatchOf({ color, url }: { color?: string; url?: string }, label: string): HTMLElement {
    const face = make("span", { className: "swatch" });
    const onerror = (): void => face.replaceWith(chip(label));
    if (color) face.style.backgroundColor = color;
    if (url) face.append(make("img", { loading: "lazy", alt: "", onerror, src: url }));
    return face;
}

export const options: Section = ({ viewer, product, edit }) => {
    const groups = new Map<string, ChoiceGroup>();
    const remedy = (group: string, choice: string): HTMLElement | undefined => {
        const change = detour(product, viewer.options, { [group]: choice });
        if (!change) return undefined;
        const words = product.options.flatMap(({ name, label, choices }) =>
            choices
                .filter((each) => each.name === change[name])
                .map((each) => `${label}: ${each.label}`),
        );
        const onclick = (): void => {
            edit({ options: { ...change, [group]: choice } });
            groups.get(group)?.focus();
        };
        return make("button", { className: "link", onclick }, `Choose it with ${words.join(", ")}`);
    };
    for (const { name, label, choices } of viewer.availableOptions) {
        if (!isEditable(product, `options.${name}`)) continue;
        const faced = choices.map((choice) => ({
            ...choice,
            face: choice.swatch ? swatchOf(choice.swatch, choice.label) : undefined,
        }));
        const choose = (choice: string): void => edit({ options: { [name]: choice } });
        groups.set(
            name,
            new ChoiceGroup(`option:${name}`, label, faced, choose, (choice) =>
                remedy(name, choice),
            ),
        );
    }
    box("options").replaceChildren(...[...groups.values()].map(({ element }) => element));

    return () => {
        for (const { name, choices } of viewer.availableOptions) {
            const excluded = choices
                .filter(({ available }) => !available)
                .map(
                    ({ name, reason }) => [name, reason || "Not with your other choices."] as const,
                );
            groups.get(name)?.show(viewer.options[name], new Map(excluded));
        }
    };
};
