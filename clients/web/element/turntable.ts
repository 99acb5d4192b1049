// `auto-rotate`: one turn on a low-priority stream, while the element can be seen.

import type { Feed } from "./feed.js";
import type { Steering } from "./steering.js";

export interface TurnSettings {
    delayMs: number;
    radiansPerSecond: number;
}

const MOST_AT_ONCE = 4;
const LONGEST_STEP_MS = 250;
// Those of the page that are ready to turn, first come first.
const queue = new Set<Turntable>();

export class Turntable {
    private leftRadians = 2 * Math.PI;
    private settings?: TurnSettings;
    private delayTimer?: number;
    private tickId?: number;

    constructor(
        private readonly feed: Feed,
        private readonly steering: Steering,
    ) {}

    /** Allows another whole turn. */
    rewind(): void {
        this.leftRadians = 2 * Math.PI;
        this.steering.isTouched = false;
    }

    /** Without settings, it stands still. */
    set(settings?: TurnSettings): void {
        const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
        this.settings = this.isDone() || isCalm ? undefined : settings;
        if (!this.settings?.radiansPerSecond) {
            this.halt();
            return;
        }
        this.delayTimer ??= window.setTimeout(() => {
            queue.add(this);
            Turntable.serve();
        }, this.settings.delayMs);
    }

    private static serve(): void {
        for (const turntable of [...queue].slice(0, MOST_AT_ONCE)) {
            if (turntable.tickId !== undefined) continue;
            turntable.awaitTick(performance.now());
            turntable.feed.wake(true);
        }
    }

    private isDone(): boolean {
        return this.leftRadians <= 0 || this.steering.isTouched || !this.steering.isAllowed;
    }

    private halt(): void {
        clearTimeout(this.delayTimer);
        const { tickId } = this;
        this.delayTimer = this.tickId = undefined;
        if (tickId !== undefined) {
            cancelAnimationFrame(tickId);
            // The stream was only for this, so a still finishes the picture.
            if (!this.steering.isTouched) this.feed.rest();
        }
        if (queue.delete(this)) Turntable.serve();
    }

    private awaitTick(sinceMs: number): void {
        this.tickId = requestAnimationFrame(() => {
            const nowMs = performance.now();
            this.awaitTick(nowMs);
            if (!this.isDone()) this.advance(Math.min(nowMs - sinceMs, LONGEST_STEP_MS));
            if (this.isDone()) this.halt();
        });
    }

    private advance(elapsedMs: number): void {
        const { feed, steering } = this;
        const speed = this.settings?.radiansPerSecond ?? 0;
        // A busy server is not asked again for the sake of an ornament.
        if (!feed.isLive && feed.session?.state !== "opening") this.leftRadians = 0;
        if (!feed.isLive || steering.isMoving) return;
        const step = Math.min((Math.abs(speed) * elapsedMs) / 1000, this.leftRadians);
        // The model turns anticlockwise from above, as in model-viewer, so the camera goes against it.
        this.leftRadians = steering.spin(-Math.sign(speed) * step) ? this.leftRadians - step : 0;
    }
}
