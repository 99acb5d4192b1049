import type { Cause, PastEdit } from "@pathcast/viewer/rooms";
import { useEffect, useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { Button } from "../widgets/button";
import { Empty, Section } from "../widgets/layout";
import { useSettled } from "../widgets/settled";
import { changesOf, timeOf } from "../words";

const VERBS: Record<Cause, string> = {
    patch: "changed",
    undo: "undid",
    redo: "redid",
    restore: "restored a view",
    lock: "locked the room",
    unlock: "unlocked the room",
    assets: "A file has a new version",
};
const PAGE_LENGTH = 100;
const LINE_LIMIT = 4;
const SETTLE_MS = 400;

function Entry({ edit }: { edit: PastEdit }): ReactElement {
    const color = useWatch((s) => s.state.members[edit.author ?? ""]?.color);
    const changes = changesOf(edit.patch);
    return (
        <li className="past" style={{ borderColor: color }}>
            <p className="row">
                <span className="grow ellipsis">
                    <b>{edit.authorName}</b> {VERBS[edit.cause]}
                </span>
                <time className="muted small">{timeOf(edit.time)}</time>
            </p>
            {changes.slice(0, LINE_LIMIT).map((change) => (
                <p key={change} className="muted small prose">
                    {change}
                </p>
            ))}
            {changes.length > LINE_LIMIT && (
                <p className="muted small">and {changes.length - LINE_LIMIT} more</p>
            )}
        </li>
    );
}

export function History(): ReactElement {
    const studio = useStudio();
    const seq = useSettled(
        useWatch((s) => s.room.seq),
        SETTLE_MS,
    );
    const [before, setBefore] = useState<number>();
    const [edits, setEdits] = useState<PastEdit[]>();
    useEffect(() => {
        let isWanted = true;
        void studio.attempt(studio.room.history(before)).then((page) => {
            if (isWanted && page) setEdits(page);
        });
        return () => void (isWanted = false);
    }, [studio, before, before ?? seq]);
    const newest = before && <Button onClick={() => setBefore(undefined)}>Newest</Button>;
    return (
        <Section title="History" actions={newest}>
            {edits?.length === 0 && (
                <Empty icon="history">Edits appear here, with their authors.</Empty>
            )}
            <ol className="stack">
                {edits?.map((edit) => (
                    <Entry key={edit.seq} edit={edit} />
                ))}
            </ol>
            {edits?.length === PAGE_LENGTH && (
                <Button onClick={() => setBefore(edits.at(-1)?.seq)}>Earlier</Button>
            )}
        </Section>
    );
}
