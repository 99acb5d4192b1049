// One scene in one element, from when its description has arrived until another takes its place.

import type { Access } from "../client/access.js";
import type { Client, Description } from "../client/client.js";
import { optional } from "../client/deferred.js";
import { changesLook } from "../client/edits.js";
import { PathcastError } from "../client/error.js";
import { canonical, difference, merge } from "../client/merge.js";
import { availableOptions, isEditable, optionsFault, resolveOptions } from "../client/product.js";
import type { AvailableGroup, Scene } from "../client/product.js";
import type { Options, Patch, Size, View } from "../client/protocol.js";
import { persist } from "../client/retry.js";
import { LOOKS, type Attributes } from "./attributes.js";
import { patched, selectedBy, stillOffered } from "./choices.js";
import { Feed, withoutHotspots, type FeedListener } from "./feed.js";
import { openLink } from "./links.js";
import { Lookout } from "./lookout.js";
import { DATA_SAVER, PIXEL_BUDGETS, pictureSize } from "./resolution.js";
import type { Screen } from "./screen.js";
import { Steering, type ChangeSource, type Stand } from "./steering.js";
import { Turntable } from "./turntable.js";
import { ANGLE, readTerms, type Units } from "./units.js";

/** What a visit needs from the server before it can begin. */
export interface Opening {
    client: Client;
    access: Access;
    scene: Scene;
    /** The `view` attribute, with the scene's name. */
    base: View;
    description: Description;
    linked?: View;
}

export interface VisitListener extends Pick<FeedListener, "show" | "updated" | "failed"> {
    report(type: "refused" | "render" | "attribute", cause: unknown): void;
    moved(source: ChangeSource): void;
}

const SPIN: Units = { ...ANGLE, "%": Math.PI / 3200 };
const RESHAPE_WAIT_MS = 100;

/** Equal for as long as the visitor may do the same. */
export function rightsOf(access: Access): string {
    return canonical({ ...access, expiresInMs: 0 });
}

export async function fetchOpening(
    client: Client,
    attributes: Attributes,
    view: View,
    box: Size,
): Promise<Opening> {
    const asking = optional(client.access());
    const size = pictureSize(box, 1, PIXEL_BUDGETS.gpu);
    // Few tokens allow less than the element's size, so the first picture does not wait to hear.
    const opening = await fetchAtSize(client, attributes, view, size).catch(
        async (cause: unknown) => {
            const { maxSize } = await asking;
            if (!maxSize || maxSize >= Math.max(...size)) throw cause;
            return fetchAtSize(client, attributes, view, pictureSize(size, 1, Infinity, maxSize));
        },
    );
    return { ...opening, access: await asking };
}

async function fetchAtSize(
    client: Client,
    { scene, link }: Attributes,
    view: View,
    size: Size,
): Promise<Omit<Opening, "access">> {
    const linked = link ? await openLink(client, link, size) : undefined;
    const name = linked?.scene ?? (scene || view.scene) ?? (await client.sceneNames())[0] ?? "";
    const base = { ...view, scene: name };
    const [description, described] = await Promise.all([
        client.describe(base, size),
        client.scene(name),
    ]);
    return { client, scene: described, base, description, linked };
}

export class Visit {
    readonly client: Client;
    readonly feed: Feed;
    readonly steering: Steering;
    readonly turntable: Turntable;
    scene: Scene;
    access: Access;

    private base: View;
    /** The view as the page's attributes first gave it. */
    private declared: View = {};
    private readonly lookout = new Lookout(() => void this.reread());
    private readonly hasGpu: boolean;
    private readonly linked?: View;
    /** The choices that `variant-name` made. */
    private byVariant: Options = {};
    private slotted: View["hotspots"] = {};
    /** The one that `access` tells of. */
    private token?: string;
    private isOver = false;
    private cameraRequests = 0;
    private reshapeTimer?: number;
    private reframing?: AbortController;

    constructor(
        private readonly element: HTMLElement & Attributes,
        private readonly screen: Screen,
        { client, access, scene, base, description, linked }: Opening,
        private readonly listener: VisitListener,
    ) {
        this.client = client;
        this.access = access;
        this.token = client.pass.token;
        this.scene = scene;
        this.base = patched(scene.product, {}, base);
        this.linked = linked && patched(scene.product, {}, linked);
        this.hasGpu = !description.device.cpu;
        this.feed = new Feed(client, { view: this.base, size: this.size() }, description, {
            ...listener,
            updated: () => {
                this.noteToken();
                listener.updated();
            },
            report: (type, error) => {
                listener.report(type, error);
                // The page may be offering what has just been withdrawn.
                if (type === "refused") void this.reread();
            },
            assetsChanged: () => void this.reread().then(() => this.reframe()),
            outdated: () => this.reread(true),
            resolved: (view, options) => this.noteOptions(view, options),
        });
        const home = { asked: base.camera, placed: description.camera };
        this.steering = new Steering(this.feed, this, home);
        this.turntable = new Turntable(this.feed, this.steering);
    }

    get view(): View {
        return this.feed.edits.wanted.view;
    }

    get options(): Options {
        return resolveOptions(this.scene.product, this.view.options);
    }

    /** With swatches that an `<img>` can load. */
    get availableOptions(): AvailableGroup[] {
        const groups = availableOptions(this.scene.product, this.options);
        for (const choice of groups.flatMap(({ choices }) => choices))
            if (choice.swatch?.url)
                choice.swatch = { ...choice.swatch, url: this.client.withToken(choice.swatch.url) };
        return groups;
    }

    /** Whether what is on screen is of other choices. A poster is taken to be of the page's own. */
    get isStale(): boolean {
        if (this.feed.shown) return this.feed.edits.isStale;
        return changesLook({ view: difference(this.declared, this.view) ?? {} });
    }

    get decayMs(): number {
        return this.element.interpolationDecay;
    }

    /** Applies the attributes, and then a view that replaces them all, if there is one. */
    start(recalled = this.linked): void {
        for (const name of LOOKS.keys()) if (this.element.hasAttribute(name)) this.applyLook(name);
        void this.steering.goHome();
        this.declared = this.view;
        if (recalled) this.restore(recalled);
        this.gatherHotspots();
        this.resize();
    }

    end(error: PathcastError): void {
        this.isOver = true;
        this.lookout.set(false);
        clearTimeout(this.reshapeTimer);
        this.reframing?.abort();
        this.feed.end(error);
        this.turntable.set();
        this.steering.release();
    }

    patch(patch: Patch<View>): Promise<void> {
        const next = patched(this.scene.product, this.view, patch);
        const chooses = "options" in patch || "variant" in patch;
        let fault = chooses ? optionsFault(this.scene.product, next.options) : undefined;
        if (next.scene !== this.base.scene) fault = "scene: set the element's attribute instead";
        if (fault) {
            const error = new PathcastError("invalid", fault);
            this.listener.report("refused", error);
            return optional(Promise.reject(error));
        }
        // Numbers from an earlier drag would override those of a named camera.
        if (patch.camera?.name) next.camera = merge({}, patch.camera);
        if ("camera" in patch) this.steering.release();
        const view = difference(this.view, next);
        if (view) return this.feed.want({ view });
        this.updated();
        return this.feed.edits.whenShown();
    }

    async showCamera(name: string): Promise<void> {
        const turn = ++this.cameraRequests;
        const stand = await this.stand({ name });
        if (turn === this.cameraRequests) await this.steering.goTo(stand);
    }

    attributeChanged(name: string): void {
        if (LOOKS.has(name)) this.applyLook(name);
        else if (name === "auto-rotate") this.turntable.rewind();
        else if (name === "disable-hotspots") this.gatherHotspots();
        else if (name === "max-pixels" || name === "data-saver") this.resize();
        else this.steering.attributeChanged(name);
    }

    /** The `view` attribute has changed. */
    rebase(view: View): void {
        const base = patched(this.scene.product, {}, { ...view, scene: this.base.scene });
        const { camera, ...look } = difference(this.base, base) ?? {};
        this.base = base;
        void this.patch(look);
        if (camera !== undefined) void this.reframe().then(() => this.steering.goHome());
    }

    resize(): void {
        const [size, before] = [this.size(), this.feed.edits.wanted.size];
        this.feed.maxBytesPerSecond = this.savesData() ? DATA_SAVER.maxBytesPerSecond : 0;
        if (canonical(size) === canonical(before)) return;
        void this.feed.want({ size });
        clearTimeout(this.reshapeTimer);
        this.reshapeTimer = window.setTimeout(() => void this.reframe(), RESHAPE_WAIT_MS);
    }

    gatherHotspots(): void {
        const dots = this.element.disableHotspots ? [] : this.scene.product.hotspots;
        const { hotspots } = this.screen;
        const points = hotspots.gather(dots, (cause) => this.listener.report("attribute", cause));
        const maySend =
            this.access.role !== "shopper" || isEditable(this.scene.product, "hotspots");
        const slotted = maySend ? points : {};
        hotspots.unsent = maySend ? {} : points;
        const changes = Object.entries(difference(this.slotted ?? {}, slotted) ?? {});
        this.slotted = slotted;
        // One at a time, so that a refusal costs only the one at fault.
        for (const [name, change] of changes) void this.patch({ hotspots: { [name]: change } });
        this.listener.updated();
    }

    /** While the element can be seen, it keeps its product fresh, and turns if it is to. */
    setSeen(isSeen: boolean): void {
        this.lookout.set(isSeen, this.element.cameraControls);
        if (!isSeen || !this.element.autoRotate || !this.feed.shown) {
            this.turntable.set();
            return;
        }
        const [radiansPerSecond = Math.PI / 32] = this.terms("rotation-per-second", [SPIN]);
        this.turntable.set({ delayMs: this.element.autoRotateDelay, radiansPerSecond });
    }

    terms(name: string, units: Units[]): (number | undefined)[] {
        try {
            return readTerms(name, this.element.getAttribute(name), units);
        } catch (cause) {
            this.listener.report("attribute", cause);
            return [];
        }
    }

    moved(source: ChangeSource): void {
        this.listener.moved(source);
    }

    updated(): void {
        this.listener.updated();
    }

    /** What a link or a download should hold. */
    portableView(): View {
        return withoutHotspots(this.view);
    }

    /** Another token may give other rights. */
    noteToken(): void {
        const { token } = this.client.pass;
        if (token === this.token || this.isOver) return;
        this.token = token;
        void this.reread();
    }

    private noteOptions(view: View, options: Options): void {
        // Without a stream, an unexpected default is the only sign that the product has changed.
        const expected = resolveOptions(this.scene.product, view.options);
        if (difference(expected, options)) void this.reread();
    }

    private applyLook(name: string): void {
        try {
            const patch = LOOKS.get(name)?.(this.element.getAttribute(name), this.element) ?? {};
            if (name === "variant-name") this.takeBackChoices(patch);
            // An attribute that is taken away uncovers what `view` says.
            const uncovered = difference(this.view, merge(this.base, merge(this.view, patch)));
            void this.patch(this.element.hasAttribute(name) ? patch : (uncovered ?? {}));
        } catch (cause) {
            this.listener.report("attribute", cause);
        }
    }

    // Adds the removal of what the last variant chose, unless the visitor has chosen since.
    private takeBackChoices(patch: Patch<View>): void {
        const before = Object.entries(this.byVariant);
        this.byVariant = selectedBy(this.scene.product, patch.variant);
        for (const [group, choice] of before)
            if (!Object.hasOwn(this.byVariant, group) && this.options[group] === choice)
                patch.options = { ...patch.options, [group]: null };
    }

    private savesData(): boolean {
        const { connection } = navigator as { connection?: { saveData?: boolean } };
        return this.element.dataSaver || connection?.saveData === true;
    }

    private size(): Size {
        const ratio = Math.min(
            devicePixelRatio,
            this.savesData() ? DATA_SAVER.pixelRatio : Infinity,
        );
        const { maxPixels } = this.element;
        const budget = maxPixels > 0 ? maxPixels : PIXEL_BUDGETS[this.hasGpu ? "gpu" : "cpu"];
        return pictureSize(this.screen.size, ratio, budget, this.access.maxSize);
    }

    private async stand(asked: View["camera"], signal?: AbortSignal): Promise<Stand> {
        const view = { ...withoutHotspots(this.feed.edits.confirmed.view), camera: asked };
        const { camera } = await this.client.describe(view, this.size(), signal);
        return { asked, placed: camera };
    }

    // The distance that frames the model depends on the element's shape.
    private async reframe(): Promise<void> {
        if (this.isOver) return;
        this.reframing?.abort();
        const { signal } = (this.reframing = new AbortController());
        try {
            const attempt = (): Promise<Stand> => this.stand(this.base.camera, signal);
            this.steering.reframe(await persist(attempt, signal, () => undefined));
        } catch (cause) {
            if (!signal.aborted) this.listener.report("refused", cause);
        }
    }

    /** Takes in a new product or token. Resolves to whether the view had to change. */
    private async reread(isRefused = false): Promise<boolean> {
        const { client } = this;
        const asking = [client.scene(this.base.scene ?? ""), client.access()] as const;
        const answers = await Promise.all(asking).catch(() => undefined);
        if (!answers || this.isOver) return false;
        const [scene, access] = answers;
        const isNew = canonical(scene) !== canonical(this.scene);
        if (isNew) this.scene = scene;
        const hasNewRights = rightsOf(access) !== rightsOf(this.access);
        this.access = access;
        if (hasNewRights) {
            this.resize();
            this.gatherHotspots();
        }
        const { options } = this.feed.edits.confirmed.view;
        // A stream's view is mended by the server.
        const isVoid = !this.feed.isLive && (isRefused || !!optionsFault(scene.product, options));
        const isMended = isVoid && this.mend();
        if (isNew) {
            this.feed.renew();
            this.gatherHotspots();
            void this.reframe();
        }
        return isMended;
    }

    // Goes back to a view that the server is sure to take, and asks for the rest again.
    private mend(): boolean {
        const { edits } = this.feed;
        const { view } = this;
        const options = stillOffered(this.scene.product, view.options);
        const bare = merge<View>({}, { scene: view.scene, options });
        if (!difference(edits.confirmed.view, bare)) return false;
        edits.rebase(bare);
        void this.feed.want({ view: { options: options ?? null } });
        this.restore(view);
        return true;
    }

    // One part at a time, so that what is no longer on offer costs only itself.
    private restore(view: View): void {
        const fault = optionsFault(this.scene.product, view.options);
        if (fault) this.listener.report("refused", new PathcastError("invalid", fault));
        const options = stillOffered(this.scene.product, view.options);
        const parts = difference(this.view, { ...view, scene: this.base.scene, options }) ?? {};
        for (const part of Object.entries(parts)) void this.patch(Object.fromEntries([part]));
    }
}
