import type { Point } from "@pathcast/viewer/client";
import type { Probe as Reading } from "@pathcast/viewer/rooms";
import { useEffect, useRef, useState, type ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { capitalized } from "../words";
import { placedAt } from "./geometry";

// Of Rec. 709's primaries.
const LUMINANCE = [0.2126, 0.7152, 0.0722];

function rowsOf({ channel, value, alpha }: Reading): [string, number][] {
    if (value.length === 1) return [[capitalized(channel), value[0] ?? 0]];
    const names = channel === "normal" ? "XYZ" : "RGB";
    const rows = value.map((number, i): [string, number] => [names.charAt(i), number]);
    if (channel !== "beauty") return rows;
    const luminance = value.reduce((sum, number, i) => sum + number * (LUMINANCE[i] ?? 0), 0);
    return [...rows, ["Luminance", luminance], ["Alpha", alpha]];
}

function Readout({ at }: { at: Point }): ReactElement {
    const { room } = useStudio();
    const frame = useWatch((s) => s.room.frame);
    const [answer, setAnswer] = useState<{ at: Point; frame: unknown; reading: Reading | null }>();
    const isAsking = useRef(false);
    // One question at a time: each answer leads to the next, if anything has changed meanwhile.
    useEffect(() => {
        if (isAsking.current || (answer?.at === at && answer.frame === frame)) return;
        isAsking.current = true;
        const take = (reading: Reading | null): void => {
            isAsking.current = false;
            setAnswer({ at, frame, reading });
        };
        room.probe(at).then(take, () => take(null));
    }, [room, at, frame, answer]);
    const corner = `${at[0] > 0.5 ? "leftwards" : ""} ${at[1] > 0.4 ? "upwards" : ""}`;
    return (
        <div className="probe" style={placedAt(at)}>
            {answer && (
                <output className={corner} aria-label="Pixel probe">
                    {!answer.reading && "Not rendered"}
                    {(answer.reading ? rowsOf(answer.reading) : []).map(([name, number]) => (
                        <span key={name}>
                            <span className="muted">{name}</span>
                            {Math.abs(number) < 100 ? number.toFixed(4) : number.toFixed(0)}
                        </span>
                    ))}
                </output>
            )}
        </div>
    );
}

export function Probe(): ReactElement | null {
    const at = useWatch((s) => s.local.probeAt);
    return at ? <Readout at={at} /> : null;
}
