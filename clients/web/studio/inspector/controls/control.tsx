// The control that a field's schema calls for.

import type { ComponentType, ReactElement, ReactNode } from "preact/compat";

import type { Fields } from "../../../client/protocol";
import { settingAt, useDesk } from "../desk";
import { unsetting, valueAt, type Path } from "../paths";
import { fieldAt, membersOf } from "../schema";
import { ChoiceControl, NameControl, SwitchControl } from "./choice";
import { ColorControl } from "./color";
import { NumberControl, PairControl, PointControl } from "./numeric";
import { Fold } from "./row";
import type { Setting } from "./setting";

const CONTROLS = {
    number: NumberControl,
    integer: NumberControl,
    pair: PairControl,
    point: PointControl,
    color: ColorControl,
    boolean: SwitchControl,
    choice: ChoiceControl,
    name: NameControl,
} as Partial<Record<string, ComponentType<{ setting: Setting }>>>;

export function Control({ setting }: { setting: Setting }): ReactElement | null {
    const Kind = CONTROLS[setting.field["x-type"] ?? ""];
    return Kind ? <Kind setting={setting} /> : null;
}

interface ControlsProps {
    path: Path;
    /** Those that have a place elsewhere. A field that the schema gains appears by itself. */
    except?: string[];
    /** What fields come to that have no fixed default. */
    auto?: Fields;
}

/** A control for each field of a group. */
export function Controls({ path, except = [], auto = {} }: ControlsProps): ReactElement {
    const desk = useDesk();
    const members = membersOf(fieldAt(desk.schema, path) ?? {}).filter(
        ([key]) => !except.includes(key),
    );
    return (
        <>
            {members.map(([key, field]) =>
                field["x-type"] === "group" ? (
                    <Controls key={key} path={[...path, key]} />
                ) : (
                    <Control
                        key={key}
                        setting={settingAt(desk, [...path, key], { auto: auto[key] })}
                    />
                ),
            )}
        </>
    );
}

interface GroupProps {
    title: string;
    /** The fields that it counts as changed, and resets. */
    paths: Path[];
    isOpen?: boolean;
    note?: string;
    children: ReactNode;
}

export function Group({ paths, ...fold }: GroupProps): ReactElement {
    const { studio, view, canEdit, schema } = useDesk();
    const leaves = (path: Path): Path[] => {
        const field = fieldAt(schema, path);
        if (field?.["x-type"] !== "group") return [path];
        return membersOf(field).flatMap(([key]) => leaves([...path, key]));
    };
    const changed = paths.flatMap(leaves).filter((path) => valueAt(view, path) !== undefined);
    const run = (): void => void studio.patch(unsetting(view, changed));
    return <Fold {...fold} count={changed.length} reset={{ disabled: !canEdit, run }} />;
}
