// Says when to ask for the product again. Only a stream is told of a new version, and only of one
// that changes its picture, which a new price does not.

const FRESH_MS = 60_000;

export class Lookout {
    private askedAt = Date.now();
    private timer?: number;

    constructor(private readonly ask: () => void) {}

    /** An element that is only a picture asks when it comes back into sight, and not again. */
    set(isSeen: boolean, isRepeated = false): void {
        clearTimeout(this.timer);
        if (!isSeen) return;
        if (Date.now() - this.askedAt >= FRESH_MS) {
            this.askedAt = Date.now();
            this.ask();
        }
        const waitMs = this.askedAt + FRESH_MS - Date.now();
        if (isRepeated) this.timer = window.setTimeout(() => this.set(true, true), waitMs);
    }
}
