// The element on phones and bad networks, in a page from another origin.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { DEGREE } from "../../clients/web/client/camera";
import { assertHue, BODY, hueOf, Shopfloor, tag } from "./shopfloor";
import { seen } from "./showroom";
import { assertNear, PHONE, until, Visitor } from "./visitor";
import { Wire } from "./wire";

const SESSIONS = 8;
const RAW = `view='{"render": {"denoise": false, "bounces": 0}, "floor": {"mode": "none"}}'`;
const TALL = `<div style="height: 3000px"></div>`;

const shop = await Shopfloor.open(["--samples", "1", "--sessions", String(SESSIONS)]);

function azimuthOf({ page }: Visitor) {
    return page.evaluate(() => (viewer.getCameraOrbit().theta * 180) / Math.PI);
}

function sizeOf({ page }: Visitor) {
    return page
        .locator(".picture")
        .evaluate(({ width, height }: HTMLCanvasElement) => [width, height]);
}

function choose({ page }: Visitor, paint: string) {
    return page.evaluate((paint) => void (viewer.options = { paint }), paint);
}

await test("390x844 at ratio 3 beside a sidebar ends at 1170x2532, and a tap hits", async (t) => {
    const element = tag(`${RAW} max-pixels="2000" style="width: 390px; height: 844px"`);
    const body = `<div style="display: flex"><nav style="width: 200px">Sidebar</nav>${element}</div>`;
    const visitor = await shop.visit(t, body, {
        ...PHONE,
        viewport: { width: 590, height: 844 },
        deviceScaleFactor: 3,
    });
    const { page } = visitor;
    await visitor.finished();
    const [x, y] = seen([0.6, 2.2, 0.5], 390 / 844);
    await page.touchscreen.tap(200 + 390 * x, 844 * y);
    await visitor.sees("[state=live]");
    await page.evaluate(() => (viewer.maxPixels = 3840 * 2160)); // as with a GPU
    await visitor.finished();
    const { width, height, final } = visitor.frames.at(-1) ?? assert.fail();
    assert.deepEqual(
        [[width, height], await sizeOf(visitor), final],
        [[1170, 2532], [1170, 2532], true],
    );
    await page.touchscreen.tap(200 + 390 * x, 844 * y);
    await until("both picks", async () => (await visitor.heard("pick")).length === 2);
    for (const { hit } of await visitor.heard("pick")) {
        assert.deepEqual([hit?.node, hit?.material], ["sample", "sample"]);
        assertNear(
            [...(hit?.position ?? []), ...(hit?.normal ?? [])],
            [0.6, 2.2, 0.5, 0, 0, 1],
            0.02,
        );
    }
    await visitor.photograph("sidebar");
});

await test("without a GPU, a small still comes before the whole one", async (t) => {
    const visitor = await shop.visit(t, tag(`${RAW} max-pixels=""`));
    await visitor.finished();
    const stills = visitor.urls.filter(({ pathname }) => pathname.endsWith(".jpg"));
    assert.deepEqual(
        stills.map(({ searchParams }) => searchParams.get("size")),
        ["163x122", "360x270"],
    );
    assert.deepEqual(await sizeOf(visitor), [360, 270]);
});

await test("a touch stops auto-rotate, and takes the stream out of the background", async (t) => {
    const visitor = await shop.visit(t, tag(`auto-rotate auto-rotate-delay="0"`), PHONE);
    await until("the turn", async () => (await azimuthOf(visitor)) < -1);
    assert.equal((await visitor.heard("camera-change"))[0]?.source, "automatic");
    await visitor.page.touchscreen.tap(5, 5);
    await visitor.sees("[state=live][finished]");
    const priorities = visitor.requests.flatMap((request) =>
        "stream" in request ? [request.stream.background] : [],
    );
    assert.deepEqual(priorities, [true, false]);
    assert.ok((await azimuthOf(visitor)) > -90);
});

await test("the picture follows the element's size and the pixel ratio", async (t) => {
    const visitor = await shop.visit(
        t,
        tag(`scene="bare" max-pixels="" style="width: 80px; height: 40px"`),
    );
    const becomes = (size: string) =>
        until(size, async () => (await sizeOf(visitor)).join("x") === size);
    const radius = () => visitor.page.evaluate(() => viewer.getCameraOrbit().radius);
    await becomes("80x40");
    await visitor.page.locator("#viewer").press("ArrowLeft");
    await visitor.finished();
    const wide = await radius();
    await visitor.page.evaluate(() => (viewer.style.width = "20px"));
    await becomes("20x40");
    await until("a steered camera to step back", async () => (await radius()) > 1.5 * wide);
    const metrics = { width: 1200, height: 720, deviceScaleFactor: 2, mobile: false };
    await visitor.devtools.send("Emulation.setDeviceMetricsOverride", metrics);
    await becomes("40x80");
    await visitor.page.evaluate(() => (viewer.dataSaver = true));
    await becomes("30x60");
});

await test("a vertical swipe scrolls the page; sideways orbits, and a pinch zooms", async (t) => {
    const visitor = await shop.visit(t, `<div style="height: 400px"></div>${tag()}${TALL}`, PHONE);
    const { page } = visitor;
    const settle = async () => {
        await until("the page to rest", async () => {
            const before = await page.evaluate(() => scrollY);
            await setTimeout(200);
            return before === (await page.evaluate(() => scrollY));
        });
        await page.evaluate(() => scrollTo(0, 0));
    };
    await visitor.finished();
    await visitor.stroke([180, 650, 190, 450]);
    await page.waitForFunction(() => scrollY > 100);
    await settle();
    assert.deepEqual([visitor.sockets.opened, await visitor.heard("camera-change")], [0, []]);

    await visitor.stroke([100, 500, 190, 545]);
    await visitor.stroke([150, 535, 120, 535], [210, 535, 240, 535]);
    await visitor.finished();
    const { theta, phi, radius } = await page.evaluate(() => viewer.getCameraOrbit());
    assertNear([theta / DEGREE, phi / DEGREE, radius], [-60, 60, 4], 0.01);
    await page.evaluate(() => (viewer.touchAction = "none"));
    await visitor.photograph("pinched");
    await visitor.stroke([180, 600, 180, 555]);
    await visitor.finished();
    assertNear([(await page.evaluate(() => viewer.getCameraOrbit().phi)) / DEGREE], [90], 0.01);
    assert.equal(await page.evaluate(() => scrollY), 0);
});

await test("a still 5,120 pixels wide is delivered while a stream goes on", async (t) => {
    const visitor = await shop.visit(t, tag(RAW), PHONE);
    await visitor.touch();
    const { size, edits } = await visitor.page.evaluate(async () => {
        const progress = { isDone: false, edits: 0 };
        const still = viewer.toBlob({ mimeType: "image/jpeg", width: 5120, height: 320 });
        void still.finally(() => (progress.isDone = true));
        while (!progress.isDone && progress.edits < 5)
            await viewer.patch({ environment: { rotation: ++progress.edits } });
        const { width, height } = await createImageBitmap(await still);
        return { size: [width, height], edits: progress.edits };
    });
    assert.deepEqual(size, [5120, 320]);
    assert.equal(edits, 5, "four edits were shown meanwhile");
});

await test("with WebSocket blocked, the picture warps under the finger and stills follow", async (t) => {
    const wire = await Wire.to(t, shop.server.url);
    wire.blocksWebSockets = true;
    const visitor = await shop.visit(t, tag(), PHONE, wire.url);
    const { page } = visitor;
    const dot = async () => (await page.getByLabel("Badge").boundingBox())?.x ?? NaN;
    const warp = () => page.locator(".picture").evaluate(({ style }) => style.transform);
    await visitor.finished();
    const before = await dot();
    let release = (): void => undefined;
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route("**/still.jpg*", (route) => held.then(() => route.continue()));
    await visitor.drag([150, 200, 180, 200]);
    await until("the warp", async () => (await dot()) > before + 10);
    assert.match(await warp(), /^matrix3d/);
    await visitor.photograph("warp");
    await visitor.lift();
    release();
    await visitor.finished();
    assertNear([await azimuthOf(visitor)], [-20], 0.01);
    assert.equal(await warp(), "");
    await page.evaluate(() =>
        Promise.all([viewer.resetCamera(), viewer.patch({ options: { paint: "blue" } })]),
    );
    await assertHue(visitor, "blue");
    await visitor.sees("[state=still]");
    assert.deepEqual([visitor.frames, await visitor.heard("error")], [[], []]);
});

await test("on a busy server options work by stills, and the stream comes when there is room", async (t) => {
    const crowd = await shop.visit(t, "");
    await crowd.page.evaluate(
        ([url, count]) =>
            Promise.all(
                Array.from({ length: count }, () => {
                    const socket = new WebSocket(url);
                    socket.onopen = () => socket.send(`{"type": "open", "size": [16, 16]}`);
                    return new Promise((resolve) => (socket.onmessage = resolve));
                }),
            ),
        [`ws://${shop.server.url.host}/v1/stream`, SESSIONS] as const,
    );
    const visitor = await shop.visit(t, tag(), PHONE);
    await visitor.finished();
    const warning = visitor.page.waitForEvent(
        "console",
        (line) => line.type() === "warning" && line.text().startsWith("<pathcast-viewer>"),
    );
    await visitor.page.touchscreen.tap(360 * BODY[0], 270 * BODY[1]);
    await visitor.sees("[state=busy]");
    assert.match((await warning).text(), /its limit of sessions is/);
    await choose(visitor, "green");
    await visitor.finished();
    await assertHue(visitor, "green");
    await visitor.photograph("busy");
    await crowd.page.goto("about:blank");
    await visitor.sees("[state=live]");
    assert.equal((await visitor.heard("pick"))[0]?.hit?.node, "body");
});

await test("an old choice is never shown as the current one", async (t) => {
    const visitor = await shop.visit(t, tag(), PHONE);
    const { page } = visitor;
    await visitor.finished();
    const busy = { type: "error", id: null, code: "busy", message: "busy", retryAfterMs: 100 };
    const headers = { "Access-Control-Allow-Origin": "*" };
    await page.route("**/still.jpg*green*", (route) =>
        route.fulfill({ status: 503, json: busy, headers }),
    );
    const isStale = await page.evaluate(() => {
        viewer.options = { paint: "green" };
        return viewer.hasAttribute("stale");
    });
    assert.ok(isStale);
    await visitor.sees("[state=busy][stale]");
    assert.match((await visitor.message()) ?? "", /busy/);
    const look = page.locator(".look");
    await until("the veil", () =>
        look.evaluate((layer) => getComputedStyle(layer).filter.includes("grayscale(1)")),
    );
    await visitor.photograph("stale");

    // The green still is now late instead, and comes after the blue one.
    await page.unrouteAll();
    const late = new Promise<() => Promise<void>>((resolve) => {
        void page.route("**/still.jpg*green*", (route) => resolve(() => route.continue()));
    });
    const deliver = await late;
    await choose(visitor, "blue");
    await visitor.sees("[finished]:not([stale])");
    await deliver();
    await setTimeout(500);
    await assertHue(visitor, "blue");
});

await test("twenty on a page load lazily, open no stream, and turn four at a time, once", async (t) => {
    const elements = Array.from({ length: 20 }, (_, index) => {
        const paint = ["red", "green", "blue"][index % 3] ?? "";
        const element = tag(`id="v${index}" options='{"paint": "${paint}"}' max-pixels="3072"
            style="width: 240px; height: 180px; float: left" auto-rotate-delay="0" rotation-per-second="360deg"`);
        return element + (index === 9 ? `<div style="clear: both; height: 2000px"></div>` : "");
    });
    const visitor = await shop.visit(t, elements.join(""));
    const { page } = visitor;
    const counts = (selector: string, count: number) =>
        until(
            `${count} of ${selector}`,
            async () => (await page.locator(selector).count()) === count,
        );
    await counts("[finished]", 10);
    await counts("[state=idle]", 10);
    await page.locator("#v19").scrollIntoViewIfNeeded();
    await counts("[finished]", 20);
    for (const [id, hue] of Object.entries({ v0: "red", v10: "green", v17: "blue" }))
        assert.equal(hueOf(await visitor.colorAt(BODY, id)), hue);
    assert.deepEqual({ ...visitor.sockets }, { opened: 0, closed: 0 });
    await visitor.photograph("twenty");

    const streams = await page.evaluateHandle(() => {
        const live: number[] = [];
        const count = () => live.push(document.querySelectorAll("[state=live]").length);
        document.addEventListener("state-change", count, true);
        for (const id of [0, 10, 11, 12, 13, 14, 15]) {
            const element = document.querySelector(`#v${id}`) as typeof viewer;
            Object.assign(element, { scene: "bare", autoRotate: true });
            element.removeAttribute("options");
        }
        return live;
    });
    await until("six turns", () => visitor.sockets.closed === 6);
    await counts("[finished][state=still]", 19);
    const opens = visitor.requests.filter((request) => request.type === "open");
    assert.deepEqual(
        opens.map(({ stream }) => stream.background),
        Array(6).fill(true),
    );
    const most = Math.max(...(await streams.jsonValue()));
    assert.ok(most >= 2 && most <= 4, `${most} streams at once`);
    const theta = await page
        .locator("#v15")
        .evaluate((element: typeof viewer) => element.getCameraOrbit().theta);
    assertNear([theta / DEGREE], [30 - 360], 0.01);
});

await test("after a dropped socket, a sleeping tab or a restart, the same view resumes", async (t) => {
    const wire = await Wire.to(t, shop.server.url);
    const visitor = await shop.visit(t, tag(), PHONE, wire.url);
    const { page } = visitor;
    const picture = () => page.evaluate(() => viewer.toDataURL());
    const setHidden = (hidden: boolean) =>
        page.evaluate((value) => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }, hidden);
    const resumes = async (paint: string) => {
        await visitor.sees("[state=live][finished]");
        assertNear([await azimuthOf(visitor)], [-10], 0.01);
        await assertHue(visitor, paint);
    };
    await visitor.finished();
    await visitor.stroke([150, 200, 165, 200]);
    await choose(visitor, "green");
    await resumes("green");

    const before = await picture();
    wire.isDown = true;
    wire.cut();
    await visitor.sees("[state=reconnecting]");
    assert.equal(await picture(), before);
    await choose(visitor, "blue");
    await visitor.sees("[state=reconnecting][stale]");
    await visitor.photograph("reconnecting");
    wire.isDown = false;
    await resumes("blue");

    await setHidden(true);
    await until("the pause", () =>
        visitor.requests.some((request) => request.type === "stream" && request.stream.paused),
    );
    await visitor.devtools.send("Page.setWebLifecycleState", { state: "frozen" });
    wire.cut();
    await visitor.devtools.send("Page.setWebLifecycleState", { state: "active" });
    await setHidden(false);
    await choose(visitor, "red");
    await resumes("red");

    await shop.server.stop();
    await visitor.sees("[state=reconnecting]");
    await assertHue(visitor, "red");
    // With a finished picture the stream would rest after 20 s, which a slow start can outlast.
    await choose(visitor, "green");
    await shop.resume();
    await resumes("green");
    await choose(visitor, "red");
    await resumes("red");
    assert.deepEqual(await visitor.heard("error"), []);
});

await test("a site beyond loopback needs --allow-origin, and shows its poster without", async (t) => {
    const early = `<script>viewer.options = { paint: "blue" }; viewer.cameraOrbit = "-10deg"</script>`;
    const address = shop.site.page(shop.server.url, tag(`poster="${shop.picture}"`) + early);
    const stranger = address.replace("localhost", "stranger.example");
    const visitor = await Visitor.arrive(t, shop.browser, PHONE, stranger);
    const poster = visitor.page.locator("#viewer img");
    await visitor.sees("[state=reconnecting]");
    assert.ok(await poster.isVisible());
    await visitor.photograph("unreachable");
    const [error, ...others] = await visitor.heard("error");
    assert.match(error?.message ?? "", /cannot reach .*--allow-origin http:\/\/stranger.example/);
    assert.deepEqual(others, []);

    // The first requests fail here too, as if the server were still starting.
    await visitor.page.route("**/v1/**", (route) => route.abort(), { times: 4 });
    await visitor.page.goto(address.replace("localhost", "shop.example"));
    await visitor.touch();
    await assertHue(visitor, "blue");
    assertNear([await azimuthOf(visitor)], [-10], 0.01);
    assert.ok(!(await poster.isVisible()));

    // The poster is not of the choice that the script made.
    await visitor.page.route("**/still.jpg*", (route) => route.abort());
    await visitor.page.reload();
    await visitor.sees("[state=reconnecting][stale]");
});

await test("Back brings the visitor's view again, and a new visit does not", async (t) => {
    const visitor = await shop.visit(t, tag(), PHONE);
    const { page } = visitor;
    await visitor.finished();
    await visitor.stroke([150, 200, 165, 200]);
    await choose(visitor, "green");
    await visitor.sees("[state=live][finished]");

    // What a page hears on its way into the back-forward cache and out, which automation turns off.
    await page.evaluate(() =>
        dispatchEvent(new PageTransitionEvent("pagehide", { persisted: true })),
    );
    await until("the socket to close", () => visitor.sockets.closed === 1);
    await page.evaluate(() =>
        dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true })),
    );
    await visitor.sees("[state=still][finished]");

    const address = page.url();
    await page.goto(shop.site.page(shop.server.url, "The basket"));
    await page.goBack();
    await visitor.finished();
    await assertHue(visitor, "green");
    assertNear([await azimuthOf(visitor)], [-10], 0.01);
    assert.deepEqual(
        (await visitor.heard("options-change")).map(({ options }) => options.paint),
        ["green"],
    );
    await visitor.photograph("back");
    await page.goto(address);
    await visitor.finished();
    await assertHue(visitor, "red");
});

await shop.close();
