// The message at the foot of the page.

import { box } from "./dom";

const NOTICE_MS = 7000;

let timer: number | undefined;

export function messageOf(cause: unknown): string {
    return cause instanceof Error ? cause.message : String(cause);
}

export function notify(cause: unknown): void {
    const notice = box("notice");
    notice.textContent = messageOf(cause);
    clearTimeout(timer);
    timer = window.setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}
