// `@pathcast/viewer/rooms`: shared views. It is apart so that a shop's page does not carry it.

import { posting, type Client } from "./client.js";
import { PathcastError } from "./error.js";
import type { Size, View } from "./protocol.js";
import type { Ticket } from "./room-protocol.js";
import { Room, type RoomOptions } from "./room.js";

export { Room, type RoomOptions };
export type { Answer, Cause, Command, Invitation, Keepsake, Member } from "./room-protocol.js";
export type { Note, PastEdit, Pointer, Presence, Probe, Role } from "./room-protocol.js";
export type { RoomEdit, RoomState, Selection, SetAside, Snapshot } from "./room-protocol.js";
export type { Ticket };

export interface NewRoom {
    id: string;
    /** An owner's invitation. */
    key: string;
    /** That invitation, as a link to the studio. */
    url: string;
}

export async function makeRoom(
    client: Client,
    room: { name?: string; view?: View } = {},
): Promise<NewRoom> {
    const body = await client.fetch("v1/rooms", posting(room));
    const { id, key, path } = JSON.parse(await body.text()) as NewRoom & { path: string };
    return { id, key, url: client.root + path };
}

/** Rejects if the first attempt fails. After that, the room reconnects by itself. */
export async function joinRoom(
    client: Client,
    ticket: Ticket,
    size: Size,
    options: RoomOptions = {},
): Promise<Room> {
    if (!client.pass.isReady) await client.pass.prepare();
    return new Promise((resolve, reject) => {
        const onupdate = (): void => {
            options.onupdate?.();
            if (room.connection === "live") resolve(room);
            else if (room.ending) reject(room.ending);
            // A busy server's refusal passes through `reconnecting`.
            else if (!room.device && room.connection !== "opening") queueMicrotask(giveUp);
        };
        const giveUp = (): void => {
            if (room.connection === "busy")
                room.close(new PathcastError("busy", "the server is busy"));
            else room.close(new PathcastError("unreachable", `cannot reach ${client.root}`));
        };
        const room = new Room(client, ticket, size, { ...options, onupdate });
    });
}
