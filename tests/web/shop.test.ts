// The page at / in Chromium, against the real server.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test, type TestContext } from "node:test";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";

import type { PathcastViewer } from "../../clients/web/element";
import { DOOR, LIME_PNG, MARKUP, Stock } from "./shop-stock";
import { Shopper } from "./shop-visitor";
import { DESKTOP, PHONE, launch, until } from "./visitor";

const [stock, browser] = await Promise.all([Stock.start(), launch()]);
const PLAIN = `?scene=${encodeURIComponent(Stock.PLAIN)}`;

function visit(t: TestContext, device: BrowserContextOptions, url: string): Promise<Shopper> {
    return Shopper.arrive(t, browser, device, url);
}

/** No text has become markup, and the page fits the screen. */
async function expectSound({ page }: Shopper): Promise<void> {
    assert.equal(await page.locator(".injected, u").count(), 0);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.equal(width, page.viewportSize()?.width);
}

const radio = (page: Page, name: string): Locator => page.getByRole("radio", { name, exact: true });
const button = (page: Page, name: string): Locator =>
    page.getByRole("button", { name, exact: true });
const textOf = (page: Page, id: string): Promise<string> => page.locator(`#${id}`).innerText();

function azimuth(page: Page): Promise<number> {
    return page
        .locator("#viewer")
        .evaluate((viewer: PathcastViewer) => viewer.getCameraOrbit().theta);
}

for (const [size, device] of Object.entries({ phone: PHONE, desktop: DESKTOP })) {
    const press = (target: Locator): Promise<void> =>
        size === "phone" ? target.tap() : target.click();

    await test(`a product is configured, personalised, shared and saved on a ${size}`, async (t) => {
        const shopper = await visit(t, device, stock.url());
        const { page } = shopper;
        await page.getByRole("heading", { name: DOOR.title }).waitFor();
        await shopper.sees("red");
        assert.equal(await textOf(page, "price"), "$105");
        assert.ok(await page.locator("#finish").isHidden());

        await press(radio(page, "Blue"));
        assert.ok((await shopper.coverage("blue")) > 0.1);
        assert.equal(await textOf(page, "price"), "$125.50");
        assert.ok((await textOf(page, "facts")).includes(`${MARKUP} · S`));

        await press(radio(page, "No plate"));
        await page.getByText(`Blue needs a plate ${MARKUP}`).waitFor();
        assert.ok(await radio(page, "Steel").isChecked());
        await shopper.visitor.photograph(`shop-${size}-excluded`);

        const picker = page.getByLabel("Your logo");
        await picker.setInputFiles({ ...LIME_PNG, buffer: Buffer.from("no picture") });
        await page.locator("#personalise [role=alert]:not(:empty)").waitFor();
        await picker.setInputFiles(LIME_PNG);
        await page.getByText(LIME_PNG.name).waitFor();
        await shopper.sees("green");
        assert.equal(await page.locator("#personalise [role=alert]").textContent(), "");

        await press(button(page, "Share"));
        await press(button(page, "Copy link"));
        await button(page, "Copied").waitFor();
        await shopper.visitor.photograph(`shop-${size}-share`);
        const friend = await visit(
            t,
            device,
            await page.evaluate(() => navigator.clipboard.readText()),
        );
        await friend.sees("green");
        assert.ok(await radio(friend.page, "Blue").isChecked());
        await press(button(friend.page, "Remove the picture"));
        assert.equal(await friend.coverage("green"), 0);
        await press(button(page, "Close"));

        await press(button(page, "Download"));
        await press(radio(page, "PNG"));
        await shopper.visitor.photograph(`shop-${size}-download`);
        const [download] = await Promise.all([
            page.waitForEvent("download"),
            press(button(page, "Save picture")),
        ]);
        assert.match(download.suggestedFilename(), /^Door .* - blue - steel\.png$/);
        assert.equal(readFileSync(await download.path()).toString("ascii", 1, 4), "PNG");

        await press(button(page, "Start again"));
        assert.deepEqual([await shopper.coverage("blue"), await shopper.coverage("green")], [0, 0]);
        assert.ok(await radio(page, "Red").isChecked());
        await expectSound(shopper);
    });

    await test(`a scene with no product file has variants and colours on a ${size}`, async (t) => {
        const shopper = await visit(t, device, stock.url(PLAIN));
        const { page } = shopper;
        await page.getByRole("heading", { name: "Plain & <u>simple" }).waitFor();
        assert.ok(await radio(page, "Red").isChecked());
        await press(radio(page, MARKUP));
        await shopper.sees("blue");
        const part = (): Promise<string | null> => page.locator("#material :checked").textContent();
        assert.equal(await part(), "Blue paint");

        await press(page.locator("#viewer"));
        await until("the tapped part", async () => (await part()) === "Steel");
        await page.getByLabel("Any colour").fill("#00cc00");
        await shopper.sees("green");
        assert.ok((await shopper.coverage("blue")) > 0.1);
        await page.locator("#variants pathcast-viewer[finished]").nth(1).waitFor();
        await shopper.visitor.photograph(`shop-${size}-plain`);
        await press(button(page, "Restore this part"));
        assert.equal(await shopper.coverage("green"), 0);
        await expectSound(shopper);
    });
}

await test("the picture stays in sight while a phone scrolls through the choices", async (t) => {
    const { page } = await visit(
        t,
        { ...PHONE, viewport: { width: 320, height: 568 } },
        stock.url(),
    );
    await page.locator("#facts").scrollIntoViewIfNeeded();
    assert.equal((await page.locator("#viewer").boundingBox())?.y, 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

await test("cameras, hotspots and choices work from the keyboard", async (t) => {
    const shopper = await visit(t, DESKTOP, stock.url());
    const { page } = shopper;
    await radio(page, "Red").press("ArrowRight");
    await shopper.sees("blue");
    await radio(page, "Steel").press("ArrowRight");
    await button(page, "Choose it with Paint: Red").press("Enter");
    await shopper.sees("red");
    assert.ok(await radio(page, "No plate").evaluate((each) => each.matches(":checked:focus")));

    await page.getByLabel("Lock").press("Enter");
    await page.locator("#viewer").getByText(MARKUP).waitFor();
    await shopper.visitor.photograph("shop-desktop-hotspot");
    await button(page, "Show details").press("Enter");
    await page.getByLabel("Lock").waitFor({ state: "hidden" });

    const start = await azimuth(page);
    await button(page, "Back").press("Enter");
    await until("the back", async () => Math.cos(await azimuth(page)) < -0.999);
    assert.equal(await button(page, "Back").getAttribute("aria-pressed"), "true");
    await page.locator("#viewer").press("ArrowLeft");
    await page.locator("#cameras [aria-pressed=false]").waitFor();
    await button(page, "Reset the view").press("Enter");
    await until("the start", async () => Math.cos((await azimuth(page)) - start) > 0.9999);
    await expectSound(shopper);
});

await test("the catalog leads to another scene, and Back and Forward to each one's choices", async (t) => {
    const shopper = await visit(t, PHONE, stock.url());
    const { page } = shopper;
    await radio(page, "Blue").tap();
    await button(page, "All products").tap();
    await page.getByRole("link", { name: DOOR.title }).waitFor();
    await shopper.visitor.photograph("shop-phone-catalog");
    await expectSound(shopper);
    await page.getByRole("link", { name: "simple" }).tap();
    await radio(page, MARKUP).tap();
    await shopper.sees("blue");

    await page.goBack();
    await page.getByText("$125.50").waitFor();
    assert.ok(await radio(page, "Blue").isChecked());
    assert.ok((await shopper.coverage("blue")) > 0.1);
    await page.goForward();
    await shopper.sees("blue");
    assert.ok(await radio(page, MARKUP).isChecked());
    await expectSound(shopper);
});

await test("a product that allows only named cameras and one group offers only those", async (t) => {
    stock.write("fixed.json", {
        ...DOOR,
        personalise: {},
        editable: ["camera.name", "options.paint"],
    });
    await stock.add("fixed");
    const shopper = await visit(t, DESKTOP, stock.url("?scene=fixed"));
    const { page } = shopper;
    await radio(page, "Blue").click();
    assert.equal(await page.getByRole("radio").count(), 2);
    assert.equal(await page.locator("#viewer").getAttribute("camera-controls"), null);
    await button(page, "Back").click();
    await until("the back", async () => Math.cos(await azimuth(page)) < -0.999);
    await button(page, "Start again").click();
    await until("the front", async () => Math.cos(await azimuth(page)) > 0);
    await shopper.sees("red");
    assert.deepEqual(await shopper.visitor.heard("error"), []);
});

await test("the variant that a product's default view sets is the one that is marked", async (t) => {
    stock.write("dyed.json", { view: { variant: MARKUP, render: DOOR.view.render } });
    await stock.add("dyed");
    const shopper = await visit(t, DESKTOP, stock.url("?scene=dyed"));
    const { page } = shopper;
    await shopper.sees("blue");
    assert.ok(await radio(page, MARKUP).isChecked());
    assert.equal(await page.locator("#material :checked").textContent(), "Blue paint");
    await radio(page, "Red").click();
    await shopper.sees("red");
});

await test("an unknown scene or link says so, and a mended scene can be tried again", async (t) => {
    const shopper = await visit(t, PHONE, stock.url(`?scene=${encodeURIComponent(MARKUP)}`));
    const { page } = shopper;
    await page.locator("#cause").getByText(MARKUP).waitFor();
    await shopper.visitor.photograph("shop-phone-unknown");
    await expectSound(shopper);
    await page.goto(stock.url("?link=AAAAAAAAAAAA"));
    await page.locator("#cause").getByText("link").waitFor();

    await page.goto(stock.url("?scene=wrecked"));
    await button(page, "Try again").waitFor();
    await stock.add("wrecked");
    await button(page, "Try again").tap();
    await shopper.sees("red");
    await page.getByRole("heading", { name: "Wrecked" }).waitFor();
});

await test("a choice made while the server is away shows once it is back", async (t) => {
    const shopper = await visit(t, DESKTOP, stock.url());
    const { page } = shopper;
    await page.locator("#viewer[finished]").press("ArrowLeft");
    await page.locator("#viewer[state=live][finished]").waitFor();
    await stock.server.stop();
    await radio(page, "Blue").click();
    await page.locator("#viewer[stale]").waitFor();
    await button(page, "Share").click();
    await page.locator("#notice").getByText("cannot be reached").waitFor();
    await shopper.visitor.photograph("shop-desktop-away");
    await stock.resume();
    await shopper.sees("blue");

    await page.locator("#viewer").press("ArrowLeft");
    await page.locator("#viewer[state=live][finished]").waitFor();
    stock.write("door.json", {
        ...DOOR,
        title: "A new door",
        view: { ...DOOR.view, background: "#eeeeee" },
    });
    await page.getByRole("heading", { name: "A new door" }).waitFor();
    assert.ok(await radio(page, "Blue").isChecked());
    await expectSound(shopper);
});

await browser.close();
await stock.stop();
