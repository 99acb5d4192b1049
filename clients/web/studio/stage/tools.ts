// The tools of the stage's own toolbar.

import { isEditable, merge, type Vec3 } from "@pathcast/viewer/client";

import { viewpointOf } from "../navigator";
import type { Draft, Studio, Tool } from "../studio";

/** Whether the server would carry out what the tool is for. */
export function isUsable(studio: Studio, { id }: Tool): boolean {
    const product = studio.local.scene?.product;
    if (id === "region") return !product || isEditable(product, "render.region");
    return id !== "note" || studio.may("positions");
}

export function toggle(studio: Studio, tool: Tool): void {
    if (isUsable(studio, tool)) studio.hold(studio.local.tool?.id === tool.id ? undefined : tool);
}

/** Holds on to what is on screen now, since the others may move on and edit while one types. */
export function draftAt(studio: Studio, position?: Vec3): Draft {
    const { camera, seen, room } = studio;
    const view = merge(seen, { camera: camera && viewpointOf(camera) });
    return { position, view, aspect: room.size[0] / room.size[1] };
}

export function noteTool(studio: Studio): Tool {
    return {
        id: "note",
        hint: "Choose a spot on the model for the note",
        stays: true,
        onclick: (hit) => {
            if (!hit) {
                studio.notify("That is the background. Choose a spot on the model.", "error");
                return;
            }
            studio.set({ draft: draftAt(studio, hit.position), note: undefined, tool: undefined });
            studio.openPanel("notes");
        },
    };
}

export function probeTool(studio: Studio): Tool {
    return {
        id: "probe",
        hint: "Point at a pixel to read its linear value",
        stays: true,
        onhover: (probeAt) => studio.set({ probeAt }),
    };
}

export function regionTool(studio: Studio): Tool {
    return {
        id: "region",
        hint: "Drag over the part to render",
        ondrag: (region) => void studio.setOverlay({ render: { region } }),
    };
}
