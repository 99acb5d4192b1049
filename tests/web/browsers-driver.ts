// Debian's Firefox and WebKitGTK, which Playwright cannot drive. Both take WebDriver's commands:
// WebKit over HTTP, and Firefox, for which Debian has no geckodriver, over Marionette.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";

import { until } from "./visitor";

/** By Marionette's name, the path under the session in W3C WebDriver. */
const COMMANDS = {
    Navigate: "POST url",
    Back: "POST back",
    ExecuteScript: "POST execute/sync",
    PerformActions: "POST actions",
    SetWindowRect: "POST window/rect",
    TakeScreenshot: "GET screenshot",
};

const FIREFOX_PREFERENCES = {
    "marionette.port": 0,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
    "network.dns.forceResolve": "127.0.0.1", // so that its own services stay on this machine
    "dom.ipc.processPrelaunch.enabled": false, // spare processes and pages only cost CPU
    "browser.newtab.preload": false,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": false,
};

export type Driver = (command: keyof typeof COMMANDS, parameters?: object) => Promise<unknown>;

/** Starts a program with a home of its own. It and its children end with the test. */
function start(t: TestContext, home: string, command: string, args: string[]): void {
    const env = {
        PATH: process.env.PATH,
        HOME: home,
        TMPDIR: home,
        WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    };
    const child = spawn(command, args, { env, stdio: "ignore", detached: true });
    const exit = once(child, "exit");
    t.after(async () => {
        if (child.pid && child.exitCode === null) process.kill(-child.pid);
        await exit;
        rmSync(home, { recursive: true, force: true, maxRetries: 10 });
    });
}

/** Marionette's packets are a length, a colon and JSON. */
async function* packets(chunks: AsyncIterable<Buffer>): AsyncGenerator<unknown, undefined> {
    let rest = Buffer.alloc(0);
    for await (const chunk of chunks) {
        rest = Buffer.concat([rest, chunk]);
        for (let start; (start = rest.indexOf(":") + 1) > 0; ) {
            const end = start + parseInt(rest.toString("ascii", 0, start));
            if (rest.length < end) break;
            yield JSON.parse(rest.toString("utf8", start, end));
            rest = rest.subarray(end);
        }
    }
}

export async function firefox(t: TestContext): Promise<Driver> {
    const home = mkdtempSync(join(tmpdir(), "pathcast-firefox-"));
    const lines = Object.entries({ ...FIREFOX_PREFERENCES, "browser.download.dir": home }).map(
        (entry) => `user_pref(${JSON.stringify(entry).slice(1, -1)});\n`,
    );
    writeFileSync(join(home, "user.js"), lines.join(""));
    start(t, home, "firefox-esr", ["--headless", "--marionette", "--profile", home]);
    const portFile = join(home, "MarionetteActivePort");
    const port = (): number => (existsSync(portFile) ? +readFileSync(portFile, "ascii") : 0);
    await until("Firefox", () => port() > 0);

    const socket = connect(port(), "127.0.0.1");
    const replies = packets(socket);
    const send = async (command: string, parameters = {}): Promise<unknown> => {
        const packet = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
        socket.write(`${Buffer.byteLength(packet)}:${packet}`);
        const [, , error, result] = (await replies.next()).value as [1, 1, object?, { value?: 0 }?];
        assert.ok(!error, JSON.stringify(error));
        return result?.value;
    };
    await replies.next(); // its greeting
    await send("NewSession");
    return send;
}

export async function freePort(): Promise<number> {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    await once(server.close(), "close");
    return port;
}

export async function webkit(t: TestContext): Promise<Driver> {
    const port = await freePort();
    const home = mkdtempSync(join(tmpdir(), "pathcast-webkit-"));
    const screen = ["--auto-servernum", "--server-args=-screen 0 1400x1000x24"];
    start(t, home, "xvfb-run", [...screen, "WebKitWebDriver", `--port=${port}`]);
    const request = async (method = "", path = "", parameters = {}): Promise<unknown> => {
        const body = method === "POST" ? JSON.stringify(parameters) : null;
        const response = await fetch(`http://127.0.0.1:${port}/${path}`, { method, body });
        const { value } = (await response.json()) as { value: unknown };
        assert.ok(response.ok, JSON.stringify(value));
        return value;
    };
    await until("WebKit", () => request("GET", "status").then(Boolean, () => false));
    const opened = await request("POST", "session", { capabilities: {} });
    const session = `session/${(opened as { sessionId: string }).sessionId}`;
    return (command, parameters) => {
        const [method, path = ""] = COMMANDS[command].split(" ");
        return request(method, `${session}/${path}`, parameters);
    };
}
