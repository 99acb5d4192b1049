import type { Role } from "@pathcast/viewer/rooms";
import { useRef, useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { Button } from "../widgets/button";
import { Confirm, Dialog } from "../widgets/dialog";
import { Segments } from "../widgets/layout";
import { capitalized, counted, timeOf } from "../words";

const ROLES: Record<Role, string> = {
    viewer: "Viewers look around, compare snapshots and write notes.",
    editor: "Editors also change the view and take snapshots.",
    owner: "Owners also invite, remove members and lock a snapshot.",
};
const CHOICES = (Object.keys(ROLES) as Role[]).map((role) => [role, capitalized(role)] as const);

function NewLink({ url }: { url: string }): ReactElement {
    const input = useRef<HTMLInputElement>(null);
    const [isCopied, setCopied] = useState(false);
    // A page on plain HTTP has no clipboard, and then the link is left selected.
    const copy = async (): Promise<void> => {
        input.current?.select();
        await navigator.clipboard.writeText(url);
        setCopied(true);
    };
    return (
        <div className="field">
            <div className="row">
                <input
                    ref={input}
                    className="grow"
                    aria-label="Invitation link"
                    readOnly
                    value={url}
                    onFocus={({ currentTarget }) => currentTarget.select()}
                />
                <Button
                    kind="primary"
                    icon={isCopied ? "check" : "copy"}
                    onClick={() => void copy().catch(() => undefined)}
                >
                    {isCopied ? "Copied" : isSecureContext ? "Copy" : "Select"}
                </Button>
            </div>
            <span className="small">
                Anyone with this link can join. It is shown only this once.
            </span>
        </div>
    );
}

function Links(): ReactElement {
    const studio = useStudio();
    const invitations = useWatch((s) => s.state.invitations) ?? {};
    const members = Object.values(useWatch((s) => s.state.members));
    const [doomed, setDoomed] = useState<string>();
    const guests = (id: string): string =>
        counted(members.filter(({ invitation }) => invitation === id).length, "member");
    return (
        <>
            <ul className="list" aria-label="Links">
                {Object.entries(invitations).map(([id, { role, label, open, time }]) => (
                    <li key={id} className="row">
                        <div className="grow">
                            <p className="ellipsis">{label || `${capitalized(role)} link`}</p>
                            <p className="muted small">
                                {capitalized(role)} · {guests(id)} · {timeOf(time)}
                                {!open && " · closed to newcomers"}
                            </p>
                        </div>
                        {id === studio.me?.invitation ? (
                            <span className="muted">Yours</span>
                        ) : (
                            <Button onClick={() => setDoomed(id)}>Revoke</Button>
                        )}
                    </li>
                ))}
            </ul>
            {doomed && (
                <Confirm
                    title="Revoke this link?"
                    verb="Revoke"
                    onClose={() => setDoomed(undefined)}
                    onConfirm={() => studio.ask({ type: "revoke", invitation: doomed })}
                >
                    <p>It stops working, and the {guests(doomed)} who came by it must leave.</p>
                </Confirm>
            )}
        </>
    );
}

export function Invitations({ onClose }: { onClose: () => void }): ReactElement {
    const studio = useStudio();
    const [role, setRole] = useState<Role>("editor");
    const [label, setLabel] = useState("");
    const [made, setMade] = useState<{ id: string; url: string }>();
    const isValid = useWatch((s) => !!made && made.id in (s.state.invitations ?? {}));
    const submit = async (event: Event): Promise<void> => {
        event.preventDefault();
        const answer = await studio.ask({ type: "invite", role, label: label.trim() });
        if (answer?.repeated) studio.notify("The link was lost on the way. Make another.", "error");
        if (!answer?.invitation || !answer.path) return;
        setMade({ id: answer.invitation, url: studio.client.root + answer.path });
        setLabel("");
    };
    const choose = (next: Role): void => {
        setRole(next);
        setMade(undefined);
    };
    return (
        <Dialog title="Invite" onClose={onClose}>
            <form className="stack" onSubmit={(event) => void submit(event)}>
                <Segments label="Role" value={role} choices={CHOICES} onChange={choose} />
                <p className="muted">{ROLES[role]}</p>
                <div className="row">
                    <input
                        className="grow"
                        aria-label="Who it is for"
                        placeholder="Who it is for (optional)"
                        value={label}
                        onChange={({ currentTarget }) => setLabel(currentTarget.value)}
                    />
                    <Button type="submit" kind={made ? "plain" : "primary"}>
                        Make a link
                    </Button>
                </div>
            </form>
            {made && isValid && <NewLink key={made.url} url={made.url} />}
            <Links />
        </Dialog>
    );
}
