// The colour and roughness of one material at a time, for a model with no options of its own.

import { hexColor } from "./color";
import { box, button, element, input, make, setPressed } from "./dom";
import { drawnMaterials, spelledOut, type DrawnMaterial, type Material } from "./model";
import { offers, shownVariant, type Section, type Shop } from "./shop";

const DYES = {
    Ivory: "#ece5d8",
    Ochre: "#d09a2e",
    Brick: "#a63a2b",
    Moss: "#4d6b45",
    Navy: "#27406e",
    Charcoal: "#2b2c30",
};

class Finish {
    private readonly chooser = element("material", HTMLSelectElement);
    private readonly color = input("color");
    private readonly roughness = input("roughness");
    private readonly dyes = new Map<string, HTMLElement>();
    private materials: DrawnMaterial[] = [];
    private listedVariant?: string | null;

    constructor(private readonly shop: Shop) {
        for (const [title, color] of Object.entries(DYES)) {
            const dye = make("button", { className: "swatch", title });
            dye.style.backgroundColor = color;
            dye.onclick = () => this.dye(color);
            this.dyes.set(color, dye);
        }
        box("dyes").replaceChildren(...this.dyes.values(), box("any-color"));
        this.chooser.onchange = () => this.show();
        this.color.oninput = () => this.dye(this.color.value);
        this.roughness.oninput = () => this.edit({ roughness: this.roughness.valueAsNumber });
        button("restore").onclick = () => this.edit(null);
        shop.viewer.addEventListener(
            "pick",
            ({ detail: { hit } }) => {
                const key = `#${hit?.materialIndex ?? ""}`;
                if (this.materials.some((each) => each.key === key)) this.chooser.value = key;
                this.show();
            },
            { signal: shop.signal },
        );
    }

    show(): void {
        const { materials } = this.shop.viewer.currentView;
        const variant = shownVariant(this.shop) ?? null;
        if (this.listedVariant !== variant) this.list(variant);
        const { material } = this;
        box("finish").hidden = !material;
        if (!material) return;
        const override = materials?.[material.key] as Partial<Material> | undefined;
        const color = hexColor(override?.baseColor ?? material.baseColor);
        // Assigning to an open colour picker would disturb it.
        if (this.color.value !== color) this.color.value = color;
        for (const [each, dye] of this.dyes) setPressed(dye, each === color);
        box("any-color").classList.toggle("on", !!override?.baseColor && !this.dyes.has(color));
        this.roughness.valueAsNumber = override?.roughness ?? material.roughness;
        button("restore").disabled = !override;
    }

    private get material(): DrawnMaterial | undefined {
        return this.materials[this.chooser.selectedIndex];
    }

    private list(variant: string | null): void {
        const { model } = this.shop;
        this.listedVariant = variant;
        this.materials = drawnMaterials(model, variant);
        this.chooser.replaceChildren();
        for (const { name, key } of this.materials) {
            const short = name?.startsWith(`${model.name}_`)
                ? name.slice(model.name.length + 1)
                : name;
            this.chooser.add(new Option(short ? spelledOut(short) : `Material ${key}`, key));
        }
    }

    // A cloth's sheen takes the colour too, and its highlights lose the tint of the old one: green
    // under an orange sheen would look brown.
    private dye(color: string): void {
        const hasSheen = this.material?.sheenColor.some((value) => value > 0);
        this.edit({
            baseColor: color,
            ...(hasSheen && { sheenColor: color, specularColor: "#ffffff" }),
        });
    }

    private edit(fields: { baseColor?: string; roughness?: number } | null): void {
        this.shop.edit({ materials: { [this.chooser.value]: fields } });
    }
}

export const finish: Section = (shop) => {
    box("finish").hidden = true;
    const controls = offers(shop.product, "materials") ? new Finish(shop) : undefined;
    return () => controls?.show();
};
