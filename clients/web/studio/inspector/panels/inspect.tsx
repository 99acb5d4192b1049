// Ways to judge the picture. The channel is one's own; references and settings are the room's.

import type { ReactElement } from "preact/compat";

import { useWatch } from "../../context";
import { Button } from "../../widgets/button";
import { wordsOf } from "../controls/choice";
import { Controls, Group } from "../controls/control";
import { Fold } from "../controls/row";
import { settingAt, useDesk } from "../desk";
import { recordAt } from "../paths";
import { choicesOf } from "../schema";

const GEOMETRY = ["normal", "depth"];
const MEANINGS: Partial<Record<string, string>> = {
    beauty: "The finished picture. Other channels show on your screen alone.",
    albedo: "The surfaces' colours, without light.",
    normal: "Which way each surface faces, normal maps included.",
    depth: "How far each surface is from the camera.",
    samples: "How many samples each pixel has had.",
    noise: "How much noise is left in each pixel.",
};

function Channels(): ReactElement {
    const hasDepth = useWatch((s) => s.may("depth"));
    const setting = settingAt<string>(useDesk(), ["display", "channel"], { isPrivate: true });
    const { field, value, disabled, set, reset } = setting;
    const shared = settingAt(useDesk(), ["display", "channel"], { isPrivate: false });
    return (
        <Fold title="Channel" isOpen>
            <div className="in-channels">
                {wordsOf(choicesOf(field)).map(([channel, text]) => (
                    <Button
                        key={channel}
                        pressed={channel === value}
                        disabled={disabled || (!hasDepth && GEOMETRY.includes(channel))}
                        onClick={() => (channel === shared.value ? reset() : set(channel))}
                    >
                        {text}
                    </Button>
                ))}
            </div>
            <p className="muted small">{MEANINGS[value ?? ""]}</p>
        </Fold>
    );
}

export function InspectPanel(): ReactElement {
    const { view } = useDesk();
    const hasReferences = Object.values(recordAt(view, ["references"])).includes(true);
    return (
        <>
            <Channels />
            <Group title="References" paths={[["references"]]} isOpen>
                <Controls
                    path={["references"]}
                    except={hasReferences ? ["position"] : ["position", "size"]}
                />
            </Group>
            <Group title="Rendering" paths={[["render"]]} isOpen>
                <Controls path={["render"]} except={["integrator"]} />
            </Group>
        </>
    );
}
