// Turns fingers, mouse, wheel and keys into camera moves, and leaves the page its own gestures.

import { clamp } from "../client/camera.js";
import type { Attributes } from "./attributes.js";

export interface Moves {
    /** The visitor is about to move the camera. */
    touch(): void;
    /** In radians. */
    orbit(right: number, down: number): void;
    /** In heights of the picture. */
    pan(right: number, down: number): void;
    /** Above 1 magnifies. False if the camera is at its limit. */
    zoom(factor: number): boolean;
    reset(): void;
}

export interface GestureHost {
    settings: Pick<Attributes, "touchAction" | "disablePan" | "disableZoom" | "orbitSensitivity">;
    /** Undefined while the visitor may not move the camera. */
    moves(): Moves | undefined;
    tapped(clientX: number, clientY: number): void;
    keyed(): void;
}

interface Point {
    x: number;
    y: number;
}

const RADIANS_PER_SHORT_SIDE = Math.PI;
const TAP_SLOP_PX = 6;
const KEY_STEP = { orbit: Math.PI / 8, pan: 0.05, zoom: 1.2 };
const ARROWS: Partial<Record<string, [number, number]>> = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
};
const ZOOMS: Partial<Record<string, number>> = { "+": 1, "=": 1, PageUp: 1, "-": -1, PageDown: -1 };

function distance(a: Point, b: Point): number {
    return Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
}

/** The CSS `touch-action` that leaves the page what the element does not use. */
export function touchActionOf({ touchAction, disableZoom }: Attributes): string {
    const swipes = touchAction === "none" ? "" : touchAction === "pan-x" ? "pan-x" : "pan-y";
    return `${swipes}${disableZoom ? " pinch-zoom" : ""}`.trim() || "none";
}

export class Gestures {
    private readonly pointers = new Map<number, Point>();
    /** A press is a tap until it moves, and is then the camera's or the page's for good. */
    private press: "tap" | "drag" | "page" = "tap";

    constructor(
        private readonly surface: HTMLElement,
        private readonly host: GestureHost,
    ) {
        surface.onpointerdown = (event) => this.down(event);
        surface.onpointermove = (event) => this.move(event);
        surface.onpointerup = surface.onpointercancel = (event) => this.up(event);
        surface.onkeydown = (event) => this.key(event);
        surface.ondblclick = () => host.moves()?.reset();
        surface.oncontextmenu = (event) => {
            if (host.moves() && !host.settings.disablePan) event.preventDefault();
        };
        surface.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
        // Safari would begin to scroll once a sideways drag turned upwards.
        const keepDrag = (event: TouchEvent): void => {
            if (this.press === "drag" && event.cancelable) event.preventDefault();
        };
        surface.addEventListener("touchmove", keepDrag, { passive: false });
    }

    private down(event: PointerEvent): void {
        if (event.isPrimary) this.pointers.clear();
        if (this.pointers.size === 2) return;
        this.surface.setPointerCapture(event.pointerId);
        this.pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
        const moves = this.host.moves();
        if (this.pointers.size === 1) this.press = "tap";
        else this.press = moves && !this.host.settings.disableZoom ? "drag" : "page";
        // A finger may yet prove to be scrolling past.
        if (event.pointerType !== "touch") moves?.touch();
    }

    private up(event: PointerEvent): void {
        if (!this.pointers.delete(event.pointerId)) return;
        if (this.press !== "tap" || event.type !== "pointerup" || event.button > 0) return;
        this.host.moves()?.touch();
        this.host.tapped(event.clientX, event.clientY);
    }

    private move(event: PointerEvent): void {
        const from = this.pointers.get(event.pointerId);
        const to = { x: event.clientX, y: event.clientY };
        if (!from || (from.x === to.x && from.y === to.y)) return;
        const [right, down] = [to.x - from.x, to.y - from.y];
        const { touchAction, disablePan, orbitSensitivity } = this.host.settings;
        const moves = this.host.moves();
        if (this.press === "tap") {
            if (distance(from, to) < TAP_SLOP_PX) return;
            const isSideways = Math.abs(right) > Math.abs(down);
            const scrolls = touchAction !== "none" && isSideways === (touchAction === "pan-x");
            this.press = !moves || (scrolls && event.pointerType === "touch") ? "page" : "drag";
        }
        if (this.press !== "drag" || !moves) return;
        this.pointers.set(event.pointerId, to);
        const other = [...this.pointers.values()].find((point) => point !== to);
        const box = this.surface.getBoundingClientRect();
        if (other) {
            this.pinch(box, from, to, other, moves);
        } else if (!disablePan && (event.shiftKey || event.buttons > 1)) {
            moves.pan(right / box.height, down / box.height);
        } else {
            const scale =
                (orbitSensitivity * RADIANS_PER_SHORT_SIDE) / Math.min(box.width, box.height);
            moves.orbit(right * scale, down * scale);
        }
    }

    // What lies between the fingers stays there: it is brought to the centre, magnified, and put back.
    private pinch(box: DOMRect, from: Point, to: Point, other: Point, moves: Moves): void {
        const slide = ({ x, y }: Point, sign: number): void => {
            if (this.host.settings.disablePan) return;
            const right = ((x + other.x - box.width) / 2 - box.x) / box.height;
            const down = ((y + other.y - box.height) / 2 - box.y) / box.height;
            moves.pan(sign * right, sign * down);
        };
        slide(from, -1);
        moves.zoom(distance(to, other) / distance(from, other));
        slide(to, 1);
    }

    private wheel(event: WheelEvent): void {
        const { disableZoom, touchAction } = this.host.settings;
        const isMeant = event.ctrlKey || touchAction === "none" || this.surface.matches(":focus");
        const moves = this.host.moves();
        if (!moves || disableZoom || !isMeant) return;
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
        // A pinch on a trackpad arrives as a wheel with Ctrl held, in much smaller steps.
        const step = clamp(pixels * (event.ctrlKey ? 0.01 : 0.0012), -0.5, 0.5);
        if (moves.zoom(Math.exp(-step)) || step < 0 || event.ctrlKey) event.preventDefault();
    }

    private key(event: KeyboardEvent): void {
        const moves = this.host.moves();
        if (!moves || event.ctrlKey || event.metaKey || event.altKey) return;
        const { disablePan, disableZoom } = this.host.settings;
        const [arrow, zoom] = [ARROWS[event.key], ZOOMS[event.key]];
        const kind = event.shiftKey && !disablePan ? "pan" : "orbit";
        // An arrow moves the camera, so the scene goes the other way.
        if (arrow) moves[kind](-arrow[0] * KEY_STEP[kind], -arrow[1] * KEY_STEP[kind]);
        else if (zoom && !disableZoom) moves.zoom(KEY_STEP.zoom ** zoom);
        else if (event.key === "0" || event.key === "Home") moves.reset();
        else return;
        event.preventDefault();
        this.host.keyed();
    }
}
