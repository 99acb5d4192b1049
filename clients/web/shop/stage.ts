// The controls that lie over the picture: named cameras, the way back, and the hotspots' switch.

import { isEditable } from "../client";
import { box, button, make, setPressed } from "./dom";
import { spelledOut } from "./model";
import { notify } from "./notice";
import type { Section } from "./shop";

export const stage: Section = ({ viewer, product, model, signal, edit }) => {
    const movable = isEditable(product, "camera");
    const nameable = isEditable(product, "camera.name");
    const modelCameras = model.cameras.map(({ name }, index) => ({
        name: `#${index}`,
        label: name ? spelledOut(name) : `View ${index + 1}`,
    }));
    const cameras = product.cameras.length > 0 ? product.cameras : modelCameras;
    const press = (pressed?: HTMLElement): void => {
        for (const each of buttons) setPressed(each, each === pressed);
    };
    const buttons = cameras.map(({ name, label }) => {
        const each = make("button", {}, label);
        each.onclick = () => {
            press(each);
            if (movable) viewer.showCamera(name).catch(notify);
            else edit({ camera: { name } });
        };
        return each;
    });
    press();
    box("cameras").replaceChildren(...buttons);
    box("cameras").hidden = !nameable || buttons.length === 0;
    viewer.toggleAttribute("camera-controls", movable);
    viewer.addEventListener(
        "camera-change",
        ({ detail }) => {
            if (detail.source === "user-interaction") press();
        },
        { signal },
    );

    box("recenter").hidden = !nameable;
    button("recenter").onclick = () => {
        press();
        if (movable) viewer.resetCamera().catch(notify);
        else edit({ camera: null });
    };

    const spots = button("spots");
    spots.hidden = product.hotspots.length === 0;
    spots.onclick = () => setPressed(spots, !viewer.toggleAttribute("disable-hotspots"));
    return () => undefined;
};
