// One light: its kind, where it stands and aims, and its colour and strength.

import type { ReactElement } from "preact/compat";

import type { Color, Vec3, View } from "../../../client";
import type { Fields } from "../../../client/protocol";
import { hexColor } from "../../../shop/color";
import { useWatch } from "../../context";
import { Button } from "../../widgets/button";
import { Control } from "../controls/control";
import { Fold } from "../controls/row";
import type { Setting } from "../controls/setting";
import { PickButton, type Spot } from "../controls/tool";
import { canEditUnder, settingAt, useDesk, type Desk } from "../desk";
import {
    bearingOf,
    keyIntensity,
    lightDefaults,
    mirrored,
    positionOf,
    tidy,
    withPivot,
    wrapped,
    type Bearing,
} from "../lighting";
import { keysOf, labelOf } from "../model";
import { patchAt, recordAt } from "../paths";
import { fieldAt, membersOf, type Field } from "../schema";
import { Dome } from "./dome";

export interface Lamp {
    key: string;
    label: string;
    /** The model or the product has it, so it can be turned off but not removed. */
    isFixed: boolean;
    /** What its fields are while the view leaves them unset. */
    under: Fields;
    values: Fields & {
        type: string;
        position: Vec3;
        target: Vec3;
        color: Color;
        intensity: number;
    };
    bearing: Bearing;
}

const TINTS = {
    "Candle, 1900 K": "#ff8400",
    "Tungsten, 3200 K": "#ffbb78",
    "Warm white, 4500 K": "#ffddb8",
    "Daylight, 6500 K": "#ffffff",
    "Shade, 9000 K": "#d6e1ff",
    "Blue sky, 15000 K": "#b3ccff",
};
const ANGLE = { "x-type": "number", "x-unit": "deg" };
const BEARINGS: Record<keyof Bearing, Field> = {
    around: {
        ...ANGLE,
        title: "Around",
        description: "From the camera.",
        minimum: -180,
        maximum: 180,
    },
    up: { ...ANGLE, title: "Height", description: "Above the horizon.", minimum: -89, maximum: 89 },
    distance: {
        "x-type": "number",
        title: "Distance",
        description: "The intensity follows, so that the model stays as bright.",
        minimum: 1e-9,
        maximum: 1e12,
        "x-slider": { min: 0.5, max: 20, log: true, of: "radius" },
    },
};

export function lampsOf({ model, beneath, extent }: Desk, view: View): Lamp[] {
    const owned = new Map(keysOf(model.lights).map((key, index) => [key, index]));
    const keys = new Set([...owned.keys(), ...Object.keys({ ...beneath.lights, ...view.lights })]);
    return [...keys].map((key) => {
        const index = owned.get(key) ?? -1;
        const own = model.lights[index];
        const [lower, upper] = [
            recordAt(beneath, ["lights", key]),
            recordAt(view, ["lights", key]),
        ];
        const under = {
            ...lightDefaults(
                own ? withPivot(own.values, extent) : {},
                { ...lower, ...upper },
                extent,
            ),
            ...lower,
        };
        const values = { ...under, ...upper } as Lamp["values"];
        const label = own ? labelOf(own, index, "Light") : key;
        const isFixed = own !== undefined || Object.hasOwn(beneath.lights ?? {}, key);
        return {
            key,
            label,
            isFixed,
            under,
            values,
            bearing: bearingOf(values.position, values.target),
        };
    });
}

export function headingOf({ studio }: Desk): number {
    return studio.camera ? bearingOf(studio.camera.position, studio.camera.target).around : 0;
}

export function LampEditor({ lamp, lamps }: { lamp: Lamp; lamps: Lamp[] }): ReactElement {
    const desk = useDesk();
    const { studio, extent } = desk;
    const canEdit = canEditUnder(desk, "lights");
    const heading = useWatch(() => Math.round(headingOf(desk)));
    const { key, values, bearing } = lamp;
    const path = ["lights", key];
    const edit = (fields: Fields, gesture?: string): void =>
        void studio.patch(patchAt(path, fields), gesture);
    const at = (name: string): Setting =>
        settingAt(desk, [...path, name], { under: lamp.under[name] });
    const usual = (distance: number): number => keyIntensity(values.type, distance, extent);

    // A model's light would keep its direction, and so lose its target, if only its position were set.
    const aim = lamp.isFixed && { target: values.target };
    const move = (to: Partial<Bearing>, gesture?: string): void => {
        const next = { ...bearing, ...to };
        const intensity = Number(
            ((values.intensity * usual(next.distance)) / usual(bearing.distance)).toPrecision(6),
        );
        edit(
            {
                position: positionOf(next, values.target),
                ...aim,
                ...(to.distance && { intensity }),
            },
            gesture,
        );
    };
    const polar = (name: keyof Bearing, value: number, origin = 0): Setting => ({
        field: BEARINGS[name],
        label: BEARINGS[name].title ?? name,
        value: name === "distance" ? value : Math.round(value),
        isSet: false,
        disabled: !canEdit,
        set: (next, gesture) => move({ [name]: origin + (next as number) }, gesture),
        reset: () => undefined,
    });
    const now = (): Lamp => lampsOf(desk, studio.view).find((each) => each.key === key) ?? lamp;
    const aimAt = ({ position }: Spot): void =>
        edit({ position: now().values.position, target: tidy(position, extent.radius) });
    const highlight = (hit: Spot): void => {
        if (!studio.camera) return;
        const position = mirrored(hit, studio.camera, now().bearing.distance);
        edit({ position, target: tidy(hit.position, extent.radius) });
    };
    // Candela are not lux.
    const retype = (type: unknown): void =>
        edit({ type, ...((type === "sun") !== (values.type === "sun") && { intensity: null }) });
    const intensity = at("intensity");
    const landmarks = [
        usual(bearing.distance),
        (lamp.under.intensity as number) || usual(bearing.distance),
    ];
    const slider = {
        min: Math.min(...landmarks) / 50,
        max: Math.max(...landmarks) * 50,
        log: true,
    };
    const unit = values.type === "sun" ? "lx" : "cd";
    const placed = ["type", "color", "intensity", "position", "target"];
    const shape = membersOf(fieldAt(desk.schema, path) ?? {}).filter(
        ([name, field]) =>
            !placed.includes(name) && (field["x-for"]?.includes(values.type) ?? true),
    );
    const marks = lamps.map((each) => ({ ...each, color: hexColor(each.values.color) }));
    return (
        <div className="in-rows in-lamp-editor" role="group" aria-label={`Light ${lamp.label}`}>
            <Control setting={{ ...at("type"), set: retype }} />
            <Control
                setting={{
                    ...intensity,
                    field: { ...intensity.field, "x-slider": slider, "x-unit": unit },
                }}
            />
            <Control setting={at("color")} />
            <div className="in-actions in-tints">
                {Object.entries(TINTS).map(([name, color]) => (
                    <Button
                        key={name}
                        className="square in-swatch"
                        style={{ background: color }}
                        title={name}
                        aria-label={name}
                        disabled={!canEdit}
                        onClick={() => edit({ color })}
                    />
                ))}
            </div>
            {shape.map(([name]) => (
                <Control key={name} setting={at(name)} />
            ))}
            <Dome
                marks={marks}
                selected={key}
                heading={heading}
                disabled={!canEdit}
                onmove={move}
            />
            <div className="in-actions even">
                <PickButton
                    id="aim"
                    hint="Choose where the light should shine"
                    disabled={!canEdit}
                    onhit={aimAt}
                >
                    Aim…
                </PickButton>
                <PickButton
                    id="highlight"
                    hint="Choose where its highlight should be"
                    disabled={!canEdit}
                    onhit={highlight}
                >
                    Highlight…
                </PickButton>
            </div>
            <Control setting={polar("around", wrapped(bearing.around - heading), heading)} />
            <Control setting={polar("up", bearing.up)} />
            {values.type !== "sun" && <Control setting={polar("distance", bearing.distance)} />}
            <Fold title="Coordinates">
                <Control setting={at("position")} />
                <Control setting={at("target")} />
            </Fold>
        </div>
    );
}
