// A link's camera is kept for the shape of the link's own still. It steps back or forward on its
// way from and to an element, so that the model fills the same share of any screen.

import { along, poseOf } from "../client/camera.js";
import type { Client, Link } from "../client/client.js";
import type { Size, View } from "../client/protocol.js";

// Only the shape matters, and any caller may ask about a picture so small.
const LINK_SIZE: Size = [16, 9];

async function refit(client: Client, view: View, from: Size, to: Size): Promise<View> {
    const { scene, camera = {} } = view;
    const { position, target, height } = camera;
    if (!position || !target) return view;
    const framing = async (size: Size): Promise<number> =>
        poseOf((await client.describe({ scene }, size)).camera).radius;
    const [before, after] = await Promise.all([framing(from), framing(to)]);
    const scale = after / before;
    const moved = along(position, along(position, target, -1), scale - 1);
    return { ...view, camera: { ...camera, position: moved, height: height && height * scale } };
}

export async function saveLink(client: Client, view: View, size: Size): Promise<Link> {
    return client.share(await refit(client, view, size, LINK_SIZE));
}

export async function openLink(client: Client, id: string, size: Size): Promise<View> {
    return refit(client, await client.link(id), LINK_SIZE, size);
}
