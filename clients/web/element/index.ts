// `@pathcast/viewer` and /pathcast.js: defines the element.

import { PathcastViewer } from "./viewer.js";

export { PathcastError } from "../client/error.js";
export type { Access, Right } from "../client/access.js";
export type { TokenCallback, TokenSource } from "../client/pass.js";
export type { Link, Upload } from "../client/client.js";
export type { AvailableChoice, AvailableGroup, Product } from "../client/product.js";
export type { Hit, Options, Patch, View } from "../client/protocol.js";
export type { EventDetails, ViewerEventMap } from "./events.js";
export type { State } from "./status.js";
export type { Vector3D } from "./units.js";
export type { BlobOptions, SphericalPosition, SurfacePoint } from "./viewer.js";
export { PathcastViewer };

declare global {
    interface HTMLElementTagNameMap {
        "pathcast-viewer": PathcastViewer;
    }
}

// A page may load this from two servers, and a framework's server has no registry.
if (typeof customElements !== "undefined" && !customElements.get("pathcast-viewer"))
    customElements.define("pathcast-viewer", PathcastViewer);
