import { useLayoutEffect, useMemo, useSyncExternalStore, type ReactElement } from "preact/compat";

import { useStudio } from "../context";
import { PANELS, ROOM_PANELS } from "../parts";
import { Stage } from "../stage/stage";
import { Bar } from "./bar";
import { Dock } from "./dock";
import { watchPage } from "./page";

// With the same widths in shell.css.
const WIDE = matchMedia("(min-width: 1180px)");
const SMALL = matchMedia("(max-width: 699px), (max-height: 499px)");

function onWidth(changed: () => void): () => void {
    WIDE.addEventListener("change", changed);
    return () => WIDE.removeEventListener("change", changed);
}

export function Shell(): ReactElement {
    const studio = useStudio();
    const isWide = useSyncExternalStore(onWidth, () => WIDE.matches);
    // Not an effect, which would come after the docks had been shown folded.
    useMemo(() => {
        // A phone starts with the picture alone, and a viewer with what viewers can do.
        const firsts = ["left", "right"].map((side) => PANELS.find((each) => each.side === side));
        const ids = studio.is("editor") ? firsts.flatMap((panel) => panel?.id ?? []) : ["notes"];
        studio.set({ panels: SMALL.matches ? [] : ids });
    }, [studio]);
    useLayoutEffect(() => watchPage(studio), [studio]);
    const on = (side: string): typeof PANELS => PANELS.filter((panel) => panel.side === side);
    // On a phone only the first few tabs are in sight.
    const all = studio.is("editor")
        ? PANELS
        : [...ROOM_PANELS, ...PANELS.filter((panel) => !ROOM_PANELS.includes(panel))];
    return (
        <div className="shell">
            <Bar />
            {isWide && <Dock place="left" panels={on("left")} />}
            <Stage />
            <Dock place={isWide ? "right" : "only"} panels={isWide ? on("right") : all} />
        </div>
    );
}
