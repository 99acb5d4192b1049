// A shop's own web site, on another origin than the render server's.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export class Site {
    /** Its back end's answer at /token. Without one, the visitor is not signed in. */
    mint?: () => string;

    private readonly pages: string[] = [];
    private readonly server = createServer((request, response) => {
        if (request.url === "/token") {
            response.writeHead(this.mint ? 200 : 401).end(this.mint?.());
            return;
        }
        const page = this.pages[Number(request.url?.slice(1))];
        response.writeHead(page ? 200 : 404, { "Content-Type": "text/html" }).end(page);
    });

    async start(): Promise<this> {
        await once(this.server.listen(0, "127.0.0.1"), "listening");
        return this;
    }

    /** Publishes a page that loads the element from `server`, and gives its address. */
    page(server: URL, body: string): string {
        this.pages.push(`<!doctype html><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <style>body { margin: 0 } pathcast-viewer { width: 360px; height: 270px }</style>
            <script type="module" src="${server.href}pathcast.js"></script>${body}`);
        return `${this.origin("localhost")}/${this.pages.length - 1}`;
    }

    origin(host: string): string {
        return `http://${host}:${(this.server.address() as AddressInfo).port}`;
    }

    stop(): void {
        this.server.close();
        this.server.closeAllConnections();
    }
}
