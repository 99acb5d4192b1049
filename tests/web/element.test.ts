// Configuring a product through the element, in a page from another origin.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { DEGREE, poseOf } from "../../clients/web/client/camera";
import type { Patch, PathcastError, View } from "../../clients/web/client/index";
import { assertHue, BODY, hueOf, SEAT, Shopfloor, tag } from "./shopfloor";
import { PRODUCT, QUARTERS, seen } from "./showroom";
import { assertNear, DESKTOP, PHONE, until, type Visitor } from "./visitor";
import { Wire } from "./wire";

const shop = await Shopfloor.open(["--samples", "16"]);

async function show(visitor: Visitor, patch: Patch<View>) {
    await visitor.page.evaluate((view) => viewer.patch(view), patch);
    await visitor.finished();
}

/** Degrees, degrees and metres. */
async function orbitOf(visitor: Visitor) {
    await visitor.finished();
    const { theta, phi, radius } = await visitor.page.evaluate(() => viewer.getCameraOrbit());
    return [theta / DEGREE, phi / DEGREE, radius];
}

function pickAt({ page }: Visitor, at: readonly [number, number]) {
    return page.evaluate(([x, y]) => viewer.pick(360 * x, 270 * y), at);
}

// While the other tests run, one visitor does nothing and another's page is frozen.
const cleanups: (() => unknown)[] = [];
const file = { after: (cleanup: () => unknown) => cleanups.push(cleanup) };
const idler = await shop.visit(file, tag(`scene="bare"`));
await idler.touch();
const wire = await Wire.to(file, shop.server.url);
const sleeper = await shop.visit(file, tag(`scene="bare"`), DESKTOP, wire.url);
await sleeper.touch();
await sleeper.devtools.send("Debugger.enable");
const bytesBefore = wire.streamedBytes;
await Promise.all([
    new Promise((resolve) => sleeper.devtools.once("Debugger.paused", resolve)),
    sleeper.page.evaluate(`viewer.patch({ render: { quality: 100 }, background: "#20c020" });
        setTimeout(() => { debugger; }); 0`),
]);
const slept = setTimeout(30_000);

await test("/pathcast.js is at most 25 kB gzipped", async () => {
    const script = await (await fetch(new URL("pathcast.js", shop.server.url))).arrayBuffer();
    const { length } = gzipSync(script);
    assert.ok(length > 5000 && length <= 25_000, `it is ${length} bytes`);
});

await test("options reach the basket and the picture with no stream", async (t) => {
    const visitor = await shop.visit(t, tag(`options='{"paint": "green"}'`), PHONE);
    const { page } = visitor;
    await visitor.finished();
    await assertHue(visitor, "green");
    const order = await page.evaluate(() => heard.map(({ type }) => type));
    assert.ok(order.indexOf("options-change") < order.indexOf("load"));
    assert.equal((await visitor.heard("progress")).at(-1)?.totalProgress, 1);

    await show(visitor, { options: { paint: "blue" } });
    await assertHue(visitor, "blue");
    const [paint, , seat] = await page.evaluate(() => viewer.availableOptions);
    assert.deepEqual(paint?.choices[2], {
        name: "blue",
        label: "Blue",
        swatch: { color: "#2020c0" },
        data: { sku: "P-3" },
        selected: true,
        available: true,
        reason: null,
    });
    assert.deepEqual(
        [seat?.choices[1]?.available, seat?.choices[1]?.reason],
        [false, "Blue needs a seat"],
    );

    await page.evaluate(() => (viewer.options = { seat: "without" }));
    assert.match(
        (await visitor.heard("error"))[0]?.message ?? "",
        /"blue".*"without".*needs a seat/,
    );
    const changes = await visitor.heard("options-change");
    assert.deepEqual(
        changes.map(({ choices }) => choices.paint?.data?.sku),
        ["P-2", "P-3"],
    );
    assert.deepEqual(changes[1]?.options, { paint: "blue", finish: "printed", seat: "with" });
    assert.equal(visitor.sockets.opened, 0);
    assert.ok(visitor.urls.every(({ pathname }) => !pathname.includes("gltf")));
});

await test("a hidden node is gone from shadows, reflections, light and picks", async (t) => {
    const visitor = await shop.visit(t);
    await visitor.touch();
    const floor = seen([0, 0, 1.2]);
    const withAndWithout = async (node: string, view: Patch<View>, at = floor) => {
        await show(visitor, { ...view, nodes: null });
        const before = await visitor.colorAt(at);
        await show(visitor, { nodes: { [node]: { visible: false } } });
        return [before, await visitor.colorAt(at)] as const;
    };
    const grey = { mode: "solid", color: "#808080", size: 20 };
    const sun = { type: "sun", position: [0, 3, -6], target: [0, 0, 0], intensity: 10 };
    const dark = { environment: { map: "none" }, materials: { glow: { emissiveStrength: 0 } } };
    const [shaded, lit] = await withAndWithout("seat", { ...dark, floor: grey, lights: { sun } });
    assert.ok((lit[1] ?? 0) > (shaded[1] ?? 0) + 60, `${shaded.join()} and ${lit.join()}`);
    assert.equal(await pickAt(visitor, SEAT), null);

    const glowing = { lights: null, materials: { glow: { emissiveStrength: 100 } } };
    const [warm, unlit] = await withAndWithout("lamp", glowing, seen([2.2, 0, 1.5]));
    assert.ok((warm[0] ?? 0) > 60);
    assertNear(unlit, [0, 0, 0], 3);
    assert.equal((await pickAt(visitor, SEAT))?.node, "seat");

    const mirror = { environment: null, materials: null, floor: { reflection: 1, roughness: 0 } };
    assert.deepEqual(
        (await withAndWithout("seat", mirror)).map((color) => hueOf(color) === "red"),
        [true, false],
    );
});

await test("a stream that opens does not replace a finished still with noise", async (t) => {
    const visitor = await shop.visit(
        t,
        tag(`exposure="0.9" camera-orbit="5deg" max-pixels="20000"`),
    );
    await visitor.finished();
    const changes = await visitor.page.evaluateHandle(() => {
        const records: unknown[] = [];
        new MutationObserver((more) => records.push(...more)).observe(viewer, {
            attributeFilter: ["finished"],
        });
        return records;
    });
    await visitor.touch();
    assert.ok(visitor.frames.some(({ final }) => !final));
    assert.equal(await changes.evaluate(({ length }) => length), 0);
});

await test("recolouring the body leaves the seat and other visitors alone", async (t) => {
    const [visitor, other] = [await shop.visit(t), await shop.visit(t, tag(), PHONE)];
    await Promise.all([visitor.touch(), other.touch()]);
    await show(visitor, { nodes: { body: { materials: { paint: { baseColor: "#20c020" } } } } });
    await show(other, { display: { exposure: 0.1 }, floor: { mode: "none" } });
    await assertHue(visitor, "green");
    await assertHue(visitor, "red", SEAT);
    await assertHue(other, "red");
});

await test("an uploaded picture is upright and sRGB, like an embedded one", async (t) => {
    const visitor = await shop.visit(t, tag(`max-pixels="27648"`), PHONE);
    const upload = await visitor.page.evaluate(
        async (url) => viewer.upload(await (await fetch(url)).blob(), "photo"),
        shop.picture,
    );
    assert.deepEqual([upload.width, upload.height], [32, 32]);
    for (const [index, color] of QUARTERS.entries()) {
        const [x, y] = [index % 2 ? 0.25 : -0.25, index < 2 ? 2.25 : 1.75];
        const uploaded = await visitor.colorAt(seen([x - 0.75, y, 0.5]));
        assertNear(uploaded, await visitor.colorAt(seen([x + 0.75, y, 0.5])), 12);
        assertNear(uploaded, [...Buffer.from(color.slice(1), "hex")], 24);
    }
    await visitor.photograph("upload");
    const refusal = await visitor.page.evaluate(() =>
        viewer
            .upload(new Blob(["no picture"]), "photo")
            .catch((error: unknown) => (error as PathcastError).code),
    );
    assert.equal(refusal, "invalid");
});

await test("a hotspot behind a wall is hidden from the first picture on", async (t) => {
    const spot = (name: string, position: string) => `<button id="${name}" slot="hotspot-${name}"
        data-position="${position}" data-normal="0 0 1" data-visibility-attribute="visible">${name}</button>`;
    const visitor = await shop.visit(
        t,
        tag("", spot("behind", "1.5m 50cm -1m") + spot("seat", "0 0.5 0.5")),
        PHONE,
    );
    const { page } = visitor;
    const centre = async (selector: string) => {
        const { x, y, width, height } =
            (await page.locator(selector).boundingBox()) ?? assert.fail();
        return [x + width / 2, y + height / 2];
    };
    const shown = () => page.locator("[data-visible]").allTextContents();
    await visitor.touch();
    assert.deepEqual(await shown(), ["seat"]);
    assert.deepEqual(await visitor.heard("hotspot-visibility"), [{ visible: true }]);
    assert.ok(visitor.frames.every(({ hotspots }) => hotspots?.behind?.visible === false));
    assert.equal(
        await page
            .locator("#behind")
            .evaluate((pin) => pin.checkVisibility({ opacityProperty: true })),
        false,
    );
    assertNear(await centre("#seat"), [360 * SEAT[0], 270 * SEAT[1]], 1);

    await page.getByLabel("Badge").tap();
    await page.getByText("Solid brass").waitFor();
    await visitor.photograph("hotspots");
    await show(visitor, { nodes: { wall: { visible: false } } });
    assert.deepEqual(await shown(), ["behind", "seat"]);
    await page.evaluate(() =>
        viewer.updateHotspot({ name: "hotspot-seat", position: "-1.5m 0.5m 0.5m" }),
    );
    await until(
        "the hotspot to move",
        async () => Math.abs(((await centre("#seat"))[0] ?? 0) - 360 * BODY[0]) < 1,
    );
});

await test("the server clamps a camera, and the controls stop at the same limits", async (t) => {
    const visitor = await shop.visit(t, tag(), PHONE);
    await show(visitor, { camera: { position: [0, -20, 20] } });
    assertNear(await orbitOf(visitor), [0, 95, 12], 0.01);
    await visitor.touch();
    await show(visitor, { camera: { position: [0.1, 1, -1] } });
    assertNear(await orbitOf(visitor), [100, 90, 4], 0.01);
    for (const stroke of [1, 2]) await visitor.stroke([20, 100 + stroke, 340, 100 + stroke]);
    assertNear(await orbitOf(visitor), [-100, 90, 4], 0.01);
    const last = poseOf(visitor.frames.at(-1)?.camera ?? assert.fail());
    assertNear([last.theta / DEGREE], [-100], 0.01);
});

await test("attributes mean what they do in model-viewer", async (t) => {
    const camera = `camera-orbit="0.5rad 60deg 84%" camera-target="0m 50cm auto" field-of-view="40deg"`;
    const visitor = await shop.visit(t, tag(`${camera} exposure="0.25" variant-name="Plain"`));
    const { page } = visitor;
    assertNear(await orbitOf(visitor), [0.5 / DEGREE, 60, 6.4], 0.01);
    const view = await page.evaluate(() => viewer.currentView);
    assert.deepEqual(
        [view.display, view.options, view.camera?.fov],
        [{ exposure: -2 }, { finish: "plain" }, 40],
    );
    assert.equal(visitor.urls.filter(({ pathname }) => pathname.endsWith(".jpg")).length, 1);
    assert.deepEqual(
        await page.evaluate(() => [viewer.availableVariants, String(viewer.getCameraTarget())]),
        [["Plain"], "0m 0.5m 0m"],
    );

    await page.evaluate(() => (viewer.maxCameraOrbit = "10deg auto 5m"));
    assertNear(await orbitOf(visitor), [10, 60, 5], 0.01);
    await page.evaluate(async () => {
        viewer.maxCameraOrbit = "auto";
        await viewer.showCamera("side");
    });
    assertNear(await orbitOf(visitor), [90, 90, 8], 0.01);
    assert.deepEqual((await page.evaluate(() => viewer.currentView)).camera, { name: "side" });
    await page.evaluate(() => {
        Object.assign(viewer, { cameraOrbit: null, cameraTarget: null, fieldOfView: "auto" });
        Object.assign(viewer, { environmentImage: "/maps/none.hdr", variantName: null });
    });
    await visitor.finished();
    assertNear(await visitor.colorAt(BODY), [0, 0, 0], 12);
    const [material, point] = await page.evaluate(
        async ([x, y]) => {
            const { position, normal } = (await viewer.positionAndNormalFromPoint(x, y)) ?? {};
            return [
                await viewer.materialFromPoint(x, y),
                [position?.x, position?.y, position?.z, normal?.z],
            ] as const;
        },
        [360 * BODY[0], 270 * BODY[1]] as const,
    );
    assert.deepEqual(material, { name: "paint", index: 0 });
    assertNear(point.map(Number), [-1.5, 0.5, 0.5, 1], 0.01);
    assert.deepEqual([visitor.sockets.opened, await visitor.heard("error")], [0, []]);
});

await test("a variant makes its choice at once, and never outlives it", async (t) => {
    const visitor = await shop.visit(t, tag(`variant-name="Plain"`));
    const sample = seen([0.5, 2.25, 0.5]);
    await visitor.finished();
    await assertHue(visitor, "grey", sample);
    await show(visitor, { options: { finish: "printed" } });
    await assertHue(visitor, "red", sample);
    await visitor.page.evaluate(() => {
        viewer.variantName = "Plain";
        viewer.variantName = null;
    });
    assert.deepEqual(
        (await visitor.heard("options-change")).map(({ options }) => options.finish),
        ["plain", "printed", "plain", "printed"],
    );
});

await test("mouse and keys move a damped camera, and leave the page its wheel", async (t) => {
    const visitor = await shop.visit(
        t,
        `${tag(`alt="Six boxes."`)}<div style="height: 3000px"></div>`,
    );
    const { page } = visitor;
    await visitor.finished();
    await page.mouse.move(180, 250);
    await page.mouse.wheel(0, 100);
    await page.waitForFunction(() => scrollY === 100);
    await page.mouse.move(180, 100);
    await page.mouse.wheel(0, -100);
    await page.waitForFunction(() => scrollY === 0);
    assert.equal(visitor.sockets.opened, 0);

    await page.keyboard.press("Tab");
    await page
        .getByRole("img", { name: "Six boxes. Use mouse, touch or arrow keys to move." })
        .waitFor();
    await page.evaluate(() => (viewer.interpolationDecay = 200));
    for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowUp"])
        await page.keyboard.press(key);
    assertNear(await orbitOf(visitor), [67.5, 67.5, 8], 0.01);
    const sources = (await visitor.heard("camera-change")).map(({ source }) => source);
    assert.ok(sources.length > 6 && sources.every((source) => source === "user-interaction"));
    assert.equal(await page.locator("[aria-live]").textContent(), "View from the right");
    await visitor.photograph("keyboard");
    await page.evaluate(() => (viewer.interpolationDecay = 10));
    await page.keyboard.press("Home");
    assertNear(await orbitOf(visitor), [0, 90, 8], 0.01);
    assert.equal((await page.evaluate(() => viewer.currentView)).camera, undefined);

    await page.mouse.down();
    await page.mouse.move(225, 100, { steps: 3 });
    await page.mouse.up();
    await page.mouse.wheel(0, -200);
    await page.waitForFunction(() => viewer.getCameraOrbit().radius < 7);
    assertNear(await orbitOf(visitor), [-30, 90, 8 * Math.exp(-0.24)], 0.01);
    await page.evaluate(() => (viewer.disableZoom = true));
    await page.mouse.wheel(0, 100);
    await page.waitForFunction(() => scrollY === 100);
    assert.deepEqual(await visitor.heard("pick"), []);
});

await test("a share link and a download hold the visitor's view", async (t) => {
    const visitor = await shop.visit(
        t,
        tag(`view='{"background": "transparent"}' camera-orbit="20deg"`),
    );
    await show(visitor, { options: { paint: "green" } });
    assert.equal((await visitor.colorAt([0.05, 0.05]))[3], 0);
    const { id } = await visitor.page.evaluate(() => viewer.share());
    const friend = await shop.visit(
        t,
        tag(`link="${id}" scene="bare" options='{"paint": "blue"}'`),
        PHONE,
    );
    assertNear(await orbitOf(friend), [20, 90, 8], 0.01);
    assert.deepEqual(
        (await friend.heard("options-change")).map(({ options }) => options.paint),
        ["green"],
    );
    await friend.touch();
    assert.equal((await friend.colorAt([0.05, 0.05]))[3], 0);
    const files = await friend.page.evaluate(async () => {
        const asked = [
            {},
            { mimeType: "image/webp", width: 64 },
            { mimeType: "image/jpeg", qualityArgument: 0.5 },
        ];
        const blobs = await Promise.all(asked.map((options) => viewer.toBlob(options)));
        return Promise.all(
            blobs.map(async (blob) => [blob.type, (await createImageBitmap(blob)).height]),
        );
    });
    assert.deepEqual(files, [
        ["image/png", 72],
        ["image/webp", 48],
        ["image/jpeg", 72],
    ]);
});

await test("a link from a wide screen crops nothing on a tall one, and the reverse", async (t) => {
    const shaped = (width: number, attributes: string) =>
        tag(
            `${attributes} scene="bare" max-pixels="1200" style="width: ${width}px; height: 200px"`,
        );
    const [wide, tall] = [
        await shop.visit(t, shaped(300, "")),
        await shop.visit(t, shaped(100, ""), PHONE),
    ];
    const [[, , near = 0], [, , far = 0]] = [await orbitOf(wide), await orbitOf(tall)];
    assert.ok(far > 2 * near);
    const share = ({ page }: Visitor) =>
        page.evaluate(async () => {
            viewer.cameraOrbit = "10deg auto 84%";
            return (await viewer.share()).id;
        });
    const [fromWide, fromTall] = [await share(wide), await share(tall)];
    await tall.page.goto(shop.site.page(shop.server.url, shaped(100, `link="${fromWide}"`)));
    assertNear(await orbitOf(tall), [10, 75, 0.8 * far], 0.01);

    // This page's layout settles only once the product has come, and before its picture.
    let release = (): void => undefined;
    const held = new Promise<void>((resolve) => (release = resolve));
    await wide.page.route("**/still.jpg*", (route) => held.then(() => route.continue()));
    await wide.page.goto(shop.site.page(shop.server.url, shaped(100, `link="${fromTall}"`)));
    await until("the product", () => wide.page.evaluate(() => !!viewer.product));
    await wide.page.evaluate(() => (viewer.style.width = "300px"));
    await until("the new framing", async () => (await wide.heard("camera-change")).length > 0);
    release();
    assertNear(await orbitOf(wide), [10, 75, 0.8 * near], 0.01);
});

await test("a bad change is undone alone, with or without a stream", async (t) => {
    const visitor = await shop.visit(t, tag(`variant-name="Plan" camera-orbit="30m" exposure="2"`));
    await visitor.finished();
    const errors = await visitor.heard("error");
    assert.deepEqual(
        errors.map(({ type }) => type),
        ["attribute", "refused"],
    );
    assert.match(errors[1]?.message ?? "", /"Plan".*"Plain"/);
    for (const paint of ["green", "blue"]) {
        const outcomes = await visitor.page.evaluate((paint) => {
            const patches = [{ options: { paint } }, { nodes: { nothing: { visible: false } } }];
            const codeOf = (error: unknown) => (error as PathcastError).code;
            return Promise.all(
                patches.map((patch) => viewer.patch(patch).then(() => "shown", codeOf)),
            );
        }, paint);
        assert.deepEqual(outcomes, ["shown", "not_found"]);
        await assertHue(visitor, paint);
        if (paint === "green") await visitor.touch();
    }
    const { variant, display, nodes } = await visitor.page.evaluate(() => viewer.currentView);
    assert.deepEqual([variant, display, nodes], [undefined, { exposure: 1 }, undefined]);
});

await test("an unknown scene shows why, and another scene then loads", async (t) => {
    const visitor = await shop.visit(t, tag(`scene="showrom"`), PHONE);
    await visitor.sees("[state=error]");
    assert.match((await visitor.message()) ?? "", /"showrom".*"showroom"/);
    const [error] = await visitor.heard("error");
    assert.deepEqual([error?.type, error?.code], ["loadfailure", "not_found"]);
    await visitor.photograph("error");
    await visitor.page.evaluate(() => (viewer.scene = "bare"));
    await visitor.finished();
    assertNear(await orbitOf(visitor), [30, 75], 0.01);
    assert.deepEqual(await visitor.page.evaluate(() => [viewer.loaded, viewer.options]), [
        true,
        {},
    ]);
});

/** Replaces the showroom's product file, and waits until the server has it. */
async function publish(title: string, changes: object) {
    const product = { ...PRODUCT, ...changes, title };
    writeFileSync(join(shop.folder, "showroom.json"), JSON.stringify(product));
    const address = new URL("v1/scenes/showroom", shop.server.url);
    await until(title, async () => (await (await fetch(address)).text()).includes(title));
}

await test("with no stream, and in a link, what is withdrawn costs only itself", async (t) => {
    const visitor = await shop.visit(t);
    const options = { paint: "green", finish: "plain" };
    await show(visitor, { options, camera: { name: "side" }, background: "#2020c0" });
    const { id } = await visitor.page.evaluate(() => viewer.share());
    const { red, blue } = PRODUCT.options.paint.choices;
    const paint = { choices: { red, blue } };
    await publish("No green", { options: { ...PRODUCT.options, paint }, cameras: {} });

    const isMended = async (seat: string) => {
        await visitor.finished();
        await assertHue(visitor, "red");
        await assertHue(visitor, "blue", [0.05, 0.05]);
        const { options } = (await visitor.heard("options-change")).at(-1) ?? {};
        assert.deepEqual(options, { paint: "red", finish: "plain", seat });
        const errors = await visitor.heard("error");
        assert.deepEqual(
            errors.map(({ type, message }) => [type, /"(green|side)"/.exec(message)?.[1]]),
            [
                ["refused", "green"],
                ["refused", "side"],
            ],
        );
    };
    await visitor.page.evaluate(() => viewer.patch({ options: { seat: "without" } }));
    await isMended("without");
    await visitor.page.goto(shop.site.page(shop.server.url, tag(`link="${id}"`)));
    await isMended("with");
});

await test("a new title and SKU reach a page that does nothing", async (t) => {
    const visitor = await shop.visit(t, "");
    await visitor.page.clock.install();
    await visitor.page.goto(shop.site.page(shop.server.url, tag()));
    await visitor.finished();
    const { choices } = PRODUCT.options.paint;
    const paint = { choices: { ...choices, red: { ...choices.red, data: { sku: "P-9" } } } };
    await publish("On sale", { options: { ...PRODUCT.options, paint } });
    await visitor.page.clock.fastForward(60_000);
    await visitor.page.getByRole("img", { name: "On sale" }).waitFor();
    assert.deepEqual(
        (await visitor.heard("options-change")).map(({ choices }) => choices.paint?.data?.sku),
        ["P-1", "P-9"],
    );
    assert.equal(visitor.sockets.opened, 0);
});

await test("a new product file reaches an open page, and takes its withdrawn choice away", async (t) => {
    const visitor = await shop.visit(t);
    await visitor.touch();
    await show(visitor, { options: { paint: "red" } });
    const { green, blue } = PRODUCT.options.paint.choices;
    const paint = { choices: { green, blue } };
    await publish("No red", { options: { ...PRODUCT.options, paint }, editable: ["options"] });
    await until("the new default", async () => hueOf(await visitor.colorAt(BODY)) === "green");
    await visitor.page.waitForFunction(() => viewer.options.paint === "green");
    assert.equal((await visitor.heard("options-change")).at(-1)?.options.paint, "green");
    await visitor.page.getByRole("img", { name: "No red", exact: true }).waitFor();
});

await test("a client that stops reading for 30 s is sent little, then the newest frame", async () => {
    await slept;
    const sent = wire.streamedBytes - bytesBefore;
    assert.ok(sent > 0 && sent < 8 * 96 * 72, `${sent} bytes were sent`);
    await sleeper.devtools.send("Debugger.disable");
    await sleeper.finished();
    await assertHue(sleeper, "green", [0.05, 0.05]);
});

await test("a stream that has rested is closed, and its picture stays", async () => {
    await idler.sees("[state=still][finished]");
    assert.deepEqual(idler.sockets, { opened: 1, closed: 1 });
    assert.equal(idler.urls.filter(({ pathname }) => pathname.endsWith(".jpg")).length, 1);
});

for (const cleanup of cleanups) await cleanup();
await shop.close();
