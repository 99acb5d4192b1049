// Where an element's token comes from.

import type { TokenCallback, TokenSource } from "../client/pass.js";

// One for each address, so that the elements of a page share a request.
const fetchers = new Map<string, TokenCallback>();

function fetcherOf(url: string): TokenCallback {
    const fetcher =
        fetchers.get(url) ??
        (async () => {
            const response = await fetch(url, { cache: "no-store" });
            if (response.ok) return response.text();
            if (response.status === 401 || response.status === 403) return null;
            throw new Error(`${url} answered with status ${response.status}`);
        });
    fetchers.set(url, fetcher);
    return fetcher;
}

/** The property wins over the attribute `token`, and that over `token-url`. */
export function tokenSourceOf(element: Element, property: TokenSource): TokenSource {
    const url = element.getAttribute("token-url");
    return property || element.getAttribute("token") || (url && fetcherOf(url));
}
