// A designer at a desk, an art director on a tablet and a client on a phone, in one room. Each step
// starts where the one before ended.

import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

import type { View } from "../../clients/web/client";
import type { RoomState } from "../../clients/web/client/rooms";
import { Server } from "./server";
import { LAPTOP, Member, TABLET } from "./studio-member";
import { assertNear, launch, PHONE, until } from "./visitor";
import { Wire } from "./wire";

const CLIENT = "<img src=x> Cy";
const NOTE = "<b>Too dark</b> here & <script>alert(1)</script>";

await test("three people settle on a look", async (t) => {
    const data = await mkdtemp(join(tmpdir(), "studio-"));
    const args = ["--data", data, "--samples", "2"];
    let server = await Server.start(args);
    const browser = await launch();
    const cleanups: (() => unknown)[] = [];
    const scope = { after: (cleanup: () => unknown) => cleanups.unshift(cleanup) };
    t.after(async () => {
        try {
            for (const cleanup of cleanups) await cleanup();
        } finally {
            await browser.close();
            await server.stop();
            await rm(data, { recursive: true });
        }
    });
    const step = async (name: string, body: () => Promise<void>): Promise<void> => {
        let hasPassed = false as boolean;
        await t.test(name, () => body().then(() => void (hasPassed = true)));
        assert.ok(hasPassed, `the steps after "${name}" depend on it`);
    };

    const ada = await Member.arrive(scope, browser, LAPTOP, `${server.url.href}lookdev`);
    await ada.page.getByLabel("Room name").fill("Spring radio");
    await ada.visitor.photograph("studio-start");
    await ada.enter("Ada", "Make the room");
    const id = new URL(ada.page.url()).hash.replace("#room=", "");
    const wire = await Wire.to(scope, server.url);
    const editorLink = (await ada.invite("Editor", "Art")).replace(server.url.href, wire.url.href);
    const viewerLink = await ada.invite("Viewer", "Client");
    const bo = await Member.arrive(scope, browser, TABLET, editorLink);
    const cy = await Member.arrive(scope, browser, PHONE, viewerLink);
    const all = [ada, bo, cy];

    const each = (act: (member: Member) => Promise<unknown>, some = all): Promise<unknown> =>
        Promise.all(some.map(act));
    const stored = async (): Promise<{ view: View; state: RoomState }> =>
        (await fetch(`${server.url.href}v1/rooms/${id}`)).json() as never;
    const display = async (): Promise<[exposure: number, tint: number]> => {
        const { exposure = 0, whiteBalance } = (await stored()).view.display ?? {};
        return [exposure, whiteBalance?.tint ?? 0];
    };
    const atSharedCamera = (member: Member): Promise<void> =>
        until("the shared camera", async () => {
            const { position } = (await stored()).view.camera ?? {};
            const distance = position?.map((x, i) => x - (member.camera?.position[i] ?? NaN));
            return !!distance && Math.hypot(...distance) < 1e-4;
        });
    const photograph = async (name: string): Promise<void> => {
        for (const [index, size] of ["desktop", "tablet", "phone"].entries())
            await all[index]?.visitor.photograph(`studio-${size}-${name}`);
    };

    await step("they join by links, and see who has the final picture", async () => {
        await cy.visitor.photograph("studio-door");
        await bo.enter("Bo", "Join");
        await cy.enter(CLIENT, "Join");
        await each((member) => member.button("3 members here, 3 with the final picture").waitFor());
        assert.equal(new URL(cy.page.url()).hash, `#room=${id}`);
        await photograph("joined");
        await (await ada.open("People")).getByText(CLIENT).waitFor();
        assert.equal(await ada.page.locator("img[src=x]").count(), 0);
        for (const { page } of all)
            assert.ok(await page.evaluate(() => document.body.scrollWidth <= innerWidth));
    });

    await step("they follow the presenter, or look around alone", async () => {
        await ada.drag([0.5, 0.5], [0.45, 0.5]);
        await each(atSharedCamera);
        await ada.finished();
        const shared = (await stored()).view;
        await cy.drag([0.5, 0.5], [0.7, 0.55]);
        await ada.sees("Viewer · looking around");
        await until("Cy's own camera", () => !isDeepStrictEqual(cy.camera, ada.camera));
        assert.deepEqual((await stored()).view, shared);
        await cy.press("Follow Ada");
        await atSharedCamera(cy);
    });

    await step("pointers and selections reach the others", async () => {
        await bo.click([0.5, 0.55]);
        await ada.page.getByLabel("Selections").getByText("Bo:").waitFor();
        const cursor = await ada.page.locator(".cursor", { hasText: "Bo" }).boundingBox();
        assertNear([cursor?.x ?? NaN, cursor?.y ?? NaN], await ada.spot([0.5, 0.55]), 4);
        await ada.page.mouse.move(...(await ada.spot([0.4, 0.4])));
        await cy.page.locator(".cursor", { hasText: "Ada" }).waitFor();
        await photograph("pointing");
        await ada.open("Snapshots");
        await ada.page.getByLabel("Snapshot name").fill("Plain");
        await ada.press("Take");
    });

    await step("edits at once both hold, and undo takes back one's own drag", async () => {
        const [exposure, tint] = [await ada.slider("Exposure"), await bo.slider("Tint")];
        await Promise.all([
            ada.drag([0.45, 0.5], [0.3, 0.5], exposure),
            bo.drag([0.5, 0.5], [0.7, 0.5], tint),
        ]);
        const ends = [exposure, tint].map((slider) => slider.getAttribute("aria-valuenow"));
        const [darker = 0, pinker = 0] = (await Promise.all(ends)).map(Number);
        assert.ok(darker < 0 && pinker > 0);
        await each((member) => member.shows("Exposure", darker));
        await each((member) => member.shows("Tint", pinker));
        await ada.press("Undo");
        await each((member) => member.shows("Exposure", 0));
        assertNear(await display(), [0, pinker], 0.01);
        await ada.page.keyboard.press("Control+Shift+Z");
        await each((member) => member.shows("Exposure", darker));
        await photograph("editing");
    });

    await step("a viewer's edit is refused, with the reason", async () => {
        const before = await stored();
        const slider = await cy.slider("Exposure");
        await cy.drag([0.5, 0.5], [0.9, 0.5], slider);
        assert.equal(await slider.getAttribute("aria-disabled"), "true");
        await cy.page.keyboard.press("Control+Z");
        assert.match((await cy.page.getByRole("alert").textContent()) ?? "", /editor|viewer/i);
        assert.deepEqual((await stored()).view, before.view);
    });

    await step("two snapshots are wiped between", async () => {
        await bo.open("Snapshots");
        await bo.page.getByLabel("Snapshot name").fill("Dusk");
        await bo.press("Take");
        const watchers = process.env.SCREENSHOTS ? [ada, cy] : [cy];
        await each(async (member) => {
            const panel = await member.open("Snapshots");
            await member.press("Compare Plain");
            await member.press("Compare Dusk");
            await panel.getByLabel("Dusk", { exact: true }).locator("img").waitFor();
            await member.page.locator(".side[aria-busy=false]").nth(1).waitFor();
            await member.page.getByAltText("Dusk").waitFor();
        }, watchers);
        const brightness = (name: string): Promise<number> =>
            cy.page.getByAltText(name).evaluate(async (image: HTMLImageElement) => {
                await image.decode();
                const context = document.createElement("canvas").getContext("2d");
                context?.drawImage(image, 0, 0, 32, 32);
                return context?.getImageData(12, 12, 8, 8).data.reduce((a, b) => a + b, 0) ?? NaN;
            });
        assert.ok((await brightness("Dusk")) < 0.9 * (await brightness("Plain")));
        await cy.drag([0.5, 0.5], [0.4, 0.5]);
        assert.equal(await cy.page.getByLabel("Wipe").getAttribute("aria-valuenow"), "40");
        await photograph("wipe");
        await each((member) => member.press("Done"), watchers);
    });

    await step("a viewer's note is pinned, brings back its view, and is exported", async () => {
        await cy.drag([0.5, 0.5], [0.4, 0.5]);
        await cy.button("Follow Ada").waitFor();
        await cy.finished();
        const written = cy.camera?.position ?? [];
        await cy.press("Pin a note");
        await cy.click([0.5, 0.55]);
        await cy.page.getByLabel("Note", { exact: true }).fill(NOTE);
        const [exposure] = await display();
        await (await ada.slider("Exposure")).press("End");
        await until("an edit while Cy types", async () => (await display())[0] > 0);
        await cy.shows("Exposure", (await display())[0]);
        await cy.open("Notes");
        await cy.press("Post");
        await ada.button("Note 1").waitFor();
        const [note] = Object.values((await stored()).state.notes);
        assert.equal(note?.view.display?.exposure, exposure);
        await ada.press("Note 1");
        await ada.page.getByAltText("When the note was written").waitFor();
        assert.equal(await ada.page.getByLabel("Wipe").getAttribute("aria-valuenow"), "100");
        await ada.visitor.photograph("studio-desktop-older-note");
        await ada.press("Done");
        await ada.press("Undo");
        await ada.shows("Exposure", exposure);
        await ada.press("Note 1");
        await until("the note's camera", () => !isDeepStrictEqual(ada.camera, bo.camera));
        assertNear(ada.camera?.position ?? [], written, 1e-4);
        const pin = await ada.button("Note 1").boundingBox();
        assertNear([pin?.x ?? NaN, (pin?.y ?? NaN) + 26], await ada.spot([0.5, 0.55]), 4);
        assert.equal(await ada.page.locator(".note .prose").textContent(), NOTE);
        await photograph("note");
        const { name, bytes } = await ada.download("Export");
        assert.equal(name, "Spring radio - notes.html");
        const exported = await ada.page.evaluate((html) => {
            const { body, images } = new DOMParser().parseFromString(html, "text/html");
            return { text: body.textContent ?? "", pictures: images.length };
        }, bytes.toString());
        assert.ok(exported.text.includes(NOTE) && exported.text.includes(CLIENT));
        assert.equal(exported.pictures, 1);
        assert.equal(await ada.page.getByLabel("Wipe").count(), 0);
        await ada.press("Back to presenting");
        await cy.press("Follow Ada");
    });

    await step("a note is edited by its author, and resolved by an editor", async () => {
        await cy.choose("Actions for note 1", "Edit");
        await cy.page.locator(".note").getByLabel("Note", { exact: true }).fill("Better now");
        await cy.press("Save");
        await ada.sees("Better now");
        await ada.press("Resolved");
        await cy.button("Note 1").waitFor({ state: "detached" });
    });

    await step("an edit made on a dropped connection arrives once it is back", async () => {
        const [slider, [exposure]] = [await bo.slider("Tint"), await display()];
        wire.isDown = true;
        wire.cut();
        await bo.sees("Reconnecting…");
        await bo.drag([0.7, 0.5], [0.25, 0.5], slider);
        const greener = Number(await slider.getAttribute("aria-valuenow"));
        await bo.sees("1 change will be sent");
        await bo.visitor.photograph("studio-tablet-offline");
        wire.isDown = false;
        await ada.shows("Tint", greener);
        assert.ok(greener < 0);
        assertNear(await display(), [exposure, greener], 0.01);
    });

    await step("after a restart everything is there, undo too", async () => {
        const before = await stored();
        await server.stop();
        await each((member) => member.sees("Reconnecting…"));
        server = await Server.start(args, server.url.port);
        await each((member) => member.button("3 members here, 3 with the final picture").waitFor());
        const after = await stored();
        assert.deepEqual(after.view, before.view);
        for (const part of ["members", "snapshots", "notes"] as const)
            assert.deepEqual(after.state[part], before.state[part]);
        await bo.press("Undo");
        await until("Bo's first tint", async () => (await display())[1] > 0);
    });

    await step("when the presenter leaves, another presents", async () => {
        await ada.page.goto("about:blank");
        await bo.sees(/^You are presenting$/);
        await cy.sees("Following Bo");
        const before = (await stored()).view.camera;
        await bo.drag([0.5, 0.5], [0.6, 0.5]);
        await until("a move", async () => !isDeepStrictEqual((await stored()).view.camera, before));
        await atSharedCamera(cy);
        await ada.page.goBack();
        await ada.sees("Following Bo");
        assert.equal(Object.keys((await stored()).state.members).length, 3);
    });

    await step("an approved snapshot locks the room, and is taken away", async () => {
        await ada.open("Snapshots");
        await ada.choose("Actions for Plain", "Approve and lock");
        await ada.press("Approve and lock");
        await each((member) => member.sees("Approved: Plain"));
        await bo.shows("Exposure", 0);
        assert.equal(await (await bo.slider("Exposure")).getAttribute("aria-disabled"), "true");
        await photograph("locked");
        await ada.press("Download");
        await ada.visitor.photograph("studio-download");
        const json = await ada.download(".json");
        assert.equal(json.name, "Spring radio - Plain.json");
        const { snapshots, locked = "" } = (await stored()).state;
        assert.deepEqual(JSON.parse(json.bytes.toString()), snapshots[locked]?.view);
        assert.equal((await ada.download(".glb")).bytes.toString("latin1", 0, 4), "glTF");
        await ada.press("Close");
    });

    await step("the owner unlocks, restores a snapshot, and hands over presenting", async () => {
        await ada.press("Unlock");
        await ada.choose("Actions for Dusk", "Restore");
        await until("Dusk's exposure", async () => (await display())[0] < 0);
        await ada.open("People");
        await ada.choose(`Actions for ${CLIENT}`, "Hand over presenting");
        await cy.sees(/^You are presenting$/);
        await bo.sees(`Following ${CLIENT}`);
    });

    await step("an ejected member and a revoked link are shown out", async () => {
        await ada.open("People");
        await ada.choose(`Actions for ${CLIENT}`, "Remove");
        await ada.press("Remove");
        await cy.sees("You were removed");
        await cy.page.goto(viewerLink);
        await cy.press("Join");
        await cy.sees("This link no longer lets you in");
        await cy.visitor.photograph("studio-refused");
        await ada.press("Invite");
        await ada.press("Revoke", ada.dialog.getByRole("listitem").filter({ hasText: "Art" }));
        await ada.press("Revoke", ada.dialog);
        await bo.sees("Your link was revoked");
        await ada.press("Close");
    });

    await step("the probe, the region and lossless frames are one's own", async () => {
        const before = (await stored()).view;
        await ada.press("Render a region");
        await ada.drag([0.3, 0.3], [0.7, 0.7]);
        await ada.press("Probe a pixel");
        await ada.page.mouse.move(...(await ada.spot([0.1, 0.9])));
        await ada.sees("Not rendered");
        await ada.page.mouse.move(...(await ada.spot([0.5, 0.55])));
        await ada.sees(/Luminance\s*\d\.\d{4}/);
        await ada.visitor.photograph("studio-desktop-probe");
        await ada.page.keyboard.press("Escape");
        await ada.press("End: Region");
        await ada.choose("Picture options", "Lossless final picture");
        await ada.sees("Final, lossless");
        assert.deepEqual((await stored()).view, before);
    });
});
