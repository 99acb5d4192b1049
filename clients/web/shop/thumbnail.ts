import type { PathcastViewer } from "../element";
import { token } from "./arrival";
import { make } from "./dom";

/** A small picture that takes no input, and so never opens a stream. */
export function thumbnail(scene: string, variant?: string): PathcastViewer {
    const viewer = make("pathcast-viewer", { className: "thumbnail", inert: true, token });
    viewer.setAttribute("scene", scene);
    viewer.setAttribute("loading", "lazy");
    viewer.setAttribute("disable-hotspots", "");
    if (variant !== undefined) viewer.setAttribute("variant-name", variant);
    return viewer;
}
