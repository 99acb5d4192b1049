import type { ReactElement } from "preact/compat";

import type { Hit } from "../../../client";
import { useStudio, useWatch } from "../../context";
import { Button } from "../../widgets/button";

interface Props {
    id: string;
    /** Shown over the picture. */
    hint: string;
    disabled: boolean;
    /** Read the view from the studio: it may have changed since the button was pressed. */
    onhit: (hit: Hit) => void;
    children: string;
}

/** Takes the next click on the model. */
export function PickButton({ id, hint, disabled, onhit, children }: Props): ReactElement {
    const studio = useStudio();
    const isHeld = useWatch(({ local }) => local.tool?.id === id);
    const onclick = (hit: Hit | null): void => {
        if (hit) {
            studio.hold();
            onhit(hit);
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
