// What shows over the studio while files come in: where to drop, what is meant, and how far it is.

import { createPortal, useEffect, useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../../context";
import { Button, IconButton } from "../../widgets/button";
import { Dialog } from "../../widgets/dialog";
import { Icon } from "../../widgets/icon";
import { unpinned } from "../model";
import { dropped } from "./gather";
import { intakeOf } from "./intake";
import type { Parcel } from "./sort";
import type { Upload } from "./uploads";

export function hasFiles({ dataTransfer }: { dataTransfer: DataTransfer | null }): boolean {
    return dataTransfer?.types.includes("Files") ?? false;
}

/** Takes what is dropped anywhere but on a control of its own. Gives whether files are overhead. */
function useDropping(): boolean {
    const studio = useStudio();
    const [isOver, setOver] = useState(false);
    useEffect(() => {
        const listening = new AbortController();
        const on = (type: string, handle: (event: DragEvent) => void): void => {
            const listener = (event: Event): void => {
                if (hasFiles(event as DragEvent)) handle(event as DragEvent);
            };
            window.addEventListener(type, listener, { signal: listening.signal });
        };
        on("dragover", (event) => {
            setOver(!event.defaultPrevented);
            event.preventDefault();
        });
        on("dragleave", () => setOver(false));
        on("drop", (event) => {
            setOver(false);
            if (event.defaultPrevented || !event.dataTransfer) return;
            event.preventDefault();
            void intakeOf(studio).take(dropped(event.dataTransfer));
        });
        return () => listening.abort();
    }, [studio]);
    return isOver;
}

function Progress({ name, bytes, stage, fraction, fault, cancel }: Upload): ReactElement {
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    const percent = fraction === undefined ? "" : ` ${Math.floor(100 * fraction)}% of`;
    return (
        <li className="row">
            <div className="grow">
                <p className="ellipsis">{name}</p>
                {fault ? (
                    <p className="warns small prose" role="alert">
                        {fault}
                    </p>
                ) : (
                    <>
                        <progress aria-label={`Uploading ${name}`} value={fraction} />
                        <p className="muted small">{`${stage}${percent} ${size}`}</p>
                    </>
                )}
            </div>
            {/* Once it has all been sent, the server goes on regardless. */}
            {(fault !== undefined || stage !== "Loading") && (
                <IconButton
                    icon="close"
                    label={fault ? "Dismiss" : "Cancel the upload"}
                    onClick={cancel}
                />
            )}
        </li>
    );
}

function Doubt({ parcel }: { parcel: Parcel }): ReactElement {
    const studio = useStudio();
    const intake = intakeOf(studio);
    const current = unpinned(studio.local.scene?.name ?? "");
    const settle = (act: "open" | "renew") => (): void => {
        intake.doubt();
        void intake[act](parcel);
    };
    const isNamesake = parcel.name.toLowerCase().startsWith(current.toLowerCase());
    return (
        <Dialog title={`What is “${parcel.name}”?`} onClose={() => intake.doubt()}>
            <Button kind={isNamesake ? "plain" : "primary"} onClick={settle("open")}>
                Another model
            </Button>
            <p className="muted">It opens without the edits to “{current}”. Undo goes back.</p>
            <Button kind={isNamesake ? "primary" : "plain"} onClick={settle("renew")}>
                A new version of “{current}”
            </Button>
            <p className="muted">
                Edits are kept, and those that no longer match are listed. It replaces “{current}”
                for everyone on this server, except in snapshots and notes.
            </p>
        </Dialog>
    );
}

export function FilesLayer(): ReactElement {
    const intake = intakeOf(useStudio());
    const uploads = useWatch(() => intake.uploads.list);
    const doubtful = useWatch(() => intake.doubtful);
    const refusal = useWatch((studio) => studio.refusal);
    const isOver = useDropping();
    return (
        <>
            {isOver && (
                <div className="in-drop">
                    <Icon name={refusal ? "lock" : "upload"} />
                    <p>{refusal ?? "Drop a model or its folder, an HDRI, a texture or a LUT"}</p>
                </div>
            )}
            {/* Outside the stage, so that a press on these is no gesture there. */}
            {createPortal(
                <>
                    <ul className="in-uploads" aria-label="Uploads" hidden={uploads.length === 0}>
                        {uploads.map((upload) => (
                            <Progress key={upload.id} {...upload} />
                        ))}
                    </ul>
                    {doubtful && <Doubt parcel={doubtful} />}
                </>,
                document.body,
            )}
        </>
    );
}
