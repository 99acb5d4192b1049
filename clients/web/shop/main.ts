// The shop page. It uses only what any page can: the element and the client library.

import { Client } from "../client";
import { root, token } from "./arrival";
import { offerCatalog } from "./catalog";
import { box, button, make } from "./dom";
import { download } from "./download";
import { finish } from "./finish";
import type { Model } from "./model";
import { codeOf, messageOf, notify, refusalOf } from "./notice";
import { options } from "./options";
import { personalise } from "./personalise";
import { sharing } from "./share";
import type { Shop } from "./shop";
import { stage } from "./stage";
import { summary } from "./summary";
import { variants } from "./variants";

const SECTIONS = [summary, stage, options, variants, finish, personalise, sharing, download];
const CARRIED = { scene: "scene", link: "link", saver: "data-saver" };

const client = new Client(root, { token });
const viewer = make("pathcast-viewer", { id: "viewer", token });
let built: { of: string; life: AbortController } | undefined;
let updates: (() => void)[] = [];

function enter(state: "waiting" | "product" | "trouble"): void {
    for (const id of ["waiting", "product", "trouble"]) box(id).hidden = id !== state;
    box("tools").hidden = state !== "product";
    document.body.dataset.state = state;
}

function fail(cause: unknown): void {
    built?.life.abort();
    [built, updates] = [undefined, []];
    const refusal = refusalOf(cause);
    box("trouble-title").textContent = refusal?.title ?? "This product cannot be shown";
    box("cause").textContent = refusal?.text ?? messageOf(cause);
    // Only another link can help.
    box("remedies").hidden = codeOf(cause) === "unauthorized";
    box("cameras").hidden = true;
    enter("trouble");
}

function update(): void {
    for (const each of updates) each();
}

const edit: Shop["edit"] = (patch) => {
    viewer.patch(patch).then(update, update); // a refusal is also an error event
    update();
};

/** Builds the sections when the product arrives, and again if it changes on the server. */
async function build(): Promise<void> {
    const { product, access } = viewer;
    const { scene } = viewer.currentView;
    const of = JSON.stringify([product, access?.rights, access?.maxSize]);
    if (!product || !access || !scene || built?.of === of) {
        update();
        return;
    }
    built?.life.abort();
    built = { of, life: new AbortController() };
    const { signal } = built.life;
    const model = (await client.scene(scene)) as Model;
    if (signal.aborted) return;
    updates = SECTIONS.map((section) => section({ viewer, access, product, model, signal, edit }));
    update();
    enter("product");
    const described = await client.describe({ scene }, [1, 1]).catch(() => undefined);
    box("no-gpu").hidden = !described?.device.cpu;
}

async function browse(): Promise<void> {
    offerCatalog(await client.sceneNames(), () => viewer.currentView.scene);
}

const query = new URLSearchParams(location.search);
for (const [parameter, attribute] of Object.entries(CARRIED)) {
    const value = query.get(parameter);
    if (value !== null) viewer.setAttribute(attribute, value);
}
viewer.addEventListener("options-change", () => void build().catch(fail));
viewer.addEventListener("load", () => void build().catch(fail));
viewer.addEventListener("error", ({ detail }) => {
    const isShutOut = viewer.state === "error" && refusalOf(detail.sourceError);
    if (detail.type === "loadfailure" || isShutOut) fail(detail.sourceError);
    else if (detail.type !== "unreachable") notify(detail.sourceError);
    update();
});
button("retry").onclick = () => {
    enter("waiting");
    viewer.retry();
    browse().catch(() => undefined);
};

enter("waiting");
box("stage").prepend(viewer);
// If the server is away, the element says so.
browse().catch(() => undefined);
