// Moves the camera: the room's while one presents, or else one's own, through the overlay.

import { difference, merge, type Camera, type Patch, type View } from "@pathcast/viewer/client";

import { cameraOf, clamp, pan, POLE_MARGIN, poseOf, type Pose } from "../client/camera";
import type { Moves } from "../element/gestures";
import type { Studio } from "./studio";

type Viewpoint = Patch<NonNullable<View["camera"]>>;

export const NO_VIEWPOINT = { name: null, position: null, target: null, up: null, height: null };
// An overlay cannot unset a shared field, so it spells out what a description leaves unsaid.
const PLAIN_CAMERA: NonNullable<View["camera"]> = {
    up: [0, 1, 0],
    projection: "perspective",
    aperture: 0,
};
// How near and far the camera may go, in diagonals of the model's box.
const REACH = { nearest: 1e-3, farthest: 100 };

/** The fields that put a camera where this one is, and leave its lens alone. */
export function viewpointOf({ position, target, up, height }: Partial<Camera>): Viewpoint {
    return { position, target, up: up ?? null, height: height ?? null };
}

/** The viewpoint that a view asks for. */
export function viewpointIn({ camera = {} }: View = {}): Viewpoint {
    return Object.fromEntries(Object.entries(camera).filter(([key]) => key in NO_VIEWPOINT));
}

export class Navigator implements Moves {
    /** Where the camera is going, until the server has answered. */
    private lead?: Pose;

    constructor(private readonly studio: Studio) {}

    /** Whether moves are everyone's. */
    get leadsRoom(): boolean {
        return this.studio.isPresenter && this.studio.state.locked === undefined;
    }

    get isFollowing(): boolean {
        return this.studio.overlay.camera === undefined;
    }

    touch(): void {
        // The element wakes its stream here. A room's is always open.
    }

    orbit(right: number, down: number): void {
        this.steer((pose) => ({ ...pose, theta: pose.theta - right, phi: pose.phi - down }));
    }

    pan(right: number, down: number): void {
        this.steer((pose) => pan(pose, right, down));
    }

    zoom(factor: number): boolean {
        const bounds = this.studio.local.scene?.bounds;
        const span = bounds && Math.hypot(...bounds.max.map((x, i) => x - (bounds.min[i] ?? 0)));
        this.steer((pose) => {
            const radius = pose.radius / factor;
            if (!span) return { ...pose, radius };
            return { ...pose, radius: clamp(radius, span * REACH.nearest, span * REACH.farthest) };
        });
        return true;
    }

    /** Frames the whole model. */
    reset(): void {
        void this.goTo({});
    }

    follow(): void {
        this.lead = undefined;
        if (!this.isFollowing) void this.studio.setOverlay({ camera: null });
    }

    /** Goes to a viewpoint, which may be only a camera's `name`, or empty to frame the model. */
    async goTo(viewpoint: Viewpoint): Promise<void> {
        const { client, room } = this.studio;
        const camera = { ...NO_VIEWPOINT, ...viewpoint };
        // As numbers, it is the same place on screens of every shape.
        const view = merge(this.studio.view, { camera });
        const place = await this.studio.attempt(client.describe(view, room.size));
        this.lead = undefined;
        if (place) await this.send(viewpointOf(place.camera));
    }

    /** Looks through another view's camera, with its lens, without moving anyone else. */
    async lookAlone(view: View): Promise<void> {
        const { client, room } = this.studio;
        const describing = [room.view, view].map((each) => client.describe(each, room.size));
        const [shared, wanted] = (await this.studio.attempt(Promise.all(describing))) ?? [];
        if (!shared || !wanted) return;
        // What the two have in common stays the room's, and so goes on following its edits.
        const lens = difference(
            { ...PLAIN_CAMERA, ...shared.camera },
            { ...PLAIN_CAMERA, ...wanted.camera },
        );
        const { position, target } = wanted.camera;
        // In one patch, or the shared camera would show in between.
        const camera = merge<NonNullable<View["camera"]>>({}, { ...lens, position, target });
        const change = difference(this.studio.overlay.camera ?? {}, camera);
        this.lead = undefined;
        if (change) await this.studio.setOverlay({ camera: change });
    }

    private steer(move: (pose: Pose) => Pose): void {
        const like = this.studio.room.placed?.camera;
        if (!like) return;
        const moved = move(this.lead ?? poseOf(like));
        const phi = clamp(moved.phi, POLE_MARGIN, Math.PI - POLE_MARGIN);
        const lead = (this.lead = { ...moved, phi });
        const { position, target, up, height } = cameraOf(lead, like);
        void this.send({ position, target, up, height }).then(() => {
            if (this.lead === lead) this.lead = undefined;
        });
    }

    private send(camera: Viewpoint): Promise<boolean> {
        if (!this.leadsRoom) {
            // An overlay cannot unset the shared camera's tilt.
            const isTilted = this.studio.view.camera?.up ?? this.studio.view.camera?.name;
            const up = camera.up ?? (isTilted ? ([0, 1, 0] as const) : null);
            return this.studio.setOverlay({ camera: { ...camera, ...(up && { up }) } });
        }
        if (!this.isFollowing) void this.studio.setOverlay({ camera: null });
        return this.studio.patch({ camera }, "viewpoint");
    }
}
