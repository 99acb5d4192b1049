import type { ReactElement } from "preact/compat";

import type { Hit } from "../../../client";
import { useStudio, useWatch } from "../../context";
import { Button } from "../../widgets/button";

export type Spot = Required<Pick<Hit, "position" | "normal">>;

interface Props {
    id: string;
    /** Shown over the picture. */
    hint: string;
    disabled: boolean;
    /** Read the view from the studio: it may have changed since the button was pressed. */
    onhit: (spot: Spot) => void;
    children: string;
}

/** Takes the next click on the model. It is left out for a member who is not told where that is. */
export function PickButton({ id, hint, disabled, onhit, children }: Props): ReactElement | null {
    const studio = useStudio();
    const isHeld = useWatch(({ local }) => local.tool?.id === id);
    const mayPick = useWatch((s) => s.may("positions"));
    if (!mayPick) return null;
    const onclick = (hit: Hit | null): void => {
        if (hit?.position && hit.normal) {
            studio.hold();
            onhit({ position: hit.position, normal: hit.normal });
        } else {
            studio.notify("There is nothing there. Choose a point on the model.");
        }
    };
    const toggle = (): void => studio.hold(isHeld ? undefined : { id, hint, onclick, stays: true });
    return (
        <Button icon="aim" pressed={isHeld} disabled={disabled} onClick={toggle}>
            {children}
        </Button>
    );
}
