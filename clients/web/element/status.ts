// What an element says of itself, to the page and to the visitor.

import type { PathcastError } from "../client/error.js";
import type { Feed } from "./feed.js";

export type State = "idle" | "loading" | "still" | "live" | "busy" | "reconnecting" | "error";

/** `trouble` is the code of what holds up a request. */
export function waitingState(trouble: string | undefined, otherwise: State): State {
    if (!trouble) return otherwise;
    return trouble === "busy" ? "busy" : "reconnecting";
}

export function feedState({ session, trouble, shown, isLive }: Feed): State {
    if (isLive) return "live";
    // A stream that never opened is blocked, not lost, and stills serve in its place.
    const isAway = session?.state === "busy" || (session?.server && session.state !== "opening");
    return waitingState(
        trouble?.code ?? (isAway ? session.state : undefined),
        shown ? "still" : "loading",
    );
}

/** What the server says of a token is for the page's author, who gets it in the event. */
export function failureMessage({ code, message }: PathcastError, hasHadToken: boolean): string {
    if (code === "unauthorized")
        return hasHadToken
            ? "Your access to this product has expired."
            : "This product is private.";
    return code === "forbidden" && hasHadToken ? "Your access does not include this." : message;
}

/** Nothing is said while the picture is all that it should be. */
export function messageFor(state: State, feed?: Feed): string {
    if (feed?.isFinished) return "";
    if (state === "reconnecting")
        return feed?.shown ? "Reconnecting…" : "Cannot reach the server. Trying again…";
    if (state === "busy" && (!feed || feed.trouble)) return "The server is busy. Trying again…";
    if (state === "loading") return "Loading…";
    return feed?.edits.isStale ? "Updating…" : "";
}
