// The changes that are wanted and not yet on screen. Each has a growing id, and a promise that is
// kept when a picture shows it. Frames and stills settle the same list.

import { defer, type Deferred } from "./deferred.js";
import { merge, shapeOf } from "./merge.js";
import type { Patch, Size, View } from "./protocol.js";

export interface Setup {
    view: View;
    size: Size;
}

export type Change = { view: Patch<View> } | { size: Size };

export interface Edit {
    id: number;
    change: Change;
    shown: Deferred;
}

// Edits of the look stay apart, so that a refusal undoes only one, until this many are held up.
const HELD_LIMIT = 8;

function fieldsOf(change: Change): string[] {
    return "view" in change ? Object.keys(change.view) : ["size"];
}

/** Whether a picture without the change would show some other product. */
export function changesLook(change: Change): boolean {
    return fieldsOf(change).some((field) => !["camera", "hotspots", "size"].includes(field));
}

export class Edits {
    /** With every edit so far, less those refused. */
    wanted: Setup;
    /** With the edits that the server has accepted, up to `confirmedId`. */
    confirmed: Setup;
    confirmedId = 1;
    /** The last edit that is on screen, or 0 before any picture. */
    shownId = 0;
    /** The last edit that the current connection has been sent. */
    sentId = 0;
    /** Called after an edit is undone. */
    onrefuse?: (error: Error) => void;

    private waiting: Edit[] = [];
    private lastId = 1;

    constructor(setup: Setup) {
        this.wanted = this.confirmed = setup;
    }

    /** The id under which a picture of `wanted` counts. */
    get wantedId(): number {
        return this.waiting.at(-1)?.id ?? this.confirmedId;
    }

    get isShown(): boolean {
        return this.shownId >= this.wantedId;
    }

    get isStale(): boolean {
        return this.waiting.some(({ change }) => changesLook(change));
    }

    after(id: number): Edit[] {
        return this.waiting.filter((edit) => edit.id > id);
    }

    want(change: Change): Promise<void> {
        const twin = this.twinOf(change);
        const edit = { id: ++this.lastId, change, shown: twin?.shown ?? defer() };
        this.waiting = [...this.waiting.filter((other) => other !== twin), edit];
        this.wanted = merge(this.wanted, change);
        return edit.shown.promise;
    }

    /** Resolves once the edits so far are on screen. */
    whenShown(): Promise<void> {
        const last = this.waiting.at(-1);
        return last ? last.shown.promise.catch(() => undefined) : Promise.resolve();
    }

    /** The server has taken every edit up to this one. */
    accept(id: number): void {
        for (const edit of this.after(this.confirmedId)) {
            if (edit.id > id) break;
            this.confirmed = merge(this.confirmed, edit.change);
            this.confirmedId = edit.id;
        }
    }

    /** Takes the server's word for the confirmed view, and keeps the later edits. */
    rebase(view: View): void {
        this.confirmed = { ...this.confirmed, view };
        this.wanted = this.after(this.confirmedId).reduce(
            (setup, { change }) => merge(setup, change),
            this.confirmed,
        );
    }

    /** Stops wanting what the edit asked for, and keeps every later change. */
    refuse(id: number, error: Error): void {
        const refused = this.waiting.find((edit) => edit.id === id);
        if (!refused) return;
        this.waiting = this.waiting.filter((edit) => edit !== refused);
        this.rebase(this.confirmed.view);
        refused.shown.reject(error);
        this.onrefuse?.(error);
    }

    /** A picture with every edit up to this one is on screen. */
    show(id: number): void {
        this.accept(id);
        this.shownId = Math.max(this.shownId, id);
        for (const edit of this.waiting) if (edit.id <= id) edit.shown.resolve();
        this.waiting = this.after(id);
    }

    /** No picture will come for those that wait. */
    abandon(error: Error): void {
        for (const { shown } of this.waiting) shown.reject(error);
    }

    // An unsent edit that the change overwrites whole, with nothing since then on the same fields.
    private twinOf(change: Change): Edit | undefined {
        const held = this.after(Math.max(this.sentId, this.confirmedId));
        if (changesLook(change) && held.length < HELD_LIMIT) return undefined;
        const fields = fieldsOf(change);
        const last = held
            .reverse()
            .find((edit) => fieldsOf(edit.change).some((field) => fields.includes(field)));
        return last && shapeOf(last.change) === shapeOf(change) ? last : undefined;
    }
}
