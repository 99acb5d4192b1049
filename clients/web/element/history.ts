// Keeps a visitor's view for when the Back button loads the page afresh.

import type { View } from "../client/protocol.js";

function keyOf(element: HTMLElement): string {
    const place = element.id || [...document.querySelectorAll(element.localName)].indexOf(element);
    const source = ["server", "scene", "link"].map((name) => element.getAttribute(name));
    return JSON.stringify(["pathcast", location.href, place, ...source]);
}

// A browser may forbid storage, or have no room. The page then starts from its defaults.
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
    try {
        return use(sessionStorage);
    } catch {
        return undefined;
    }
}

export function remember(element: HTMLElement, view: View): void {
    withStorage((storage) => storage.setItem(keyOf(element), JSON.stringify(view)));
}

/** Gives a view at most once. */
export function recall(element: HTMLElement): View | undefined {
    return withStorage((storage) => {
        const text = storage.getItem(keyOf(element));
        storage.removeItem(keyOf(element));
        const [arrival] = performance.getEntriesByType(
            "navigation",
        ) as PerformanceNavigationTiming[];
        return text && arrival?.type === "back_forward" ? (JSON.parse(text) as View) : undefined;
    });
}
