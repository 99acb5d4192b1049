// The view's JSON Schema, as far as a generated control reads it.

import { clamp } from "../../client/camera";
import { valueAt, type Path } from "./paths";

export interface Field {
    title?: string;
    description?: string;
    default?: unknown;
    minimum?: number;
    maximum?: number;
    enum?: unknown[];
    items?: Field;
    anyOf?: Field[];
    properties?: Record<string, Field>;
    additionalProperties?: Field | boolean;
    $ref?: string;
    "x-type"?: string;
    "x-group"?: string;
    "x-unit"?: string;
    "x-slider"?: { min: number; max: number; log?: boolean; of?: "radius" };
    /** What a name names. */
    "x-names"?: string;
    /** The types of light that use it. */
    "x-for"?: string[];
}

export type Member = readonly [key: string, field: Field];

/** The schema with each `$ref` replaced by what it names. */
export function expand(field: Field, root = field): Field {
    const { $ref, ...own } = field;
    const named =
        $ref === undefined ? undefined : (valueAt(root, $ref.split("/").slice(1)) as Field);
    const { properties, additionalProperties: entry, anyOf, items } = own;
    const within = (inner: Field): Field => expand(inner, root);
    const members = Object.entries(properties ?? {}).map(([key, inner]) => [key, within(inner)]);
    return {
        ...(named && within(named)),
        ...own,
        ...(properties && { properties: Object.fromEntries(members) as Record<string, Field> }),
        ...(typeof entry === "object" && { additionalProperties: within(entry) }),
        ...(anyOf && { anyOf: anyOf.map(within) }),
        ...(items && { items: within(items) }),
    };
}

/** The field, and each form that its value or an item of its value may take. */
function forms(field: Field): Field[] {
    return [
        field,
        ...[...(field.anyOf ?? []), ...(field.items ? [field.items] : [])].flatMap(forms),
    ];
}

export function membersOf(field: Field): Member[] {
    return forms(field).flatMap(({ properties }) => Object.entries(properties ?? {}));
}

export function fieldAt(root: Field, path: Path): Field | undefined {
    return path.reduce<Field | undefined>((field, key) => {
        if (!field) return undefined;
        const entry = forms(field).find((form) => typeof form.additionalProperties === "object");
        return entry
            ? (entry.additionalProperties as Field)
            : membersOf(field).find(([name]) => name === key)?.[1];
    }, root);
}

export function choicesOf(field: Field): string[] {
    return forms(field).flatMap((form) => form.enum?.filter((x) => typeof x === "string") ?? []);
}

/** What the server accepts for each of the field's numbers. */
export function limitsOf(field: Field): [min: number, max: number] {
    const ranged = forms(field).find(({ maximum }) => maximum !== undefined);
    return [ranged?.minimum ?? -Infinity, ranged?.maximum ?? Infinity];
}

/** The nearest number that the server accepts. */
export function confine(field: Field, value: number): number {
    const [min, max] = limitsOf(field);
    const whole = field["x-type"] === "integer" ? Math.round(value) : value;
    // A range may have a gap, as an index of refraction has between 0 and 1.
    const nearest = (field.anyOf ?? [{}]).map(({ minimum = min, maximum = max }) =>
        clamp(whole, minimum, maximum),
    );
    return nearest.reduce((a, b) => (Math.abs(a - value) < Math.abs(b - value) ? a : b));
}

/** Members under their headings, both in the schema's order. */
export function grouped(members: Member[]): [heading: string, members: Member[]][] {
    const groups = new Map<string, Member[]>();
    for (const member of members) {
        const heading = member[1]["x-group"] ?? "Other";
        groups.set(heading, [...(groups.get(heading) ?? []), member]);
    }
    return [...groups];
}
