// The dialog that saves a finished picture of the current view.

import { ChoiceGroup } from "./choices";
import { box, button, dialog, whileBusy } from "./dom";
import { messageOf } from "./notice";
import { saveAs } from "./save";
import type { Section } from "./shop";

const FORMATS = [
    { name: "jpeg", label: "JPEG" },
    { name: "png", label: "PNG" },
    { name: "webp", label: "WebP" },
];
const LONGER_SIDES = [2048, 4096];
const saving = dialog("saving");

export const download: Section = ({ viewer, access }) => {
    const allowed = new Set(LONGER_SIDES.map((each) => Math.min(each, access.maxSize ?? each)));
    const sizes = [
        { name: "", label: "As shown" },
        ...[...allowed].map((each) => ({ name: String(each), label: `${each} px` })),
    ];
    let [format, side] = ["jpeg", ""];
    const formats = new ChoiceGroup("format", "Format", FORMATS, (name) => (format = name));
    const sides = new ChoiceGroup("side", "Size", sizes, (name) => (side = name));
    formats.show(format);
    sides.show(side);
    box("saving-choices").replaceChildren(formats.element, sides.element);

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
    return () => undefined;
};
