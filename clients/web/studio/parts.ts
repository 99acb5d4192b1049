// What the shell is filled with.

import type { ComponentType } from "preact/compat";

import { EDITING_PANELS, FilesLayer } from "./inspector";
import type { Panel } from "./panel";
import { History } from "./panels/history";
import { Notes } from "./panels/notes";
import { People } from "./panels/people";
import { Snapshots } from "./panels/snapshots";

export const ROOM_PANELS: Panel[] = [
    { id: "snapshots", title: "Snapshots", icon: "snapshot", side: "left", Body: Snapshots },
    { id: "notes", title: "Notes", icon: "note", side: "left", Body: Notes },
    { id: "people", title: "People", icon: "people", side: "left", Body: People },
    { id: "history", title: "History", icon: "history", side: "left", Body: History },
];

/** In the order of their tabs. The first of each side is open at the start. */
export const PANELS: Panel[] = [...EDITING_PANELS, ...ROOM_PANELS];

/** Always mounted, in a box that covers the picture exactly and lets the pointer through. */
export const LAYERS: ComponentType[] = [FilesLayer];
