// The pieces that panels are laid out with.

import type { ReactElement, ReactNode } from "preact/compat";

import { Icon, type IconName } from "./icon";

interface SectionProps {
    title: string;
    /** Buttons beside the title. */
    actions?: ReactNode;
    children: ReactNode;
}

export function Section({ title, actions, children }: SectionProps): ReactElement {
    return (
        <section className="section" aria-label={title}>
            <header>
                <h3>{title}</h3>
                {actions}
            </header>
            {children}
        </section>
    );
}

/** What a list shows while it has nothing. */
export function Empty({ icon, children }: { icon: IconName; children: ReactNode }): ReactElement {
    return (
        <div className="empty">
            <Icon name={icon} />
            <p>{children}</p>
        </div>
    );
}

interface SegmentsProps<T> {
    label: string;
    value: T;
    choices: readonly (readonly [value: T, text: string])[];
    onChange: (value: T) => void;
}

/** One of a few choices, all in sight. */
export function Segments<T extends string | number>(props: SegmentsProps<T>): ReactElement {
    return (
        <div className="segments" role="group" aria-label={props.label}>
            {props.choices.map(([value, text]) => (
                <button
                    key={value}
                    type="button"
                    aria-pressed={value === props.value}
                    onClick={() => props.onChange(value)}
                >
                    {text}
                </button>
            ))}
        </div>
    );
}
