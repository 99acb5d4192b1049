// The messages of protocol/rooms.md. Ids are whole numbers as strings, and times are `Date.now()`s.

import type { Access } from "./access.js";
import type { Camera, Failure, Hit, Opened, Patch, Point, Progress } from "./protocol.js";
import type { Size, Vec3, View } from "./protocol.js";

export type Role = "viewer" | "editor" | "owner";

/**
 * An invitation's `key` and a `name` make a new member; `member` is the secret of an old one. A
 * token whose `rooms` has the id needs no key.
 */
export interface Ticket {
    id: string;
    key?: string;
    name?: string;
    member?: string;
}

export interface Member {
    name: string;
    color: string;
    role: Role;
    /** One who came by a token has none. */
    invitation?: string;
}

export interface Selection {
    node?: string;
    material?: string;
    light?: string;
}

/** A point of the scene, or right of and below the picture's centre, in picture heights. */
export type Pointer = Vec3 | Point;

export interface Presence {
    following: boolean;
    /** The member has the final frame of what it is looking at. */
    final: boolean;
    pointer?: Pointer;
    selection?: Selection;
}

export interface Invitation {
    role: Role;
    label: string;
    /** Whether it still admits newcomers. */
    open: boolean;
    time: number;
}

/** Its view pins every asset. */
export interface Keepsake {
    view: View;
    author: string;
    authorName: string;
    time: number;
}

export interface Snapshot extends Keepsake {
    name: string;
    seq: number;
}

export interface Note extends Keepsake {
    text: string;
    position?: Vec3;
    aspect?: number;
    resolved: boolean;
}

/** An edit that the model no longer matches. */
export interface SetAside {
    path: string[];
    value: unknown;
    reason: string;
}

export interface RoomState {
    id: string;
    name: string;
    you: {
        id: string;
        secret: string;
        serial: number;
        undo: number;
        redo: number;
        handlesFiles: boolean;
    };
    members: Record<string, Member>;
    /** Those who are here now. */
    presence: Record<string, Presence>;
    presenter?: string;
    /** The id of the approved snapshot. */
    locked?: string;
    /** Only owners are told. */
    invitations?: Record<string, Invitation>;
    snapshots: Record<string, Snapshot>;
    notes: Record<string, Note>;
    setAside: SetAside[];
}

export type Cause = "patch" | "undo" | "redo" | "restore" | "lock" | "unlock" | "assets";

export interface RoomEdit {
    seq: number;
    author: string | null;
    cause: Cause;
    patch: Patch<View>;
}

export interface PastEdit extends RoomEdit {
    authorName: string | null;
    time: number;
}

/** What the room stores. Each is carried out once, however often it is sent. */
export type Command =
    | { type: "patch"; view: Patch<View>; gesture?: string }
    | { type: "undo" | "redo" | "unlock" }
    | { type: "snapshot" | "rename" | "renameRoom"; name: string }
    | { type: "renameSnapshot"; snapshot: string; name: string }
    | { type: "removeSnapshot" | "restore" | "lock"; snapshot: string }
    | { type: "restore" | "removeNote"; note: string }
    | { type: "note"; text: string; position?: Vec3; view?: Patch<View>; aspect?: number }
    | { type: "editNote"; note: string; text?: string; resolved?: boolean }
    | { type: "discard"; path?: string[] }
    | { type: "present"; member: string }
    | { type: "invite"; role: Role; label?: string }
    | { type: "revoke"; invitation: string }
    | { type: "eject"; member: string; keepLink?: boolean };

/** What holds for one connection only. */
export type Query =
    | { type: "overlay"; view: Patch<View> | null }
    | { type: "resize"; size: Size }
    | { type: "pick" | "probe"; at: Point };

/** Linear values: three, or one for the channels `depth`, `samples` and `noise`. */
export interface Probe {
    channel: string;
    value: number[];
    alpha: number;
}

/** Each request's answer has the fields that concern it. */
export interface Answer {
    /** The command was carried out before a lost connection, and its other fields are lost. */
    repeated?: boolean;
    seq?: number;
    changed?: boolean;
    snapshot?: string;
    note?: string;
    invitation?: string;
    key?: string;
    path?: string;
    hit?: Hit | null;
    probe?: Probe | null;
}

export interface Placed {
    scene: string;
    camera: Camera;
}

export type RoomMessage =
    | { type: "room"; seq: number; view: View; state: RoomState }
    | ({ type: "edit" } & RoomEdit)
    | { type: "update"; state: Patch<RoomState> }
    | { type: "left"; reason: "ejected" | "revoked" | "replaced" | "deleted" }
    | (Pick<Opened, "type" | "device" | "access"> & { revision: number } & Placed)
    | { type: "renewed"; access: Access }
    | ({ type: "changed"; revision: number } & Placed)
    | ({ type: "applied"; id: number; revision: number } & Placed & Answer)
    | ({ type: "done" | "picked" | "probed"; id: number } & Answer)
    | Progress
    | Failure;
