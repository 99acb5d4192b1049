// The public face of <pathcast-viewer>, as docs/element.md describes it.

import type { Access } from "../client/access.js";
import { along, DEGREE, targetOf, type Pose } from "../client/camera.js";
import type { Format, Link, Upload } from "../client/client.js";
import { PathcastError } from "../client/error.js";
import type { TokenSource } from "../client/pass.js";
import type { AvailableGroup, Product } from "../client/product.js";
import type { Hit, Options, Patch, View } from "../client/protocol.js";
import { ATTRIBUTES, PROPERTIES, Reflecting } from "./attributes.js";
import { Driver } from "./driver.js";
import type { Listen } from "./events.js";
import { mapPose } from "./limits.js";
import { saveLink } from "./links.js";
import { encode } from "./picture.js";
import type { State } from "./status.js";
import { vector3D, type Vector3D } from "./units.js";

export interface BlobOptions {
    /** `image/png`, the default; `image/jpeg` or `image/webp`. */
    mimeType?: string;
    /** From 0 to 1. */
    qualityArgument?: number;
    width?: number;
    height?: number;
}

export interface SphericalPosition {
    theta: number;
    phi: number;
    radius: number;
    toString(): string;
}

export interface SurfacePoint {
    position: Vector3D;
    normal: Vector3D;
    uv: { u: number; v: number } | null;
}

const FORMATS: Partial<Record<string, Format>> = { "image/jpeg": "jpg", "image/webp": "webp" };

export class PathcastViewer extends Reflecting {
    static readonly observedAttributes = ATTRIBUTES;

    declare addEventListener: Listen<this> & HTMLElement["addEventListener"];
    declare removeEventListener: Listen<this> & HTMLElement["removeEventListener"];

    readonly #driver = new Driver(this);

    connectedCallback(): void {
        // What a page set before the element was defined hides the accessors.
        for (const name of PROPERTIES.filter((property) => Object.hasOwn(this, property))) {
            const value: unknown = Reflect.get(this, name);
            Reflect.deleteProperty(this, name);
            Reflect.set(this, name, value);
        }
        this.#driver.presence.connect();
    }

    disconnectedCallback(): void {
        this.#driver.presence.disconnect();
    }

    attributeChangedCallback(name: string, before: string | null, after: string | null): void {
        // Setting a camera or a choice again brings it back; setting the scene again does nothing.
        const isSource = ["server", "scene", "link", "view", "auto-rotate"].includes(name);
        if (name.startsWith("token")) this.#driver.tokenChanged(before !== after);
        else if (!isSource || before !== after) this.#driver.attributeChanged(name);
    }

    get token(): TokenSource {
        return this.#driver.token ?? this.getAttribute("token");
    }

    /** It is not copied to the attribute, where whatever records the page would find it. */
    set token(token: TokenSource) {
        const before = this.#driver.token;
        this.#driver.token = token;
        // A framework makes a new function each render, which is no reason to try again.
        const areCallbacks = typeof before === "function" && typeof token === "function";
        this.#driver.tokenChanged(before !== token && !areCallbacks);
    }

    get access(): Access | null {
        return this.#driver.visit?.access ?? null;
    }

    get state(): State {
        return this.#driver.state;
    }

    get loaded(): boolean {
        return this.#driver.isLoaded;
    }

    get view(): View {
        return this.#driver.readObject("view");
    }

    set view(view: View | string | null) {
        this.setAttribute("view", typeof view === "string" ? view : JSON.stringify(view ?? {}));
    }

    get currentView(): View {
        return structuredClone(this.#driver.visit?.portableView() ?? this.view);
    }

    get product(): Product | null {
        return this.#driver.visit?.scene.product ?? null;
    }

    get availableVariants(): string[] {
        return this.#driver.visit?.scene.variants ?? [];
    }

    get availableOptions(): AvailableGroup[] {
        return this.#driver.visit?.availableOptions ?? [];
    }

    get options(): Options {
        const { visit, earlyOptions } = this.#driver;
        if (visit) return visit.options;
        return { ...this.#driver.readObject("options"), ...earlyOptions };
    }

    /** Changes the groups that are named. Frameworks may pass the attribute's text. */
    set options(options: Options | string) {
        const driver = this.#driver;
        if (typeof options === "string") this.setAttribute("options", options);
        else if (driver.visit) void driver.visit.patch({ options });
        else driver.earlyOptions = { ...driver.earlyOptions, ...options };
    }

    /** Resolves when the change is on screen. */
    patch(view: Patch<View>): Promise<void> {
        return this.#driver.withVisit((visit) => visit.patch(view));
    }

    /** `target` names one of the product's `personalise` entries, or is a path in the view. */
    upload(picture: Blob, target?: string | string[]): Promise<Upload> {
        return this.#driver.withVisit(async (visit) => {
            const { personalise } = visit.scene.product;
            const entry = personalise.find(({ name }) => name === target);
            if (typeof target === "string" && !entry)
                throw new PathcastError("not_found", `the product has no place for "${target}"`);
            const upload = await visit.client.upload(picture);
            const path = entry?.path ?? (target as string[] | undefined);
            const patch = path?.reduceRight<unknown>(
                (value, key) => ({ [key]: value }),
                upload.image,
            );
            if (patch) await visit.patch(patch);
            return upload;
        });
    }

    share(): Promise<Link> {
        return this.#driver.withVisit((visit) =>
            saveLink(visit.client, visit.portableView(), visit.feed.edits.wanted.size),
        );
    }

    toBlob({ mimeType = "", qualityArgument, width, height }: BlobOptions = {}): Promise<Blob> {
        return this.#driver.withVisit(async (visit) => {
            const [across, down] = visit.feed.edits.wanted.size;
            const scale = width ? width / across : (height ?? down) / down;
            const size = [
                Math.round(width ?? across * scale),
                Math.round(height ?? down * scale),
            ] as const;
            const format = FORMATS[mimeType];
            // The server has one quality for each format, so any other is made from a PNG.
            const isRecoded = format && qualityArgument !== undefined;
            const file = await visit.client.still(
                visit.portableView(),
                size,
                isRecoded ? "png" : (format ?? "png"),
            );
            return isRecoded ? encode(file, mimeType, qualityArgument) : file;
        });
    }

    toDataURL(type?: string, quality?: number): string {
        return this.#driver.screen.picture.canvas.toDataURL(type, quality);
    }

    pick(clientX: number, clientY: number): Promise<Hit | null> {
        return this.#driver.pick(clientX, clientY);
    }

    async materialFromPoint(
        clientX: number,
        clientY: number,
    ): Promise<{ name: string | null; index: number } | null> {
        const hit = await this.pick(clientX, clientY);
        return hit && { name: hit.material, index: hit.materialIndex };
    }

    async positionAndNormalFromPoint(
        clientX: number,
        clientY: number,
    ): Promise<SurfacePoint | null> {
        const hit = await this.pick(clientX, clientY);
        if (!hit) return null;
        if (!hit.position || !hit.normal)
            throw new PathcastError("forbidden", 'this needs a token with the right "positions"');
        const uv = hit.uv ? { u: hit.uv[0], v: hit.uv[1] } : null;
        return { position: vector3D(hit.position), normal: vector3D(hit.normal), uv };
    }

    showCamera(name: string): Promise<void> {
        return this.#driver.withVisit((visit) => visit.showCamera(name));
    }

    resetCamera(): Promise<void> {
        return this.#driver.withVisit(({ steering }) => steering.goHome());
    }

    jumpCameraToGoal(): void {
        this.#driver.visit?.steering.jump();
    }

    getCameraOrbit(): SphericalPosition {
        const { theta, phi, radius } = this.#pose();
        return { theta, phi, radius, toString: () => `${theta}rad ${phi}rad ${radius}m` };
    }

    getCameraTarget(): Vector3D {
        return vector3D(targetOf(this.#pose()));
    }

    getFieldOfView(): number {
        return this.#pose().fov / DEGREE;
    }

    getDimensions(): Vector3D {
        const bounds = this.#driver.visit?.scene.bounds;
        return vector3D(bounds ? along(bounds.max, bounds.min, -1) : [0, 0, 0]);
    }

    updateHotspot({ name, ...place }: { name: string; position?: string; normal?: string }): void {
        for (const child of this.children as Iterable<HTMLElement>) {
            if (child.slot !== name) continue;
            if (place.position) child.dataset.position = place.position;
            if (place.normal) child.dataset.normal = place.normal;
        }
    }

    retry(): void {
        this.#driver.retry();
    }

    #pose(): Pose {
        return this.#driver.visit?.steering.pose ?? mapPose(() => 0);
    }
}
