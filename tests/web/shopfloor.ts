// What the element's tests share: a browser, the showroom on a server, and a site that embeds it.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Browser, BrowserContextOptions } from "playwright-core";

import { Server } from "./server";
import { quartersPicture, seen, writeShowroom } from "./showroom";
import { Site } from "./site";
import { DESKTOP, launch, Visitor, type Scope } from "./visitor";

export const BODY = seen([-1.5, 0.5, 0.5]);
export const SEAT = seen([0, 0.5, 0.5]);

/** The element, on a picture of 96x72 unless the attributes, which come first, say otherwise. */
export function tag(attributes = "", children = ""): string {
    return `<pathcast-viewer ${attributes} id="viewer" scene="showroom" max-pixels="6912"
        camera-controls>${children}</pathcast-viewer>`;
}

export function hueOf([red = 0, green = 0, blue = 0]: number[]): string {
    const most = Math.max(red, green, blue);
    if (most - Math.min(red, green, blue) < 40) return most > 240 ? "white" : "grey";
    return most === red ? "red" : most === green ? "green" : "blue";
}

export async function assertHue(visitor: Visitor, hue: string, at = BODY): Promise<void> {
    assert.equal(hueOf(await visitor.colorAt(at)), hue);
}

export class Shopfloor {
    private constructor(
        readonly browser: Browser,
        readonly site: Site,
        readonly folder: string,
        readonly picture: string,
        public server: Server,
        private readonly args: string[],
    ) {}

    static async open(options: string[]): Promise<Shopfloor> {
        const browser = await launch();
        const picture = await quartersPicture(browser);
        const folder = writeShowroom(picture);
        const site = await new Site().start();
        const access = ["--allow-origin", site.origin("shop.example")];
        const args = [folder, "--data", join(folder, ".data"), ...access, ...options];
        const server = await Server.start(args);
        return new Shopfloor(browser, site, folder, picture, server, args);
    }

    visit(
        t: Scope,
        body = tag(),
        device: BrowserContextOptions = DESKTOP,
        server = this.server.url,
    ): Promise<Visitor> {
        return Visitor.arrive(t, this.browser, device, this.site.page(server, body));
    }

    /** Starts a stopped server again, at the same address. */
    async resume(): Promise<void> {
        this.server = await Server.start(this.args, this.server.url.port);
    }

    async close(): Promise<void> {
        this.site.stop();
        await this.browser.close();
        await this.server.stop();
        rmSync(this.folder, { recursive: true });
    }
}
