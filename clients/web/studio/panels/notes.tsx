import { difference, type View } from "@pathcast/viewer/client";
import type { Note } from "@pathcast/viewer/rooms";
import { useEffect, useRef, useState } from "preact/compat";
import type { ReactElement, ReactNode } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { unpinned, type Model } from "../inspector/model";
import { draftAt, noteTool, toggle } from "../stage/tools";
import type { Studio } from "../studio";
import { Button, IconButton } from "../widgets/button";
import { Confirm } from "../widgets/dialog";
import { Empty, Section } from "../widgets/layout";
import { Menu } from "../widgets/menu";
import { Save } from "../widgets/save";
import { Thumbnail } from "../widgets/still";
import { timeOf } from "../words";

const REPORT_SIDE = 960;

/** A view but for its camera. Only a note's has its product written out and its assets pinned. */
async function lookOf({ client, room }: Studio, view: View): Promise<View> {
    const { shown } = await client.describe(view, room.size);
    const plain = (_: string, value: unknown): unknown =>
        typeof value === "string" ? unpinned(value) : value;
    const look = { ...shown, camera: undefined, product: undefined, options: undefined };
    return JSON.parse(JSON.stringify(look, plain)) as View;
}

async function isOnScreen(studio: Studio, view: View): Promise<boolean> {
    const [then, now] = await Promise.all([lookOf(studio, view), lookOf(studio, studio.seen)]);
    const model = studio.local.scene as Model | undefined;
    return !difference(then, now) && !!model && !!view.scene?.endsWith(`@${model.hash}`);
}

/** Shows the note as it was written. An overlay cannot undo edits, so an older look is a still. */
export async function openNote(studio: Studio, id: string): Promise<void> {
    const view = studio.state.notes[id]?.view ?? {};
    studio.set({ note: id, wipe: undefined });
    studio.openPanel("notes");
    const looking = studio.navigator.lookAlone(view);
    const [isSame] = await Promise.all([studio.attempt(isOnScreen(studio, view)), looking]);
    if (isSame === false && studio.local.note === id) studio.compare([`note:${id}`, "now"], 1);
}

interface WriterProps {
    text: string;
    verb: string;
    /** The field takes the focus whenever this is a new value. */
    focusKey: unknown;
    onChange: (text: string) => void;
    onSubmit: (text: string) => unknown;
    children: ReactNode;
}

function Writer({ text, verb, focusKey, onChange, onSubmit, children }: WriterProps): ReactElement {
    const ref = useRef<HTMLTextAreaElement>(null);
    const [isSending, setSending] = useState(false);
    useEffect(() => {
        if (focusKey) ref.current?.focus();
    }, [focusKey]);
    const submit = async (event: Event): Promise<void> => {
        event.preventDefault();
        if (!text.trim() || isSending) return;
        setSending(true);
        await onSubmit(text.trim());
        setSending(false);
    };
    const onKey = (event: KeyboardEvent): void => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) void submit(event);
    };
    return (
        <form className="writer" onSubmit={(event) => void submit(event)}>
            <textarea
                ref={ref}
                rows={2}
                aria-label="Note"
                placeholder="Write a note"
                value={text}
                readOnly={isSending}
                onChange={({ currentTarget }) => onChange(currentTarget.value)}
                onKeyDown={onKey}
            />
            <div className="row end">
                {children}
                <Button type="submit" kind="primary" disabled={!text.trim() || isSending}>
                    {verb}
                </Button>
            </div>
        </form>
    );
}

function NewNote(): ReactElement {
    const studio = useStudio();
    const draft = useWatch((s) => s.local.draft);
    const text = useWatch((s) => s.local.draftText);
    const isPinning = useWatch((s) => s.local.tool?.id === "note");
    const mayPin = useWatch((s) => s.may("positions"));
    const post = async (text: string): Promise<void> => {
        const { view, ...place } = draft ?? draftAt(studio);
        if (await studio.ask({ type: "note", text, ...place, view: difference(studio.view, view) }))
            studio.set({ draft: undefined, draftText: "" });
    };
    return (
        <Writer
            text={text}
            verb="Post"
            focusKey={draft}
            onChange={(draftText) => studio.set({ draftText })}
            onSubmit={post}
        >
            {draft ? (
                <Button icon="close" onClick={() => studio.set({ draft: undefined })}>
                    Unpin
                </Button>
            ) : (
                mayPin && (
                    <Button
                        icon="aim"
                        pressed={isPinning}
                        onClick={() => toggle(studio, noteTool(studio))}
                    >
                        Pin to the model
                    </Button>
                )
            )}
        </Writer>
    );
}

function AsWritten({ id, note }: { id: string; note: Note }): ReactElement {
    const studio = useStudio();
    const canEdit = useWatch((s) => s.canEdit);
    const compare = (): void => studio.compare([`note:${id}`, "now"]);
    return (
        <div className="written">
            <Thumbnail view={note.view} size={studio.thumbnailSize} />
            <Button icon="wipe" onClick={compare}>
                Then and now
            </Button>
            {canEdit && (
                <Button
                    icon="history"
                    onClick={() => studio.restore({ type: "restore", note: id })}
                >
                    Restore for all
                </Button>
            )}
        </div>
    );
}

function Item({ id, note, number }: { id: string; note: Note; number: number }): ReactElement {
    const studio = useStudio();
    const isOpen = useWatch((s) => s.local.note === id);
    const color = useWatch((s) => s.state.members[note.author]?.color);
    const [edited, setEdited] = useState<string>();
    const [isDoomed, setDoomed] = useState(false);
    const ref = useRef<HTMLLIElement>(null);
    useEffect(() => {
        if (isOpen) ref.current?.scrollIntoView({ block: "nearest" });
    }, [isOpen]);
    const isOwn = note.author === studio.state.you.id;
    const resolve = (): void =>
        void studio.ask({ type: "editNote", note: id, resolved: !note.resolved });
    const save = async (text: string): Promise<void> => {
        if (await studio.ask({ type: "editNote", note: id, text })) setEdited(undefined);
    };
    return (
        <li ref={ref} className={note.resolved ? "note resolved" : "note"} aria-current={isOpen}>
            <div className="row">
                <span className={note.position ? "pin" : "avatar"} style={{ background: color }}>
                    {number}
                </span>
                <p className="grow ellipsis">
                    <b>{note.authorName}</b>{" "}
                    <time className="muted small">{timeOf(note.time)}</time>
                </p>
                {(isOwn || studio.is("editor")) && (
                    <IconButton
                        icon="check"
                        label="Resolved"
                        pressed={note.resolved}
                        onClick={resolve}
                    />
                )}
                <Menu
                    label={`Actions for note ${number}`}
                    items={[
                        isOwn && { text: "Edit", icon: "edit", run: () => setEdited(note.text) },
                        (isOwn || studio.is("owner")) && {
                            text: "Delete",
                            icon: "trash",
                            isDanger: true,
                            run: () => setDoomed(true),
                        },
                    ]}
                />
            </div>
            {edited === undefined ? (
                <button
                    className="prose"
                    aria-expanded={isOpen}
                    onClick={() =>
                        isOpen
                            ? studio.set({ note: undefined, wipe: undefined })
                            : void openNote(studio, id)
                    }
                >
                    {note.text}
                </button>
            ) : (
                <Writer
                    text={edited}
                    verb="Save"
                    focusKey={id}
                    onChange={setEdited}
                    onSubmit={save}
                >
                    <Button onClick={() => setEdited(undefined)}>Cancel</Button>
                </Writer>
            )}
            {isOpen && <AsWritten id={id} note={note} />}
            {isDoomed && (
                <Confirm
                    title="Delete this note?"
                    verb="Delete"
                    onClose={() => setDoomed(false)}
                    onConfirm={() => studio.ask({ type: "removeNote", note: id })}
                >
                    <p className="prose">{note.text}</p>
                </Confirm>
            )}
        </li>
    );
}

export function Notes(): ReactElement {
    const { room, state, longestSide } = useStudio();
    const notes = Object.entries(useWatch((s) => s.state.notes));
    const items = notes
        .map(([id, note], index) => ({ id, note, number: index + 1 }))
        .sort((a, b) => +a.note.resolved - +b.note.resolved || b.number - a.number);
    // On a CPU, each picture of the usual size would take minutes.
    const side = (): number =>
        room.device?.cpu ? Math.max(...room.size) : Math.min(REPORT_SIDE, longestSide);
    const exporter = notes.length > 0 && (
        <Save
            name={`${state.name} - notes.html`}
            make={(signal) => room.exportNotes(side(), signal)}
        >
            Export
        </Save>
    );
    return (
        <Section title="Notes" actions={exporter}>
            <NewNote />
            {notes.length === 0 && (
                <Empty icon="note">A note remembers the view that it was written on.</Empty>
            )}
            <ul className="notes">
                {items.map((item) => (
                    <Item key={item.id} {...item} />
                ))}
            </ul>
        </Section>
    );
}
