import { PathcastError } from "./error.js";

const FIRST_WAIT_MS = 125;
const LONGEST_WAIT_MS = 2000;

/** The wait after so many failures in a row. Jitter keeps visitors from all returning at once. */
export function retryWaitMs(failures: number, askedMs?: number): number {
    const leastMs = askedMs ?? Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS);
    return leastMs * (1 + Math.random());
}

/** Tries again for as long as the server is busy or out of reach. Rejects once aborted. */
export async function persist<T>(
    attempt: () => Promise<T>,
    signal: AbortSignal,
    troubled: (error: PathcastError) => void,
): Promise<T> {
    for (let failures = 0; ; failures++) {
        try {
            signal.throwIfAborted();
            const result = await attempt();
            signal.throwIfAborted();
            return result;
        } catch (cause) {
            if (signal.aborted || !(cause instanceof PathcastError && cause.isPassing)) throw cause;
            troubled(cause);
            const waitMs = retryWaitMs(failures, cause.retryAfterMs);
            await new Promise((resolve) => setTimeout(resolve, waitMs));
        }
    }
}
