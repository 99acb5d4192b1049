import { useMemo, useState, type ReactElement } from "preact/compat";

import { merge, type Color } from "../../../client";
import type { Fields } from "../../../client/protocol";
import { hexColor } from "../../../shop/color";
import { Empty, Segments } from "../../widgets/layout";
import { Menu } from "../../widgets/menu";
import { Select, type Choice } from "../controls/choice";
import { Control, Group } from "../controls/control";
import { Reset } from "../controls/row";
import { TextureControl } from "../controls/texture";
import { canEditUnder, settingAt, useDesk, type Desk } from "../desk";
import { entryOver, valuesUnder } from "../layers";
import { indexOf, isInUse, keysOf, labelOf, materialsOf } from "../model";
import { patchAt, recordAt, replacing, type Path } from "../paths";
import { fieldAt, grouped, membersOf, type Member } from "../schema";
import { Shelf } from "../shelf/picker";

// The field that turns a layer on. Groups without one are always in effect.
const SWITCHES = [
    "emissive",
    "transmission",
    "diffuseTransmission",
    "sheenColor",
    "clearcoat",
    "iridescence",
    "anisotropy",
];

let copied: Fields | undefined;

function isOff(value: unknown): boolean {
    return typeof value === "number" ? value === 0 : hexColor(value as Color) === "#000000";
}

function materialChoices(
    { model, view, variant }: Desk,
    keys: string[],
    selected: number,
): Choice[] {
    return model.materials.flatMap((material, index) => {
        const key = keys[index] ?? "";
        const mark = Object.keys(recordAt(view, ["materials", key])).length > 0 ? " •" : "";
        const isListed = index === selected || mark || isInUse(material, variant);
        const text =
            labelOf(material, index, "Material") +
            (material.name && key !== material.name ? ` ${key}` : "");
        return isListed ? [[key, text + mark] as const] : [];
    });
}

function Layers({ path, under }: { path: Path; under: Fields }): ReactElement {
    const desk = useDesk();
    const values = entryOver(under, recordAt(desk.view, path), desk.plain);
    const members = membersOf(fieldAt(desk.schema, path) ?? {}).filter(([key]) => key !== "from");
    const control = ([key, field]: Member): ReactElement =>
        field["x-type"] === "texture" ? (
            <TextureControl key={key} path={path} slot={key} under={under[key]} />
        ) : (
            <Control key={key} setting={settingAt(desk, [...path, key], { under: under[key] })} />
        );
    // A layer's switch leads its group, since the rest do nothing without it.
    const isSwitch = ([key]: Member): number => Number(SWITCHES.includes(key));
    return (
        <>
            {grouped(members).map(([title, fields], index) => {
                const isOn = fields.some((member) => isSwitch(member) && !isOff(values[member[0]]));
                const paths = fields.map(([key]) => [...path, key]);
                return (
                    <Group
                        key={title}
                        title={title}
                        paths={paths}
                        isOpen={index === 0 || isOn}
                        note={isOn ? "on" : undefined}
                    >
                        {[...fields].sort((a, b) => isSwitch(b) - isSwitch(a)).map(control)}
                    </Group>
                );
            })}
        </>
    );
}

function Editor({ keys, material }: { keys: string[]; material: number }): ReactElement {
    const desk = useDesk();
    const { studio, model, tree, view, selection, variant } = desk;
    const canEdit = canEditUnder(desk, "materials");
    const key = keys[material] ?? "";
    const node = indexOf(tree.nodes, selection.node);
    const ownPath = ["nodes", tree.keys[node] ?? "", "materials", key];
    const hasOwn = [view, desk.beneath].some(
        (each) => Object.keys(recordAt(each, ownPath)).length > 0,
    );
    const [chosenScope, setScope] = useState<string>();
    const scope = node < 0 ? "all" : (chosenScope ?? (hasOwn ? "part" : "all"));
    const [path, within] = scope === "part" ? [ownPath, node] : [["materials", key], undefined];
    const entry = recordAt(view, path);
    const isSet = Object.keys(entry).length > 0;
    const label = labelOf(model.materials[material], material, "Material");
    const reset = (): void => void studio.patch(patchAt(path, null));
    const without = { ...desk, view: merge(view, patchAt(path, null)) };
    const isUnused = model.materials[material] && !isInUse(model.materials[material], variant);
    return (
        <>
            <div className="in-head">
                <div className="row">
                    <Select
                        label="Material"
                        value={key}
                        choices={materialChoices(desk, keys, material)}
                        disabled={false}
                        onchange={(chosen) => studio.select({ material: chosen })}
                    />
                    <Menu
                        label="Copy or paste"
                        items={[
                            isSet && {
                                text: "Copy the changes",
                                icon: "copy",
                                run: () => (copied = entry),
                            },
                            canEdit &&
                                copied !== undefined && {
                                    text: "Paste the changes",
                                    icon: "edit",
                                    run: () => studio.patch(replacing(view, path, copied ?? {})),
                                },
                        ]}
                    />
                    <Reset
                        label={`all of ${label}`}
                        isSet={isSet}
                        disabled={!canEdit}
                        reset={reset}
                    />
                </div>
                {node >= 0 && (
                    <Segments
                        label="Where changes apply"
                        value={scope}
                        choices={[
                            ["all", "Everywhere"],
                            ["part", `Only ${tree.labels[node] ?? ""}`],
                        ]}
                        onChange={setScope}
                    />
                )}
                {scope === "all" && hasOwn && (
                    <p className="muted small">This part has changes of its own, which win.</p>
                )}
                {isUnused && <p className="muted small">The variant in view does not use it.</p>}
            </div>
            <Shelf path={path} own={valuesUnder(without, material, path, within)} />
            <Layers path={path} under={valuesUnder(desk, material, path, within)} />
        </>
    );
}

export function MaterialPanel(): ReactElement {
    const { studio, model, selection, recent, variant } = useDesk();
    const keys = useMemo(() => keysOf(model.materials), [model]);
    const largest = useMemo(() => {
        const areas = model.materials.map((each) => (isInUse(each, variant) ? each.area : -1));
        return areas.indexOf(areas.reduce((a, b) => Math.max(a, b), -1));
    }, [model, variant]);
    const chosen = indexOf(model.materials, recent.material);
    // A selected part takes the panel along to what another variant gives it.
    const worn = materialsOf(model, indexOf(model.nodes, selection.node), variant);
    const selected = worn.includes(chosen) ? chosen : (worn[0] ?? chosen);
    const material = selected < 0 ? largest : selected;
    if (material < 0 || !studio.may("inspect"))
        return (
            <Empty icon="material">
                {studio.may("inspect")
                    ? "This model has no materials."
                    : "Your access to this room does not include the model’s materials."}
            </Empty>
        );
    return (
        <Editor
            key={[model.name, material, selection.node].join()}
            keys={keys}
            material={material}
        />
    );
}
