// The message at the foot of the page.

import { shutOut } from "./arrival";
import { box } from "./dom";

const NOTICE_MS = 7000;

let timer: number | undefined;

// The element has its own copy of PathcastError, so the class cannot be tested for.
export function codeOf(cause: unknown): string {
    return cause instanceof Error && "code" in cause ? String(cause.code) : "";
}

export function messageOf(cause: unknown): string {
    if (!(cause instanceof Error)) return String(cause);
    const words: Partial<Record<string, string>> = {
        unreachable: "The server cannot be reached. Please try again in a moment.",
        busy: `The server is busy: ${cause.message}. Please try again later.`,
        limit: `That is more than the server takes: ${cause.message}.`,
        forbidden: `That is not allowed: ${cause.message}.`,
        unauthorized: Object.values(shutOut("This")).join(". "),
    };
    return words[codeOf(cause)] ?? cause.message;
}

/** What to say in place of the product, if the visitor's access is at fault. */
export function refusalOf(cause: unknown): { title: string; text: string } | undefined {
    const code = codeOf(cause);
    if (code === "unauthorized") return shutOut("This product");
    if (code !== "forbidden") return undefined;
    return { title: "You do not have access to this", text: messageOf(cause) };
}

export function notify(cause: unknown): void {
    const notice = box("notice");
    notice.textContent = messageOf(cause);
    clearTimeout(timer);
    timer = window.setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}
