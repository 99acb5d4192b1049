// A box whose text counts only once it is entered, and which others' edits do not disturb meanwhile.

import { useState, type ReactElement } from "preact/compat";

import { parseNumber, shortened } from "../numbers";
import { confine, type Field } from "../schema";

interface Props<T> {
    label: string;
    text: string;
    unit?: string;
    disabled: boolean;
    /** Gives undefined for text that is not `expected`. */
    parse: (text: string) => T | undefined;
    expected: string;
    onenter: (value: T) => void;
    onclear?: () => void;
}

export function Entry<T>(props: Props<T>): ReactElement {
    const { label, text, unit, disabled, parse, expected, onenter, onclear } = props;
    const [draft, setDraft] = useState<string>();
    const typed = draft?.trim() ? parse(draft) : undefined;
    const isWrong = Boolean(draft?.trim()) && typed === undefined;
    const commit = (): void => {
        if (typed !== undefined && draft !== text) onenter(typed);
        else if (draft?.trim() === "") onclear?.();
        setDraft(undefined);
    };
    return (
        <label className="in-entry">
            <input
                aria-label={label}
                aria-invalid={isWrong}
                value={draft ?? text}
                placeholder="auto"
                disabled={disabled}
                enterKeyHint="done"
                autoComplete="off"
                autoCapitalize="off"
                spellcheck={false}
                onFocus={({ currentTarget }) => currentTarget.select()}
                onChange={({ currentTarget }) => {
                    currentTarget.setCustomValidity("");
                    setDraft(currentTarget.value);
                }}
                onBlur={commit}
                onKeyDown={({ key, currentTarget }) => {
                    if (key === "Escape") setDraft(undefined);
                    if (key !== "Enter") return;
                    currentTarget.setCustomValidity(isWrong ? `Enter ${expected}.` : "");
                    if (currentTarget.reportValidity()) commit();
                }}
            />
            {unit && <span>{unit}</span>}
        </label>
    );
}

const UNITS: Partial<Record<string, string>> = { deg: "°", stops: "EV", length: "" };

interface NumberProps {
    label: string;
    field: Field;
    value: number | undefined;
    disabled: boolean;
    onenter: (value: number) => void;
    onclear?: () => void;
}

export function NumberEntry({ field, value, onenter, ...rest }: NumberProps): ReactElement {
    const unit = UNITS[field["x-unit"] ?? ""] ?? field["x-unit"];
    return (
        <Entry
            {...rest}
            text={value === undefined ? "" : String(shortened(value))}
            unit={unit}
            parse={(text) => parseNumber(text, unit)}
            expected="a number"
            onenter={(typed) => onenter(confine(field, typed))}
        />
    );
}
