// Controls for one, two and three numbers.

import { useState, type ReactElement, type ReactNode } from "preact/compat";

import type { Point, Vec3 } from "../../../client";
import { IconButton } from "../../widgets/button";
import { useDesk } from "../desk";
import { scaleOf } from "../numbers";
import { confine } from "../schema";
import { NumberEntry } from "./entry";
import { Row } from "./row";
import type { Setting } from "./setting";
import { Slider } from "./slider";

function Amount({
    setting,
    children,
}: {
    setting: Setting<number>;
    children?: ReactNode;
}): ReactElement {
    const { field, label, value, disabled, set, reset } = setting;
    const scale = scaleOf(field, useDesk().extent.radius);
    const shared = { label, value, disabled };
    const slide = (next: number, gesture: string): void => set(confine(field, next), gesture);
    return (
        <div className="in-amount">
            {scale ? (
                <Slider {...shared} scale={scale} onchange={slide} />
            ) : (
                <span className="in-label">{label}</span>
            )}
            {children}
            <NumberEntry {...shared} field={field} onenter={set} onclear={reset} />
        </div>
    );
}

export function NumberControl({ setting }: { setting: Setting<number> }): ReactElement {
    return (
        <Row setting={setting} isBare>
            <Amount setting={setting} />
        </Row>
    );
}

/** One slider for both while they are equal, unless they have been unlinked. */
export function PairControl({ setting }: { setting: Setting<number | Point> }): ReactElement {
    const { label, value, disabled, set } = setting;
    const [u, v] = typeof value === "object" ? value : [value, value];
    const [isUnlinked, setUnlinked] = useState(false);
    const isSplit = isUnlinked || u !== v;
    const toggle = (): void => {
        setUnlinked(!isSplit);
        if (u !== v && u !== undefined) set(u);
    };
    const across: Setting<number> = {
        ...setting,
        label: isSplit ? `${label} across` : label,
        value: u,
        set: (next, gesture) => set(isSplit ? [next, v ?? next] : next, gesture),
    };
    const down: Setting<number> = {
        ...setting,
        label: `${label} down`,
        value: v,
        set: (next, gesture) => set([u ?? next, next], gesture),
    };
    const link = (
        <IconButton
            className="in-link"
            icon="link"
            label={`Keep both of ${label} equal`}
            pressed={!isSplit}
            disabled={disabled}
            onClick={toggle}
        />
    );
    return (
        <Row setting={setting} isBare>
            <Amount setting={across}>{link}</Amount>
            {isSplit && <Amount setting={down} />}
        </Row>
    );
}

export function PointControl({ setting }: { setting: Setting<Vec3> }): ReactElement {
    const { field, label, value, disabled, set } = setting;
    const enter = (axis: number, next: number): void => {
        const [x = 0, y = 0, z = 0] = [0, 1, 2].map((each) =>
            each === axis ? next : value?.[each],
        );
        set([x, y, z]);
    };
    return (
        <Row setting={setting}>
            {["X", "Y", "Z"].map((name, axis) => (
                <NumberEntry
                    key={name}
                    label={`${label} ${name}`}
                    field={field}
                    value={value?.[axis]}
                    disabled={disabled}
                    onenter={(next) => enter(axis, next)}
                />
            ))}
        </Row>
    );
}
