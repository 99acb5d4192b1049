// Brings a picture of the wanted view to the screen: by stream while one is live, else by stills.

import type { Client, Description } from "../client/client.js";
import { Edits, type Change, type Setup } from "../client/edits.js";
import { PathcastError } from "../client/error.js";
import { merge } from "../client/merge.js";
import { isWhole } from "../client/protocol.js";
import type { Camera, Frame, Hit, Options, Point, Size, View } from "../client/protocol.js";
import { persist } from "../client/retry.js";
import type { Session } from "../client/session.js";
import { Assembler, type Source } from "./picture.js";
import { pictureSize, PREVIEW_PIXELS } from "./resolution.js";

/** What the picture on screen is of. */
export interface Shown {
    camera: Camera;
    hotspots?: Description["hotspots"];
    transparent: boolean;
    final: boolean;
    progress: number;
}

export interface FeedListener {
    show(source: Source): void;
    /** Anything else about the feed may have changed. */
    updated(): void;
    assetsChanged(): void;
    /** The server refuses a view that it once took. Resolves to whether that has been put right. */
    outdated(): Promise<boolean>;
    /** The server has said which choices a view comes to. */
    resolved(view: View, options: Options): void;
    report(type: "refused" | "render", error: PathcastError): void;
    /** The view itself cannot be shown, and the feed has ended. */
    failed(error: PathcastError): void;
}

// A still is asked for once a drag or a slider has paused, or a stream has had its chance.
const STILL_WAIT_MS = { pause: 200, streamOpening: 1000 };
const STREAM_IDLE_MS = 20_000;

/** Hotspots never change a picture, and would only split a cache's entries. */
export function withoutHotspots(view: View): View {
    return merge(view, { hotspots: null });
}

export class Feed {
    readonly edits: Edits;
    shown?: Shown;
    /** What holds up a still. */
    trouble?: PathcastError;
    session?: Session;
    maxBytesPerSecond = 0;

    private readonly isSlow: boolean;
    private isTransparent: boolean;
    private isRunning = false;
    private isBackground = false;
    private ending?: PathcastError;
    private still?: { id: number; abort: AbortController; timer: number; isPrompt: boolean };
    private idleTimer?: number;

    constructor(
        private readonly client: Client,
        setup: Setup,
        { transparent, device }: Description,
        private readonly listener: FeedListener,
    ) {
        this.isTransparent = transparent;
        this.isSlow = device.cpu;
        this.edits = new Edits(setup);
        this.edits.onrefuse = (error) => {
            listener.report("refused", PathcastError.from(error));
            this.update();
        };
    }

    get isLive(): boolean {
        return this.session?.state === "live";
    }

    get isFinished(): boolean {
        return this.edits.isShown && this.shown?.final === true;
    }

    want(change: Change): Promise<void> {
        const shown = this.edits.want(change);
        if (this.ending) this.edits.abandon(this.ending);
        queueMicrotask(() => this.session?.flush());
        this.update();
        return shown;
    }

    /** The picture may be of an old version. A live stream sees to that itself. */
    renew(): void {
        if (this.shown && !this.isLive) this.shown.final = false;
        this.update();
    }

    /** Opens a stream, or keeps the open one for a while more. */
    wake(isBackground: boolean): void {
        if (!this.isRunning) return;
        this.isBackground = isBackground;
        this.stopIdling();
        this.session ??= this.attach();
        this.update();
    }

    /** Closes the stream. The picture stays. */
    rest(): void {
        const { session } = this;
        this.session = undefined;
        session?.detach();
    }

    /** While it does not run, the feed uses no network, and edits wait. */
    run(isRunning: boolean): void {
        this.isRunning = isRunning && !this.ending;
        if (!this.isRunning) this.rest();
        this.session?.hurry();
        this.update();
    }

    end(error: PathcastError): void {
        this.ending = error;
        this.edits.abandon(error);
        this.run(false);
    }

    async pick(at: Point): Promise<Hit | null> {
        const { view, size } = this.edits.wanted;
        const byRequest = (): Promise<Hit | null> =>
            this.client.pick(withoutHotspots(view), size, at);
        return this.session?.pick(at).catch(byRequest) ?? byRequest();
    }

    private attach(): Session {
        const assembler = new Assembler();
        return this.client.attach(this.edits, {
            stream: { regions: true, alpha: true },
            draw: async (frame) => this.showFrame(frame, await assembler.add(frame)),
            onshow: () => this.update(),
            onstate: () => this.update(),
            onoptions: (options) => this.listener.resolved(this.edits.confirmed.view, options),
            onchange: () => {
                if (this.shown) this.shown.final = false;
                this.listener.assetsChanged();
            },
            onerror: (error) => {
                // Stills take over, and tell whether the view or only the stream is at fault.
                if (this.isLive) this.listener.report("render", error);
                this.rest();
            },
        });
    }

    private showFrame(frame: Frame, source: Source): void {
        const id = frame.patch ?? 0;
        const { shownId } = this.edits;
        // A new stream starts noisy, and must not spoil a finished picture of the same view.
        const spoils = id === shownId && this.shown?.final && !frame.final;
        if (isWhole(frame)) this.isTransparent = frame.parts.some(({ kind }) => kind === "alpha");
        if (id >= shownId && !spoils)
            this.show(source, { ...frame, transparent: this.isTransparent });
    }

    private show(source: Source, { camera, hotspots, transparent, final, progress }: Shown): void {
        if (this.ending) return;
        this.shown = { camera, hotspots, transparent, final, progress };
        this.listener.show(source);
    }

    private stopIdling(): void {
        clearTimeout(this.idleTimer);
        this.idleTimer = undefined;
    }

    private update(): void {
        this.session?.setStream({
            paused: document.hidden,
            background: this.isBackground && !this.edits.isStale,
            maxBytesPerSecond: this.maxBytesPerSecond,
        });
        if (!this.session || !this.isFinished) this.stopIdling();
        else this.idleTimer ??= window.setTimeout(() => this.rest(), STREAM_IDLE_MS);
        this.planStill();
        if (!this.ending) this.listener.updated();
    }

    // A still of anything but the wanted view is dropped, so none can arrive out of turn.
    private planStill(): void {
        const id = this.edits.wantedId;
        const isNeeded = this.isRunning && !this.isLive && !this.isFinished;
        if (isNeeded && this.still?.id === id) return;
        const waitMs = this.stillWaitMs();
        this.still?.abort.abort();
        clearTimeout(this.still?.timer);
        this.still = undefined;
        if (!isNeeded) {
            this.trouble = undefined;
            return;
        }
        const abort = new AbortController();
        const timer = window.setTimeout(() => void this.showStill(id, abort.signal), waitMs);
        this.still = { id, abort, timer, isPrompt: waitMs === 0 };
    }

    private stillWaitMs(): number {
        const isUrgent = this.edits.isStale || !this.shown;
        if (isUrgent) return !this.still || this.still.isPrompt ? 0 : STILL_WAIT_MS.pause;
        return STILL_WAIT_MS[this.session?.state === "opening" ? "streamOpening" : "pause"];
    }

    private persist<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
        return persist(attempt, signal, (error) => {
            this.trouble = error;
            this.listener.updated();
        });
    }

    private async showStill(id: number, signal: AbortSignal): Promise<void> {
        if (this.still) this.still.isPrompt = false;
        try {
            const { size } = this.edits.wanted;
            const lacksPicture = this.edits.isStale || !this.shown;
            if (this.isSlow && lacksPicture && size[0] * size[1] > 3 * PREVIEW_PIXELS)
                await this.showStillAt(pictureSize(size, 1, PREVIEW_PIXELS), id, signal);
            await this.showStillAt(size, id, signal);
        } catch (cause) {
            if (signal.aborted) return;
            const error = PathcastError.from(cause);
            // Without a token, an edit that needs one is refused so too.
            const isShutOut = error.code === "unauthorized" && !!this.client.pass.token;
            const isCured = !isShutOut && (await this.refuseFirstBadEdit(signal));
            if (this.still?.id !== id) return;
            if (!isCured) {
                this.listener.failed(error);
                return;
            }
            this.still = undefined;
            this.update();
        }
    }

    private async showStillAt(size: Size, id: number, signal: AbortSignal): Promise<void> {
        const [description, bitmap] = await this.persist(
            () => this.fetchStill(size, signal),
            signal,
        );
        signal.throwIfAborted();
        const final = size.join() === this.edits.wanted.size.join();
        this.show(bitmap, { ...description, final, progress: final ? 1 : 0.5 });
        bitmap.close();
        this.edits.show(id);
        this.session?.flush();
        this.trouble = undefined;
        this.update();
    }

    private async fetchStill(size: Size, signal: AbortSignal): Promise<[Description, ImageBitmap]> {
        const { view } = this.edits.wanted;
        const hasAlpha = this.isTransparent;
        const [description, file] = await Promise.all([
            this.client.describe(view, this.edits.wanted.size, signal).then((described) => {
                if (!signal.aborted) this.listener.resolved(view, described.options);
                return described;
            }),
            this.client.still(withoutHotspots(view), size, hasAlpha ? "webp" : "jpg", signal),
        ]);
        this.isTransparent = description.transparent;
        if (description.transparent && !hasAlpha) return this.fetchStill(size, signal);
        return [description, await createImageBitmap(file)];
    }

    // A still holds many edits, so they are tried in turn to learn which one the server refuses.
    private async refuseFirstBadEdit(signal: AbortSignal): Promise<boolean> {
        const describe = ({ view, size }: Setup): Promise<unknown> =>
            this.persist(() => this.client.describe(view, size, signal), signal);
        let setup = this.edits.confirmed;
        for (const edit of [undefined, ...this.edits.after(this.edits.confirmedId)]) {
            try {
                await describe((setup = merge(setup, edit?.change ?? {})));
            } catch (cause) {
                if (signal.aborted) return false;
                if (!edit) return this.listener.outdated();
                this.edits.refuse(edit.id, PathcastError.from(cause));
                return true;
            }
        }
        return false;
    }
}
