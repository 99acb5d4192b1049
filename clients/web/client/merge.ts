// JSON Merge Patch (RFC 7386). Fields pass through Maps, so "__proto__" is a name like any other.

import type { Patch } from "./protocol.js";

function isObject(value: unknown): value is object {
    return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fields(value: unknown): Map<string, unknown> {
    return new Map(isObject(value) ? Object.entries(value) : []);
}

function apply(target: unknown, patch: unknown): unknown {
    if (!isObject(patch)) return patch;
    const result = fields(target);
    for (const [name, value] of fields(patch)) {
        if (value === null) result.delete(name);
        else if (value !== undefined) result.set(name, apply(result.get(name), value));
    }
    return Object.fromEntries(result);
}

function subtract(from: unknown, to: unknown): unknown {
    if (!isObject(from) || !isObject(to))
        return JSON.stringify(from) === JSON.stringify(to) ? undefined : (to ?? null);
    const [before, after] = [fields(from), fields(to)];
    const changes = [...new Set([...before.keys(), ...after.keys()])]
        .map((name) => [name, subtract(before.get(name), after.get(name))] as const)
        .filter(([, change]) => change !== undefined);
    return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** A patched copy of `target`. */
export function merge<T extends object>(target: T, patch: NoInfer<Patch<T>>): T {
    return apply(target, patch) as T;
}

/** The smallest patch that turns `from` into `to`, or undefined if they are equal. */
export function difference<T extends object>(from: T, to: T): Patch<T> | undefined {
    return subtract(from, to) as Patch<T> | undefined;
}

/** JSON by RFC 8785, so that equal values give equal text. */
export function canonical(value: unknown): string {
    if (!isObject(value)) return JSON.stringify(value);
    const members = [...fields(value)]
        .filter(([, member]) => member !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`);
    return `{${members.join()}}`;
}

/** Equal for two patches that set the same fields. */
export function shapeOf(patch: object): string {
    return JSON.stringify(patch, (_, value: unknown) => (isObject(value) ? value : 0));
}
