// The shelf of starting materials. It stays open, so that several can be tried in a row.

import { useState, type ReactElement } from "preact/compat";

import { difference } from "../../../client";
import type { Fields } from "../../../client/protocol";
import { Fold } from "../controls/row";
import { canEditUnder, useDesk } from "../desk";
import { recordAt, replacing, type Path } from "../paths";
import {
    hasRelief,
    presetEntry,
    presetKeepingRelief,
    PRESETS,
    thumbnailStyle,
    type Preset,
} from "./shelf";

const SHELVES = [...new Set(PRESETS.map(({ shelf }) => shelf))];
const FAVOURITES = ["Brushed steel", "Gold", "Car paint", "Leather", "Velvet", "Frosted glass"];

/** `own` is what the material is without the entry at `path`. */
export function Shelf({ path, own }: { path: Path; own: Fields }): ReactElement {
    const desk = useDesk();
    const { studio, view, extent, plain } = desk;
    const canEdit = canEditUnder(desk, "materials");
    const [keepsRelief, setKeepsRelief] = useState(false);
    const entryOf = (preset: Preset): Fields =>
        keepsRelief && hasRelief(own)
            ? presetKeepingRelief(preset, extent.radius, own, plain)
            : presetEntry(preset, extent.radius);
    const entry = recordAt(view, path);
    const button = (preset: Preset): ReactElement => (
        <button
            key={preset.name}
            type="button"
            title={preset.name}
            aria-label={preset.name}
            aria-pressed={difference(entry, entryOf(preset)) === undefined}
            onClick={() => void studio.patch(replacing(view, path, entryOf(preset)))}
        >
            <span className="in-ball" style={thumbnailStyle(preset)} />
            <span>{preset.name}</span>
        </button>
    );
    const summary = (
        <fieldset className="in-shelf brief" disabled={!canEdit}>
            {PRESETS.filter(({ name }) => FAVOURITES.includes(name)).map(button)}
        </fieldset>
    );
    return (
        <Fold title="Starting materials" note={String(PRESETS.length)} summary={summary}>
            <fieldset disabled={!canEdit}>
                {hasRelief(own) && (
                    <label className="row in-check">
                        <input
                            type="checkbox"
                            checked={keepsRelief}
                            onChange={() => setKeepsRelief(!keepsRelief)}
                        />
                        Keep the model's normal map
                    </label>
                )}
                {SHELVES.map((shelf) => (
                    <div key={shelf} className="in-shelf" role="group" aria-label={shelf}>
                        <h4>{shelf}</h4>
                        {PRESETS.filter((preset) => preset.shelf === shelf).map(button)}
                    </div>
                ))}
            </fieldset>
        </Fold>
    );
}
