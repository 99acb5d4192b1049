// The places where a product takes a visitor's own picture.

import type { Product } from "../element";
import { box, make, whileBusy } from "./dom";
import { messageOf } from "./notice";
import type { Section, Shop } from "./shop";

function valueAt(view: object, path: readonly string[]): unknown {
    return path.reduce<unknown>((at, key) => (at as Record<string, unknown> | null)?.[key], view);
}

/** The patch that removes a path's value, and the objects that this would leave empty. */
function removal(view: object, path: readonly string[]): object {
    const keys = [...path];
    while (keys.length > 1 && Object.keys(valueAt(view, keys.slice(0, -1)) ?? {}).length === 1)
        keys.pop();
    return keys.reduceRight<object | null>((inner, key) => ({ [key]: inner }), null) ?? {};
}

function drawPlace({ viewer, edit }: Shop, { name, label, path }: Product["personalise"][number]) {
    const accept = "image/jpeg,image/png,image/webp";
    const picker = make("input", { type: "file", accept });
    const preview = make("img", { alt: "" });
    const caption = make("span");
    const drop = make("label", { className: "drop" }, picker, preview, caption);
    const remove = make("button", { className: "link" }, "Remove the picture");
    const note = make("p", { className: "note" });
    let added: { image: string; fileName: string } | undefined;

    const show = (): void => {
        const image = valueAt(viewer.currentView, path);
        const own = image !== undefined && image === added?.image ? added : undefined;
        const other = image === undefined ? "Add a photo or a logo" : "Replace the picture";
        caption.textContent = own?.fileName ?? other;
        preview.hidden = !own;
        remove.hidden = image === undefined;
    };
    const upload = async (file: File): Promise<void> => {
        note.textContent = "";
        try {
            added = { ...(await viewer.upload(file, name)), fileName: file.name };
            URL.revokeObjectURL(preview.src);
            preview.src = URL.createObjectURL(file);
        } catch (cause) {
            note.textContent = messageOf(cause);
        }
        show();
    };

    picker.setAttribute("aria-label", label);
    note.setAttribute("role", "alert");
    picker.onchange = () => {
        const file = picker.files?.[0];
        if (file) void whileBusy(drop, () => upload(file));
        picker.value = ""; // so that choosing the same file again is a change
    };
    remove.onclick = () => {
        edit(removal(viewer.currentView, path));
        picker.focus();
    };
    return { section: make("section", {}, make("h2", {}, label), drop, note, remove), show };
}

export const personalise: Section = (shop) => {
    const offered = shop.access.rights.includes("upload:picture") ? shop.product.personalise : [];
    const places = offered.map((place) => drawPlace(shop, place));
    box("personalise").replaceChildren(...places.map(({ section }) => section));
    return () => places.forEach(({ show }) => show());
};
