// The sky over the model, seen from above, with the camera at the bottom. The ring is the horizon.

import type { ReactElement } from "preact/compat";

import type { Point } from "../../../client";
import { clamp, DEGREE } from "../../../client/camera";
import { useDrag } from "../controls/drag";
import type { Bearing } from "../lighting";

export interface Mark {
    key: string;
    bearing: Bearing;
    color: string;
}

// Degrees from the zenith to the rim, which lies below the horizon.
const REACH = 115;

interface Props {
    marks: Mark[];
    selected: string;
    /** The camera's bearing. */
    heading: number;
    disabled: boolean;
    onmove: (to: Pick<Bearing, "around" | "up">, gesture: string) => void;
}

export function Dome({ marks, selected, heading, disabled, onmove }: Props): ReactElement {
    const placeOf = ({ around, up }: Bearing): Point => {
        const [turn, out] = [(around - heading) * DEGREE, Math.min(90 - up, REACH)];
        return [out * Math.sin(turn), out * Math.cos(turn)];
    };
    const drag = useDrag(disabled, ([x, y], gesture) => {
        const [right, down] = [2 * x - 1, 2 * y - 1];
        // At the zenith itself, a light would forget which way round it was.
        const out = clamp(REACH * Math.hypot(right, down), 1, REACH);
        const around = Math.round(heading + Math.atan2(right, down) / DEGREE);
        onmove({ around, up: Math.round(90 - out) }, gesture);
    });
    const ordered = [...marks].sort(
        (a, b) => Number(a.key === selected) - Number(b.key === selected),
    );
    return (
        <div className="in-dome" title="Drag to move the light" aria-disabled={disabled} {...drag}>
            <svg viewBox={`${-REACH} ${-REACH} ${2 * REACH} ${2 * REACH}`} aria-hidden="true">
                <circle className="in-sky" r={90} />
                <circle r={45} />
                <path d="M-90 0H90M0-90V90" />
                <path className="in-eye" d="M-7 102h14v9h-14zM0 102l-6-7h12z" />
                <text y={-98}>behind</text>
                {ordered.map(({ key, bearing, color }) => {
                    const [cx, cy] = placeOf(bearing);
                    const isSelected = key === selected;
                    return (
                        <circle
                            key={key}
                            className={isSelected ? "in-lamp selected" : "in-lamp"}
                            {...{ cx, cy }}
                            r={isSelected ? 10 : 6}
                            style={{ fill: color }}
                        />
                    );
                })}
            </svg>
        </div>
    );
}
