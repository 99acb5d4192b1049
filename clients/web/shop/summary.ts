// The product in words: its title, the price and code of the choices, and its details.

import type { AvailableChoice } from "../element";
import { box, button, make, setText } from "./dom";
import { titleOf } from "./model";
import type { Section } from "./shop";

/** A shop may put anything there, so each field is checked. */
type Data = AvailableChoice["data"];

/** What the visitor has not chosen, and so what starting again leaves. */
const FIXED = ["scene", "camera", "hotspots"];

function priceOf(chosen: Data[], all: Data[]): string | undefined {
    const prices = chosen.map((data) => data?.price).filter((price) => typeof price === "number");
    if (prices.length === 0) return undefined;
    const total = prices.reduce((sum, price) => sum + price);
    const currency = all
        .map((data) => data?.currency)
        .find((code): code is string => typeof code === "string" && /^[a-z]{3}$/i.test(code));
    return total.toLocaleString(undefined, {
        ...(currency && { style: "currency", currency }),
        minimumFractionDigits: Number.isInteger(total) ? 0 : 2,
    });
}

function sizeOf({ x, y, z }: { x: number; y: number; z: number }): string {
    const longest = Math.max(x, y, z);
    const [unit, perMetre] = longest >= 10 ? ["m", 1] : longest >= 0.1 ? ["cm", 100] : ["mm", 1000];
    const [width, depth, height] = [x, z, y].map((metres) =>
        (metres * perMetre).toLocaleString(undefined, { maximumSignificantDigits: 3 }),
    );
    return `W ${width ?? ""} × D ${depth ?? ""} × H ${height ?? ""} ${unit}`;
}

export const summary: Section = ({ viewer, product, model, edit }) => {
    const title = titleOf(model.name, product.title);
    setText(box("title"), title);
    setText(box("description"), product.description);
    document.title = `${title} · Pathcast`;

    const choices = (): string[] =>
        Object.keys(viewer.currentView).filter((field) => !FIXED.includes(field));
    button("restart").onclick = () => {
        edit(Object.fromEntries(choices().map((field) => [field, null])));
        if (!button("recenter").hidden) button("recenter").click();
    };

    const code = make("dd");
    const codeRow = make("div", {}, make("dt", {}, "Code"), code);
    const row = (term: string, text: string): HTMLElement =>
        make("div", {}, make("dt", {}, term), make("dd", {}, text));
    box("facts").replaceChildren(
        codeRow,
        row("Size", sizeOf(viewer.getDimensions())),
        ...product.hotspots.flatMap(({ name, label, text }) =>
            text ? [row(label ?? name, text)] : [],
        ),
    );

    return () => {
        const all = viewer.availableOptions.flatMap((group) => group.choices);
        const chosen = all.filter(({ selected }) => selected).map(({ data }) => data);
        const skus = chosen.map((data) => data?.sku).filter((sku) => typeof sku === "string");
        setText(box("price"), priceOf(chosen, [...chosen, ...all.map(({ data }) => data)]));
        code.textContent = skus.join(" · ");
        codeRow.hidden = skus.length === 0;
    };
};
