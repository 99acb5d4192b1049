// Text for people.

import type { Room } from "@pathcast/viewer/rooms";

/** The server's messages begin in lower case, and have no full stop. */
export function sentence(message: string): string {
    // One that begins with a field's path keeps that spelling.
    const text = /^\S+:/.test(message) ? message : capitalized(message);
    return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function capitalized(text: string): string {
    return text.charAt(0).toUpperCase() + text.slice(1);
}

export function counted(count: number, noun: string): string {
    return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function initials(name: string): string {
    const words = name.match(/[\p{L}\p{N}]+/gu) ?? [name];
    const firsts = words.slice(0, 2).map((word) => Array.from(word)[0] ?? "");
    return firsts.join("").toUpperCase();
}

export function timeOf(time: number): string {
    const date = new Date(time);
    const isToday = date.toDateString() === new Date().toDateString();
    return date.toLocaleString([], {
        timeStyle: "short",
        ...(!isToday && { dateStyle: "medium" }),
    });
}

/** The server counts a name's bytes, which an input's `maxLength` cannot. */
export function nameFault(name: string): string {
    if (name.trim() === "") return "Please give a name.";
    return new TextEncoder().encode(name.trim()).length > 64 ? "This name is too long." : "";
}

const STAGES: Partial<Record<string, string>> = {
    reading: "Reading the model…",
    building: "Building the scene…",
    uploading: "Loading the scene…",
    compiling: "Compiling shaders…",
};

/** What a room without a picture is waiting for. */
export function waitingText({ connection, stage, state }: Room): string {
    if (connection === "busy") return "The server is full. Waiting for a place…";
    if (connection === "reconnecting")
        return state ? "Reconnecting…" : "The server cannot be reached. Trying again…";
    return STAGES[stage ?? ""] ?? (state ? "Rendering…" : "Connecting…");
}

function valueText(value: unknown): string {
    if (Array.isArray(value)) return value.map(valueText).join(", ");
    if (typeof value === "number") return String(Number(value.toPrecision(4)));
    if (typeof value === "string") return value;
    return value === null ? "reset" : typeof value === "boolean" ? String(value) : "added";
}

/** A line for each field of a patch, such as "display › exposure: 1". */
export function changesOf(patch: unknown, path: string[] = []): string[] {
    const isGroup = typeof patch === "object" && patch !== null && !Array.isArray(patch);
    const fields = isGroup ? Object.entries(patch) : [];
    if (fields.length > 0)
        return fields.flatMap(([key, value]) => changesOf(value, [...path, key]));
    if (path.length > 0) return [`${path.join(" › ")}: ${valueText(patch)}`];
    return isGroup ? [] : [valueText(patch)];
}
