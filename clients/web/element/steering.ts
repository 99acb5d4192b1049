// The camera: eases it towards its goal within its limits, and writes it into the view.

import { cameraOf, clamp, pan, POLE_MARGIN, poseOf, type Pose } from "../client/camera.js";
import { defer, type Deferred } from "../client/deferred.js";
import { difference } from "../client/merge.js";
import { isEditable, type Scene } from "../client/product.js";
import type { Camera, View } from "../client/protocol.js";
import type { Feed } from "./feed.js";
import type { Moves } from "./gestures.js";
import { limitsOf, mapPose, POSE_FIELDS, unwound, within, zoom, type Limits } from "./limits.js";
import { ANGLE, LENGTH, type Units } from "./units.js";

export type ChangeSource = "user-interaction" | "automatic" | "none";

export interface SteeringHost {
    scene: Scene;
    readonly decayMs: number;
    /** An attribute's numbers. */
    terms(name: string, units: Units[]): (number | undefined)[];
    moved(source: ChangeSource): void;
    /** `isMoving` has changed. */
    updated(): void;
}

/** A camera as a view asks for it, and as the server then places it. */
export interface Stand {
    asked: View["camera"];
    placed: Camera;
}

// model-viewer's `auto` distance is 105% of the one that frames the model.
const AUTO_PERCENT = 105;
const ARRIVED = 5e-4; // radians, or a share of the distance
const PLACING = new Map<string, readonly (keyof Pose)[]>([
    ["camera-orbit", ["theta", "phi", "radius"]],
    ["camera-target", ["x", "y", "z"]],
    ["field-of-view", ["fov"]],
]);

function isNear(a: Pose, b: Pose, tolerance = ARRIVED): boolean {
    const scale = (field: string): number =>
        ["theta", "phi", "fov"].includes(field) ? 1 : a.radius;
    return POSE_FIELDS.every((field) => Math.abs(a[field] - b[field]) <= tolerance * scale(field));
}

export class Steering implements Moves {
    pose: Pose;
    goal: Pose;
    /** Whether the picture should be warped to `pose`, which is ahead of it. */
    leads = false;
    isTouched = false;

    private limits!: Limits;
    /** The last pose that the page set. */
    private anchor: Pose;
    private isAtStart = true;
    private source: ChangeSource = "none";
    /** How the view is to name the goal once it is reached, if not by its numbers. */
    private ending?: Stand;
    private arrival?: Deferred;
    private tickId?: number;

    constructor(
        private readonly feed: Feed,
        private readonly host: SteeringHost,
        private home: Stand,
    ) {
        this.pose = this.goal = this.anchor = poseOf(home.placed);
        this.updateLimits();
    }

    get isAllowed(): boolean {
        return isEditable(this.host.scene.product, "camera.position");
    }

    get isMoving(): boolean {
        return this.tickId !== undefined;
    }

    touch(): void {
        this.isTouched = true;
        this.feed.wake(false);
    }

    orbit(right: number, down: number): void {
        const { theta, phi } = this.goal;
        this.steer({ ...this.goal, theta: theta - right, phi: phi - down });
    }

    pan(right: number, down: number): void {
        if (!isEditable(this.host.scene.product, "camera.target")) return;
        this.steer(pan(this.goal, right, down));
    }

    zoom(factor: number): boolean {
        const goal = zoom(this.goal, factor, this.limits, this.anchor.fov);
        const isFree = !isNear(goal, this.goal, 1e-9);
        if (isFree) this.steer(goal);
        return isFree;
    }

    reset(): void {
        this.touch();
        void this.goHome("user-interaction");
    }

    /** Turns without damping. False once a limit stops it. */
    spin(radians: number): boolean {
        const theta = this.goal.theta + radians;
        this.isAtStart = false;
        this.aim({ ...this.goal, theta }, "automatic");
        this.leads = true;
        this.jump();
        return this.goal.theta === theta;
    }

    /** Goes to where the attributes put the starting camera. */
    goHome(source: ChangeSource = "none"): Promise<void> {
        const home = poseOf(this.home.placed);
        const placed = [...PLACING].map(([name]) => this.read(name));
        this.isAtStart = true;
        return this.place(Object.assign({ ...home }, ...placed) as Pose, this.home, source);
    }

    goTo(stand: Stand): Promise<void> {
        this.isAtStart = false;
        return this.place(poseOf(stand.placed), stand);
    }

    /** The view's camera was set by other means. */
    release(): void {
        this.stop();
        this.leads = this.isAtStart = false;
        this.ending = undefined;
        this.arrive(Promise.resolve());
    }

    attributeChanged(name: string): void {
        const fields = PLACING.get(name);
        if (fields) {
            const given = { ...poseOf(this.home.placed), ...this.read(name) };
            const goal = mapPose((field) => (fields.includes(field) ? given : this.goal)[field]);
            void this.place(goal, this.home);
        } else if (/^m(in|ax)-(camera|field)/.test(name)) {
            this.updateLimits();
            if (!isNear(within(this.goal, this.limits), this.goal)) void this.place(this.goal);
        }
    }

    /** The element has a new shape, or the view a new starting camera. */
    reframe(home: Stand): void {
        const scale = poseOf(home.placed).radius / poseOf(this.home.placed).radius;
        this.home = home;
        if (this.isAtStart) return void this.goHome();
        const { camera } = this.feed.edits.wanted.view;
        // The pose follows a link's camera only once its picture has come.
        const own = this.isMoving ? this.goal : poseOf({ ...home.placed, ...camera });
        // A steered camera keeps its share of the framing, so turning a phone crops nothing.
        if (camera?.position && scale !== 1)
            void this.place({ ...own, radius: own.radius * scale });
        else this.updateLimits();
    }

    /** Takes the camera of a picture that shows every edit, since the server has the last word. */
    follow(camera: Camera): void {
        if (this.isMoving) return;
        this.leads = false;
        const pose = unwound(poseOf(camera), this.limits, this.pose.theta);
        if (isNear(pose, this.pose)) return;
        this.pose = this.goal = this.anchor = pose;
        this.updateLimits();
        this.host.moved("none");
    }

    jump(): void {
        if (!this.isMoving) return;
        this.stop();
        const hasMoved = !isNear(this.pose, this.goal, 1e-9);
        this.pose = this.goal;
        this.arrive(this.ending ? this.writeAs(this.ending) : this.write());
        this.host.updated();
        if (hasMoved) this.host.moved(this.source);
    }

    stop(): void {
        if (this.tickId !== undefined) cancelAnimationFrame(this.tickId);
        this.tickId = undefined;
    }

    private read(name: string, prefix = ""): Partial<Pose> {
        const fields = PLACING.get(name) ?? [];
        const distance = { ...LENGTH, "%": poseOf(this.home.placed).radius / AUTO_PERCENT };
        const units = {
            theta: ANGLE,
            phi: ANGLE,
            radius: distance,
            fov: ANGLE,
            x: LENGTH,
            y: LENGTH,
            z: LENGTH,
        };
        const values = this.host.terms(
            prefix + name,
            fields.map((field) => units[field]),
        );
        const given = fields.map((field, index) => [field, values[index]] as const);
        return Object.fromEntries(given.filter(([, value]) => value !== undefined));
    }

    private updateLimits(): void {
        const side = (prefix: string): Partial<Pose> => ({
            ...this.read("camera-orbit", prefix),
            ...this.read("field-of-view", prefix),
        });
        const starts = [poseOf(this.home.placed), this.anchor];
        this.limits = limitsOf(this.host.scene, starts, side("min-"), side("max-"));
    }

    private steer(goal: Pose): void {
        this.touch();
        this.isAtStart = false;
        this.leads = true;
        this.aim(goal, "user-interaction");
    }

    // Without a stream there are no frames to glide through, so the camera jumps.
    private place(pose: Pose, stand?: Stand, source: ChangeSource = "none"): Promise<void> {
        this.anchor = pose;
        this.updateLimits();
        this.aim(unwound(pose, this.limits, this.pose.theta), source);
        // A camera straight above its target is reached by name, though no orbit goes so far.
        const placed = stand && unwound(poseOf(stand.placed), this.limits, this.goal.theta);
        const phi = placed && clamp(placed.phi, POLE_MARGIN, Math.PI - POLE_MARGIN);
        if (phi && isNear({ ...placed, phi }, this.goal)) this.ending = stand;
        const { promise } = (this.arrival ??= defer());
        this.leads = this.feed.isLive;
        if (!this.leads || document.hidden) this.jump();
        return promise;
    }

    private aim(goal: Pose, source: ChangeSource): void {
        this.goal = within(goal, this.limits);
        this.source = source;
        this.ending = undefined;
        if (this.isMoving) return;
        this.awaitTick(performance.now());
        this.host.updated();
    }

    private awaitTick(sinceMs: number): void {
        this.tickId = requestAnimationFrame(() => {
            const nowMs = performance.now();
            const share = 1 - Math.exp((sinceMs - nowMs) / Math.max(this.host.decayMs, 1));
            const { pose, goal } = this;
            this.pose = mapPose((field) => pose[field] + share * (goal[field] - pose[field]));
            if (isNear(this.pose, goal)) {
                this.jump();
                return;
            }
            this.awaitTick(nowMs);
            void this.write();
            this.host.moved(this.source);
        });
    }

    private arrive(shown: Promise<void>): void {
        const { arrival } = this;
        this.arrival = undefined;
        if (arrival)
            shown.then(
                () => arrival.resolve(),
                (cause: unknown) => arrival.reject(cause as Error),
            );
    }

    private write(): Promise<void> {
        const fields = cameraOf(this.pose, this.feed.shown?.camera ?? this.home.placed);
        // If the camera may not move at all, the server's refusal tells the page so.
        const allowed = Object.entries(fields).filter(
            ([name]) => !this.isAllowed || isEditable(this.host.scene.product, `camera.${name}`),
        );
        return this.feed.want({ view: { camera: Object.fromEntries(allowed) } });
    }

    private writeAs({ asked }: Stand): Promise<void> {
        const { camera } = this.feed.edits.wanted.view;
        const view = difference<View>({ camera }, { camera: asked });
        return view ? this.feed.want({ view }) : Promise.resolve();
    }
}
