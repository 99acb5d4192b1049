// A visitor in Chromium, who judges a page by the colours in its main picture.

import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";

import type { PathcastViewer } from "../../clients/web/element";
import { Visitor, until } from "./visitor";

export type Hue = "red" | "green" | "blue";

/** Runs in a page: the share of the finished picture in that hue, or -1 if it is unfinished. */
export async function measureCoverage(hue: Hue): Promise<number> {
    const viewer = document.querySelector<PathcastViewer>("pathcast-viewer");
    if (!viewer?.hasAttribute("finished")) return -1;
    const image = Object.assign(new Image(), { src: viewer.toDataURL() });
    await image.decode();
    const side = 100;
    const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
    const context = canvas.getContext("2d");
    context?.drawImage(image, 0, 0, side, side);
    const bytes = context?.getImageData(0, 0, side, side).data ?? [];
    const channel = ["red", "green", "blue"].indexOf(hue);
    let count = 0;
    for (let at = 0; at < bytes.length; at += 4) {
        const [own = 0, ...others] = [0, 1, 2].map(
            (step) => bytes[at + ((channel + step) % 3)] ?? 0,
        );
        if (own > Math.max(...others) + 40) count++;
    }
    return count / side ** 2;
}

// Runs in the page, before its scripts.
function keepPictureSmall(): void {
    new MutationObserver(() => {
        for (const viewer of document.querySelectorAll("pathcast-viewer:not([max-pixels])"))
            viewer.setAttribute("max-pixels", viewer.matches("[inert]") ? "2000" : "12000");
    }).observe(document, { childList: true, subtree: true });
}

export class Shopper {
    readonly page: Page;

    private constructor(readonly visitor: Visitor) {
        this.page = visitor.page;
    }

    /** The test fails if the page throws, or breaks its content security policy. */
    static async arrive(
        t: TestContext,
        browser: Browser,
        device: BrowserContextOptions,
        url: string,
    ): Promise<Shopper> {
        const permissions = ["clipboard-read", "clipboard-write"];
        const options = {
            ...device,
            permissions,
            locale: "en-US",
            reducedMotion: "reduce",
        } as const;
        const shopper = new Shopper(await Visitor.arrive(t, browser, options, "about:blank"));
        const blocked: string[] = [];
        shopper.page.on("console", (message) => {
            if (message.text().includes("Content Security Policy")) blocked.push(message.text());
        });
        t.after(() => assert.deepEqual(blocked, []));
        await shopper.page.addInitScript(keepPictureSmall);
        await shopper.page.goto(url);
        return shopper;
    }

    /** Waits for the finished picture. */
    async coverage(hue: Hue): Promise<number> {
        let share = -1;
        await until(
            "a picture",
            async () => (share = await this.page.evaluate(measureCoverage, hue)) >= 0,
        );
        return share;
    }

    sees(hue: Hue): Promise<void> {
        return until(`a ${hue} picture`, async () => (await this.coverage(hue)) > 0.005);
    }
}
