// What is drawn at points of the picture: notes' pins, and the others' pointers.

import type { Point, Vec3 } from "@pathcast/viewer/client";
import type { Presence, Selection } from "@pathcast/viewer/rooms";
import type { ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import type { Model } from "../inspector/model";
import { openNote } from "../panels/notes";
import type { Studio } from "../studio";
import { fromCentre, placedAt, project } from "./geometry";

/** A key is a name, or "#3" where a name is missing or shared. */
export function selectionText(
    { local }: Studio,
    { node, material, light }: Selection = {},
): string {
    const model = local.scene as Model | undefined;
    const nameOf = (key?: string, items: { name?: string | null }[] = []): string | undefined =>
        (key?.startsWith("#") && items[Number(key.slice(1))]?.name) || key;
    const names = [light, nameOf(node, model?.nodes), nameOf(material, model?.materials)];
    return names.filter(Boolean).join(" · ");
}

export function Pins({ aspect }: { aspect: number }): ReactElement {
    const studio = useStudio();
    const camera = useWatch((s) => s.room.frame?.camera);
    const notes = useWatch((s) => s.state.notes);
    const members = useWatch((s) => s.state.members);
    const openId = useWatch((s) => s.local.note);
    const showsPins = useWatch((s) => s.local.showsPins && !s.local.wipe);
    const place = (point?: Vec3): Point | undefined =>
        point && camera && project(point, camera, aspect);
    const draft = place(useWatch((s) => s.local.draft?.position));
    return (
        <>
            {Object.entries(notes).map(([id, note], index) => {
                const at = (id === openId || (showsPins && !note.resolved)) && place(note.position);
                if (!at) return null;
                return (
                    <button
                        key={id}
                        className="pin"
                        style={{ ...placedAt(at), background: members[note.author]?.color }}
                        aria-label={`Note ${index + 1}`}
                        aria-current={id === openId}
                        title={`${note.authorName}: ${note.text}`}
                        onClick={() => void openNote(studio, id)}
                    >
                        {index + 1}
                    </button>
                );
            })}
            {draft && (
                <span className="pin draft" style={placedAt(draft)}>
                    +
                </span>
            )}
        </>
    );
}

export function Pointers({ aspect }: { aspect: number }): ReactElement {
    const camera = useWatch((s) => s.room.frame?.camera);
    const { presence, members, you } = useWatch((s) => s.state);
    const isFollowing = useWatch((s) => s.navigator.isFollowing);
    const place = ({ pointer, following }: Presence): Point | undefined => {
        if (pointer?.length === 3) return camera && project(pointer, camera, aspect);
        return pointer && following && isFollowing ? fromCentre(pointer, aspect) : undefined;
    };
    return (
        <>
            {Object.entries(presence).map(([id, other]) => {
                const [member, at] = [members[id], place(other)];
                if (id === you.id || !member || !at) return null;
                return (
                    <div key={id} className="cursor" style={placedAt(at)}>
                        <svg viewBox="0 0 16 18" fill={member.color} aria-hidden="true">
                            <path d="M1 1l13 9-6 1.5L5 17z" />
                        </svg>
                        <span className="ellipsis" style={{ background: member.color }}>
                            {member.name}
                        </span>
                    </div>
                );
            })}
        </>
    );
}
