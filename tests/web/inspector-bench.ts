// A member at the inspector, and the small files that are given to it.

import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";

import { valueAt } from "../../clients/web/studio/inspector/paths";
import { SQUARE, SQUARE_LAYOUT } from "./shop-stock";
import { until, Visitor, type Scope } from "./visitor";

export interface Given {
    name: string;
    mimeType: string;
    buffer: Buffer;
}

export function given(name: string, contents: string | Buffer): Given {
    return { name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) };
}

/** A glTF of squares that face +Z, and its buffer. The first is 2 m wide, and hides the rest. */
export function boards(name: string, parts: string[], material: string): Given[] {
    // In rows, since the server refuses thousands in one place.
    const behind = (place: number) => ({
        translation: [(place % 100) / 200, Math.floor(place / 100) / 200, -0.5],
        scale: [0.01, 0.01, 0.01],
    });
    const gltf = {
        asset: { version: "2.0" },
        scenes: [{ nodes: parts.map((_, index) => index) }],
        nodes: parts.map((part, index) => ({
            name: part,
            mesh: 0,
            ...(index > 0 && behind(index - 1)),
        })),
        meshes: [{ primitives: [{ attributes: { POSITION: 0 }, material: 0 }] }],
        materials: [
            {
                name: material,
                pbrMetallicRoughness: {
                    baseColorFactor: [1, 0, 0, 1],
                    metallicFactor: 0,
                    roughnessFactor: 0.75,
                },
            },
        ],
        ...SQUARE_LAYOUT,
        buffers: [{ uri: "data/corners.bin", byteLength: SQUARE.length }],
    };
    return [given(`${name}.gltf`, JSON.stringify(gltf)), given("corners.bin", SQUARE)];
}

export async function post(url: URL, body: object): Promise<{ id: string; path: string }> {
    const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
    assert.ok(response.ok, await response.clone().text());
    return (await response.json()) as { id: string; path: string };
}

export class Editor {
    readonly page: Page;

    private constructor(
        readonly visitor: Visitor,
        private readonly room: URL,
    ) {
        this.page = visitor.page;
    }

    static async join(
        t: Scope,
        browser: Browser,
        device: BrowserContextOptions,
        link: URL,
    ): Promise<Editor> {
        const visitor = await Visitor.arrive(t, browser, device, "about:blank");
        const { page } = visitor;
        await page.addInitScript(() => localStorage.setItem("pathcast.resolution", "0.1"));
        await page.goto(link.href);
        await page.getByLabel("Your name").fill("Ada");
        await page.getByRole("button", { name: "Join" }).click();
        const id = new URLSearchParams(link.hash.slice(1)).get("room") ?? "";
        return new Editor(visitor, new URL(`v1/rooms/${id}`, link));
    }

    async open(title: string): Promise<Locator> {
        const tab = this.page.getByRole("tab", { name: title });
        if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
        return this.page.getByRole("tabpanel", { name: title });
    }

    /** What the server has stored at a path of the shared view. */
    async stored(...path: string[]): Promise<unknown> {
        return valueAt(await (await fetch(this.room)).json(), ["view", ...path]);
    }

    async stores(path: string[], wanted: unknown): Promise<void> {
        const what = `${path.join(".")} to be ${JSON.stringify(wanted)}`;
        await until(what, async () => isDeepStrictEqual(await this.stored(...path), wanted));
    }

    async choose(button: Locator, files: Given[]): Promise<void> {
        const [chooser] = await Promise.all([
            this.page.waitForEvent("filechooser"),
            button.click(),
        ]);
        await chooser.setFiles(files);
    }

    /** Drops what is on the disk on the middle of an element, as a file manager does. */
    async drop(target: Locator, ...files: string[]): Promise<void> {
        const [x, y] = await placeIn(target, 0.5, 0.5);
        const data = { items: [], files, dragOperationsMask: 1 };
        for (const type of ["dragEnter", "dragOver", "drop"] as const)
            await this.visitor.devtools.send("Input.dispatchDragEvent", { type, x, y, data });
    }
}

/** The point of the page that lies so far across and down an element. */
export async function placeIn(
    target: Locator,
    across: number,
    down: number,
): Promise<[number, number]> {
    await target.scrollIntoViewIfNeeded();
    const { x, y, width, height } = (await target.boundingBox()) ?? assert.fail("it has no box");
    return [x + across * width, y + down * height];
}

export function control(
    within: Locator,
    role: "button" | "slider" | "textbox" | "combobox" | "switch" | "treeitem",
    name: string,
): Locator {
    return within.getByRole(role, { name, exact: true });
}
