import type { Snapshot } from "@pathcast/viewer/rooms";
import { useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { Downloads } from "../shell/downloads";
import { Button } from "../widgets/button";
import { Confirm, Rename } from "../widgets/dialog";
import { Empty, Section } from "../widgets/layout";
import { Menu } from "../widgets/menu";
import { Thumbnail } from "../widgets/still";
import { nameFault, timeOf } from "../words";

type Opened = "rename" | "remove" | "lock" | "download";

function Take({ count }: { count: number }): ReactElement {
    const studio = useStudio();
    const [name, setName] = useState("");
    const chosen = name.trim() || `Snapshot ${count + 1}`;
    const submit = (event: Event): void => {
        event.preventDefault();
        setName("");
        void studio.ask({ type: "snapshot", name: chosen });
    };
    return (
        <form className="row" onSubmit={submit}>
            <input
                className="grow"
                aria-label="Snapshot name"
                placeholder={chosen}
                value={name}
                ref={(input) => input?.setCustomValidity(nameFault(chosen))}
                onChange={({ currentTarget }) => setName(currentTarget.value)}
            />
            <Button type="submit" kind="primary" icon="snapshot">
                Take
            </Button>
        </form>
    );
}

function Dialogs(props: {
    id: string;
    name: string;
    opened: Opened;
    onClose: () => void;
}): ReactElement {
    const studio = useStudio();
    const { id: snapshot, name, opened, onClose } = props;
    if (opened === "download") return <Downloads snapshot={snapshot} onClose={onClose} />;
    if (opened === "rename")
        return (
            <Rename
                title="Rename the snapshot"
                name={name}
                onClose={onClose}
                onRename={(name) => studio.ask({ type: "renameSnapshot", snapshot, name })}
            />
        );
    if (opened === "lock")
        return (
            <Confirm
                title={`Approve “${name}”?`}
                verb="Approve and lock"
                kind="primary"
                onClose={onClose}
                onConfirm={() => studio.ask({ type: "lock", snapshot })}
            >
                <p>
                    It replaces the current view, and nobody can edit until an owner unlocks the
                    room. Take a snapshot first to keep the current view.
                </p>
            </Confirm>
        );
    return (
        <Confirm
            title={`Delete “${name}”?`}
            verb="Delete"
            onClose={onClose}
            onConfirm={() => studio.ask({ type: "removeSnapshot", snapshot })}
        >
            <p>This cannot be undone.</p>
        </Confirm>
    );
}

function Card({ id, snapshot }: { id: string; snapshot: Snapshot }): ReactElement {
    const studio = useStudio();
    const isLocked = useWatch((s) => s.state.locked === id);
    const canEdit = useWatch((s) => s.canEdit);
    const side = `snapshot:${id}` as const;
    const letter = useWatch((s) => "AB"[s.local.wipe?.indexOf(side) ?? -1]);
    const [opened, setOpened] = useState<Opened>();
    const open = (what?: Opened) => () => setOpened(what);
    const { name, view, author, authorName, time } = snapshot;
    const isOwner = studio.is("owner");
    const isOwn = isOwner || author === studio.state.you.id;
    // The first one chosen is compared with the current view, and the next with the first.
    const compare = (): void => {
        const [a] = studio.local.wipe ?? [];
        studio.compare(a && a !== side ? [a, side] : [side, "now"]);
    };
    return (
        <li className="snapshot" aria-label={name} aria-current={!!letter}>
            <button aria-label={`Compare ${name}`} title="Compare" onClick={compare}>
                <Thumbnail view={view} size={studio.thumbnailSize} />
                {letter && <b className="letter">{letter}</b>}
                {isLocked && <b className="approved">Approved</b>}
            </button>
            <div className="row">
                <div className="grow">
                    <p className="ellipsis" title={name}>
                        {name}
                    </p>
                    <p className="muted small ellipsis" title={`${authorName}, ${timeOf(time)}`}>
                        {authorName} · {timeOf(time)}
                    </p>
                </div>
                <Menu
                    label={`Actions for ${name}`}
                    items={[
                        { text: "Compare", icon: "wipe", run: compare },
                        canEdit && {
                            text: "Restore",
                            icon: "history",
                            run: () => studio.restore({ type: "restore", snapshot: id }),
                        },
                        isOwner &&
                            !isLocked && {
                                text: "Approve and lock",
                                icon: "lock",
                                run: open("lock"),
                            },
                        { text: "Download", icon: "download", run: open("download") },
                        isOwn && { text: "Rename", icon: "edit", run: open("rename") },
                        isOwn &&
                            !isLocked && {
                                text: "Delete",
                                icon: "trash",
                                isDanger: true,
                                run: open("remove"),
                            },
                    ]}
                />
            </div>
            {opened && <Dialogs id={id} name={name} opened={opened} onClose={open()} />}
        </li>
    );
}

export function Snapshots(): ReactElement {
    const snapshots = Object.entries(useWatch((s) => s.state.snapshots)).reverse();
    const isEditor = useWatch((s) => s.is("editor"));
    return (
        <Section title="Snapshots">
            {isEditor && <Take count={snapshots.length} />}
            {snapshots.length === 0 ? (
                <Empty icon="snapshot">
                    A snapshot keeps the shared view and the versions of its files, to compare,
                    restore or approve.
                </Empty>
            ) : (
                <p className="muted small">
                    Choose one to compare it with now, or two with each other.
                </p>
            )}
            <ul className="snapshots">
                {snapshots.map(([id, snapshot]) => (
                    <Card key={id} id={id} snapshot={snapshot} />
                ))}
            </ul>
        </Section>
    );
}
