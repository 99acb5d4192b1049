// The dialog that lists every scene. Each card is a link, so the Back button needs no help.

import { box, button, dialog, input, make } from "./dom";
import { titleOf } from "./model";
import { thumbnail } from "./thumbnail";

const SEARCH_FROM = 9;

function card(scene: string, isCurrent: boolean): HTMLElement {
    const query = new URLSearchParams({ scene });
    if (new URLSearchParams(location.search).has("saver")) query.set("saver", "");
    const picture = thumbnail(scene);
    const title = make("span", {}, titleOf(scene));
    picture.addEventListener("options-change", () => {
        title.textContent = titleOf(scene, picture.product?.title);
    });
    const link = make("a", { href: `?${query.toString()}` }, picture, title);
    if (isCurrent) link.setAttribute("aria-current", "page");
    return make("li", {}, link);
}

export function offerCatalog(scenes: string[], current: () => string | undefined): void {
    const [catalog, filter] = [dialog("catalog"), input("filter")];
    let cards: HTMLElement[] = [];
    button("browse").hidden = scenes.length < 2;
    filter.hidden = scenes.length < SEARCH_FROM;

    filter.oninput = () => {
        const words = filter.value.toLowerCase().split(/\s+/);
        cards.forEach((each, index) => {
            const text = `${scenes[index] ?? ""} ${each.textContent ?? ""}`.toLowerCase();
            each.hidden = !words.every((word) => text.includes(word));
        });
        box("no-match").hidden = cards.some(({ hidden }) => !hidden);
    };
    // Pictures exist only while it is open, since each may have the server load a model.
    button("browse").onclick = () => {
        cards = scenes.map((scene) => card(scene, scene === current()));
        box("cards").replaceChildren(...cards);
        filter.value = "";
        box("no-match").hidden = true;
        catalog.showModal();
    };
    catalog.onclose = () => box("cards").replaceChildren();
    addEventListener("pagehide", () => catalog.close());
}
