import { useRef, type ReactElement } from "preact/compat";

import type { Color } from "../../../client";
import { hexColor } from "../../../shop/color";
import { useStudio } from "../../context";
import { parseHex } from "../numbers";
import { Entry } from "./entry";
import { Row } from "./row";
import type { Setting } from "./setting";

export function ColorInputs({ setting }: { setting: Setting<Color> }): ReactElement {
    const { label, value, disabled, set, reset } = setting;
    const studio = useStudio();
    // All that happens while the system's picker is open is one gesture.
    const gesture = useRef<string>();
    const hex = value === undefined ? "" : hexColor(value).toLowerCase();
    return (
        <>
            <input
                type="color"
                aria-label={`${label} picker`}
                value={hex || "#808080"}
                disabled={disabled}
                onClick={() => (gesture.current = studio.newGesture())}
                onChange={({ currentTarget }) => set(currentTarget.value, gesture.current)}
            />
            <Entry
                label={label}
                text={hex}
                disabled={disabled}
                parse={parseHex}
                expected="a colour such as #c0392b"
                onenter={set}
                onclear={reset}
            />
        </>
    );
}

export function ColorControl({ setting }: { setting: Setting<Color> }): ReactElement {
    return (
        <Row setting={setting}>
            <ColorInputs setting={setting} />
        </Row>
    );
}
