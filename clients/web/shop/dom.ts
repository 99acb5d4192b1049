// Building and finding the page's elements. Strings only ever become text.

/** The element of index.html with this id. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
    return found;
}

export const box = (id: string): HTMLElement => element(id, HTMLElement);
export const button = (id: string): HTMLButtonElement => element(id, HTMLButtonElement);
export const input = (id: string): HTMLInputElement => element(id, HTMLInputElement);

export function make<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties: Partial<HTMLElementTagNameMap[Tag]> = {},
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/** Hides the element if there is no text. */
export function setText(target: HTMLElement, text?: string | null): void {
    // Writing the same text again would have a live region read out again.
    if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
    target.hidden = !text;
}

export function setPressed(target: HTMLElement, pressed: boolean): void {
    target.setAttribute("aria-pressed", String(pressed));
}

/** Gives a dialog a button that closes it, as its backdrop does. */
export function dialog(id: string): HTMLDialogElement {
    const found = element(id, HTMLDialogElement);
    found
        .querySelector("h2")
        ?.after(element("closer", HTMLTemplateElement).content.cloneNode(true));
    found.onclick = ({ target }) => {
        if (target === found || (target as Element).closest(".close")) found.close();
    };
    return found;
}

/** Runs a task, during which the control spins and is deaf. It keeps the focus. */
export async function whileBusy(control: HTMLElement, task: () => Promise<unknown>): Promise<void> {
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    try {
        await task();
    } finally {
        control.removeAttribute("aria-busy");
    }
}
