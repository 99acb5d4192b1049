import type { ComponentType } from "preact/compat";

import type { IconName } from "./widgets/icon";

/** A tab of a dock. A wide screen has a dock on each side; a smaller one has one for all. */
export interface Panel {
    id: string;
    /** One short word. */
    title: string;
    icon: IconName;
    side: "left" | "right";
    /** Is mounted only while it is open, in a column about 300 px wide that scrolls. */
    Body: ComponentType;
}
