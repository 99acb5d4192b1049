import type { ReactElement } from "preact/compat";

import { initials } from "../words";

/** A member who has been removed has no colour any more. */
export function Avatar({ name, color }: { name: string; color?: string }): ReactElement {
    return (
        <span className="avatar" style={{ background: color }} aria-hidden="true">
            {initials(name)}
        </span>
    );
}
