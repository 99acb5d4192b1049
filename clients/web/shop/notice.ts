// The message at the foot of the page.

import { box } from "./dom";

const NOTICE_MS = 7000;

const PLAIN_WORDS = new Map([
    ["unreachable", "The server cannot be reached. Please try again in a moment."],
    ["busy", "The server is busy. Please try again in a moment."],
]);

let timer: number | undefined;

export function messageOf(cause: unknown): string {
    if (!(cause instanceof Error)) return String(cause);
    // The element has its own copy of PathcastError, so the class cannot be tested for.
    return PLAIN_WORDS.get("code" in cause ? String(cause.code) : "") ?? cause.message;
}

export function notify(cause: unknown): void {
    const notice = box("notice");
    notice.textContent = messageOf(cause);
    clearTimeout(timer);
    timer = window.setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}
