// All that lights the model, and what is around it.

import type { ReactElement } from "preact/compat";

import type { Color } from "../../../client";
import type { Fields } from "../../../client/protocol";
import { hexColor } from "../../../shop/color";
import { IconButton } from "../../widgets/button";
import { capitalized } from "../../words";
import { NameControl, Select, wordsOf } from "../controls/choice";
import { ColorInputs } from "../controls/color";
import { Controls, Group } from "../controls/control";
import { Fold, Row } from "../controls/row";
import { UploadButton } from "../controls/upload";
import { canEditUnder, settingAt, useDesk } from "../desk";
import { positionOf, rigLights, RIGS } from "../lighting";
import { freshName, patchAt, recordAt } from "../paths";
import { choicesOf, fieldAt } from "../schema";
import { headingOf, LampEditor, lampsOf, type Lamp } from "./lamp";

// The list is not for a model with thousands of lights.
const LISTED_LIMIT = 200;
const STANDARD_GREY = "#808080";

function LampRow({ lamp, isSelected }: { lamp: Lamp; isSelected: boolean }): ReactElement {
    const desk = useDesk();
    const { studio, view } = desk;
    const canEdit = canEditUnder(desk, "lights");
    const { key, label, values, isFixed } = lamp;
    const path = ["lights", key];
    const remove = (): void => {
        if (desk.selection.light === key && !isFixed) studio.select({});
        void studio.patch(patchAt(path, null));
    };
    const duplicate = (): void => {
        const copy = freshName(
            label,
            lampsOf(desk, view).flatMap((each) => [each.key, each.label]),
        );
        const position = positionOf(
            { ...lamp.bearing, around: lamp.bearing.around + 30 },
            values.target,
        );
        void studio.patch(
            patchAt(["lights", copy], { ...(isFixed ? values : recordAt(view, path)), position }),
        );
        studio.select({ light: copy });
    };
    const isEdited = Object.keys(recordAt(view, path)).length > 0;
    return (
        <li className="row" data-selected={isSelected}>
            <button
                type="button"
                className="row grow"
                aria-pressed={isSelected}
                onClick={() => studio.select({ light: key })}
            >
                <span
                    className="in-dot"
                    style={{ background: values.intensity > 0 ? hexColor(values.color) : "none" }}
                />
                <span className="ellipsis">{label}</span>
                <span className="muted small">{values.intensity > 0 ? values.type : "off"}</span>
            </button>
            <IconButton
                icon="copy"
                label={`Duplicate ${label}`}
                disabled={!canEdit}
                onClick={duplicate}
            />
            <IconButton
                icon={isFixed ? "reset" : "trash"}
                label={`${isFixed ? "Reset" : "Remove"} ${label}`}
                disabled={!canEdit || (isFixed && !isEdited)}
                onClick={remove}
            />
        </li>
    );
}

function Lights(): ReactElement {
    const desk = useDesk();
    const { studio, view, extent, recent } = desk;
    const canEdit = canEditUnder(desk, "lights");
    const lamps = lampsOf(desk, view);
    const add = (lights: Record<string, Fields>): void => {
        // The name of a model's light, or of its node, would edit that light.
        const taken = lamps.flatMap(({ key, label }) => [key, label]);
        taken.push(...desk.model.lights.map(({ node }) => desk.model.nodes[node]?.name ?? ""));
        const named = Object.entries(lights).map(
            ([name, light]) => [freshName(name, taken), light] as const,
        );
        void studio.patch({ lights: Object.fromEntries(named) });
        studio.select({ light: named[0]?.[0] });
    };
    const addOne = (type: string): void => {
        // Each new one stands further round, so that none hides another.
        const around = headingOf(desk) - 45 + 110 * lamps.length;
        const position = positionOf({ around, up: 40, distance: 3 * extent.radius }, extent.center);
        add({ [capitalized(type)]: { type, position } });
    };
    const types = choicesOf(fieldAt(desk.schema, ["lights", "", "type"]) ?? {});
    const rigs = Object.keys(RIGS);
    const selected = lamps.find(({ key }) => key === recent.light) ?? lamps[0];
    return (
        <Fold title="Lights" note={lamps.length > 0 ? String(lamps.length) : undefined} isOpen>
            <div className="in-actions even">
                <Select
                    label="Add a light"
                    value=""
                    choices={[["", "Add a light…"], ...wordsOf(types)]}
                    disabled={!canEdit}
                    onchange={addOne}
                />
                <Select
                    label="Add a rig"
                    value=""
                    choices={[["", "Add a rig…"], ...rigs.map((rig) => [rig, rig] as const)]}
                    disabled={!canEdit}
                    onchange={(rig) => add(rigLights(rig, headingOf(desk), extent))}
                />
            </div>
            <ul className="in-lamps">
                {lamps.slice(0, LISTED_LIMIT).map((lamp) => (
                    <LampRow key={lamp.key} lamp={lamp} isSelected={lamp === selected} />
                ))}
            </ul>
            {lamps.length > LISTED_LIMIT && (
                <p className="muted small">The first {LISTED_LIMIT} are listed.</p>
            )}
            {selected && (
                <LampEditor
                    key={selected.key}
                    lamp={selected}
                    lamps={lamps.slice(0, LISTED_LIMIT)}
                />
            )}
        </Fold>
    );
}

function Background(): ReactElement {
    const setting = settingAt<Color>(useDesk(), ["background"]);
    const { label, value, disabled, set } = setting;
    const words = ["environment", "transparent"];
    const mode = words.find((word) => word === value) ?? "colour";
    return (
        <>
            <Row setting={setting}>
                <Select
                    {...{ label, disabled }}
                    value={mode}
                    choices={wordsOf(["colour", ...words])}
                    onchange={(next) => set(next === "colour" ? STANDARD_GREY : next)}
                />
            </Row>
            {mode === "colour" && (
                <Row setting={{ ...setting, label: "Colour", isSet: false }}>
                    <ColorInputs setting={{ ...setting, label: "Background colour" }} />
                </Row>
            )}
        </>
    );
}

export function LightPanel(): ReactElement {
    const desk = useDesk();
    const hasFloor = settingAt(desk, ["floor", "mode"]).value !== "none";
    const unused = hasFloor ? [] : ["color", "height", "size", "reflection", "roughness"];
    return (
        <>
            <Group title="Environment" paths={[["environment"]]} isOpen>
                <NameControl setting={settingAt(desk, ["environment", "map"])}>
                    <UploadButton kind="environments" label="Upload an HDRI" />
                </NameControl>
                <Controls path={["environment"]} except={["map"]} />
            </Group>
            <Lights />
            <Group title="Background" paths={[["background"]]} isOpen>
                <Background />
            </Group>
            <Group title="Floor" paths={[["floor"]]} isOpen>
                <Controls
                    path={["floor"]}
                    except={unused}
                    auto={{ height: desk.model.bounds.min[1] }}
                />
            </Group>
        </>
    );
}
