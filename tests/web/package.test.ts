// The npm package, as someone who installs it meets it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { Server } from "./server";

const USE = `
import { PathcastError, type AvailableGroup } from "@pathcast/viewer";
import { Client, type Frame } from "@pathcast/viewer/client";

const viewer = document.querySelector("pathcast-viewer")!;
viewer.cameraOrbit = "30deg 75deg 105%";
viewer.options = { fabric: "navy" };
viewer.addEventListener("options-change", ({ detail }) => detail.choices.fabric?.data?.sku);
viewer.addEventListener("error", ({ detail }) => detail.sourceError instanceof PathcastError);
viewer.addEventListener("click", ({ clientX, clientY }) => viewer.pick(clientX, clientY));
document.body.append(viewer);
export const groups: AvailableGroup[] = viewer.availableOptions;
const session = await new Client("http://localhost").open({ scene: "sofa" }, [64, 48]);
export const frame: Frame = await session.patch({ materials: { oak: { roughness: 1 } }, camera: null });
// @ts-expect-error: there is no such field
await viewer.patch({ camera: { postion: [0, 0, 1] } });
// @ts-expect-error: it is a number
viewer.exposure = "bright";
`;

const folder = mkdtempSync(join(tmpdir(), "pathcast-package-"));

function run(program: string, ...args: string[]): string {
    try {
        return execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });
    } catch (cause) {
        const { stdout, stderr } = cause as { stdout: string; stderr: string };
        assert.fail(`${program} failed:\n${stdout}${stderr}`);
    }
}

await test("it packs and installs outside the checkout, at the server's version", () => {
    writeFileSync(join(folder, "package.json"), `{"type": "module"}`);
    run("npm", "pack", "--offline", resolve("clients/web"));
    const file = readdirSync(folder).find((name) => name.endsWith(".tgz")) ?? assert.fail();
    run("npm", "install", "--offline", "--no-audit", "--no-fund", file, resolve("node_modules/ws"));
    const version =
        run(process.env.PATHCAST ?? "", "--version")
            .trim()
            .split(" ")[1] ?? "";
    assert.equal(file, `pathcast-viewer-${version}.tgz`);
    run("node", "--input-type=module", "--eval", `import "@pathcast/viewer"`);
});

await test("its types take right uses and refuse wrong ones", () => {
    writeFileSync(join(folder, "use.ts"), USE);
    const options = ["--strict", "--noEmit", "--target", "es2022", "--module", "nodenext"];
    run(resolve("node_modules/.bin/tsc"), ...options, "--skipDefaultLibCheck", "use.ts");
});

await test("it passes the protocol's vectors", () => {
    const options = ["--bundle", "--packages=external", "--platform=node", "--format=esm"];
    run(
        "esbuild",
        resolve("tests/web/vectors.ts"),
        ...options,
        "--tsconfig=package.json",
        "--outfile=vectors.js",
    );
    assert.match(
        readFileSync(join(folder, "vectors.js"), "utf8"),
        /from "@pathcast\/viewer\/client"/,
    );
    assert.match(run("node", "vectors.js", resolve("protocol/vectors")), /^\d\d+ vectors passed/);
});

await test("the manual's example runs in Node, and a failure names its cause", async (t) => {
    const server = await Server.start(["--samples", "1", "--data", join(folder, "data")]);
    t.after(() => server.stop());
    const [, example = ""] = /```js\n(.*?)```/s.exec(readFileSync("docs/client.md", "utf8")) ?? [];
    const script = `${example.replace("http://127.0.0.1:8080", server.url.href)}
        const codeOf = (promise) => promise.catch(({ code }) => code);
        console.log(await codeOf(client.open({ scene: "nothing" }, [16, 16])));
        console.log(await codeOf(client.still({ variant: "nothing" }, [16, 16])));
        const lights = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [i, { intensity: 0 }]));
        console.log((await client.pick({ lights }, [16, 16], [0.5, 0.5])).normal.length);`;
    writeFileSync(join(folder, "example.js"), script);
    assert.equal(run("node", "example.js"), "not_found\nnot_found\n3\n");
    assert.deepEqual([...readFileSync(join(folder, "dark.jpg")).subarray(0, 2)], [0xff, 0xd8]);
    await server.stop();
    assert.throws(() => run("node", "example.js"), /PathcastError: cannot reach/);
});

rmSync(folder, { recursive: true });
