import type { ReactElement } from "preact/compat";

import { Dialog } from "../widgets/dialog";

const ROWS = [
    ["Orbit", "Drag, or the arrow keys"],
    ["Pan", "Two fingers, right-drag, or Shift-drag"],
    ["Zoom", "Pinch, the wheel, or + and −"],
    ["Select", "Click or tap"],
    ["Frame the model", "Double-click, or F"],
    ["Follow the presenter", "G"],
    ["Pin a note", "N"],
    ["Probe a pixel", "P"],
    ["Render a region", "R"],
    ["Undo, redo", "Ctrl or ⌘ with Z, and with Shift too"],
    ["Put down, close, deselect", "Escape"],
];

export function Help({ onClose }: { onClose: () => void }): ReactElement {
    return (
        <Dialog title="Gestures and keys" onClose={onClose}>
            <table className="keys">
                <tbody>
                    {ROWS.map(([what, how]) => (
                        <tr key={what}>
                            <th>{what}</th>
                            <td>{how}</td>
                        </tr>
                    ))}
                </tbody>
            </table>
        </Dialog>
    );
}
