// The dialog with a short link to the current view.

import type { PathcastViewer } from "../element";
import { button, dialog, input, whileBusy } from "./dom";
import { notify } from "./notice";

export function offerSharing(viewer: PathcastViewer): void {
    const [sharing, link, copy] = [dialog("sharing"), input("link"), button("copy")];

    const share = async (): Promise<void> => {
        link.value = (await viewer.share()).url;
        copy.textContent = "Copy link";
        sharing.showModal();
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
}
