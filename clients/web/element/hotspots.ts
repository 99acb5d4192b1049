// Pins slotted children, and dots for the product's own hotspots, to their points in the picture.

import { along, dot, project } from "../client/camera.js";
import type { Product } from "../client/product.js";
import type { Camera, Hotspot, PlacedHotspot as Placed, Point, Size } from "../client/protocol.js";
import { make } from "./dom.js";
import type { Shown } from "./feed.js";
import { readPoint } from "./units.js";

interface Pin {
    /** Its name in the view. */
    name: string;
    box: HTMLElement;
    slot: HTMLSlotElement;
    isVisible?: boolean;
}

function nameOf(slot: string): string {
    return slot.replace(/^hotspot-/, "");
}

function makeDot({ name, label, text }: Product["hotspots"][number]): HTMLElement {
    const title = label || name;
    const summary = make("summary", { part: "hotspot", "aria-label": title });
    const card = make("div", { part: "hotspot-card" }, make("b", {}, title), text ?? "");
    const dot = make("details", {}, summary, card);
    dot.onkeydown = ({ key }) => {
        if (key === "Escape") dot.open = false;
    };
    return dot;
}

/** As the server would place it, but for what hides it, which only the server knows. */
function reckon(camera: Camera, aspect: number, { position, normal }: Hotspot): Placed | undefined {
    const at = position && project(camera, aspect, position);
    if (!at) return undefined;
    const from = camera.projection === "orthographic" ? camera.target : position;
    const faces = !normal || dot(normal, along(camera.position, from, -1)) > 0;
    return { x: at[0], y: at[1], visible: faces && at.every((share) => share >= 0 && share <= 1) };
}

export class Hotspots {
    /** The points that the server may not be asked about. */
    unsent: Record<string, Hotspot> = {};

    private readonly pins = new Map<string, Pin>();
    private dots: Product["hotspots"] = [];

    constructor(
        private readonly host: HTMLElement,
        private readonly layer: HTMLElement,
    ) {
        layer.addEventListener("click", ({ target }) => this.closeCards(target as Node));
    }

    closeCards(except?: Node): void {
        for (const dot of this.layer.querySelectorAll("details"))
            if (!except || !dot.contains(except)) dot.open = false;
    }

    /** Makes a pin for each slot and dot, and returns the points that the children define. */
    gather(dots: Product["hotspots"], misread: (cause: unknown) => void): Record<string, Hotspot> {
        const children = [...this.host.children].filter(({ slot }) => slot.startsWith("hotspot"));
        const slots = new Set([
            ...dots.map(({ name }) => `hotspot-${name}`),
            ...children.map(({ slot }) => slot),
        ]);
        const hasNewDots = JSON.stringify(dots) !== JSON.stringify(this.dots);
        this.dots = dots;
        for (const [slot, { box }] of this.pins) {
            if (slots.has(slot) && !hasNewDots) continue;
            box.remove();
            this.pins.delete(slot);
        }
        for (const slot of slots) if (!this.pins.has(slot)) this.addPin(slot);
        for (const pin of this.pins.values()) this.mark(pin, pin.isVisible ?? false);

        // Of the children that share a slot, the first gives its place.
        const points = new Map<string, Hotspot>();
        for (const { slot, dataset } of children as HTMLElement[]) {
            const { position, normal, node } = dataset;
            if (!(position || node) || points.has(nameOf(slot))) continue;
            try {
                points.set(nameOf(slot), {
                    ...(position && { position: readPoint(`${slot}: data-position`, position) }),
                    ...(normal && { normal: readPoint(`${slot}: data-normal`, normal) }),
                    ...(node && { node }),
                });
            } catch (cause) {
                misread(cause);
            }
        }
        return Object.fromEntries(points);
    }

    /** `aspect` is the picture's. `locate` takes a point of it, from 0 to 1, to its pixel. */
    place(
        shown: Shown | undefined,
        aspect: number,
        [width, height]: Size,
        locate: (at: Point) => Point,
    ): void {
        const byName = new Map<string, Placed | undefined>(Object.entries(shown?.hotspots ?? {}));
        for (const [name, point] of Object.entries(this.unsent))
            byName.set(name, shown && reckon(shown.camera, aspect, point));
        for (const pin of this.pins.values()) {
            const spot = byName.get(pin.name);
            const { box } = pin;
            box.hidden = typeof spot?.x !== "number";
            const [x, y] = spot ? locate([spot.x, spot.y]) : [0, 0];
            box.style.transform = `translate(${x}px, ${y}px) translate(-50%, -50%)`;
            // A card opens towards the middle, and slides sideways to stay inside.
            box.style.setProperty("--across", String(x / width));
            box.classList.toggle("low", y > height / 2);
            const isVisible = spot?.visible ?? false;
            if (isVisible !== (pin.isVisible ?? false)) this.mark(pin, isVisible);
        }
    }

    private addPin(slotName: string): void {
        const name = nameOf(slotName);
        const dot = this.dots.find((other) => other.name === name);
        const slot = make("slot", { name: slotName }, ...(dot ? [makeDot(dot)] : []));
        const box = make("div", { class: "pin", hidden: "" }, slot);
        this.layer.append(box);
        this.pins.set(slotName, { name, box, slot });
    }

    private mark(pin: Pin, visible: boolean): void {
        const hasChanged = visible !== (pin.isVisible ?? false);
        pin.isVisible = visible;
        pin.box.toggleAttribute("inert", !visible);
        for (const child of pin.slot.assignedElements() as HTMLElement[]) {
            const { visibilityAttribute } = child.dataset;
            if (visibilityAttribute) child.toggleAttribute(`data-${visibilityAttribute}`, visible);
            if (hasChanged)
                child.dispatchEvent(new CustomEvent("hotspot-visibility", { detail: { visible } }));
        }
    }
}
