// Renewal against a scripted socket, where time can stand still, jump and run backwards.

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { Edits } from "../../clients/web/client/edits";
import { Pass, type TokenCallback, type TokenSource } from "../../clients/web/client/pass";
import { Session } from "../../clients/web/client/session";
import { ScriptedSocket } from "./scripted";

const LIFE_MS = 90_000;
const ACCESS = { access: { expiresInMs: LIFE_MS } };
const REFUSAL = { code: "unauthorized", message: "the token has expired" };

interface Sent {
    type?: string;
    id?: number | string;
    token?: string;
}

/** Gives t1, t2 and so on, unless `answer` is set. */
function backEnd() {
    const calls: boolean[] = [];
    const mint: TokenCallback = (isRefused) => {
        calls.push(isRefused);
        return shop.answer ? shop.answer() : `t${calls.length}`;
    };
    const shop = { calls, mint, answer: undefined as undefined | (() => string | null) };
    return shop;
}

async function connect(t: TestContext, source: TokenSource, opened: object | null = ACCESS) {
    t.mock.timers.reset();
    t.mock.timers.enable();
    // The device thinks that it is 1970.
    const clocks = { wall: 0, steady: 0 };
    t.mock.method(Date, "now", () => clocks.wall);
    t.mock.method(performance, "now", () => clocks.steady);
    const sockets: ScriptedSocket[] = [];
    const errors: string[] = [];
    const pass = new Pass(source);
    const dial = () => {
        sockets.push((socket = new ScriptedSocket()));
        queueMicrotask(() => socket.onopen?.());
        return socket;
    };
    let socket = new ScriptedSocket();
    const edits = new Edits({ view: {}, size: [64, 48] });
    const onerror = ({ code }: { code: string }) => errors.push(code);
    const session = new Session({ connect: dial, pass }, edits, { onerror });
    /** Lets time pass, and gives what was sent meanwhile. */
    const wait = async (ms = 0, stepMs = 1000): Promise<Sent[]> => {
        const sent: Sent[] = [];
        for (let passed = 0; passed <= ms; passed += stepMs) {
            const step = passed > 0 ? stepMs : 0;
            clocks.wall += step;
            clocks.steady += step;
            t.mock.timers.tick(step);
            await socket.take().then((first) => sent.push(...first));
            sent.push(...(await socket.take()));
        }
        return sent;
    };
    const reply = (type: string, id: number | string | null, fields: object) =>
        socket.reply(type, id, fields);
    const [open] = await wait();
    if (opened) reply("opened", 1, opened);
    return { session, pass, sockets, errors, clocks, open, wait, reply };
}

function summary(sent: Sent[]): string[] {
    return sent.map(({ type, token }) => [type, token].filter(Boolean).join(" "));
}

await test("a token is renewed on the same socket with a third of its life left", async (t) => {
    const shop = backEnd();
    const { open, wait, reply, sockets } = await connect(t, shop.mint);
    assert.equal(open?.token, "t1");
    for (const next of ["t2", "t3"]) {
        assert.deepEqual(await wait(58_000), []);
        assert.deepEqual(summary(await wait(3000)), [`token ${next}`]);
        reply("renewed", "token", ACCESS);
    }
    assert.deepEqual([shop.calls, sockets.length], [[false, false, false], 1]);
});

await test("sleep does not put a renewal off, nor does a clock that is put back", async (t) => {
    const { wait, reply, clocks } = await connect(t, backEnd().mint);
    clocks.wall += 70_000;
    assert.deepEqual(summary(await wait(2000)), ["token t2"]);
    reply("renewed", "token", ACCESS);
    clocks.wall -= 3_600_000;
    assert.deepEqual(summary(await wait(62_000)), ["token t3"]);
});

await test("a back end that is away, or has no new token yet, is asked a few times", async (t) => {
    for (const answer of [() => assert.fail("away"), () => "t1"]) {
        const shop = backEnd();
        const { session, wait, errors } = await connect(t, shop.mint);
        shop.answer = answer;
        assert.deepEqual(await wait(85_000), []);
        assert.deepEqual([shop.calls.length, session.state, errors], [3, "live", []]);
        shop.answer = () => "late";
        assert.deepEqual(summary(await wait(4000)), ["token late"]);
    }
});

await test("a session whose key is removed carries on, on the same socket", async (t) => {
    const shop = backEnd();
    const { session, wait, reply, sockets, errors } = await connect(t, shop.mint);
    reply("error", null, REFUSAL);
    assert.deepEqual(summary(await wait()), ["token t2"]);
    reply("renewed", "token", ACCESS);
    assert.deepEqual([shop.calls, sockets.length], [[false, true], 1]);
    assert.deepEqual([session.state, errors], ["live", []]);
});

await test("an edit that meets an expired token is sent again, not undone", async (t) => {
    const { session, wait, reply, errors } = await connect(t, backEnd().mint);
    void session.patch({ background: "#000000" });
    await wait();
    reply("error", 2, REFUSAL);
    assert.deepEqual(summary(await wait(100, 10)), ["open t2", "patch"]);
    assert.deepEqual([session.view, errors], [{ background: "#000000" }, []]);
});

await test("tokens that are all refused end the session after one more try", async (t) => {
    const shop = backEnd();
    const { session, wait, reply, errors } = await connect(t, shop.mint, null);
    reply("error", 1, REFUSAL);
    assert.equal(session.state, "opening");
    assert.deepEqual(summary(await wait()), ["open t2"]);
    reply("error", 1, REFUSAL);
    assert.deepEqual(await wait(60_000), []);
    assert.deepEqual([session.state, errors, shop.calls.length], ["closed", ["unauthorized"], 2]);
});

await test("a token given as a value is replaced ahead of the next edit, or else ends", async (t) => {
    const { session, pass, wait, reply, errors } = await connect(t, "first\n");
    pass.set("second");
    const shown = session.patch({ background: "#000000" });
    assert.deepEqual(summary(await wait()), ["token second", "patch"]);
    reply("renewed", "token", ACCESS);
    reply("error", null, REFUSAL);
    await assert.rejects(shown, { code: "unauthorized" });
    assert.deepEqual([session.state, errors], ["closed", ["unauthorized"]]);
});

await test("without a token, an edit that needs one is only undone", async (t) => {
    const shop = backEnd();
    shop.answer = () => null;
    const { session, wait, reply } = await connect(t, shop.mint, { access: { expiresInMs: null } });
    const refused = session.patch({ display: { channel: "depth" } });
    await wait();
    reply("error", 2, REFUSAL);
    await assert.rejects(refused, { code: "unauthorized" });
    assert.deepEqual([session.state, session.view, shop.calls.length], ["live", {}, 1]);
});

await test("a callback that fails is tried less and less often, and opens no socket", async (t) => {
    const shop = backEnd();
    shop.answer = () => assert.fail("away");
    const { wait, sockets } = await connect(t, shop.mint, null);
    await wait(120_000);
    assert.ok(shop.calls.length >= 6 && shop.calls.length <= 10, `${shop.calls.length} calls`);
    assert.equal(sockets.length, 0);
    shop.answer = () => "back";
    assert.equal(summary(await wait(61_000))[0], "open back");
});

await test("a session that the operator closes does not come back", async (t) => {
    const { session, wait, reply, sockets } = await connect(t, "token");
    reply("error", null, { code: "forbidden", message: "the operator has closed this session" });
    sockets[0]?.onclose?.({ code: 1008 });
    await wait(10_000);
    assert.deepEqual([session.state, sockets.length], ["closed", 1]);
    await assert.rejects(session.finished(), /the operator/);
});

await test("a drag keeps within the server's requests a second", async (t) => {
    const { session, wait, reply } = await connect(t, "token", { requestsPerSecond: 10 });
    let count = 0;
    for (let ms = 0; ms < 2000; ms += 10) {
        void session.patch({ camera: { fov: ms } });
        for (const { id } of await wait(10, 10)) {
            reply("applied", id ?? null, {});
            count++;
        }
    }
    assert.ok(count >= 15 && count <= 20, `${count} patches in two seconds`);
});
