// Two finished pictures, one each side of a line that is dragged.

import { merge, type Size, type View } from "@pathcast/viewer/client";
import type { ReactElement } from "preact/compat";
import type { TargetedPointerEvent } from "preact";

import { clamp } from "../../client/camera";
import { pictureSize, PREVIEW_PIXELS } from "../../element/resolution";
import { useStudio, useWatch } from "../context";
import { NO_VIEWPOINT, viewpointIn } from "../navigator";
import type { Side, Studio } from "../studio";
import { Button, IconButton } from "../widgets/button";
import { Icon } from "../widgets/icon";
import { useSettled } from "../widgets/settled";
import { useStill } from "../widgets/still";
import { pointIn } from "./geometry";

type Sides = [Side, Side];

const KEY_STEPS: Partial<Record<string, number>> = {
    ArrowLeft: -0.05,
    ArrowRight: 0.05,
    Home: -1,
    End: 1,
};
const SETTLE_MS = 400;

/** Undefined once its snapshot or note has been removed. */
function viewOf({ state, room }: Studio, side: Side): View | undefined {
    const [kind, id = ""] = side.split(":");
    return side === "now"
        ? room.shared
        : (kind === "note" ? state.notes : state.snapshots)[id]?.view;
}

function nameOf({ state }: Studio, side: Side): string {
    const [kind, id = ""] = side.split(":");
    if (side === "now") return "Now";
    return kind === "note" ? "When the note was written" : (state.snapshots[id]?.name ?? "Removed");
}

function Half({ side, view, letter }: { side: Side; view?: View; letter: string }): ReactElement {
    const name = useWatch((s) => nameOf(s, side));
    const size = useWatch((s) => s.room.size);
    const [width, height] = size;
    const small: Size = pictureSize(size, 1, PREVIEW_PIXELS);
    const needsPreview =
        useWatch((s) => !!s.room.device?.cpu) && width * height > 2 * PREVIEW_PIXELS;
    const preview = useStill(needsPreview ? view : undefined, small, true);
    const full = useStill(!needsPreview || preview.isCurrent ? view : undefined, size, true);
    const best = full.isCurrent || !needsPreview ? full : preview;
    const isBusy = !!view && !full.isCurrent;
    return (
        <>
            {view && best.url && (
                <img className="layer" src={best.url} alt={name} draggable={false} />
            )}
            <p className={`side ${letter}`} aria-busy={isBusy}>
                <b>{letter}</b>
                <span className="ellipsis">{best.fault ?? name}</span>
                {isBusy && <span className="muted waiting">rendering</span>}
            </p>
        </>
    );
}

export function Wipe({ sides: [left, right] }: { sides: Sides }): ReactElement {
    const studio = useStudio();
    const share = useWatch((s) => s.local.wipeShare);
    const setShare = (wipeShare: number): void => studio.set({ wipeShare });
    const ownCameras = useWatch((s) => s.local.wipeOwnCameras);
    // The shared view may change sixty times a second.
    const a = useSettled(
        useWatch((s) => viewOf(s, left)),
        left === "now" ? SETTLE_MS : 0,
    );
    const own = useSettled(
        useWatch((s) => viewOf(s, right)),
        right === "now" ? SETTLE_MS : 0,
    );
    const camera = { ...NO_VIEWPOINT, ...viewpointIn(a), fov: a?.camera?.fov ?? null };
    const b = own && a && !ownCameras ? merge(own, { camera }) : own;
    const drag = (event: TargetedPointerEvent<HTMLElement>): void => {
        if (event.type === "pointerdown") event.currentTarget.setPointerCapture(event.pointerId);
        if (event.buttons) setShare(pointIn(event.currentTarget, event.clientX, event.clientY)[0]);
    };
    const step = ({ key }: KeyboardEvent): void =>
        setShare(clamp(share + (KEY_STEPS[key] ?? 0), 0, 1));
    return (
        <div className="layer wipe" onPointerDown={drag} onPointerMove={drag}>
            <div className="layer half">
                <Half side={right} view={b} letter="B" />
            </div>
            <div className="layer half" style={{ clipPath: `inset(0 ${100 * (1 - share)}% 0 0)` }}>
                <Half side={left} view={a} letter="A" />
            </div>
            <div className="divider" style={{ left: `${100 * share}%` }}>
                <span
                    role="slider"
                    tabIndex={0}
                    aria-label="Wipe"
                    aria-valuenow={Math.round(100 * share)}
                    onKeyDown={step}
                >
                    <Icon name="swap" />
                </span>
            </div>
        </div>
    );
}

export function WipeBar({ sides }: { sides: Sides }): ReactElement {
    const studio = useStudio();
    const snapshots = useWatch((s) => s.state.snapshots);
    const ownCameras = useWatch((s) => s.local.wipeOwnCameras);
    const listed = Object.keys(snapshots).map((id): Side => `snapshot:${id}`);
    const choices = [...new Set<Side>(["now", ...listed, ...sides])];
    const [a, b] = sides;
    const chooser = (label: string, value: Side, pair: (side: Side) => Sides): ReactElement => (
        <select
            className="grow"
            aria-label={label}
            value={value}
            onChange={({ currentTarget }) =>
                studio.set({ wipe: pair(currentTarget.value as Side) })
            }
        >
            {choices.map((side) => (
                <option key={side} value={side}>
                    {nameOf(studio, side)}
                </option>
            ))}
        </select>
    );
    return (
        <footer className="foot wiping">
            {chooser("Side A", a, (side) => [side, b])}
            <IconButton
                icon="swap"
                label="Swap sides"
                onClick={() => studio.set({ wipe: [b, a] })}
            />
            {chooser("Side B", b, (side) => [a, side])}
            <IconButton
                icon="camera"
                label="Both through A’s camera"
                pressed={!ownCameras}
                onClick={() => studio.set({ wipeOwnCameras: !ownCameras })}
            />
            <Button kind="primary" onClick={() => studio.set({ wipe: undefined })}>
                Done
            </Button>
        </footer>
    );
}
