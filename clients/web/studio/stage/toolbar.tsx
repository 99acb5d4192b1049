import type { ReactElement } from "preact/compat";

import { useStudio, useWatch } from "../context";
import { IconButton } from "../widgets/button";
import { isUsable, noteTool, probeTool, regionTool, toggle } from "./tools";

const TOOLS = [
    { icon: "note", label: "Pin a note", make: noteTool },
    { icon: "probe", label: "Probe a pixel", make: probeTool },
    { icon: "region", label: "Render a region", make: regionTool },
] as const;

export function Toolbar(): ReactElement {
    const studio = useStudio();
    const held = useWatch((s) => s.local.tool?.id);
    useWatch((s) => s.local.scene);
    useWatch((s) => s.room.access);
    return (
        <div className="toolbar" role="group" aria-label="Tools">
            {TOOLS.filter(({ make }) => isUsable(studio, make(studio))).map(
                ({ icon, label, make }) => (
                    <IconButton
                        key={icon}
                        icon={icon}
                        label={label}
                        pressed={held === make(studio).id}
                        onClick={() => toggle(studio, make(studio))}
                    />
                ),
            )}
            <IconButton
                icon="frame"
                label="Frame the model"
                onClick={() => studio.navigator.reset()}
            />
        </div>
    );
}
