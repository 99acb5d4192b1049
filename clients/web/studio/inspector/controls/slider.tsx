// Not a native range input, which changes its value under a finger that only scrolls past it.

import { useRef, type ReactElement } from "preact/compat";

import { clamp } from "../../../client/camera";
import { useStudio } from "../../context";
import { placeOf, shortened, stepped, valueOf, type Scale } from "../numbers";
import { useDrag } from "./drag";

const KEY_STEPS: Partial<Record<string, number>> = {
    ArrowLeft: -0.01,
    ArrowDown: -0.01,
    ArrowRight: 0.01,
    ArrowUp: 0.01,
    PageDown: -0.1,
    PageUp: 0.1,
    Home: -1,
    End: 1,
};

interface Props {
    label: string;
    scale: Scale;
    value: number | undefined;
    disabled: boolean;
    onchange: (value: number, gesture: string) => void;
}

export function Slider({ label, scale, value, disabled, onchange }: Props): ReactElement {
    const studio = useStudio();
    const change = (next: number, gesture: string): void => {
        if (next !== value) onchange(next, gesture);
    };
    const drag = useDrag(disabled, ([x], gesture) =>
        change(valueOf(scale, clamp(x, 0, 1)), gesture),
    );
    const keyGesture = useRef("");
    const press = (event: KeyboardEvent): void => {
        const step = KEY_STEPS[event.key];
        if (disabled || step === undefined) return;
        event.preventDefault();
        if (!event.repeat) keyGesture.current = studio.newGesture();
        const distance = event.shiftKey ? 10 * step : step;
        change(stepped(scale, value ?? valueOf(scale, 0.5), distance), keyGesture.current);
    };
    // A range that spans zero fills from there.
    const [origin, place] = [placeOf(scale, 0), placeOf(scale, value ?? 0)];
    const style = {
        "--from": Math.min(origin, place),
        "--to": Math.max(origin, place),
        "--at": place,
    };
    return (
        <div
            className="in-slider"
            role="slider"
            tabIndex={disabled ? -1 : 0}
            aria-label={label}
            aria-disabled={disabled}
            aria-valuemin={scale.hasZero ? 0 : scale.min}
            aria-valuemax={scale.max}
            aria-valuenow={value === undefined ? undefined : shortened(value)}
            style={style}
            onKeyDown={press}
            {...drag}
        >
            <span className="ellipsis">{label}</span>
        </div>
    );
}
