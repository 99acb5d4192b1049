// Which model is in view, and in which of its forms.

import type { ReactElement } from "preact/compat";

import { availableOptions, type AvailableGroup } from "../../../client";
import { Button } from "../../widgets/button";
import { Section } from "../../widgets/layout";
import { Swatch } from "../../widgets/still";
import { counted } from "../../words";
import { namesOf, Select } from "../controls/choice";
import { Control } from "../controls/control";
import { Fold, Reset } from "../controls/row";
import { settingAt, useDesk } from "../desk";
import { choose } from "../files/gather";
import { intakeOf, openModel, uploadRefusal } from "../files/intake";
import { EXTENSIONS, MODEL_SIDE_EXTENSIONS, type Kind } from "../files/sort";
import { mayName } from "../files/uploads";
import type { Entry } from "../files/zip";
import { indexOf } from "../model";
import { shortened } from "../numbers";

function Files(): ReactElement {
    const { studio, canEdit } = useDesk();
    const kinds = Object.keys(EXTENSIONS) as Kind[];
    const refusal = uploadRefusal(studio, kinds);
    if (!kinds.some((kind) => mayName(studio, kind)))
        return (
            <p className="muted small" hidden={!canEdit}>
                {refusal}
            </p>
        );
    const take = (files: Entry[]): void => void intakeOf(studio).take(files);
    const known = [...Object.values(EXTENSIONS).flat(), ...MODEL_SIDE_EXTENSIONS];
    return (
        <fieldset className="in-well" disabled={!canEdit}>
            <p className="muted">
                Drop in a model or a new version of it, an HDRI, a texture or a LUT. {refusal}
            </p>
            <div className="in-actions">
                <Button icon="upload" onClick={() => choose(known, take)}>
                    Files…
                </Button>
                <Button icon="folder" onClick={() => choose("folder", take)}>
                    Folder…
                </Button>
            </div>
        </fieldset>
    );
}

function OptionGroup({ group }: { group: AvailableGroup }): ReactElement {
    const setting = settingAt<string>(useDesk(), ["options", group.name]);
    return (
        <div className="in-options" role="group" aria-label={group.label}>
            <div className="row">
                <span className="grow ellipsis">
                    <span className="muted">{group.label} </span>
                    {group.choices.find(({ selected }) => selected)?.label}
                </span>
                <Reset {...setting} label={group.label} />
            </div>
            <div className="in-actions">
                {group.choices.map(({ name, label, swatch, selected, available, reason }) => (
                    <Button
                        key={name}
                        className={swatch ? "square in-swatch" : ""}
                        style={{ background: swatch?.color }}
                        title={
                            available
                                ? label
                                : `${label}: ${reason ?? "not with the other choices"}`
                        }
                        aria-label={label}
                        pressed={selected}
                        disabled={setting.disabled || !available}
                        onClick={() => setting.set(name)}
                    >
                        {swatch?.url ? <Swatch url={swatch.url} /> : swatch ? undefined : label}
                    </Button>
                ))}
            </div>
        </div>
    );
}

function Forms(): ReactElement | null {
    const desk = useDesk();
    const { model, view } = desk;
    const clip = model.animations[indexOf(model.animations, view.animation?.clip)];
    const time = settingAt(desk, ["animation", "time"]);
    // An option that sets the variant wins over it, so the control would do nothing.
    const isChosen = model.product.options.some(({ choices }) =>
        choices.some((choice) => "variant" in choice),
    );
    const paths = [
        model.variants.length > 0 && !isChosen ? [["variant"]] : [],
        model.stages.length > 1 ? [["stage"]] : [],
        model.animations.length > 0 ? [["animation", "clip"]] : [],
    ];
    const settings = paths.flat().map((path) => settingAt(desk, path));
    if (clip?.duration)
        settings.push({
            ...time,
            field: { ...time.field, "x-slider": { min: 0, max: clip.duration } },
        });
    if (settings.length === 0) return null;
    return (
        <Fold title="Variant and pose" isOpen>
            {settings.map((setting) => (
                <Control key={setting.label} setting={setting} />
            ))}
        </Fold>
    );
}

export function ModelPanel(): ReactElement {
    const desk = useDesk();
    const { studio, model, view, beneath, canEdit } = desk;
    const groups = availableOptions(model.product, { ...beneath.options, ...view.options });
    const { min, max } = model.bounds;
    const sides = max.map((end, axis) =>
        shortened(Number((end - (min[axis] ?? 0)).toPrecision(3))),
    );
    return (
        <>
            <Section title="Model">
                <Select
                    label="Model"
                    value={view.scene ?? model.name}
                    choices={namesOf(desk, "scene")}
                    disabled={!canEdit}
                    onchange={(scene) => openModel(studio, scene)}
                />
                <p className="muted small">
                    {model.triangles !== undefined &&
                        `${model.triangles.toLocaleString("en")} triangles, `}
                    {counted(model.materials.length, "material")}
                    <br />
                    {sides.join(" × ")} m
                </p>
                <Files />
            </Section>
            {groups.length > 0 && (
                <Fold title="Product options" isOpen>
                    {groups.map((group) => (
                        <OptionGroup key={group.name} group={group} />
                    ))}
                </Fold>
            )}
            <Forms />
            {model.ignored.length > 0 && (
                <Fold title="Left out of the file">
                    {model.ignored.map((text) => (
                        <p key={text} className="muted small prose">
                            {text}
                        </p>
                    ))}
                </Fold>
            )}
        </>
    );
}
