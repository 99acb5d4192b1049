// The shop's main flow in Firefox and WebKit.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";

import type { PathcastViewer } from "../../clients/web/element";
import { firefox, webkit, type Driver } from "./browsers-driver";
import { LIME_PNG, Stock } from "./shop-stock";
import { measureCoverage, type Hue } from "./shop-visitor";
import { until } from "./visitor";

class Tab {
    constructor(private readonly driver: Driver) {}

    /** The function runs in the page, so it can use nothing around it. */
    run<A extends unknown[], R>(code: (...args: A) => R, ...args: A): Promise<Awaited<R>> {
        const script = `return (${code.toString()})(...arguments)`;
        return this.driver("ExecuteScript", { script, args }) as Promise<Awaited<R>>;
    }

    has(selector: string): Promise<void> {
        return until(selector, () => this.run((css) => !!document.querySelector(css), selector));
    }

    sees(hue: Hue): Promise<void> {
        return until(
            `a ${hue} picture`,
            async () => (await this.run(measureCoverage, hue)) > 0.005,
        );
    }

    async open(url: string): Promise<void> {
        await this.driver("Navigate", { url });
        await this.has("#viewer");
        await this.run(() =>
            document.querySelector("#viewer")?.setAttribute("max-pixels", "12000"),
        );
        await this.has("[data-state=product]");
    }

    /** Presses the mouse on the middle of an element, and drags it this far to the right. */
    async press(selector: string, drag = 0): Promise<void> {
        await this.has(selector);
        const origin = await this.run((css) => {
            document.querySelector(css)?.scrollIntoView({ block: "nearest" });
            return document.querySelector(css);
        }, selector);
        const step = { type: "pointerMove", origin: "pointer", x: drag / 4, y: 0, duration: 30 };
        const actions = [
            { type: "pointerMove", origin, x: 0, y: 0 },
            { type: "pointerDown", button: 0 },
            ...(drag ? [step, step, step, step] : []),
            { type: "pointerUp", button: 0 },
        ];
        await this.driver("PerformActions", {
            actions: [{ type: "pointer", id: "mouse", actions }],
        });
    }

    async photograph(name: string): Promise<void> {
        if (!process.env.SCREENSHOTS) return;
        const png = await this.driver("TakeScreenshot", { full: false });
        writeFileSync(`${process.env.SCREENSHOTS}/${name}.png`, String(png), "base64");
    }

    azimuth(): Promise<number> {
        return this.run(
            () => (document.querySelector("#viewer") as PathcastViewer).getCameraOrbit().theta,
        );
    }
}

function choosePicture(base64: string): void {
    const transfer = new DataTransfer();
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    transfer.items.add(new File([bytes], "logo.png", { type: "image/png" }));
    const picker = document.querySelector("[type=file]") as HTMLInputElement;
    picker.files = transfer.files;
    picker.dispatchEvent(new Event("change"));
}

async function savedSize(): Promise<number[]> {
    const viewer = document.querySelector("#viewer") as PathcastViewer;
    const blob = await viewer.toBlob({ mimeType: "image/webp", width: 64, height: 48 });
    const { width, height } = await createImageBitmap(blob);
    return [width, height];
}

const stock = await Stock.start();

// tests/run cannot install it on Ubuntu.
const lacksFirefox = !process.env.CI && spawnSync("firefox-esr", ["--version"]).status !== 0;

for (const [start, skip] of [
    [firefox, lacksFirefox],
    [webkit, false],
] as const)
    await test(
        `a product is configured, turned, shared and returned to in ${start.name}`,
        { skip },
        async (t) => {
            const driver = await start(t);
            await driver("SetWindowRect", { width: 1100, height: 860 });
            const tab = new Tab(driver);
            await tab.open(stock.url());
            await tab.sees("red");
            await tab.press("[aria-label=Blue]");
            await tab.sees("blue");
            await tab.press("[aria-label='No plate']");
            await tab.has("#options .note:not(:empty)");
            await tab.has("#viewer[state=still]");

            const before = await tab.azimuth();
            await tab.press("#viewer", 80);
            await tab.has("#viewer[state=live][finished]");
            const turned = await tab.azimuth();
            assert.ok(turned < before - 0.1, `${before} became ${turned}`);

            await tab.run(choosePicture, LIME_PNG.buffer.toString("base64"));
            await tab.sees("green");
            assert.deepEqual(await tab.run(savedSize), [64, 48]);
            await tab.photograph(`shop-${start.name}`);

            await tab.press("#share");
            await tab.has("#sharing[open]");
            const link = await tab.run(
                () => (document.querySelector("#link") as HTMLInputElement).value,
            );
            await tab.press("#sharing .close");
            await tab.open(link);
            await tab.sees("green");
            assert.ok(Math.abs((await tab.azimuth()) - turned) < 0.01);
            await tab.press("[aria-label=Red]");
            await tab.sees("red");

            await driver("Back");
            await tab.has("[aria-label=Blue]:checked");
            await tab.sees("blue");
        },
    );

await stock.stop();
