// The dialog that saves a finished picture of the current view.

import type { PathcastViewer } from "../element";
import { ChoiceGroup } from "./choices";
import { box, button, dialog, whileBusy } from "./dom";
import { messageOf } from "./notice";
import { saveAs } from "./save";

const FORMATS = [
    { name: "jpeg", label: "JPEG" },
    { name: "png", label: "PNG" },
    { name: "webp", label: "WebP" },
];
const LONGER_SIDES = [
    { name: "", label: "As shown" },
    { name: "2048", label: "2048 px" },
    { name: "4096", label: "4096 px" },
];

export function offerDownload(viewer: PathcastViewer): void {
    const saving = dialog("saving");
    let [format, side] = ["jpeg", ""];
    const formats = new ChoiceGroup("format", "Format", FORMATS, (name) => (format = name));
    const sides = new ChoiceGroup("side", "Size", LONGER_SIDES, (name) => (side = name));
    formats.show(format);
    sides.show(side);
    box("saving-choices").append(formats.element, sides.element);

    const save = async (): Promise<void> => {
        const longer = viewer.clientWidth >= viewer.clientHeight ? "width" : "height";
        const words = [box("title").textContent, ...Object.values(viewer.options)];
        const stem = [...words, viewer.currentView.variant].filter(Boolean).join(" - ");
        const fileName = `${stem}.${format.replace("jpeg", "jpg")}`;
        box("saving-error").textContent = "";
        try {
            const size = side ? { [longer]: Number(side) } : {};
            saveAs(await viewer.toBlob({ mimeType: `image/${format}`, ...size }), fileName);
            saving.close();
        } catch (cause) {
            box("saving-error").textContent = messageOf(cause);
            if (!saving.open) saving.showModal();
        }
    };
    button("download").onclick = () => saving.showModal();
    button("save").onclick = () => whileBusy(button("save"), save);
}
