// A socket whose server is the test.

import { setImmediate as idle } from "node:timers/promises";

import type { Socket } from "../../clients/web/client/line";

export class ScriptedSocket implements Socket {
    binaryType = "blob";
    onopen: Socket["onopen"] = null;
    onclose: Socket["onclose"] = null;
    onerror: Socket["onerror"] = null;
    onmessage: Socket["onmessage"] = null;
    private readonly sent: { id?: number }[] = [];

    send(text: string): void {
        this.sent.push(JSON.parse(text) as object);
    }

    close(): void {
        this.onclose?.();
    }

    /** What the session sent since the last call. */
    async take(): Promise<{ id?: number }[]> {
        await idle();
        return this.sent.splice(0);
    }

    reply(type: string, id: number | string | null, fields = {}): void {
        this.onmessage?.({ data: JSON.stringify({ type, id, ...fields }) });
    }

    frame(fields: object): void {
        const header = Buffer.from(JSON.stringify({ width: 64, height: 48, ...fields }));
        const message = Buffer.concat([Buffer.alloc(4), header]);
        message.writeUInt32LE(header.length);
        this.onmessage?.({ data: new Uint8Array(message).buffer });
    }
}
