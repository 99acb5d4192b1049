// A member of a room, in the studio in headless Chromium.

import { readFile } from "node:fs/promises";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";

import type { Camera, Point } from "../../clients/web/client";
import { until, Visitor, type Scope } from "./visitor";

export const LAPTOP = { viewport: { width: 1440, height: 900 } };
export const TABLET = { viewport: { width: 1024, height: 768 }, isMobile: true, hasTouch: true };

type Root = Page | Locator;

export class Member {
    readonly page: Page;

    private constructor(
        readonly visitor: Visitor,
        private readonly hasTouch: boolean,
    ) {
        this.page = visitor.page;
    }

    /** Renders at an eighth of the resolution, except for screenshots. */
    static async arrive(
        t: Scope,
        browser: Browser,
        device: BrowserContextOptions,
        url: string,
    ): Promise<Member> {
        const value = process.env.SCREENSHOTS ? "0.25" : "0.125";
        const localStorage = [{ name: "pathcast.resolution", value }];
        const origins = [{ origin: new URL(url).origin, localStorage }];
        const options = { ...device, storageState: { cookies: [], origins } };
        return new Member(await Visitor.arrive(t, browser, options, url), !!device.hasTouch);
    }

    get camera(): Camera | undefined {
        return this.visitor.frames.at(-1)?.camera;
    }

    get dialog(): Locator {
        return this.page.locator("dialog[open]").last();
    }

    async enter(name: string, button: "Join" | "Make the room"): Promise<void> {
        await this.page.getByLabel(/Your name|Or join anew/).fill(name);
        await this.press(button);
        await this.finished();
    }

    finished(): Promise<void> {
        return this.page.locator(".progress.final").waitFor();
    }

    sees(text: string | RegExp): Promise<void> {
        return this.page.getByText(text).first().waitFor();
    }

    button(name: string, root: Root = this.page): Locator {
        return root.getByRole("button", { name, exact: true });
    }

    press(name: string, root: Root = this.page): Promise<void> {
        const button = this.button(name, root);
        return this.hasTouch ? button.tap() : button.click();
    }

    async choose(menu: string, item: string): Promise<void> {
        await this.press(menu);
        await this.page.getByRole("menu").getByText(item, { exact: true }).click();
    }

    async open(title: string): Promise<Locator> {
        const tab = this.page.getByRole("tab", { name: title });
        if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click();
        return this.page.getByRole("tabpanel", { name: title });
    }

    async invite(role: "Viewer" | "Editor", label: string): Promise<string> {
        await this.press("Invite");
        await this.press(role);
        await this.page.getByLabel("Who it is for").fill(label);
        await this.press("Make a link");
        const link = await this.page.getByLabel("Invitation link").inputValue();
        await this.visitor.photograph("studio-invite");
        await this.press("Close");
        return link;
    }

    /** `at` is from 0 to 1 across the picture, or across another element. */
    async spot([x, y]: Point, on = this.page.locator(".frame")): Promise<[number, number]> {
        await on.scrollIntoViewIfNeeded();
        const box = (await on.boundingBox()) ?? { x: NaN, y: NaN, width: 0, height: 0 };
        return [box.x + x * box.width, box.y + y * box.height];
    }

    async click(at: Point): Promise<void> {
        const place = await this.spot(at);
        await (this.hasTouch
            ? this.page.touchscreen.tap(...place)
            : this.page.mouse.click(...place));
    }

    async drag(from: Point, to: Point, on?: Locator): Promise<void> {
        const [start, end] = [await this.spot(from, on), await this.spot(to, on)];
        if (this.hasTouch) return this.visitor.stroke([...start, ...end]);
        await this.page.mouse.move(...start);
        await this.page.mouse.down();
        await this.page.mouse.move(...end, { steps: 4 });
        await this.page.mouse.up();
    }

    async slider(name: string): Promise<Locator> {
        return (await this.open("Camera")).getByRole("slider", { name, exact: true });
    }

    async shows(name: string, value: number): Promise<void> {
        const slider = await this.slider(name);
        const isThere = async (): Promise<boolean> =>
            Math.abs(Number(await slider.getAttribute("aria-valuenow")) - value) < 0.01;
        await until(`${name} to be ${value}`, isThere);
    }

    async download(button: string): Promise<{ name: string; bytes: Buffer }> {
        const [file] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
        return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
    }
}
