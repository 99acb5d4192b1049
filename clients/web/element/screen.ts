// The shadow tree: the picture and its warp, the poster, hotspots, labels and messages.

import { angleNear, poseOf, warp, warpPoint, type Pose } from "../client/camera.js";
import type { Size } from "../client/protocol.js";
import { make, setAttribute, setText } from "./dom.js";
import type { Shown } from "./feed.js";
import { Hotspots } from "./hotspots.js";
import { Picture, type Source } from "./picture.js";
import type { State } from "./status.js";
import { adoptStyle } from "./style.js";

// A preview's sides are rounded, so its shape may be off by this much and still be the element's.
const ASPECT_SLACK = 0.03;
const SIDES = ["front", "right", "back", "left"];
const LEVELS = ["upper ", "", "lower "];

export class Screen {
    readonly input = make("div", { class: "layer input", role: "img" });
    readonly picture: Picture;
    readonly hotspots: Hotspots;
    /** In CSS pixels, before any transform. */
    size: Size = [300, 150];

    private readonly edge = make("canvas", { hidden: "" });
    private readonly posterImage = make("img", { alt: "", hidden: "" });
    private readonly poster = make("slot", { name: "poster" }, this.posterImage);
    private readonly bar = make("div", { part: "default-progress-bar" });
    private readonly message = make("span");
    private readonly retry = make("button", { hidden: "" }, "Try again");
    private readonly status = make("div", { part: "status", role: "status" });
    private readonly spoken = make("div", { class: "spoken", "aria-live": "polite" });

    constructor(host: HTMLElement, retry: () => void) {
        const layer = (kind: string, ...children: Node[]): HTMLElement =>
            make("div", { class: `layer ${kind}` }, ...children);
        const canvas = make("canvas", { class: "picture" });
        const pins = layer("pins");
        this.picture = new Picture(canvas, this.edge);
        this.hotspots = new Hotspots(host, pins);
        this.input.append(layer("look", this.edge, canvas, layer("poster", this.poster)));
        this.input.addEventListener("pointerdown", () => this.hotspots.closeCards());
        this.status.append(this.message, this.retry);
        this.retry.onclick = retry;
        const root = host.attachShadow({ mode: "open", delegatesFocus: true });
        root.append(
            this.input,
            pins,
            layer("extra", make("slot")),
            layer("progress", make("slot", { name: "progress-bar" }, this.bar)),
            layer("foot", this.status),
            this.spoken,
        );
        adoptStyle(root);
    }

    /** An element that is not displayed keeps the size that it had. */
    measure(): void {
        const { clientWidth, clientHeight } = this.input;
        if (clientWidth && clientHeight) this.size = [clientWidth, clientHeight];
    }

    show(source: Source): void {
        this.picture.show(source);
        this.poster.hidden = true;
    }

    /** Drops the picture of a scene that is no longer wanted. */
    clear(): void {
        this.picture.canvas.width = 1;
        this.poster.hidden = false;
        this.edge.hidden = true;
        this.hotspots.place(undefined, 1, this.size, (at) => at);
    }

    /** Warps the picture to `pose`, if one is given, and to the element's shape. */
    arrange(shown: Shown, pose: Pose | undefined, lift: number): void {
        const { camera, transparent } = shown;
        const { canvas } = this.picture;
        const [width, height] = this.size;
        const own = canvas.width / canvas.height;
        const fits = Math.abs((own * height) / width - 1) < ASPECT_SLACK;
        const from = {
            pose: poseOf(camera),
            aspect: fits ? width / height : own,
            isOrthographic: camera.projection === "orthographic",
        };
        const matrix = warp(from, pose ?? from.pose, this.size, lift);
        const [across, down, corner] = matrix.map(([x, y, w]) => [x, y, 0, w]);
        const isPlain = fits && !pose;
        this.edge.hidden = isPlain || transparent;
        const terms = [across, down, [0, 0, 1, 0], corner].join();
        canvas.style.transform = isPlain ? "" : `matrix3d(${terms})`;
        this.hotspots.place(shown, from.aspect, this.size, ([x, y]) =>
            warpPoint(matrix, [x * width, y * height]),
        );
    }

    /** `touchAction` is undefined if the visitor cannot move the camera. */
    label(alt: string, touchAction?: string): void {
        const hint = touchAction ? ". Use mouse, touch or arrow keys to move." : "";
        setAttribute(this.input, "aria-label", hint ? alt.replace(/\.$/, "") + hint : alt);
        setAttribute(this.input, "tabindex", touchAction ? "0" : null);
        this.input.style.touchAction = touchAction ?? "";
    }

    showPoster(url: string | null, isLazy: boolean): void {
        setAttribute(this.posterImage, "loading", isLazy ? "lazy" : null);
        setAttribute(this.posterImage, "src", url || null);
        this.posterImage.hidden = !url;
    }

    showStatus(state: State, text: string, progress: number): void {
        // A page of many elements should not say "Loading" for each.
        setAttribute(this.status, "aria-live", state === "loading" ? "off" : null);
        setText(this.message, text);
        // A live region must stay in the tree, to be read out when it fills.
        this.status.classList.toggle("quiet", !text);
        this.retry.hidden = state !== "error";
        this.bar.style.transform = `scaleX(${progress})`;
    }

    speak({ theta, phi }: Pose): void {
        const side = SIDES.at(Math.round(angleNear(theta, 0) / (Math.PI / 2))) ?? "";
        setText(
            this.spoken,
            `View from the ${LEVELS[Math.floor((3 * phi) / Math.PI)] ?? ""}${side}`,
        );
    }
}
