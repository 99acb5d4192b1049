import { merge, type Size, type View } from "@pathcast/viewer/client";
import { useState, type ReactElement } from "preact/compat";

import { pictureSize } from "../../element/resolution";
import { useStudio, useWatch } from "../context";
import { viewpointOf } from "../navigator";
import type { Studio } from "../studio";
import { Dialog } from "../widgets/dialog";
import { Segments } from "../widgets/layout";
import { Save } from "../widgets/save";

const SIDES = [640, 1920, 3840, 7680];
const NO_RIGHT = "Your access to this room does not include it";
const EXR_PIXEL_LIMIT = 2 ** 23;
const SHAPES = [
    [0, "As shown"],
    [16 / 9, "16:9"],
    [3 / 2, "3:2"],
    [1, "1:1"],
] as const;

/** The shared look from where one stands, without one's private diagnostics. */
function currentView(studio: Studio): View {
    const { placed } = studio.room;
    const view = merge(studio.view, { camera: studio.overlay.camera });
    return placed ? merge(view, { camera: viewpointOf(placed.camera) }) : view;
}

interface Props {
    snapshot?: string;
    onClose: () => void;
}

export function Downloads({ snapshot, onClose }: Props): ReactElement {
    const studio = useStudio();
    const { client, room } = studio;
    const snapshots = useWatch((s) => s.state.snapshots);
    const mayExport = useWatch((s) => s.may("export"));
    const hasLayers = useWatch((s) => s.may("depth"));
    const allowed = (length: number): number => Math.min(length, studio.longestSide);
    const sides = [...new Set(SIDES.map(allowed))].map((each) => [each, `${each} px`] as const);
    const [source, setSource] = useState(snapshot ?? studio.state.locked ?? "");
    const [side, setSide] = useState(allowed(room.device?.cpu ? 640 : 3840));
    const [shape, setShape] = useState<number>(0);
    const [isCutOut, setCutOut] = useState(false);
    const aspect = shape || room.size[0] / room.size[1];
    const size: Size = [
        Math.round(side * Math.min(aspect, 1)),
        Math.round(side / Math.max(aspect, 1)),
    ];
    const exrSize = pictureSize(size, 1, EXR_PIXEL_LIMIT);
    const stem = [studio.state.name, snapshots[source]?.name].filter(Boolean).join(" - ");
    const view = (): View => snapshots[source]?.view ?? currentView(studio);
    const picture = (format: "png" | "exr") => (signal: AbortSignal) =>
        client.still(
            merge(view(), isCutOut ? { background: "transparent" } : {}),
            format === "exr" ? exrSize : size,
            format,
            signal,
        );
    const json = (): Promise<Blob> =>
        Promise.resolve(new Blob([JSON.stringify(view(), null, 2), "\n"]));
    const files = [
        ["png", "Picture", `PNG, ${size.join(" × ")}`, picture("png")],
        [
            "exr",
            "Layers",
            hasLayers
                ? `Linear EXR, ${exrSize.join(" × ")}: beauty, raw, albedo, normal, depth, samples`
                : NO_RIGHT,
            hasLayers ? picture("exr") : undefined,
        ],
        [
            "glb",
            "Model",
            mayExport ? "glTF binary, with the edits applied" : NO_RIGHT,
            mayExport ? (signal: AbortSignal) => room.exportModel(view(), signal) : undefined,
        ],
        ["json", "View", "JSON, for the command line and the API", json],
    ] as const;
    return (
        <Dialog title="Download" onClose={onClose}>
            <select
                aria-label="Of"
                value={source}
                onChange={({ currentTarget }) => setSource(currentTarget.value)}
            >
                <option value="">The current view</option>
                {Object.entries(snapshots).map(([id, { name }]) => (
                    <option key={id} value={id}>
                        Snapshot: {name}
                    </option>
                ))}
            </select>
            <Segments label="Longer side" value={side} choices={sides} onChange={setSide} />
            <Segments label="Shape" value={shape} choices={SHAPES} onChange={setShape} />
            <label className="row">
                <input type="checkbox" checked={isCutOut} onChange={() => setCutOut(!isCutOut)} />
                Transparent background
            </label>
            <ul className="list">
                {files.map(([extension, title, detail, make]) => (
                    <li key={extension} className="row">
                        <div className="grow">
                            <p>{title}</p>
                            <p className="muted small">{detail}</p>
                        </div>
                        <Save name={`${stem}.${extension}`} make={make}>
                            .{extension}
                        </Save>
                    </li>
                ))}
            </ul>
        </Dialog>
    );
}
