// The room client, against a real server.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { Client } from "../../clients/web/client";
import { joinRoom, makeRoom, type Room, type Ticket } from "../../clients/web/client/rooms";
import { Server } from "./server";
import { until } from "./visitor";
import { Wire } from "./wire";

const WebSocket = createRequire(import.meta.url)("ws") as new (url: string) => object;
const data = await mkdtemp(join(tmpdir(), "rooms-"));
const server = await Server.start(["--data", data]);
const client = new Client(server.url, { WebSocket });

async function enter(t: TestContext, ticket: Ticket, url = server.url): Promise<Room> {
    const options = { stream: { paused: true } };
    const room = await joinRoom(new Client(url, { WebSocket }), ticket, [32, 32], options);
    t.after(() => room.close());
    return room;
}

async function newTicket(): Promise<Ticket> {
    const { id, key } = await makeRoom(client);
    return { id, key, name: "Ada" };
}

await test("a refused patch is taken back, and later ones stay", async (t) => {
    const room = await enter(t, await newTicket());
    const refused = room.patch({ materials: { absent: { roughness: 0 } } });
    const taken = room.patch({ display: { exposure: 1 } });
    assert.deepEqual(room.view.materials, { absent: { roughness: 0 } });
    await assert.rejects(refused, { code: "not_found" });
    await taken;
    assert.equal(room.view.materials, undefined);
    assert.deepEqual([room.shared.display, room.unsaved], [{ exposure: 1 }, 0]);
});

await test("a drag is sent as few edits, and undone as one", async (t) => {
    const room = await enter(t, await newTicket());
    const steps = Array.from({ length: 100 }, (_, i) => ({ display: { exposure: (i + 1) / 100 } }));
    const { seq } = room;
    await Promise.all(steps.map((step) => room.patch(step, "drag")));
    assert.deepEqual([room.shared.display, room.seq - seq], [{ exposure: 1 }, 2]);
    await room.ask({ type: "undo" });
    assert.equal(room.shared.display?.exposure, undefined);
});

await test("a request whose answer is lost is carried out once", async (t) => {
    const [ticket, wire] = [await newTicket(), await Wire.to(t, server.url)];
    const [far, near] = [await enter(t, ticket, wire.url), await enter(t, ticket)];
    await far.setOverlay({ camera: { position: [1, 1, 1] } });
    wire.isDeaf = true;
    const first = far.ask({ type: "note", text: "first" });
    await until("the note", () => Object.keys(near.state?.notes ?? {}).length === 1);
    wire.cut();
    wire.isDeaf = false;
    await until("the loss", () => far.connection !== "live");
    await far.ask({ type: "note", text: "second" });
    assert.equal((await first).repeated, true);
    const texts = Object.values(far.state?.notes ?? {}).map(({ text }) => text);
    assert.deepEqual(texts, ["first", "second"]);
    await until("the overlay", () => isDeepStrictEqual(far.placed?.camera.position, [1, 1, 1]));
});

await test("a wrong key is refused, and a replaced member stays away", async (t) => {
    const ticket = await newTicket();
    await assert.rejects(enter(t, { ...ticket, key: "wrong" }), { code: "forbidden" });
    const first = await enter(t, ticket);
    const second = await enter(t, { id: ticket.id, member: first.state?.you.secret });
    await until("the first to end", () => first.connection === "closed");
    await assert.rejects(first.patch({}), { code: "replaced" });
    assert.equal(second.state?.you.id, first.state?.you.id);
});

await server.stop();
await rm(data, { recursive: true });
