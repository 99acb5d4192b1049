import type { Member } from "@pathcast/viewer/rooms";
import { useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { selectionText } from "../stage/marks";
import type { Studio } from "../studio";
import { Avatar } from "../widgets/avatar";
import { Confirm } from "../widgets/dialog";
import { Section } from "../widgets/layout";
import { Menu } from "../widgets/menu";
import { capitalized } from "../words";

interface Props {
    id: string;
    member: Member;
}

function activityOf({ state }: Studio, id: string): string {
    const presence = state.presence[id];
    if (!presence) return "";
    if (!presence.following) return "looking around";
    return state.presenter === id ? "presenting" : "following";
}

function Eject({ id, member, onClose }: Props & { onClose: () => void }): ReactElement {
    const studio = useStudio();
    const [keepLink, setKeepLink] = useState(false);
    return (
        <Confirm
            title={`Remove ${member.name}?`}
            verb="Remove"
            onClose={onClose}
            onConfirm={() => studio.ask({ type: "eject", member: id, keepLink })}
        >
            <p>
                Their edits and notes stay. The link that they came by is closed to newcomers, so
                that they cannot return under another name.
            </p>
            <label className="row">
                <input type="checkbox" checked={keepLink} onChange={() => setKeepLink(!keepLink)} />
                Leave the link open
            </label>
        </Confirm>
    );
}

function Person({ id, member }: Props): ReactElement {
    const studio = useStudio();
    const activity = useWatch((s) => activityOf(s, id));
    const isFinal = useWatch((s) => s.state.presence[id]?.final);
    const selected = useWatch((s) => selectionText(s, s.state.presence[id]?.selection));
    const canPresent = useWatch(
        (s) => s.state.presenter !== id && (s.is("owner") || s.isPresenter),
    );
    const [isDoomed, setDoomed] = useState(false);
    const isMe = id === studio.state.you.id;
    return (
        <li className="person row" aria-label={member.name}>
            <Avatar name={member.name} color={member.color} />
            <div className="grow">
                <p className="ellipsis">
                    {member.name} {isMe && <span className="muted">(you)</span>}
                </p>
                <p className="muted small ellipsis">
                    {[capitalized(member.role), activity, selected].filter(Boolean).join(" · ")}
                </p>
            </div>
            {activity && (
                <span className={isFinal ? "small final" : "small muted"}>
                    {isFinal ? "Final" : "Refining"}
                </span>
            )}
            <span className="actions">
                <Menu
                    label={`Actions for ${member.name}`}
                    items={[
                        canPresent &&
                            activity !== "" && {
                                text: isMe ? "Present" : "Hand over presenting",
                                icon: "present",
                                run: () => studio.ask({ type: "present", member: id }),
                            },
                        studio.is("owner") &&
                            !isMe && {
                                text: "Remove",
                                icon: "trash",
                                isDanger: true,
                                run: () => setDoomed(true),
                            },
                    ]}
                />
            </span>
            {isDoomed && <Eject id={id} member={member} onClose={() => setDoomed(false)} />}
        </li>
    );
}

export function People(): ReactElement {
    const members = Object.entries(useWatch((s) => s.state.members));
    const here = useWatch((s) => Object.keys(s.state.presence).join()).split(",");
    const group = (title: string, isHere: boolean): ReactElement | null => {
        const some = members.filter(([id]) => here.includes(id) === isHere);
        if (some.length === 0) return null;
        return (
            <Section title={title} actions={<span className="muted">{some.length}</span>}>
                <ul className={isHere ? "stack" : "stack away"}>
                    {some.map(([id, member]) => (
                        <Person key={id} id={id} member={member} />
                    ))}
                </ul>
            </Section>
        );
    };
    return (
        <>
            {group("Here now", true)}
            {group("Away", false)}
        </>
    );
}
