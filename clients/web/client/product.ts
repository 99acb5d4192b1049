// What the server says of a scene and its product, and which choices its rules leave open.

import type { Hotspot, Options, Vec3, View } from "./protocol.js";

export type Range = readonly [min: number, max: number];

export interface Box {
    min: Vec3;
    max: Vec3;
}

export interface Choice {
    name: string;
    label: string;
    swatch: { color?: string; url?: string } | null;
    /** The model's variant, if it sets one. */
    variant?: string;
    /** The shop's own, such as a SKU and a price. */
    data?: Record<string, unknown> | null;
}

export interface Group {
    name: string;
    label: string;
    default: string;
    choices: Choice[];
}

/** Forbids any view in which every listed group has one of its listed choices. */
export interface Rule {
    exclude: Record<string, string[]>;
    reason?: string | null;
}

export interface Offer {
    options: Group[];
    rules: Rule[];
}

export interface Product extends Offer {
    title: string | null;
    description: string | null;
    /** The model's variant, if its default view sets one. */
    variant?: string;
    cameras: { name: string; label: string; camera: View["camera"] }[];
    /** Angles are degrees. */
    cameraLimits: {
        azimuth?: Range;
        polar?: Range;
        distance?: Range;
        fov?: Range;
        target?: Box;
    } | null;
    hotspots: (Hotspot & { name: string; label?: string; text?: string })[];
    /** The paths in a view that a visitor may set; null allows all. */
    editable: string[] | null;
    /** The product file's own list, which the caller's access narrows to `editable`. */
    listed: string[] | null;
    personalise: { name: string; label: string; path: string[] }[];
}

export interface Scene {
    name: string;
    variants: string[];
    bounds: Box;
    product: Product;
}

export interface AvailableChoice extends Choice {
    selected: boolean;
    /** False if a rule excludes it beside the other groups' choices. */
    available: boolean;
    reason: string | null;
}

export interface AvailableGroup extends Group {
    selected: string;
    choices: AvailableChoice[];
}

/** A choice for every group. */
export function resolveOptions({ options }: Offer, chosen: Options = {}): Options {
    const given = new Map(Object.entries(chosen));
    return Object.fromEntries(
        options.map((group) => [group.name, given.get(group.name) ?? group.default]),
    );
}

function brokenRule({ rules }: Offer, options: Options): Rule | undefined {
    return rules.find(({ exclude }) =>
        Object.entries(exclude).every(([group, choices]) => choices.includes(options[group] ?? "")),
    );
}

export function availableOptions(offer: Offer, chosen?: Options): AvailableGroup[] {
    const options = resolveOptions(offer, chosen);
    return offer.options.map((group) => {
        const selected = options[group.name] ?? group.default;
        const choices = group.choices.map((choice) => {
            const rule = brokenRule(offer, { ...options, [group.name]: choice.name });
            const reason = rule?.reason || null;
            return { ...choice, selected: choice.name === selected, available: !rule, reason };
        });
        return { ...group, selected, choices };
    });
}

function listing(items: { name: string }[]): string {
    return items.map(({ name }) => `"${name}"`).join(", ") || "none";
}

/** Why the server would refuse these choices, if it would. */
export function optionsFault(offer: Offer, chosen: Options = {}): string | undefined {
    for (const [name, choice] of Object.entries(chosen)) {
        const group = offer.options.find((other) => other.name === name);
        if (!group) return `options: no group "${name}"; there are ${listing(offer.options)}`;
        if (!group.choices.some((other) => other.name === choice))
            return `options.${name}: no choice "${choice}"; there are ${listing(group.choices)}`;
    }
    const options = resolveOptions(offer, chosen);
    const rule = brokenRule(offer, options);
    if (!rule) return undefined;
    const names = Object.keys(rule.exclude).map((group) => `${group} "${options[group] ?? ""}"`);
    return `options: ${names.join(" and ")} exclude each other${rule.reason ? `: ${rule.reason}` : ""}`;
}

/** Whether a visitor may set the field at this path, such as `camera.target`. */
export function isEditable({ editable }: Product, path: string): boolean {
    const keys = path.split(".");
    const covers = (allowed: string): boolean =>
        allowed.split(".").every((key, depth) => key === "*" || key === keys[depth]);
    return editable?.some(covers) ?? true;
}
