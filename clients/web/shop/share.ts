// The dialog with a short link to the current view.

import { box, button, dialog, input, whileBusy } from "./dom";
import { notify } from "./notice";
import type { Section } from "./shop";

const SEEN = "sees your choices, and any picture that you added.";
const sheet = dialog("sharing");

export const sharing: Section = ({ viewer, access }) => {
    const [link, copy] = [input("link"), button("copy")];
    button("share").hidden = !access.rights.includes("links");
    box("sharing-text").textContent =
        access.proof === "token"
            ? `This link does not pass on your access. Anyone who may see this product ${SEEN}`
            : `Anyone with this link ${SEEN}`;

    const share = async (): Promise<void> => {
        link.value = (await viewer.share()).url;
        copy.textContent = "Copy link";
        sheet.showModal();
    };
    button("share").onclick = () => whileBusy(button("share"), share).catch(notify);

    link.onfocus = () => link.select();
    copy.onclick = async () => {
        try {
            await navigator.clipboard.writeText(link.value);
            copy.textContent = "Copied";
        } catch {
            // A page that came over plain HTTP has no clipboard.
            link.focus();
            copy.textContent = "Copy the selected link";
        }
    };

    button("send").hidden = !("share" in navigator);
    // It rejects when the visitor thinks better of it.
    button("send").onclick = () =>
        navigator.share({ title: document.title, url: link.value }).catch(() => undefined);
    return () => undefined;
};
