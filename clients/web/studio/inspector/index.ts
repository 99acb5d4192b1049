import type { Panel } from "../panel";
import { atDesk } from "./desk";
import { CameraPanel } from "./panels/camera";
import { InspectPanel } from "./panels/inspect";
import { LightPanel } from "./panels/light";
import { MaterialPanel } from "./panels/material";
import { ModelPanel } from "./panels/model";
import { PartsPanel } from "./panels/parts";

export { FilesLayer } from "./files/layer";

export const EDITING_PANELS: Panel[] = [
    { id: "model", title: "Model", icon: "cube", side: "left", Body: atDesk(ModelPanel) },
    { id: "parts", title: "Parts", icon: "tree", side: "left", Body: atDesk(PartsPanel) },
    {
        id: "material",
        title: "Material",
        icon: "material",
        side: "right",
        Body: atDesk(MaterialPanel),
    },
    { id: "light", title: "Light", icon: "light", side: "right", Body: atDesk(LightPanel) },
    { id: "camera", title: "Camera", icon: "camera", side: "right", Body: atDesk(CameraPanel) },
    { id: "inspect", title: "Inspect", icon: "display", side: "right", Body: atDesk(InspectPanel) },
];
