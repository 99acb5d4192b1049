// The pages and the element in Chromium, against a server that needs tokens. It is reached by a
// name over plain HTTP, as from a phone on a LAN, so the pages are not in a secure context.

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { Client, type View } from "../../clients/web/client";
import { project } from "../../clients/web/client/camera";
import { boards, Editor } from "./inspector-bench";
import { DOOR, LIME_PNG, Stock } from "./shop-stock";
import { Shopper } from "./shop-visitor";
import { Site } from "./site";
import { LAPTOP, Member } from "./studio-member";
import { assertNear, DESKTOP, launch, PHONE, until } from "./visitor";

const [stock, browser, site] = await Promise.all([
    Stock.start(["--allow-host", "render.example"]),
    launch(),
    new Site().start(),
]);
const ROOT = stock.url().replace("127.0.0.1", "render.example");
let secret = stock.keys("--secret");

function mint(claims: object, lifeS = 3600): string {
    const text = [{ alg: "HS256" }, { ...claims, exp: Date.now() / 1000 + lifeS }]
        .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
        .join(".");
    return `${text}.${createHmac("sha256", secret).update(text).digest("base64url")}`;
}

const operator = new Client(stock.url(), { token: () => mint({ role: "operator" }) });

// The door, with a swatch that the server renders.
const { paint } = DOOR.options;
const swatch = { material: { from: "plain", baseColor: "#cc1111" } };
const choices = { ...paint.choices, red: { ...paint.choices.red, swatch } };
stock.write("door.json", { ...DOOR, options: { ...DOOR.options, paint: { ...paint, choices } } });
await until("the swatch", async () => {
    const { product } = await operator.scene("door");
    return !!product.options[0]?.choices[0]?.swatch?.url;
});

function isLoaded(image: HTMLImageElement): boolean {
    return image.naturalWidth > 0;
}

await test("a link opens the shop on a phone, and nothing passes its token on", async (t) => {
    const token = mint({ scenes: ["door", Stock.PLAIN], maxSize: 128 });
    const shopper = await Shopper.arrive(t, browser, PHONE, `${ROOT}#token=${token}`);
    const { page, visitor } = shopper;
    const tap = (name: string) => page.getByRole("button", { name, exact: true }).tap();
    await shopper.sees("red");
    assert.deepEqual([page.url(), await page.evaluate(() => isSecureContext)], [ROOT, false]);
    await until("the swatch", () => page.locator(".swatch img").evaluate(isLoaded));
    assert.equal(await page.getByLabel("Your logo").count(), 0);

    await page.evaluate(() => (viewer.maxPixels = 40_000));
    await visitor.stroke([150, 200, 170, 200]);
    await page.getByRole("radio", { name: "Blue" }).tap();
    await shopper.sees("blue");
    await until("a frame", () => visitor.frames.some(({ final }) => final));
    assert.equal(Math.max(...visitor.frames.map(({ width }) => width)), 128);
    await visitor.photograph("guarded-shop");

    await tap("Download");
    await page.getByRole("radio", { name: "PNG" }).tap();
    await page.getByRole("radio", { name: "128 px" }).tap();
    await visitor.photograph("guarded-download");
    const [file] = await Promise.all([page.waitForEvent("download"), tap("Save picture")]);
    assert.equal(readFileSync(await file.path()).readUInt32BE(16), 128);

    await tap("Share");
    await page.getByText("does not pass on your access").waitFor();
    await visitor.photograph("guarded-share");
    const link = await page.getByLabel("Link", { exact: true }).inputValue();
    assert.match(link.replace(ROOT, ""), /^s\/[\w-]{1,32}$/);
    await tap("Close");

    await tap("All products");
    await until("thumbnails", async () => (await page.locator("#cards [finished]").count()) === 2);
    await page.locator("#cards a").last().tap();
    await page.getByRole("radio", { name: "Red", checked: true }).waitFor();
    await shopper.sees("red");
    assert.ok(await page.locator("#finish").isHidden());
    await visitor.photograph("guarded-plain");
    const exposed = visitor.urls.filter(({ search }) => search.includes(token));
    assert.ok(exposed.every(({ search }) => search.includes("_swatch")));

    const friend = await Shopper.arrive(t, browser, DESKTOP, link);
    const heading = (name: string) => friend.page.getByRole("heading", { name }).waitFor();
    const landing = friend.page.url();
    await heading("This product is private");
    await friend.visitor.photograph("guarded-missing");
    await friend.page.goto(`${landing}#token=${mint({ scenes: ["door"] }, -1)}`);
    await heading("Your link no longer works");
    await friend.visitor.photograph("guarded-expired");
    await friend.page.goto(`${landing}#token=${mint({ scenes: ["wrecked"] })}`);
    await heading("You do not have access to this");
    await friend.visitor.photograph("guarded-weak");
    assert.ok(friend.visitor.urls.length < 50, `${friend.visitor.urls.length} requests`);
    await friend.page.goto(`${landing}#token=${token}`);
    await heading(DOOR.title);
    await friend.sees("blue");
});

await test("a guest needs only the invitation, and is offered what the room allows", async (t) => {
    const token = mint({ role: "designer", scenes: [Stock.PLAIN], rights: ["-depth"] });
    const host = await Member.arrive(t, browser, LAPTOP, `${ROOT}lookdev`);
    await host.sees("This studio is private");
    await host.visitor.photograph("guarded-studio-missing");
    await host.page.goto(`${ROOT}lookdev#token=${token}`);
    await host.enter("Ada", "Make the room");
    const invitation = await host.invite("Editor", "Bo");
    assert.ok(![invitation, host.page.url()].join().includes("token"));

    const guest = await Member.arrive(t, browser, PHONE, invitation);
    await guest.enter("Bo", "Join");
    const snapshots = await guest.open("Snapshots");
    await guest.page.getByLabel("Snapshot name").fill("Plain");
    await guest.press("Take");
    await snapshots.locator(".thumbnail img").waitFor();
    await guest.visitor.photograph("guarded-studio-guest");

    const material = await guest.open("Material");
    const choosing = guest.page.waitForEvent("filechooser");
    await material
        .getByRole("button", { name: /^Upload/ })
        .first()
        .tap();
    await (await choosing).setFiles(LIME_PNG);
    await host.open("History");
    await host.sees(/private-/);

    const inspect = await guest.open("Inspect");
    assert.ok(await guest.button("Albedo", inspect).isEnabled());
    assert.ok(await guest.button("Depth", inspect).isDisabled());
    await host.press("Download");
    for (const name of [".exr", ".glb"]) assert.ok(await host.button(name).isDisabled());
    await host.visitor.photograph("guarded-studio-download");
    assert.equal(await guest.page.locator(".notices [role=alert]").count(), 0);
    assert.ok(guest.visitor.urls.every(({ search }) => !/member=|token=/.test(search)));

    await guest.page.goto("about:blank");
    await host.page.goto(`${ROOT}lookdev#token=${mint({ scenes: ["door"], rights: ["rooms"] })}`);
    await host.enter("Ada", "Make the room");
    await host.sees("does not include the model’s materials");
    await host.sees("Product options");
    await until("the swatch", () => host.page.locator(".in-swatch img").evaluate(isLoaded));
    const tools = host.page.getByRole("group", { name: "Tools" }).getByRole("button");
    assert.equal(await tools.and(host.page.getByLabel(/note|region/)).count(), 0);
    await host.visitor.photograph("guarded-studio-weak");
});

await test("a guest's model is never offered as a new version of the shop's", async (t) => {
    const response = await fetch(new URL("v1/rooms", stock.url()), {
        method: "POST",
        headers: { Authorization: `Bearer ${mint({ role: "operator" })}` },
        body: JSON.stringify({ view: { scene: Stock.PLAIN } }),
    });
    const { path } = (await response.json()) as { path: string };
    const guest = await Editor.join(t, browser, LAPTOP, new URL(path, ROOT));
    const upload = (await guest.open("Model")).getByRole("button", { name: "Files…" });
    await guest.choose(upload, boards("plank", ["face"], "paint"));
    await until("the guest's model", async () => (await operator.sceneNames()).includes("plank"));
    assert.equal(await guest.page.getByRole("dialog").count(), 0);
});

await test("a point is projected to where the server puts it", async () => {
    const position = [0.7, -0.3, 0.4] as const;
    const cameras: View["camera"][] = [
        { position: [3, 2, 5], target: [0.2, 0, 0], fov: 40 },
        { position: [-3, 1, 4], target: [0, 0, 0], up: [0.4, 1, 0] },
        { position: [0, 5, 0], target: [0, 0, 0] },
        { position: [2, 2, 4], target: [0, 0, 0], projection: "orthographic", height: 3 },
    ];
    for (const asked of cameras) {
        const view = { scene: "door", camera: asked, hotspots: { own: { position } } };
        const { camera, hotspots } = await operator.describe(view, [90, 60]);
        const { x = NaN, y = NaN } = hotspots?.own ?? {};
        assertNear(project(camera, 1.5, position) ?? [], [x, y], 1e-3);
    }
});

await test("an element on a shop's site outlives its tokens and their key", async (t) => {
    const claims = { scenes: ["door"], origins: [site.origin("shop.example")] };
    const poster = new Client(ROOT).stillUrl({ scene: "door" }, [16, 16]);
    const body = `<script>Date.now = () => performance.now() + 4e12</script>
        <pathcast-viewer id="viewer" token-url="/token" poster="${poster}" camera-controls>
            <i slot="hotspot-front" data-position="-0.7 -0.3 0.01" data-normal="0 0 1">o</i>
            <i slot="hotspot-back" data-position="0 0 0" data-normal="0 0 -1">x</i>
        </pathcast-viewer>`;
    const url = site.page(new URL(ROOT), body).replace("localhost", "shop.example");
    const shopper = await Shopper.arrive(t, browser, DESKTOP, url);
    const { page, visitor } = shopper;
    await visitor.sees("[state=error]");
    assert.equal(await visitor.message(), "This product is private.");

    site.mint = () => mint(claims);
    await page.getByRole("button", { name: "Try again" }).click();
    await visitor.touch();
    await until("the poster", () => page.locator("#viewer img").evaluate(isLoaded));
    const pins = await page
        .locator("#viewer .pin:not([inert])")
        .evaluateAll((all) =>
            all
                .map((pin) => pin.getBoundingClientRect())
                .map((at) => [at.x + at.width / 2, at.y + at.height / 2]),
        );
    assert.equal(pins.length, 2, "the product's dot, and the page's own at the same point");
    assertNear(pins[0] ?? [], pins[1] ?? [], 1.5);
    const hit = await page.evaluate(() => viewer.pick(180, 135));
    assert.deepEqual([hit?.node, hit?.position], ["plate", undefined]);

    const renewals = () => visitor.requests.filter(({ type }) => type === "token").length;
    const [old = ""] = stock.keys("--list").split("\n");
    stock.keys("--rotate");
    secret = stock.keys("--secret");
    site.mint = () => {
        site.mint = () => mint(claims);
        return mint(claims, 5);
    };
    stock.keys("--retire", old);
    await until("a token for the new key, and one ahead of its expiry", () => renewals() === 2);
    await page.evaluate(() => viewer.patch({ options: { paint: "blue" } }));
    await shopper.sees("blue");
    assert.deepEqual(visitor.sockets, { opened: 1, closed: 0 });
    assert.deepEqual(
        (await visitor.heard("error")).map(({ code }) => code),
        ["unauthorized"],
    );

    site.mint = undefined;
    stock.keys("--retire", stock.keys("--rotate", "--list").split("\n")[1] ?? "");
    await until("the stream's end", () => visitor.sockets.closed > 0);
    await assert.rejects(page.evaluate(() => viewer.patch({ options: { paint: "red" } })));
    await visitor.sees("[state=error]");
    assert.equal(await visitor.message(), "Your access to this product has expired.");
    await visitor.photograph("guarded-element-expired");
});

site.stop();
await browser.close();
await stock.stop();
