// A drag across a control, as one gesture.

import { useRef } from "preact/compat";
import type { DOMAttributes, TargetedPointerEvent } from "preact";

import type { Point } from "../../../client";
import { useStudio } from "../../context";

interface Drag {
    pointer: number;
    gesture: string;
    start: Point;
    /** A finger may yet turn out to be scrolling the panel. */
    isUnsure: boolean;
}

const SURE_PIXELS = 5;

/** `onmove` gets the pointer's place from 0 to 1 across the element, or beyond. */
export function useDrag(
    disabled: boolean,
    onmove: (at: Point, gesture: string) => void,
): DOMAttributes<HTMLElement> {
    const studio = useStudio();
    const drag = useRef<Drag>();
    const report = (event: TargetedPointerEvent<HTMLElement>, { gesture }: Drag): void => {
        const { left, top, width, height } = event.currentTarget.getBoundingClientRect();
        onmove([(event.clientX - left) / width, (event.clientY - top) / height], gesture);
    };
    const current = ({ pointerId }: TargetedPointerEvent<HTMLElement>): Drag | undefined =>
        !disabled && drag.current?.pointer === pointerId ? drag.current : undefined;
    return {
        onPointerDown(event) {
            if (disabled || event.button !== 0) return;
            const isUnsure = event.pointerType === "touch";
            const start = [event.clientX, event.clientY] as const;
            drag.current = {
                pointer: event.pointerId,
                gesture: studio.newGesture(),
                start,
                isUnsure,
            };
            event.currentTarget.setPointerCapture(event.pointerId);
            if (!isUnsure) report(event, drag.current);
        },
        onPointerMove(event) {
            const held = current(event);
            if (!held) return;
            const [across, down] = [event.clientX - held.start[0], event.clientY - held.start[1]];
            const canScroll = getComputedStyle(event.currentTarget).touchAction !== "none";
            if (!canScroll || Math.abs(across) > Math.max(SURE_PIXELS, Math.abs(down)))
                held.isUnsure = false;
            if (!held.isUnsure) report(event, held);
        },
        onPointerUp(event) {
            const held = current(event);
            if (held?.isUnsure) report(event, held);
        },
        onLostPointerCapture(event) {
            if (event.target === event.currentTarget) drag.current = undefined;
        },
    };
}
