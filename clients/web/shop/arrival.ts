// The token that a link brings after `#`. It stays with the tab and leaves the address, so that an
// address which is copied, bookmarked or sent admits nobody.

import type { TokenCallback } from "../client";

export const root = new URL(".", location.href);

const KEY = `pathcast.token ${root.pathname}`;
const LAPSED = "";

function fragment(): URLSearchParams {
    return new URLSearchParams(location.hash.slice(1));
}

// Without storage, the token lasts until the next page.
function stored(value: string | null): string | null {
    try {
        if (value !== null) sessionStorage.setItem(KEY, value);
        return sessionStorage.getItem(KEY);
    } catch {
        return value;
    }
}

const fields = fragment();
let kept = stored(fields.get("token") || null);
if (fields.has("token")) {
    fields.delete("token");
    const address = Object.assign(new URL(location.href), { hash: fields.toString() });
    history.replaceState(history.state, "", address);
}
// A link that differs only after `#` does not load the page again.
addEventListener("hashchange", () => fragment().has("token") && location.reload());

/** It forgets a refused token, which would shut the visitor out even of what needs none. */
export const token: TokenCallback = (isRefused) => {
    if (isRefused && kept) kept = stored(LAPSED);
    return kept;
};

/** What to tell a visitor whom the server does not let in. `what` begins a sentence. */
export function shutOut(what: string): { title: string; text: string } {
    if (kept === LAPSED)
        return {
            title: "Your link no longer works",
            text: "It has expired or been withdrawn. Ask whoever gave it to you for a new one.",
        };
    return {
        title: `${what} is private`,
        text: "Open it with the link or the QR code that you were given.",
    };
}
