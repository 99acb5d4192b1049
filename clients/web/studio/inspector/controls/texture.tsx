// A material's texture slot: its image, and how that lies on the surface.

import { useState, type ReactElement } from "preact/compat";

import { IconButton } from "../../widgets/button";
import { settingAt, useDesk } from "../desk";
import { dropped } from "../files/gather";
import { intakeOf } from "../files/intake";
import { hasFiles } from "../files/layer";
import type { Parcel } from "../files/sort";
import { textureOver } from "../layers";
import { patchAt, recordAt, replacing, valueAt, type Path } from "../paths";
import { membersOf } from "../schema";
import { asObject, withImage } from "../textures";
import { namesOf, Select, type Choice } from "./choice";
import { Control } from "./control";
import { Row } from "./row";
import { UploadButton } from "./upload";

// No image's name begins with a slash.
const [OWN, NONE] = ["/own", "/none"];
const IN_EMPTY_SLOT = { offset: 0, rotation: 0, scale: 1, texCoord: 0, wrap: "repeat" };

interface Props {
    /** Of the material's entry. */
    path: Path;
    slot: string;
    /** What the slot holds while the entry leaves it alone. */
    under: unknown;
}

export function TextureControl({ path, slot, under }: Props): ReactElement {
    const desk = useDesk();
    const { studio, view } = desk;
    const [isOpen, setOpen] = useState(false);
    const [isTarget, setTarget] = useState(false);
    const setting = settingAt(desk, [...path, slot], { under });
    const { label, disabled } = setting;
    const entry = recordAt(view, path);
    const given = asObject(entry[slot]);
    const held = textureOver(under, entry[slot]);
    const choices: Choice[] = [
        ...(under ? [[OWN, "Its own"] as const] : []),
        [NONE, "None"],
        ...namesOf(desk, "image"),
    ];
    const choose = (choice: string): void => {
        if (choice === OWN && Object.keys(given).some((key) => key !== "image"))
            void studio.patch(replacing(view, [...path, slot], { ...given, image: undefined }));
        else if (choice === OWN || (choice === NONE && !under)) setting.reset();
        else if (choice === NONE) setting.set(false);
        else void studio.patch(patchAt(path, withImage(entry, slot, choice)));
    };
    const fill = (parcel: Parcel): unknown => intakeOf(studio).fill(parcel, path, slot);
    const hover = (event: DragEvent): void => {
        if (disabled || !hasFiles(event)) return;
        event.preventDefault();
        setTarget(event.type === "dragover");
        if (event.type === "drop")
            void intakeOf(studio).takeOne(
                dropped(event.dataTransfer as DataTransfer),
                "images",
                fill,
            );
    };
    const placement = membersOf(setting.field).filter(([key]) => key !== "image");
    const unplaced = {
        ...IN_EMPTY_SLOT,
        ...asObject(under),
        ...(given.size !== undefined && { scale: 1 }),
    };
    return (
        <div
            className="in-slot"
            data-target={isTarget}
            onDragOver={hover}
            onDragLeave={hover}
            onDrop={hover}
        >
            <Row setting={setting}>
                <Select
                    {...{ label, choices, disabled }}
                    value={held ? ((given.image ?? OWN) as string) : NONE}
                    onchange={choose}
                />
                <UploadButton
                    kind="images"
                    label={`Upload ${label}`}
                    disabled={disabled}
                    act={fill}
                />
                {held && (
                    <IconButton
                        icon={isOpen ? "chevronDown" : "chevronRight"}
                        label={`Placement of ${label}`}
                        aria-expanded={isOpen}
                        onClick={() => setOpen(!isOpen)}
                    />
                )}
            </Row>
            {held && isOpen && (
                <div className="in-rows in-nested">
                    {placement.map(([key]) => {
                        const part = settingAt(desk, [...path, slot, key], {
                            under: valueAt(unplaced, [key]),
                        });
                        // An object would replace a bare name, so it must bring the name along.
                        const set = (value: unknown, gesture?: string): void =>
                            setting.set({ image: given.image, [key]: value }, gesture);
                        const isLast = Object.keys(given).length === 1;
                        return (
                            <Control
                                key={key}
                                setting={{
                                    ...part,
                                    set,
                                    reset: isLast ? setting.reset : part.reset,
                                }}
                            />
                        );
                    })}
                </div>
            )}
        </div>
    );
}
