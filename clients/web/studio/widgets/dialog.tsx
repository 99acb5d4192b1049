import { useId, useLayoutEffect, useRef, useState } from "preact/compat";
import type { ReactElement, ReactNode } from "preact/compat";

import { nameFault } from "../words";
import { Button, IconButton } from "./button";

interface Props {
    title: string;
    onClose: () => void;
    children: ReactNode;
}

/** A modal dialog, open for as long as it is mounted. */
export function Dialog({ title, onClose, children }: Props): ReactElement {
    const ref = useRef<HTMLDialogElement>(null);
    const id = useId();
    useLayoutEffect(() => {
        const dialog = ref.current;
        dialog?.showModal();
        dialog?.querySelector<HTMLInputElement>("[data-first]")?.focus();
        // Closing it before it leaves the page returns the focus to where it was.
        return () => dialog?.close();
    }, []);
    return (
        <dialog
            ref={ref}
            aria-labelledby={id}
            // The event comes late, so closing it as it leaves the page must not count.
            onClose={({ target }) => target === ref.current && onClose()}
            onPointerDown={({ target }) => target === ref.current && onClose()}
        >
            <div className="dialog-body">
                <header>
                    <h2 id={id}>{title}</h2>
                    <IconButton icon="close" label="Close" onClick={onClose} />
                </header>
                {children}
            </div>
        </dialog>
    );
}

interface ConfirmProps extends Props {
    verb: string;
    kind?: "primary" | "danger";
    onConfirm: () => unknown;
}

export function Confirm(props: ConfirmProps): ReactElement {
    const submit = (event: Event): void => {
        event.preventDefault();
        event.stopPropagation();
        props.onClose();
        props.onConfirm();
    };
    return (
        <Dialog title={props.title} onClose={props.onClose}>
            <form className="stack" onSubmit={submit}>
                {props.children}
                <div className="row end">
                    <Button onClick={props.onClose}>Cancel</Button>
                    <Button type="submit" kind={props.kind ?? "danger"}>
                        {props.verb}
                    </Button>
                </div>
            </form>
        </Dialog>
    );
}

interface NameProps {
    label: string;
    value: string;
    placeholder?: string;
    onChange: (name: string) => void;
}

/** Keeps its form from being sent with a name that the server would refuse. */
export function NameField({ label, value, placeholder, onChange }: NameProps): ReactElement {
    return (
        <label className="field">
            <span>{label}</span>
            <input
                data-first
                value={value}
                placeholder={placeholder}
                ref={(input) => input?.setCustomValidity(nameFault(value || (placeholder ?? "")))}
                onChange={({ currentTarget }) => onChange(currentTarget.value)}
            />
        </label>
    );
}

interface RenameProps {
    title: string;
    name: string;
    onClose: () => void;
    onRename: (name: string) => unknown;
}

export function Rename({ title, name, onClose, onRename }: RenameProps): ReactElement {
    const [text, setText] = useState(name);
    const rename = (): unknown => onRename(text.trim());
    return (
        <Confirm title={title} verb="Rename" kind="primary" onClose={onClose} onConfirm={rename}>
            <NameField label="Name" value={text} onChange={setText} />
        </Confirm>
    );
}
