import { useEffect, useState, type ReactElement, type ReactNode } from "preact/compat";

import { saveAs } from "../../shop/save";
import { useStudio } from "../context";
import { Button } from "./button";

interface Props {
    /** The file's. */
    name: string;
    /** Without it the button is disabled. */
    make?: (signal: AbortSignal) => Promise<Blob>;
    children: ReactNode;
}

/** Makes a file and saves it. Meanwhile the button cancels, and so does its going away. */
export function Save({ name, make, children }: Props): ReactElement {
    const studio = useStudio();
    const [making, setMaking] = useState<AbortController>();
    useEffect(() => () => making?.abort(), [making]);
    const start = async (): Promise<void> => {
        const next = new AbortController();
        setMaking(next);
        const file = make && (await studio.attempt(make(next.signal)));
        if (file) saveAs(file, name);
        setMaking((current) => (current === next ? undefined : current));
    };
    return making ? (
        <Button className="save waiting" icon="close" onClick={() => setMaking(undefined)}>
            Cancel
        </Button>
    ) : (
        <Button className="save" icon="download" disabled={!make} onClick={() => void start()}>
            {children}
        </Button>
    );
}
