import type { ReactElement } from "preact/compat";

import { IconButton } from "../../widgets/button";
import { useDesk } from "../desk";
import { intakeOf } from "../files/intake";
import type { Kind, Parcel } from "../files/sort";
import { mayAdd } from "../files/uploads";

interface Props {
    kind: Kind;
    label: string;
    disabled?: boolean;
    act?: (parcel: Parcel) => unknown;
}

/** It is left out for a member who could never use it. */
export function UploadButton({ kind, label, disabled, act }: Props): ReactElement | null {
    const { studio, canEdit } = useDesk();
    if (!mayAdd(studio, kind)) return null;
    const choose = (): void => intakeOf(studio).choose(kind, act);
    return (
        <IconButton icon="upload" label={label} disabled={!canEdit || disabled} onClick={choose} />
    );
}
