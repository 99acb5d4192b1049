import type { Failure } from "./protocol.js";

/** `code` is one of the protocol's, or `unreachable`, or `closed` once nothing more can come. */
export class PathcastError extends Error {
    override name = "PathcastError";

    constructor(
        readonly code: string,
        message: string,
        /** How long to wait before trying again, if that is known. */
        readonly retryAfterMs?: number,
    ) {
        super(message);
    }

    /** Whether the same request may work later. */
    get isPassing(): boolean {
        return this.code === "busy" || this.code === "unreachable";
    }

    static of({ code, message, retryAfterMs }: Failure): PathcastError {
        return new PathcastError(code, message, retryAfterMs);
    }

    static from(cause: unknown): PathcastError {
        if (cause instanceof PathcastError) return cause;
        return new PathcastError(
            "internal",
            cause instanceof Error ? cause.message : String(cause),
        );
    }
}
