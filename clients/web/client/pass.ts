// A client's token, and when to ask for the next. The token is never read: the server says how long
// it lasts, so the device's clock may be set to anything.

import { optional } from "./deferred.js";
import { PathcastError } from "./error.js";

/** Nothing stands for no token. */
export type Token = string | null | undefined;
/** `isRefused` says that the server has turned down the last one, so a kept copy will not do. */
export type TokenCallback = (isRefused: boolean) => Token | Promise<Token>;
export type TokenSource = Token | TokenCallback;

const RENEWAL_SHARE = 2 / 3;
const CALLBACK_LIMIT_MS = 15_000;
const RETRY_MS = { first: 500, longest: 30_000 };

// The elements of a page need their tokens at the same moments.
const calls = new WeakMap<TokenCallback, Promise<Token>>();

function call(callback: TokenCallback, isRefused: boolean): Promise<Token> {
    let timer: ReturnType<typeof setTimeout>;
    const answer =
        calls.get(callback) ??
        new Promise<Token>((resolve, reject) => {
            timer = setTimeout(() => reject(new Error("no answer came")), CALLBACK_LIMIT_MS);
            Promise.resolve(isRefused).then(callback).then(resolve, reject);
        }).finally(() => {
            clearTimeout(timer);
            calls.delete(callback);
        });
    calls.set(callback, answer);
    return answer;
}

/** The steady clock may stop while a device sleeps, and the other may be put back. */
function stopwatch(): () => number {
    const [wall, steady] = [Date.now(), performance.now()];
    return () => Math.max(Date.now() - wall, performance.now() - steady);
}

export class Pass {
    token?: string;

    private callback?: TokenCallback;
    /** Why the callback must answer before the next request. */
    private need?: "first" | "refused";
    private life?: { ageMs: () => number; lengthMs: number; dueMs: number };
    private asking?: Promise<void>;
    private failures = 0;

    constructor(source?: TokenSource) {
        this.set(source);
    }

    /** Whether `token` is what the next request would carry. */
    get isReady(): boolean {
        return !this.need;
    }

    /** Whether the server has said when this token expires. */
    get isTimed(): boolean {
        return !!this.life;
    }

    /** One callback in place of another keeps the token, since a framework makes one a render. */
    set(source: TokenSource): void {
        if (typeof source === "function") {
            if (!this.callback) this.require("first");
            this.callback = source;
        } else {
            this.callback = undefined;
            this.take(source);
        }
    }

    /** The server has said how long a token has left. */
    time(token: string | undefined, leftMs: number | null): void {
        if (token !== this.token) return;
        const lengthMs = leftMs ?? Infinity;
        this.life = { ageMs: stopwatch(), lengthMs, dueMs: lengthMs * RENEWAL_SHARE };
    }

    /** The server has turned a token down. Gives whether there may be another to try. */
    refuse(token: string | undefined): boolean {
        if (token !== this.token) return true;
        if (this.callback) this.require("refused");
        return !!this.callback;
    }

    /** Begins a renewal if one is due. Gives what to wait for, if `token` will not do meanwhile. */
    prepare(): Promise<void> | undefined {
        const { callback, life, need } = this;
        const isOlder = (limit: "dueMs" | "lengthMs"): boolean =>
            !!need || (!!life && life.ageMs() >= life[limit]);
        if (!callback || !isOlder("dueMs")) return undefined;
        this.asking ??= optional(this.ask(callback).finally(() => (this.asking = undefined)));
        return isOlder("lengthMs") ? this.asking : undefined;
    }

    private require(need: Pass["need"]): void {
        this.need = need;
        this.life = undefined;
    }

    private take(token: Token): void {
        // A file or a response often ends in a newline, which no header may hold.
        const next = token?.trim() || undefined;
        if (next !== this.token) this.life = undefined;
        this.token = next;
        this.need = undefined;
        this.failures = 0;
    }

    private async ask(callback: TokenCallback): Promise<void> {
        try {
            const token = await call(callback, this.need === "refused");
            if (this.callback) this.take(token);
        } catch (cause) {
            const message = `cannot get a token: ${PathcastError.from(cause).message}`;
            const waitMs = Math.min(RETRY_MS.first * 2 ** this.failures++, RETRY_MS.longest);
            throw new PathcastError("unreachable", message, waitMs);
        } finally {
            this.postpone();
        }
    }

    // A back end may be away, or give the same token until late in its life.
    private postpone(): void {
        const { life } = this;
        if (!life) return;
        const leftMs = life.lengthMs - life.ageMs();
        if (leftMs > 0) life.dueMs = life.lengthMs - leftMs * (1 - RENEWAL_SHARE);
        else this.life = undefined;
    }
}
