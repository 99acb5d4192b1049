// The frames that have arrived and wait to be drawn.

import type { Line } from "./line.js";
import { isWhole, type Frame } from "./protocol.js";

/** Plays frames one at a time, and acknowledges each afterwards. Numbers keep their place between. */
export class Reel {
    private waiting: (Frame | number)[] = [];
    private isPlaying = false;

    /** `play` must not reject. */
    constructor(
        private readonly line: Line,
        private readonly play: (next: Frame | number) => Promise<void>,
    ) {}

    add(next: Frame | number): void {
        // A whole frame makes those that wait stale, and acknowledging it covers them.
        if (typeof next !== "number" && isWhole(next)) this.clear();
        this.waiting.push(next);
        if (!this.isPlaying) void this.playAll();
    }

    clear(): void {
        this.waiting = [];
    }

    private async playAll(): Promise<void> {
        this.isPlaying = true;
        for (let next; (next = this.waiting.shift()); ) {
            const { generation } = this.line;
            await this.play(next);
            if (typeof next !== "number" && generation === this.line.generation)
                this.line.send({ type: "ack", frame: next.frame });
        }
        this.isPlaying = false;
    }
}
