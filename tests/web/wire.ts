// The network between a browser and the server under test, which a test can spoil.

import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";

import type { Scope } from "./visitor";

export class Wire {
    /** As behind a proxy that refuses upgrades. */
    blocksWebSockets = false;
    isDown = false;
    /** What the server sends is lost. */
    isDeaf = false;
    /** What the server has sent on WebSockets. */
    streamedBytes = 0;

    private readonly sockets = new Set<Socket>();
    private readonly server = createServer((near) => this.join(near));

    private constructor(private readonly port: number) {}

    static async to(t: Scope, server: URL): Promise<Wire> {
        const wire = new Wire(Number(server.port));
        await once(wire.server.listen(0, "127.0.0.1"), "listening");
        t.after(() => {
            wire.server.close();
            wire.cut();
        });
        return wire;
    }

    get url(): URL {
        return new URL(`http://127.0.0.1:${(this.server.address() as AddressInfo).port}`);
    }

    /** Drops every connection. */
    cut(): void {
        for (const socket of this.sockets) socket.destroy();
    }

    private join(near: Socket): void {
        this.sockets.add(near.on("error", () => undefined));
        near.once("data", (request) => {
            const isStream = request.includes("/v1/stream");
            if (this.isDown) return near.destroy();
            if (isStream && this.blocksWebSockets)
                return near.end("HTTP/1.1 403 Forbidden\r\n\r\n");
            const far = connect(this.port, "127.0.0.1").on("error", () => near.destroy());
            far.write(request);
            near.on("close", () => far.destroy());
            near.pipe(far).on("end", () => near.end());
            far.on("data", (bytes) => this.isDeaf || near.write(bytes));
            return far.on("data", ({ length }) => (this.streamedBytes += isStream ? length : 0));
        });
    }
}
