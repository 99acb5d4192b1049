// The element's attributes as properties, and what those that change the look mean in a view.

import type { Patch, View } from "../client/protocol.js";
import { misread, PLAIN, readObject, readTerms } from "./units.js";

// Each with the value that its property has while the attribute is absent.
const DEFAULTS = {
    server: null as string | null,
    tokenUrl: null as string | null,
    scene: null as string | null,
    link: null as string | null,
    alt: null as string | null,
    poster: null as string | null,
    loading: "auto" as "auto" | "lazy" | "eager",
    variantName: null as string | null,
    environmentImage: null as string | null,
    skyboxImage: null as string | null,
    exposure: 1,
    toneMapping: "neutral",
    maxPixels: 0,
    dataSaver: false,
    cameraControls: false,
    cameraOrbit: "auto auto auto",
    cameraTarget: "auto auto auto",
    fieldOfView: "auto",
    minCameraOrbit: "auto",
    maxCameraOrbit: "auto",
    minFieldOfView: "auto",
    maxFieldOfView: "auto",
    disableZoom: false,
    disablePan: false,
    disableHotspots: false,
    touchAction: "pan-y" as "pan-y" | "pan-x" | "none",
    orbitSensitivity: 1,
    interpolationDecay: 50,
    autoRotate: false,
    autoRotateDelay: 3000,
    rotationPerSecond: "100%",
};

export type Attributes = typeof DEFAULTS;

function attributeOf(property: string): string {
    return property.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

export const PROPERTIES = [...Object.keys(DEFAULTS), "view", "options", "token"];
export const ATTRIBUTES = PROPERTIES.map(attributeOf);

// A framework that renders on a server imports this where there is no DOM.
const Base = (globalThis as { HTMLElement?: typeof HTMLElement }).HTMLElement ?? Object;

/** An element with a property for each attribute. */
export const Reflecting = class extends (Base as typeof HTMLElement) {} as new () => HTMLElement &
    Attributes;

for (const [property, absent] of Object.entries(DEFAULTS)) {
    const name = attributeOf(property);
    Object.defineProperty(Reflecting.prototype, property, {
        get(this: HTMLElement) {
            const text = this.getAttribute(name);
            if (typeof absent === "boolean") return text !== null;
            if (typeof absent !== "number") return text ?? absent;
            return text && Number.isFinite(Number(text)) ? Number(text) : absent;
        },
        set(this: HTMLElement, value?: string | number | boolean | null) {
            if (typeof absent === "boolean") this.toggleAttribute(name, value === "" || !!value);
            else if (value === null || value === undefined) this.removeAttribute(name);
            else this.setAttribute(name, String(value));
        },
    });
}

function lighting({ environmentImage, skyboxImage }: Attributes): Patch<View> {
    // Pages written for model-viewer give the file's URL.
    const name = (skyboxImage || environmentImage)?.replace(/^(?:.*\/)?(.+)\.(?:hdr|exr)$/i, "$1");
    const isDefault = !name || name === "neutral" || name === "legacy";
    return { environment: { map: isDefault ? null : name } };
}

function stops(text: string | null): number | null {
    const [factor] = readTerms("exposure", text, [PLAIN]);
    if (factor === undefined) return null;
    if (factor < 0) throw misread("exposure", text ?? "", "a positive number");
    return Math.max(Math.log2(factor), -32);
}

/** The patch that an attribute stands for, in the order in which they apply. */
export const LOOKS = new Map<string, (text: string | null, all: Attributes) => Patch<View>>([
    ["variant-name", (text) => ({ variant: text || null })],
    ["environment-image", (_, all) => lighting(all)],
    [
        "skybox-image",
        (text, all) => ({ ...lighting(all), background: text ? "environment" : null }),
    ],
    ["exposure", (text) => ({ display: { exposure: stops(text) } })],
    ["tone-mapping", (text) => ({ display: { toneMap: text && text !== "auto" ? text : null } })],
    ["options", (text) => ({ options: text ? readObject("options", text) : null }) as Patch<View>],
]);
