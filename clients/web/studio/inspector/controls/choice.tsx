// Controls that choose: on or off, one of a few words, one of many names.

import type { ReactElement, ReactNode } from "preact/compat";

import { Segments } from "../../widgets/layout";
import { capitalized } from "../../words";
import { stockOf, useDesk, type Desk } from "../desk";
import { keysOf, labelOf, type Named } from "../model";
import { choicesOf } from "../schema";
import { Row } from "./row";
import type { Setting } from "./setting";

export type Choice = readonly [value: string, text: string];

const WORDS: Partial<Record<string, string>> = { aces: "ACES", agx: "AgX", beauty: "Picture" };
// More letters than this do not fit side by side.
const SEGMENT_LETTERS = 15;

export function wordsOf(values: string[]): Choice[] {
    return values.map((value) => [value, WORDS[value] ?? capitalized(value.toLowerCase())]);
}

/** A pin is too long to read, and a visitor's picture has no name to speak of. */
export function assetLabel(name: string): string {
    if (name.startsWith("private-")) return "Uploaded picture";
    return name.replace(/@[0-9a-f]{32}$/, " (pinned)");
}

export function namesOf({ assets, model }: Desk, kind: string | undefined): Choice[] {
    const things = (list: Named[], noun: string): Choice[] => {
        const keys = keysOf(list);
        return list.map((thing, index) => [keys[index] ?? "", labelOf(thing, index, noun)]);
    };
    const lists: Partial<Record<string, string[]>> = {
        scene: assets.scenes,
        environment: assets.environments,
        image: assets.images,
        lut: assets.luts,
        variant: model.variants,
    };
    if (kind === "stage") return things(model.stages, "Stage");
    if (kind === "clip") return things(model.animations, "Clip");
    return (lists[kind ?? ""] ?? []).map((name) => [name, name]);
}

interface SelectProps {
    label: string;
    value: string;
    choices: Choice[];
    disabled: boolean;
    onchange: (value: string) => void;
}

export function Select({ label, value, choices, disabled, onchange }: SelectProps): ReactElement {
    const { studio } = useDesk();
    const isListed = choices.some(([each]) => each === value);
    return (
        <select
            aria-label={label}
            value={value}
            disabled={disabled}
            onPointerEnter={() => stockOf(studio).relist()}
            onFocus={() => stockOf(studio).relist()}
            onChange={({ currentTarget }) => onchange(currentTarget.value)}
        >
            {[...choices, ...(isListed ? [] : [[value, assetLabel(value)]])].map(([each, text]) => (
                <option key={each} value={each}>
                    {text}
                </option>
            ))}
        </select>
    );
}

export function Chooser(props: SelectProps): ReactElement {
    const { label, value, choices, disabled, onchange } = props;
    if (choices.map(([, text]) => text).join("").length > SEGMENT_LETTERS)
        return <Select {...props} />;
    return (
        <fieldset className="grow" disabled={disabled}>
            <Segments
                label={`${label} choices`}
                value={value}
                choices={choices}
                onChange={onchange}
            />
        </fieldset>
    );
}

export function ChoiceControl({ setting }: { setting: Setting<string> }): ReactElement {
    const { field, label, value = "", disabled, set } = setting;
    return (
        <Row setting={setting}>
            <Chooser
                {...{ label, value, disabled }}
                choices={wordsOf(choicesOf(field))}
                onchange={set}
            />
        </Row>
    );
}

export function NameControl(props: {
    setting: Setting<string>;
    children?: ReactNode;
}): ReactElement {
    const { field, label, value = "", disabled, isSet, set, reset } = props.setting;
    const names = namesOf(useDesk(), field["x-names"]);
    const canBeNone = field.default === undefined && (isSet || value === "");
    const none = field["x-names"] === "lut" || field["x-names"] === "clip" ? "None" : "Default";
    return (
        <Row setting={props.setting}>
            <Select
                {...{ label, value, disabled }}
                choices={canBeNone ? [["", none], ...names] : names}
                onchange={(name) => (name ? set(name) : reset())}
            />
            {props.children}
        </Row>
    );
}

export function SwitchControl({ setting }: { setting: Setting<boolean> }): ReactElement {
    const { label, value = false, disabled, set } = setting;
    return (
        <Row setting={setting}>
            <button
                type="button"
                className="in-switch"
                role="switch"
                aria-label={label}
                aria-checked={value}
                disabled={disabled}
                onClick={() => set(!value)}
            />
        </Row>
    );
}
