import { useLayoutEffect, useRef, useState, type ReactElement } from "preact/compat";
import type { TargetedKeyboardEvent } from "preact";

import { clamp } from "../../client/camera";
import { Button, IconButton } from "./button";
import type { IconName } from "./icon";

export interface MenuItem {
    text: string;
    icon?: IconName;
    /** Makes it a choice, ticked or not. */
    isChecked?: boolean;
    isDanger?: boolean;
    run: () => unknown;
}

const MARGIN_PX = 8;

function moveFocus({ key, currentTarget }: TargetedKeyboardEvent<HTMLElement>): void {
    const items = [...currentTarget.querySelectorAll("button")];
    const step = key === "ArrowDown" ? 1 : key === "ArrowUp" ? -1 : 0;
    const at = items.findIndex((item) => item === document.activeElement);
    if (step) items.at((at + step) % items.length)?.focus();
}

/** A button that opens a list of actions. With none, it shows nothing. */
export function Menu(props: { label: string; items: (MenuItem | false)[] }): ReactElement | null {
    const [anchor, setAnchor] = useState<DOMRect>();
    const ref = useRef<HTMLDialogElement>(null);
    useLayoutEffect(() => {
        const list = ref.current;
        if (!anchor || !list) return;
        // As a modal dialog it lies above every box that scrolls, and Escape closes it.
        list.showModal();
        const { offsetWidth: width, offsetHeight: height } = list;
        const fitsBelow = anchor.bottom + height + MARGIN_PX < innerHeight;
        list.style.left = `${clamp(anchor.right - width, MARGIN_PX, innerWidth - width)}px`;
        list.style.top = `${Math.max(fitsBelow ? anchor.bottom : anchor.top - height, 0)}px`;
    }, [anchor]);
    const items = props.items.filter((item) => item !== false);
    if (items.length === 0) return null;
    return (
        <>
            <IconButton
                icon="more"
                label={props.label}
                aria-haspopup="menu"
                onClick={({ currentTarget }) => setAnchor(currentTarget.getBoundingClientRect())}
            />
            {anchor && (
                <dialog
                    ref={ref}
                    className="menu"
                    onClose={() => setAnchor(undefined)}
                    onClick={() => ref.current?.close()}
                >
                    <div role="menu" aria-label={props.label} onKeyDown={moveFocus}>
                        {items.map(({ text, icon, isChecked, isDanger, run }) => (
                            <Button
                                key={text}
                                role={isChecked === undefined ? "menuitem" : "menuitemcheckbox"}
                                aria-checked={isChecked}
                                kind="quiet"
                                className={isDanger ? "warns" : ""}
                                icon={icon ?? "check"}
                                onClick={() => {
                                    ref.current?.close();
                                    run();
                                }}
                            >
                                {text}
                            </Button>
                        ))}
                    </div>
                </dialog>
            )}
        </>
    );
}
