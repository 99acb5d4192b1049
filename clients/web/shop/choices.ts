// One group of radio buttons, drawn as swatches, pictures or plain labels.

import { make } from "./dom";

export interface Choice {
    name: string;
    label: string;
    /** Stands in place of the label. */
    face?: HTMLElement;
}

export function chip(label: string): HTMLElement {
    return make("span", { className: "chip" }, label);
}

export class ChoiceGroup {
    readonly element: HTMLFieldSetElement;
    private readonly chosen = make("span");
    private readonly note = make("p", { className: "note" });
    private readonly radios: Map<Choice, HTMLInputElement>;
    private selected?: string;
    private excluded = new Map<string, string>();

    constructor(
        name: string,
        label: string,
        choices: Choice[],
        private readonly choose: (name: string) => void,
        /** What to offer beside the reason why a choice is excluded. */
        private readonly remedy?: (name: string) => HTMLElement | undefined,
    ) {
        this.radios = new Map(
            choices.map((choice) => [choice, make("input", { type: "radio", name })]),
        );
        const list = [...this.radios].map(([choice, radio]) => this.draw(choice, radio));
        this.note.setAttribute("role", "status");
        this.chosen.setAttribute("aria-hidden", "true");
        this.chosen.hidden = !choices.some(({ face }) => face);
        this.element = make(
            "fieldset",
            {},
            make("legend", {}, label, this.chosen),
            make("div", { className: "choices" }, ...list),
            this.note,
        );
    }

    /** `excluded` has the reason for each choice that cannot be made now. */
    show(selected: string | undefined, excluded = new Map<string, string>()): void {
        if (
            JSON.stringify([selected, ...excluded]) !==
            JSON.stringify([this.selected, ...this.excluded])
        )
            this.note.textContent = "";
        [this.selected, this.excluded] = [selected, excluded];
        for (const [{ name, label }, radio] of this.radios) {
            const reason = excluded.get(name);
            radio.checked = name === selected;
            radio.title = reason ? `${label}: ${reason}` : label;
            radio.classList.toggle("excluded", reason !== undefined);
            if (radio.checked) this.chosen.textContent = label;
        }
    }

    focus(): void {
        [...this.radios.values()].find(({ checked }) => checked)?.focus();
    }

    private draw({ name, label, face }: Choice, radio: HTMLInputElement): HTMLElement {
        radio.setAttribute("aria-label", label);
        // An excluded choice is not disabled, or a finger could not ask for the reason.
        radio.onchange = () => {
            const reason = this.excluded.get(name);
            this.show(reason === undefined ? name : this.selected, this.excluded);
            if (reason === undefined) this.choose(name);
            else this.note.replaceChildren(reason, " ", this.remedy?.(name) ?? "");
        };
        return make("label", { className: "choice" }, radio, face ?? chip(label));
    }
}
