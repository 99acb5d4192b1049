// The frame of a control, and of a group of them.

import { useEffect, useState, type ReactElement, type ReactNode } from "preact/compat";

import { IconButton } from "../../widgets/button";
import { Icon } from "../../widgets/icon";
import type { Setting } from "./setting";

type Framed = Pick<Setting, "field" | "label" | "isSet" | "disabled" | "reset">;

export function Reset(
    props: Pick<Setting, "label" | "isSet" | "disabled" | "reset">,
): ReactElement {
    const { label, isSet, disabled, reset } = props;
    if (!isSet) return <span className="in-reset" />;
    const name = `Reset ${label}`;
    return (
        <IconButton
            className="in-reset"
            icon="reset"
            label={name}
            disabled={disabled}
            onClick={reset}
        />
    );
}

interface RowProps {
    setting: Framed;
    /** The children show the label themselves. */
    isBare?: boolean;
    children: ReactNode;
}

export function Row({ setting, isBare = false, children }: RowProps): ReactElement {
    const { field, label, isSet } = setting;
    const title = field.description?.replaceAll("`", "");
    return (
        <div className="in-row" role="group" aria-label={label} title={title} data-set={isSet}>
            {!isBare && <span className="in-label">{label}</span>}
            <div className="in-value">{children}</div>
            <Reset {...setting} />
        </div>
    );
}

// What was opened or closed stays so when another panel or material has been shown meanwhile.
const choices = new Map<string, boolean>();

interface FoldProps {
    title: string;
    /** Opens it, unless it has been closed by hand. */
    isOpen?: boolean;
    /** Shown after the title. */
    note?: string;
    /** How many of its fields are overridden. */
    count?: number;
    /** Shown while it is closed. */
    summary?: ReactNode;
    reset?: { disabled: boolean; run: () => void };
    children: ReactNode;
}

export function Fold({
    title,
    isOpen = false,
    note,
    count = 0,
    summary,
    reset,
    children,
}: FoldProps): ReactElement {
    const [isChosen, setChosen] = useState(choices.get(title) ?? isOpen);
    useEffect(() => {
        if (isOpen && !choices.has(title)) setChosen(true);
    }, [isOpen, title]);
    const toggle = (): void => {
        choices.set(title, !isChosen);
        setChosen(!isChosen);
    };
    return (
        <section className="in-fold" aria-label={title}>
            <header>
                <h3>
                    <button type="button" aria-expanded={isChosen} onClick={toggle}>
                        <Icon name="chevronRight" />
                        {title}
                        {note && <span className="muted small">{note}</span>}
                    </button>
                </h3>
                {count > 0 && (
                    <span className="badge" title="Changed fields">
                        {count}
                    </span>
                )}
                {reset && (
                    <Reset
                        label={`all of ${title}`}
                        isSet={count > 0}
                        disabled={reset.disabled}
                        reset={reset.run}
                    />
                )}
            </header>
            {isChosen ? <div className="in-rows">{children}</div> : summary}
        </section>
    );
}
