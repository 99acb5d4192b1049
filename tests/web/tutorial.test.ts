// Follows docs/tutorial.md step by step, with its code as written. Only the ports differ, and two
// commands: the model comes from the test data, and deploy/quickstart is the binary under test.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { promisify } from "node:util";

import type { PathcastViewer } from "../../clients/web/element";
import { freePort } from "./browsers-driver";
import { dataPath } from "./server";
import { LIME_PNG } from "./shop-stock";
import { Shopper } from "./shop-visitor";
import { launch, until } from "./visitor";

const MODEL = dataPath("models/products/GlamVelvetSofa.glb");
const SERVERS = /deploy\/quickstart|python3/;
const SMALL = { viewport: { width: 352, height: 640 } };

class Reader {
    readonly folder = mkdtempSync(join(tmpdir(), "pathcast-tutorial-"));
    private readonly steps: string[];
    private readonly running: (() => Promise<unknown>)[] = [];

    constructor(serverPort: number, sitePort: number) {
        this.steps = readFileSync("docs/tutorial.md", "utf8")
            .replace(/\b(8080|3000)\b/g, (port) => String(port === "8080" ? serverPort : sitePort))
            .split(/^## \d\. /m);
        const curl = execFileSync("sh", ["-c", "command -v curl"]).toString().trim();
        this.addCommand(
            "deploy/quickstart",
            `exec "$PATHCAST" serve "$@" --listen 127.0.0.1:${serverPort} --samples 2 --data data`,
        );
        this.addCommand("build/pathcast", `exec "$PATHCAST" "$@" --data data`);
        this.addCommand(
            "bin/curl",
            `case "$4" in https://*/GlamVelvetSofa.glb) exec cp "${MODEL ?? ""}" "$3";; esac\n` +
                `exec ${curl} --noproxy '*' "$@"`,
        );
    }

    get stepCount(): number {
        return this.steps.length - 1;
    }

    /** Runs the step's commands, and saves its files where the line above each says. */
    async follow(step: number): Promise<void> {
        const blocks = [...(this.steps[step] ?? "").matchAll(/(.*)\n\n```(\w+)\n([^]*?)```/g)];
        assert.ok(blocks.length > 0);
        for (const [, lead = "", language, code = ""] of blocks) {
            if (language === "sh") {
                await this.run(code);
                continue;
            }
            const verbs = /(Save as|Add to the end of|Change the tag in) `(.+)`(?: to)?:$/;
            const [, verb, name = ""] = verbs.exec(lead) ?? [];
            assert.ok(verb, `no file is named in: ${lead}`);
            const path = join(this.folder, name);
            if (verb === "Change the tag in")
                writeFileSync(
                    path,
                    readFileSync(path, "utf8").replace(/<pathcast-viewer .*/, code),
                );
            else writeFileSync(path, code, { flag: verb === "Save as" ? "w" : "a" });
        }
    }

    async stopServers(): Promise<void> {
        await Promise.all(this.running.splice(0).map((stop) => stop()));
    }

    async leave(): Promise<void> {
        await this.stopServers();
        rmSync(this.folder, { recursive: true, maxRetries: 10 });
    }

    private addCommand(path: string, script: string): void {
        mkdirSync(join(this.folder, path, ".."));
        writeFileSync(join(this.folder, path), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    }

    private async run(code: string): Promise<void> {
        const PATH = `${this.folder}/bin:${process.env.PATH ?? ""}`;
        const options = { cwd: this.folder, env: { ...process.env, PATH, PYTHONUNBUFFERED: "1" } };
        if (!SERVERS.test(code)) {
            await promisify(execFile)("bash", ["-ec", code], options);
            return;
        }
        const child = spawn("bash", ["-ec", code], { ...options, detached: true });
        let log = "";
        child.stderr.on("data", (text: Buffer) => (log += text.toString()));
        const closed = once(child, "close");
        this.running.push(() => {
            if (child.pid && child.exitCode === null) process.kill(-child.pid);
            return closed;
        });
        // Both servers print their address once they listen.
        await Promise.race([once(child.stdout, "data"), closed]);
        assert.equal(child.exitCode, null, log);
    }
}

async function followTutorial(t: TestContext): Promise<void> {
    const [serverPort, sitePort] = [await freePort(), await freePort()];
    const reader = new Reader(serverPort, sitePort);
    const browser = await launch();
    t.after(() => browser.close());
    t.after(() => reader.leave());
    assert.equal(reader.stepCount, 7);

    await reader.follow(1);
    await reader.follow(2);
    const shopper = await Shopper.arrive(t, browser, SMALL, `http://127.0.0.1:${sitePort}/`);
    const { page } = shopper;
    assert.ok((await shopper.coverage("blue")) > 0.03, "the sofa is navy");

    await reader.follow(3);
    await until("the product file", async () => {
        const response = await fetch(`http://127.0.0.1:${serverPort}/v1/scenes/GlamVelvetSofa`);
        return (await response.text()).includes("Glam velvet sofa");
    });
    await reader.follow(4);
    await reader.follow(5);
    await page.reload();
    await page.getByText("NV-BK: €1290").waitFor();
    await page.getByLabel("Seat").waitFor();
    await page.getByLabel("Brass").check();
    assert.ok(await page.getByLabel("Champagne").isDisabled());
    await page.getByLabel("Pale pink").check();
    await page.getByText("PK-BR: €1470").waitFor();
    assert.equal(await shopper.coverage("blue"), 0);

    await page.getByLabel("Your monogram").setInputFiles(LIME_PNG);
    await until("the monogram", async () => (await shopper.coverage("green")) > 0.001);
    await page.getByRole("button", { name: "Share" }).click();
    const link = (await page.locator("#link[href]").getAttribute("href")) ?? "";
    const friend = await Shopper.arrive(t, browser, SMALL, link);
    await friend.page.getByText("PK-BR: €1470").waitFor();
    assert.ok((await friend.coverage("green")) > 0.001);

    await shopper.visitor.photograph("tutorial");

    await reader.follow(6);
    assert.equal(readFileSync(join(reader.folder, "basket.jpg")).readUInt16BE(), 0xffd8);

    await Promise.all([page.goto("about:blank"), friend.page.goto("about:blank")]);
    await reader.stopServers();
    await reader.follow(7);
    assert.equal(
        (await fetch(`http://127.0.0.1:${serverPort}/v1/scenes/GlamVelvetSofa`)).status,
        401,
    );
    await page.goto(link);
    await page.getByText("PK-BR: €1470").waitFor();
    assert.ok((await shopper.coverage("green")) > 0.001);
    const access = await page
        .locator("pathcast-viewer")
        .evaluate((it: PathcastViewer) => it.access);
    assert.deepEqual([access?.proof, access?.rights], ["token", ["links", "upload:picture"]]);
}

await test("the tutorial's code runs as written", { skip: !MODEL }, followTutorial);
