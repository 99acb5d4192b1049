import type { ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { Button } from "../widgets/button";
import { Dialog } from "../widgets/dialog";
import { changesOf, sentence } from "../words";

export function SetAsideList({ onClose }: { onClose: () => void }): ReactElement {
    const studio = useStudio();
    const items = useWatch((s) => s.state.setAside);
    const isEditor = useWatch((s) => s.is("editor"));
    const discard = (path?: string[]) => () => void studio.ask({ type: "discard", path });
    return (
        <Dialog title="Edits that no longer match" onClose={onClose}>
            <p className="muted">
                They are kept, and come back by themselves if a later version of the model has what
                they name.
            </p>
            <ul className="list">
                {items.map(({ path, value, reason }) => (
                    <li key={JSON.stringify(path)} className="row">
                        <div className="grow">
                            <p>{path.join(" › ")}</p>
                            <p className="small">{changesOf(value).join(", ")}</p>
                            <p className="muted small">{sentence(reason)}</p>
                        </div>
                        {isEditor && <Button onClick={discard(path)}>Discard</Button>}
                    </li>
                ))}
            </ul>
            {isEditor && items.length > 1 && (
                <div className="row end">
                    <Button onClick={discard()}>Discard all</Button>
                </div>
            )}
        </Dialog>
    );
}
