// What the window and the keyboard mean to a room.

import { noteTool, probeTool, regionTool, toggle } from "../stage/tools";
import type { Studio } from "../studio";

const TYPED_INTO = "textarea, input:not([type=range], [type=checkbox], [type=color])";

function escape(studio: Studio): void {
    const { tool, wipe, draft, note } = studio.local;
    if (tool) studio.hold();
    else if (wipe) studio.set({ wipe: undefined });
    else if (draft || note) studio.set({ draft: undefined, note: undefined });
    else studio.select({});
}

function actionOf(studio: Studio, event: KeyboardEvent): (() => unknown) | undefined {
    const key = event.key.toLowerCase();
    const target = event.target as Element;
    if (event.altKey || target.closest(`dialog, ${TYPED_INTO}`)) return undefined;
    if (event.ctrlKey || event.metaKey) {
        if (key === "y" || (key === "z" && event.shiftKey)) return () => studio.step("redo");
        return key === "z" ? () => studio.step("undo") : undefined;
    }
    if (target.matches("select")) return undefined;
    const actions: Partial<Record<string, () => unknown>> = {
        escape: () => escape(studio),
        f: () => studio.navigator.reset(),
        g: () => studio.navigator.follow(),
        n: () => toggle(studio, noteTool(studio)),
        p: () => toggle(studio, probeTool(studio)),
        r: () => toggle(studio, regionTool(studio)),
    };
    return actions[key];
}

/** Gives the function that stops it. */
export function watchPage(studio: Studio): () => void {
    const watching = new AbortController();
    const { signal } = watching;
    const { room } = studio;
    const onkey = (event: KeyboardEvent): void => {
        const action = event.defaultPrevented ? undefined : actionOf(studio, event);
        if (action) event.preventDefault();
        action?.();
    };
    const onvisibility = (): void => {
        room.setStream({ paused: document.hidden });
        if (!document.hidden) room.hurry();
    };
    const onleave = (event: Event): void => {
        if (room.unsaved > 0) event.preventDefault();
    };
    addEventListener("keydown", onkey, { signal });
    addEventListener("online", () => room.hurry(), { signal });
    addEventListener("beforeunload", onleave, { signal });
    document.addEventListener("visibilitychange", onvisibility, { signal });
    return () => watching.abort();
}
