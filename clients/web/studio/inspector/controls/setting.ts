import type { Field } from "../schema";

/** One value of a view, with all that a control needs to show and change it. */
export interface Setting<T = unknown> {
    field: Field;
    label: string;
    /** What the picture shows; undefined where only the server knows. */
    value: T | undefined;
    /** Whether the view overrides what lies beneath it. */
    isSet: boolean;
    disabled: boolean;
    /** Changes with one gesture are one step to undo. */
    set: (value: T, gesture?: string) => void;
    reset: () => void;
}
