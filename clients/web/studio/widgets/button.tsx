import type { ReactElement } from "preact/compat";
import type { ButtonHTMLAttributes } from "preact";

import { Icon, type IconName } from "./icon";

interface Props extends ButtonHTMLAttributes {
    className?: string;
    icon?: IconName;
    kind?: "plain" | "primary" | "quiet" | "danger";
    /** Makes it a toggle. */
    pressed?: boolean;
}

export function Button(props: Props): ReactElement {
    const { icon, kind = "plain", pressed, className = "", children, ...rest } = props;
    return (
        <button
            type="button"
            className={`button ${kind} ${className}`}
            aria-pressed={pressed}
            {...rest}
        >
            {icon && <Icon name={icon} />}
            {children !== undefined && <span>{children}</span>}
        </button>
    );
}

/** `label` is its name and its tooltip. */
export function IconButton(props: Props & { icon: IconName; label: string }): ReactElement {
    const { label, className = "", ...rest } = props;
    return (
        <Button
            kind="quiet"
            className={`square ${className}`}
            aria-label={label}
            title={label}
            {...rest}
        />
    );
}
