// Everything that one tab knows of its room, and what its parts may do. Preact only watches it.

import { merge, PathcastError, type Client } from "@pathcast/viewer/client";
import type { Camera, Frame, Hit, Patch, Point, Right, Scene } from "@pathcast/viewer/client";
import type { Size, Vec3, View } from "@pathcast/viewer/client";
import { Room } from "@pathcast/viewer/rooms";
import type { Answer, Cause, Command, Member, Role, RoomState } from "@pathcast/viewer/rooms";
import type { RoomEdit, Selection, Ticket } from "@pathcast/viewer/rooms";

import { persist } from "../client/retry";
import { Assembler } from "../element/picture";
import { unpinned } from "./inspector/model";
import { recall } from "./memory";
import { Navigator } from "./navigator";
import { sentence } from "./words";

/** From 0 to 1 across the picture, from its top left. */
export type Region = readonly [x0: number, y0: number, x1: number, y1: number];

/** Borrows the stage's next click or drag. Escape, or a button beside the hint, puts it down. */
export interface Tool {
    id: string;
    /** Such as "Click what should be sharp". */
    hint: string;
    onclick?: (hit: Hit | null, at: Point) => void;
    ondrag?: (region: Region) => void;
    /** Follows the mouse, or a finger, which then does not move the camera. */
    onhover?: (at: Point) => void;
    /** It stays in hand after a click or a drag. */
    stays?: boolean;
}

export interface Notice {
    id: number;
    text: string;
    kind: "info" | "error";
}

/** A side of the wipe: `snapshot:ID`, `note:ID`, or `now` for the shared view. */
export type Side = `${"snapshot" | "note"}:${string}` | "now";

/** Where a note that is being written was pinned, and what was on screen then. */
export interface Draft {
    position?: Vec3;
    view: View;
    aspect: number;
}

/** What is this tab's alone. */
export interface Local {
    selection: Selection;
    tool?: Tool;
    /** The ids of the open panels, most recently opened first. */
    panels: string[];
    /** The description of the model in view. Undefined while it is being fetched. */
    scene?: Scene;
    /** Grows whenever an asset may have a new version. */
    assetsEpoch: number;
    notices: Notice[];
    /** Why there is no picture. */
    fault?: string;
    wipe?: [Side, Side];
    /** How much of the picture shows side A. */
    wipeShare: number;
    wipeOwnCameras: boolean;
    /** The id of the note that is open. */
    note?: string;
    draft?: Draft;
    draftText: string;
    /** The pixel that the probe reads. */
    probeAt?: Point;
    lossless: boolean;
    showsPins: boolean;
    /** The share of the screen's pixels that is rendered, along each side. */
    resolution: number;
    /** Holds the picture, once there is one. */
    canvas?: HTMLCanvasElement;
}

const RANKS: Role[] = ["viewer", "editor", "owner"];
const NOTICE_MS = { info: 4000, error: 9000 };
const NOTICE_LIMIT = 3;
// Nothing is rendered until the stage has been measured, and the size that one may have is known.
const FIRST_SIZE: Size = [24, 16];
const NEWS: Partial<Record<Cause, string>> = {
    restore: "restored an earlier view",
    lock: "approved a snapshot",
    unlock: "unlocked the room",
};

export class Studio {
    readonly room: Room;
    /** Makes its requests as the member. */
    readonly client: Client;
    readonly navigator = new Navigator(this);
    /** Change it with `set`. */
    local: Local = {
        selection: {},
        panels: [],
        assetsEpoch: 0,
        notices: [],
        wipeShare: 0.5,
        wipeOwnCameras: false,
        draftText: "",
        lossless: recall("lossless") ?? false,
        resolution: recall("resolution") ?? 1,
        showsPins: true,
    };

    private readonly picture = new Assembler();
    private readonly listeners = new Set<() => void>();
    private readonly tab = Math.random().toString(36).slice(2);
    private count = 0;
    private description?: { of: string; fetching: AbortController };
    private assetsSeen?: number;
    private presenterSeen?: string;
    private modelSeen?: string;

    constructor(
        /** Makes its requests with the tab's own access, which may be to nothing. */
        readonly own: Client,
        ticket: Ticket,
    ) {
        this.room = new Room(own, ticket, FIRST_SIZE, {
            stream: {
                regions: true,
                alpha: true,
                paused: true,
                ...(this.local.lossless && { lossless: true }),
            },
            draw: (frame) => this.draw(frame),
            onupdate: () => this.update(),
            onedit: (edit) => this.noteEdit(edit),
            onerror: (error) => this.set({ fault: sentence(error.message) }),
        });
        this.client = this.room.client;
    }

    /** Nothing that reads it is shown before the room is joined. */
    get state(): RoomState {
        return this.room.state as RoomState;
    }

    /** The shared view, with one's own edits that are still on their way. */
    get view(): View {
        return this.room.view;
    }

    /** What is laid over it for this tab alone. */
    get overlay(): View {
        return this.room.overlay;
    }

    /** The two together. It is a new object each time, so watch its fields. */
    get seen(): View {
        return merge(this.view, this.overlay);
    }

    /** The camera of the picture on screen. */
    get camera(): Camera | undefined {
        return this.room.frame?.camera ?? this.room.placed?.camera;
    }

    get thumbnailSize(): Size {
        return this.allowed(this.room.device?.cpu ? [144, 96] : [480, 320]);
    }

    /** The most pixels that a picture may have on either side. */
    get longestSide(): number {
        return this.room.access?.maxSize ?? Infinity;
    }

    get me(): Member | undefined {
        return this.state.members[this.state.you.id];
    }

    get isPresenter(): boolean {
        return this.state.presenter === this.state.you.id;
    }

    /** Why the shared view cannot be edited, if it cannot. */
    get refusal(): string | undefined {
        if (!this.is("editor")) return "Viewers can look around and write notes, but not edit.";
        const locked = this.state.snapshots[this.state.locked ?? ""];
        return locked && `The room is locked to “${locked.name}”.`;
    }

    get canEdit(): boolean {
        return this.refusal === undefined;
    }

    /** Whether one has this role, or a greater one. */
    is(role: Role): boolean {
        return RANKS.indexOf(this.me?.role ?? "viewer") >= RANKS.indexOf(role);
    }

    may(right: Right): boolean {
        return this.room.access?.rights.includes(right) ?? false;
    }

    /** A size of that shape which is not refused. */
    allowed([width, height]: Size): Size {
        const scale = Math.min(1, this.longestSide / Math.max(width, height));
        return [Math.max(Math.round(width * scale), 1), Math.max(Math.round(height * scale), 1)];
    }

    readonly subscribe = (listener: () => void): (() => void) => {
        this.listeners.add(listener);
        return () => this.listeners.delete(listener);
    };

    set(change: Partial<Local>): void {
        this.local = { ...this.local, ...change };
        for (const listener of this.listeners) listener();
    }

    /** Patches that share one are a single undo step. */
    newGesture(): string {
        return `${this.tab}-${++this.count}`;
    }

    /** Edits the shared view. A refusal undoes it, is shown, and gives false. */
    async patch(view: Patch<View>, gesture?: string): Promise<boolean> {
        return !!(await this.attempt(this.room.patch(view, gesture)));
    }

    /** The same for the overlay, which null clears. A null within removes only an overlay's field. */
    async setOverlay(view: Patch<View> | null): Promise<boolean> {
        return !!(await this.attempt(this.room.setOverlay(view)));
    }

    ask(command: Command): Promise<Answer | undefined> {
        return this.attempt(this.room.ask(command));
    }

    /** Shows why the work failed, if it does, and then gives undefined. */
    async attempt<T>(work: Promise<T>): Promise<T | undefined> {
        try {
            return await work;
        } catch (cause) {
            const isCancelled = cause instanceof DOMException && cause.name === "AbortError";
            if (!isCancelled && !this.room.ending)
                this.notify(sentence(PathcastError.from(cause).message), "error");
            return undefined;
        }
    }

    async step(type: "undo" | "redo"): Promise<void> {
        const answer = await this.ask({ type });
        if (answer?.changed === false) this.notify(`There is nothing of yours left to ${type}.`);
    }

    /** Makes a snapshot's or a note's view the shared one, and shows it. */
    restore(command: Command & { type: "restore" }): void {
        this.navigator.follow();
        this.set({ wipe: undefined });
        void this.ask(command);
    }

    select(selection: Selection): void {
        this.room.point({ selection: Object.keys(selection).length > 0 ? selection : null });
        this.set({ selection });
    }

    /** Takes up a tool, or with none puts it down. */
    hold(tool?: Tool): void {
        this.set({ tool, probeAt: undefined, ...(tool && { wipe: undefined }) });
    }

    /** Opens the wipe, with its line `wipeShare` of the way across. */
    compare(wipe: [Side, Side], wipeShare = 0.5): void {
        this.hold();
        this.set({ wipe, wipeShare });
    }

    openPanel(id: string): void {
        this.set({ panels: [id, ...this.local.panels.filter((other) => other !== id)] });
    }

    notify(text: string, kind: Notice["kind"] = "info"): void {
        const notice = { id: ++this.count, text, kind };
        const others = this.local.notices.filter((other) => other.text !== text);
        this.set({ notices: [...others, notice].slice(-NOTICE_LIMIT) });
        setTimeout(() => this.dismiss(notice), NOTICE_MS[kind]);
    }

    dismiss(notice: Notice): void {
        this.set({ notices: this.local.notices.filter((other) => other !== notice) });
    }

    /** Has the model's description fetched again, as after an upload. */
    refreshAssets(): void {
        this.set({ assetsEpoch: this.local.assetsEpoch + 1 });
        this.describeScene();
    }

    close(): void {
        this.room.close();
        this.description?.fetching.abort();
    }

    private async draw(frame: Frame): Promise<void> {
        const canvas = (await this.picture.add(frame)) as HTMLCanvasElement;
        if (this.local.fault || !this.local.canvas) this.set({ fault: undefined, canvas });
    }

    private update(): void {
        const isLive = this.room.connection === "live";
        // Assets may have changed while the connection was away.
        const assets = isLive ? this.room.assetChanges : undefined;
        if (isLive && assets !== this.assetsSeen) this.refreshAssets();
        this.assetsSeen = assets;
        this.notePresenter();
        this.noteModel();
        this.describeScene();
        this.set({});
    }

    private noteEdit({ cause, author }: RoomEdit): void {
        const [news, name] = [NEWS[cause], this.state.members[author ?? ""]?.name];
        if (news && name && author !== this.state.you.id) this.notify(`${name} ${news}.`);
    }

    private notePresenter(): void {
        const { presenter, members } = this.room.state ?? {};
        const isNews = this.presenterSeen !== undefined && presenter !== this.presenterSeen;
        this.presenterSeen = presenter;
        const name = members?.[presenter ?? ""]?.name;
        if (isNews && name)
            this.notify(`${this.isPresenter ? "You are" : `${name} is`} presenting now.`);
    }

    // One's own camera, isolation and selection mean nothing on another model.
    private noteModel(): void {
        const { placed } = this.room;
        const [before, now] = [this.modelSeen, placed && unpinned(placed.scene)];
        this.modelSeen = now;
        if (before === undefined || before === now) return;
        void this.room.setOverlay(null);
        this.select({});
    }

    private describeScene(): void {
        const name = this.room.placed?.scene;
        const of = `${this.local.assetsEpoch} ${name ?? ""}`;
        if (name === undefined || this.description?.of === of) return;
        this.description?.fetching.abort();
        const { signal } = (this.description = { of, fetching: new AbortController() }).fetching;
        const fetching = persist(
            () => this.client.scene(name),
            signal,
            () => undefined,
        );
        void this.attempt(fetching).then((scene) => {
            if (!signal.aborted) this.set({ scene });
        });
    }
}
