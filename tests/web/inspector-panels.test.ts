// The editing panels in Chromium, against a real room.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import type { Locator } from "playwright-core";

import type { Vec3 } from "../../clients/web/client";
import { bearingOf } from "../../clients/web/studio/inspector/lighting";
import { expand, fieldAt, membersOf } from "../../clients/web/studio/inspector/schema";
import { boards, control, Editor, given, placeIn, post } from "./inspector-bench";
import { Server } from "./server";
import { assertNear, DESKTOP, launch, PHONE, until } from "./visitor";

const LUT = "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n";
const HDRI = Buffer.from(
    `#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n${"\x80".repeat(8)}`,
    "latin1",
);
const PICTURE = readFileSync("clients/web/studio/inspector/shelf/thumbnails.webp");
const CHEAP = { quality: 10, denoise: false, bounces: 1 };
const PAINT = ["materials", "<b>paint</b>"];

async function shows(box: Locator, text: string): Promise<void> {
    await until(`"${text}"`, async () => (await box.inputValue()) === text);
}

void test("the inspector", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), "pathcast-inspector-"));
    const [server, browser] = await Promise.all([Server.start(["--data", folder]), launch()]);
    const room = await post(new URL("v1/rooms", server.url), {
        view: { scene: "demo", render: CHEAP },
    });
    const endings: (() => unknown)[] = [
        () => rmSync(folder, { recursive: true }),
        () => server.stop(),
        () => browser.close(),
    ];
    t.after(async () => {
        for (const end of endings.reverse()) await end();
    });
    const ada = await Editor.join(
        { after: (end) => endings.push(end) },
        browser,
        DESKTOP,
        new URL(room.path, server.url),
    );
    const { page } = ada;
    const stage = page.getByRole("img", { name: "The model" });
    const invite = async (role: string): Promise<URL> =>
        new URL(
            (await post(new URL(`v1/rooms/${room.id}/invitations`, server.url), { role })).path,
            server.url,
        );

    await t.test("starts at what a product's choice has set", async () => {
        await control(await ada.open("Model"), "button", "Mustard").click();
        await ada.stores(["options", "cabinet"], "mustard");
        assert.ok(await control(await ada.open("Model"), "button", "Rust").isDisabled());
        const panel = await ada.open("Material");
        await shows(control(panel, "combobox", "Material"), "ivory lacquer");
        await shows(control(panel, "textbox", "Colour"), "#d39a1c");
        assert.equal(await panel.getByRole("button", { name: /^Reset/ }).count(), 0);
    });

    await t.test(
        "opens a glTF with its files, and says what is wrong with a broken one",
        async () => {
            const button = control(await ada.open("Model"), "button", "Files…");
            await ada.choose(button, [given("cut.glb", "glTF\x02")]);
            await page.getByRole("button", { name: "Another model" }).click();
            await page
                .getByRole("list", { name: "Uploads" })
                .getByRole("alert")
                .getByText(/cut/i)
                .waitFor();
            await page.getByRole("list", { name: "Uploads" }).getByLabel("Dismiss").click();
            await ada.choose(button, boards("board", ["front", "stud"], "<b>paint</b>"));
            await page.getByRole("button", { name: "Another model" }).click();
            await ada.stores(["scene"], "board");
            await ada.stores(["options"], undefined);
        },
    );

    await t.test("makes one step of a slider's drag, and resets to the model's value", async () => {
        const panel = await ada.open("Material");
        await shows(control(panel, "combobox", "Material"), "<b>paint</b>");
        const [slider, box] = [
            control(panel, "slider", "Roughness"),
            control(panel, "textbox", "Roughness"),
        ];
        await shows(box, "0.75");
        await page.mouse.move(...(await placeIn(slider, 0.6, 0.5)));
        await page.mouse.down();
        for (const place of [0.4, 0.2]) {
            await page.mouse.move(...(await placeIn(slider, place, 3)));
            await ada.stores([...PAINT, "roughness"], place);
        }
        await page.mouse.up();
        await page.keyboard.press("ArrowRight");
        await ada.stores([...PAINT, "roughness"], 0.21);
        for (const before of [0.2, undefined]) {
            await page.getByRole("button", { name: /^Undo/ }).click();
            await ada.stores([...PAINT, "roughness"], before);
        }
        await box.fill("0,125");
        await box.press("Enter");
        await ada.stores([...PAINT, "roughness"], 0.125);
        await control(panel, "button", "Reset Roughness").click();
        await shows(box, "0.75");
        await ada.stores(["materials"], undefined);
    });

    await t.test("has a control for every field of a material", async () => {
        const panel = await ada.open("Material");
        await panel
            .locator("[aria-expanded=false]")
            .evaluateAll((all: HTMLElement[]) => all.forEach((button) => button.click()));
        const rows = await panel
            .locator("section [role=group]")
            .evaluateAll((all) =>
                all.map((row) => [row.closest("section")?.ariaLabel, row.ariaLabel].join()),
            );
        const schema = JSON.parse(readFileSync("protocol/view.schema.json", "utf8")) as object;
        const missing = membersOf(fieldAt(expand(schema), PAINT) ?? {}).filter(
            ([, field]) => !rows.includes([field["x-group"], field.title].join()),
        );
        assert.deepEqual(
            missing.map(([key]) => key),
            ["from"],
        );
    });

    await t.test("takes a texture, and a starting material for one part", async () => {
        const panel = await ada.open("Material");
        const base = panel.getByRole("region", { name: "Base" });
        await ada.choose(control(base, "button", "Upload Colour map"), [
            given("balls.webp", PICTURE),
        ]);
        await control(base, "button", "Placement of Colour map").click();
        await control(base, "textbox", "Repeats").fill("3");
        await page.keyboard.press("Enter");
        await ada.stores(PAINT, {
            baseColor: "#ffffff",
            baseColorTexture: { image: "balls", scale: 3 },
        });
        await stage.click();
        await control(panel, "button", "Only front").click();
        for (const name of ["Leather", "Gold"]) await control(panel, "button", name).click();
        const gold = { from: "plain", baseColor: [1, 0.71, 0.29], metallic: 1, roughness: 0.1 };
        await ada.stores(["nodes", "front", ...PAINT], gold);
        await shows(control(base, "combobox", "Colour map"), "/none");
    });

    await t.test("adds and aims a light, and focuses", async () => {
        const panel = await ada.open("Light");
        await control(panel, "combobox", "Add a light").selectOption("Disc");
        await control(panel, "button", "Tungsten, 3200 K").click();
        await control(panel, "textbox", "Height").first().fill("10");
        await page.keyboard.press("Enter");
        await control(panel, "button", "Highlight…").click();
        await stage.click();
        await until("a target", async () => !!(await ada.stored("lights", "Disc", "target")));
        const light = (await ada.stored("lights", "Disc")) as {
            position: Vec3;
            target: Vec3;
            color: string;
        };
        // The camera is 30° round and 15° up from the board's normal.
        const { around, up } = bearingOf(light.position, light.target);
        assertNear([around, up, 100 * light.target[2]], [-30, -15, 0], 1);
        assert.equal(light.color, "#ffbb78");

        const lens = await ada.open("Camera");
        const toTarget = Number(await control(lens, "textbox", "Focus distance").inputValue());
        await control(lens, "button", "Focus on…").click();
        await stage.click();
        await until("a focus", async () => !!(await ada.stored("camera", "focusDistance")));
        const nearer = toTarget - ((await ada.stored("camera", "focusDistance")) as number);
        // The target is 0.25 m behind the board.
        assertNear([nearer], [0.25 / (Math.cos(Math.PI / 6) * Math.cos(Math.PI / 12))], 0.02);
        await control(lens, "textbox", "Focal length").fill("12 mm");
        await page.keyboard.press("Enter");
        await ada.stores(["camera", "fov"], 90);
    });

    await t.test("takes a dropped HDRI and LUT, hiding no other asset", async () => {
        writeFileSync(join(folder, "studio.hdr"), HDRI);
        writeFileSync(join(folder, "plain.cube"), LUT);
        await ada.drop(stage, join(folder, "studio.hdr"), join(folder, "plain.cube"));
        await ada.stores(["environment", "map"], "studio 2");
        await ada.stores(["display", "lut"], "plain");
    });

    await t.test(
        "keeps edits for a new version, dropped as a folder, of 10,000 parts",
        async () => {
            const parts = Array.from({ length: 10_000 }, (_, index) =>
                index ? `bolt ${index}` : "face",
            );
            const [gltf, buffer] = boards("scene", parts, "<b>paint</b>");
            mkdirSync(join(folder, "board v2/data"), { recursive: true });
            writeFileSync(join(folder, "board v2/scene.gltf"), gltf?.buffer ?? "");
            writeFileSync(join(folder, "board v2/data/corners.bin"), buffer?.buffer ?? "");
            await ada.drop(stage, join(folder, "board v2"));
            await page.getByRole("button", { name: "A new version of “board”" }).click();
            await page.getByText("no longer match").first().waitFor();
            assert.equal(await ada.stored(...PAINT, "baseColorTexture", "image"), "balls");

            const panel = await ada.open("Parts");
            await control(panel, "treeitem", "bolt 1").waitFor();
            assert.ok((await panel.getByRole("treeitem").count()) < 60);
            await panel.getByRole("tree").press("End");
            await control(panel, "button", "Hide bolt 9999").click();
            await ada.stores(["nodes"], { "bolt 9999": { visible: false } });
            await panel.getByRole("searchbox").fill("7777 BOLT");
            await control(panel, "button", "Isolate bolt 7777").click();
            await page.getByText("Isolated", { exact: true }).waitFor();
            await control(await ada.open("Camera"), "button", "Focus on…").click();
            await stage.click({
                position: {
                    x: 0.47 * ((await stage.boundingBox())?.width ?? 0),
                    y: 0.47 * ((await stage.boundingBox())?.height ?? 0),
                },
            });
            await page.getByText("There is nothing there").waitFor();
            assert.deepEqual(await ada.stored("nodes"), { "bolt 9999": { visible: false } });
        },
    );

    await t.test("slides under a finger, but not one that scrolls", async () => {
        await page.setViewportSize(PHONE.viewport);
        const panel = await ada.open("Light");
        const slider = control(panel, "slider", "Rotation");
        const [x, y] = await placeIn(slider, 0.2, 0.5);
        await ada.visitor.stroke([x, y, x + 3, y - 80]);
        await until("a scroll", () => panel.evaluate(({ scrollTop }) => scrollTop > 0));
        assert.equal(await slider.getAttribute("aria-valuenow"), "0");
        await ada.visitor.stroke([
            ...(await placeIn(slider, 0.5, 0.5)),
            ...(await placeIn(slider, 0.75, 0.5)),
        ]);
        await ada.stores(["environment", "rotation"], 90);
    });

    await t.test("lets a viewer look, and change nothing that is shared", async (t) => {
        const viewer = await Editor.join(
            t,
            browser,
            { ...PHONE, deviceScaleFactor: 1 },
            await invite("viewer"),
        );
        const before = await ada.stored();
        for (const title of ["Model", "Material", "Light", "Camera", "Inspect"]) {
            const panel = await viewer.open(title);
            await panel.getByText("Viewers can look around").waitFor();
            const live = panel.locator(
                ":is(input, select, [role=switch]):enabled, [aria-disabled=false]",
            );
            const names = await live.evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
            assert.deepEqual(names, title === "Material" ? ["Material"] : [], title);
        }
        await control(await viewer.open("Inspect"), "button", "Normal").click();
        await viewer.page.getByLabel("End: Normal").waitFor();
        await viewer.drop(
            viewer.page.getByRole("img", { name: "The model" }),
            join(folder, "plain.cube"),
        );
        await viewer.page.getByRole("alert").getByText("Viewers can look around").waitFor();
        assert.deepEqual(await ada.stored(), before);
    });
});
