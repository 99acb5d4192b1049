// Runs the vectors of the folder that it is given through the installed package.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import {
    availableOptions,
    Client,
    isWhole,
    merge,
    optionsFault,
    parseFrame,
    resolveOptions,
} from "@pathcast/viewer/client";
import type { Format, Options, PathcastError, Product, Size, View } from "@pathcast/viewer/client";

import { ScriptedSocket } from "./scripted";

interface Vectors {
    frames: Record<
        "valid" | "malformed",
        { message: string; header: object; parts: object[]; whole: boolean }[]
    >;
    patches: { cases: { view: View; patch: View; result: View }[] };
    stills: { cases: { server: string; view: View; size: Size; format: Format; url: string }[] };
    options: Product & {
        cases: { chosen: Options; options: Options; allowed: boolean; excluded: object }[];
    };
    messages: { cases: { steps: Step[]; outcomes: object[]; view: View }[] };
}

interface Step {
    patch?: View;
    message?: { type: string; id: number };
    frame?: { frame: number };
}

const EDIT_GAP_MS = 20; // longer than a session holds back an edit
let passed = 0;

function read<Name extends keyof Vectors>(name: Name): Vectors[Name] {
    return JSON.parse(
        readFileSync(join(process.argv[2] ?? "", `${name}.json`), "utf8"),
    ) as Vectors[Name];
}

async function each<Case>(cases: Case[], check: (vector: Case) => unknown): Promise<void> {
    assert.ok(cases.length > 0);
    for (const vector of cases) await check(vector);
    passed += cases.length;
}

function frameOf(message: string) {
    return parseFrame(new Uint8Array(Buffer.from(message, "base64")).buffer);
}

await each(read("frames").valid, ({ message, header, parts, whole }) => {
    const frame = frameOf(message);
    const written = frame.parts.map((part) => ({
        ...part,
        jpeg: Buffer.from(part.jpeg).toString("base64"),
    }));
    assert.deepEqual([{ ...frame, parts: written }, isWhole(frame)], [{ ...header, parts }, whole]);
});

await each(read("frames").malformed, ({ message }) => assert.throws(() => frameOf(message)));

await each(read("patches").cases, ({ view, patch, result }) => {
    const before = JSON.stringify([view, patch]);
    assert.deepEqual(merge(view, patch), result);
    assert.equal(JSON.stringify([view, patch]), before);
});

await each(read("stills").cases, ({ server, view, size, format, url }) =>
    assert.equal(new Client(server).stillUrl(view, size, format), url),
);

const product = read("options");
await each(product.cases, ({ chosen, options, allowed, excluded }) => {
    const reasons: Record<string, object> = {};
    for (const group of availableOptions(product, chosen))
        for (const { name, available, reason } of group.choices)
            if (!available) reasons[group.name] = { ...reasons[group.name], [name]: reason };
    assert.deepEqual(
        [resolveOptions(product, chosen), !optionsFault(product, chosen), reasons],
        [options, allowed, excluded],
    );
});

await each(read("messages").cases, async ({ steps, outcomes, view }) => {
    const socket = new ScriptedSocket();
    const WebSocket = new Proxy(ScriptedSocket, { construct: () => socket });
    const opening = new Client("http://server", { WebSocket }).open({ scene: "sofa" }, [32, 16]);
    socket.onopen?.();
    const shown = [];
    for (const { patch, message, frame } of steps) {
        await socket.take();
        if (message) socket.reply(message.type, message.id, message);
        if (frame) {
            socket.frame(frame);
            assert.deepEqual(await socket.take(), [{ type: "ack", frame: frame.frame }]);
        }
        if (patch) {
            const refused = (cause: unknown) => ({ error: (cause as PathcastError).code });
            shown.push((await opening).patch(patch).then(({ frame }) => ({ frame }), refused));
            await setTimeout(EDIT_GAP_MS);
            assert.deepEqual(await socket.take(), [
                { type: "patch", id: shown.length + 1, view: patch },
            ]);
        }
    }
    const session = await opening;
    assert.deepEqual([await Promise.all(shown), session.view], [outcomes, view]);
    session.close();
});

console.log(`${passed} vectors passed`);
