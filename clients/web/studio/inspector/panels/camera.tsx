// The lens, and how the light that it gathers is developed.

import type { ReactElement } from "preact/compat";

import { along, DEGREE } from "../../../client/camera";
import { useWatch } from "../../context";
import { Button } from "../../widgets/button";
import { NameControl } from "../controls/choice";
import { Control, Controls, Group } from "../controls/control";
import { Fold } from "../controls/row";
import type { Setting } from "../controls/setting";
import { PickButton, type Spot } from "../controls/tool";
import { UploadButton } from "../controls/upload";
import { settingAt, useDesk } from "../desk";
import { bearingOf, dot, positionOf, towards } from "../lighting";
import { keysOf, labelOf } from "../model";
import { shortened } from "../numbers";
import type { Field } from "../schema";

const HALF_FRAME_MM = 12; // of a full-frame sensor's height
const FOCAL_LENGTH: Field = {
    title: "Focal length",
    description: "Of a full-frame camera with this field of view.",
    minimum: 1,
    maximum: 5000,
    "x-type": "number",
    "x-unit": "mm",
    "x-slider": { min: 14, max: 300, log: true },
};
// In radii of the model: enough to see what a click has put in focus.
const FIRST_APERTURE = 0.15;
const SIDES = {
    Front: [0, 0],
    Right: [90, 0],
    Back: [180, 0],
    Left: [-90, 0],
    Top: [0, 89],
} as const;
const LENS = ["projection", "fov", "aperture", "focusDistance"];

function focalLength(fov: Setting<number>): Setting {
    const millimetres = HALF_FRAME_MM / Math.tan(((fov.value ?? 0) / 2) * DEGREE);
    return {
        ...fov,
        field: FOCAL_LENGTH,
        label: "Focal length",
        value: Number(millimetres.toPrecision(3)),
        set: (length, gesture) =>
            fov.set(
                shortened((2 * Math.atan(HALF_FRAME_MM / (length as number))) / DEGREE),
                gesture,
            ),
    };
}

function Viewpoints(): ReactElement {
    const { studio, model, extent } = useDesk();
    const keys = keysOf(model.cameras);
    const named = [
        ...model.product.cameras,
        ...model.cameras.map((camera, index) => ({
            name: keys[index],
            label: labelOf(camera, index, "Camera"),
        })),
    ];
    const face = ([around, up]: readonly [number, number]): void => {
        const { camera } = studio;
        if (!camera) return;
        const { distance } = bearingOf(camera.position, camera.target);
        const position = positionOf({ around, up, distance }, extent.center);
        void studio.navigator.goTo({ position, target: extent.center });
    };
    const sides = Object.entries(SIDES).filter(
        ([side]) => !named.some(({ label }) => label === side),
    );
    return (
        <Fold title="Viewpoints" isOpen>
            <div className="in-actions">
                {named.map(({ name, label }, index) => (
                    <Button
                        key={index}
                        icon="camera"
                        onClick={() => void studio.navigator.goTo({ name })}
                    >
                        {label}
                    </Button>
                ))}
                {sides.map(([side, angles]) => (
                    <Button key={side} onClick={() => face(angles)}>
                        {side}
                    </Button>
                ))}
            </div>
        </Fold>
    );
}

function Lens(): ReactElement {
    const desk = useDesk();
    const { studio, extent } = desk;
    const distance = useWatch(
        ({ camera }) => camera && shortened(bearingOf(camera.position, camera.target).distance),
    );
    // A named camera brings its own lens.
    const isNamed = (desk.view.camera?.name ?? desk.beneath.camera?.name) !== undefined;
    const named = useWatch(({ camera }) => (isNamed ? camera : undefined));
    const projection = settingAt(desk, ["camera", "projection"], { auto: named?.projection });
    const fov = settingAt<number>(desk, ["camera", "fov"], { auto: named?.fov });
    const focus = settingAt(desk, ["camera", "focusDistance"], { auto: distance });
    const focusOn = ({ position }: Spot): void => {
        const { camera, seen } = studio;
        if (!camera) return;
        const ahead = dot(
            along(position, camera.position, -1),
            towards(camera.position, camera.target),
        );
        const aperture = seen.camera?.aperture || shortened(FIRST_APERTURE * extent.radius);
        const patch = { camera: { focusDistance: Number(ahead.toPrecision(5)), aperture } };
        // A distance from one's own camera means nothing to the room's.
        void (studio.navigator.isFollowing ? studio.patch(patch) : studio.setOverlay(patch));
    };
    return (
        <Group title="Lens" paths={LENS.map((key) => ["camera", key])} isOpen>
            <Control setting={projection} />
            {projection.value === "perspective" && <Control setting={focalLength(fov)} />}
            {projection.value === "perspective" && <Control setting={fov as Setting} />}
            <Control setting={settingAt(desk, ["camera", "aperture"])} />
            <Control setting={focus} />
            <div className="in-actions even">
                <PickButton
                    id="focus"
                    hint="Choose what should be sharp"
                    disabled={focus.disabled}
                    onhit={focusOn}
                >
                    Focus on…
                </PickButton>
            </div>
        </Group>
    );
}

export function CameraPanel(): ReactElement {
    const desk = useDesk();
    return (
        <>
            <Viewpoints />
            <Lens />
            <Group title="Exposure and colour" paths={[["display"]]} isOpen>
                <Controls path={["display"]} except={["lut", "channel"]} />
                <NameControl setting={settingAt(desk, ["display", "lut"])}>
                    <UploadButton kind="luts" label="Upload a LUT" />
                </NameControl>
            </Group>
        </>
    );
}
