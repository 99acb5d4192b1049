import type { PathcastError } from "../client/error.js";
import type { AvailableChoice } from "../client/product.js";
import type { Hit, Options } from "../client/protocol.js";
import type { State } from "./status.js";
import type { ChangeSource } from "./steering.js";

export type ErrorType = "loadfailure" | "unreachable" | "refused" | "attribute" | "render";

/** The `detail` of each event. */
export interface EventDetails {
    load: { url: string };
    progress: { totalProgress: number };
    error: { type: ErrorType; code: string; message: string; sourceError: PathcastError };
    "camera-change": { source: ChangeSource };
    "options-change": { options: Options; choices: Record<string, AvailableChoice> };
    pick: { hit: Hit | null; clientX: number; clientY: number };
    "hotspot-visibility": { visible: boolean };
    "state-change": { state: State };
}

export type ViewerEventMap = Omit<HTMLElementEventMap, keyof EventDetails> & {
    [Name in keyof EventDetails]: CustomEvent<EventDetails[Name]>;
};

/** Comes before the usual signature, so that a listener's event has its type. */
export type Listen<Target> = <Name extends keyof ViewerEventMap>(
    type: Name,
    listener: (this: Target, event: ViewerEventMap[Name]) => unknown,
    options?: boolean | AddEventListenerOptions,
) => void;
