import assert from "node:assert/strict";
import { test } from "node:test";

import { cameraOf, DEGREE, pan, poseOf, warp, warpPoint } from "../../clients/web/client/camera";
import type { Pose } from "../../clients/web/client/camera";
import type { Scene } from "../../clients/web/client/product";
import type { Camera } from "../../clients/web/client/protocol";
import { limitsOf, unwound, within, zoom } from "../../clients/web/element/limits";
import { ANGLE, LENGTH, readTerms } from "../../clients/web/element/units";

const FRONT: Camera = { position: [1, 2, 7], target: [1, 2, 3], fov: 90 };
const OBLIQUE: Camera = { position: [0.8, 0.7, -1.25], target: [0.1, 0.3, 0], fov: 35 };

function assertNear(actual: readonly number[], expected: readonly number[]) {
    const gap = Math.hypot(...expected.map((value, axis) => value - (actual[axis] ?? NaN)));
    assert.ok(gap < 1e-5, `[${actual.join()}] is not [${expected.join()}]`);
}

/** Where a look-at camera shows a point: right and down from the centre, in picture heights. */
function project({ position, target, fov }: Camera, point: readonly number[]) {
    const from = (to: readonly number[]) => position.map((value, i) => (to[i] ?? NaN) - value);
    const unit = (v: number[]) => v.map((value) => value / Math.hypot(...v));
    const [x = NaN, y = NaN, z = NaN] = unit(from(target));
    const along = (axis: number[]) =>
        from(point).reduce((sum, value, i) => sum + value * (axis[i] ?? NaN), 0);
    const height = 2 * along([x, y, z]) * Math.tan((fov / 2) * (Math.PI / 180));
    const [right, down] = [unit([-z, 0, x]), unit([x * y, y * y - 1, z * y])];
    return [along(right) / height, along(down) / height];
}

function moved(camera: Camera, pose: Pose): Camera {
    return { ...camera, ...cameraOf(pose, camera) };
}

/** The limits for a cube of side 2 that is first seen from FRONT. */
function limits(cameraLimits = {}, least = {}, most = {}) {
    const scene = { bounds: { min: [0, 1, 2], max: [2, 3, 4] }, product: { cameraLimits } };
    return limitsOf(scene as unknown as Scene, [poseOf(FRONT)], least, most);
}

await test("theta runs from +Z towards +X, and phi down from +Y", () => {
    const pose = poseOf(FRONT);
    assertNear(moved(FRONT, { ...pose, theta: Math.PI / 2 }).position, [5, 2, 3]);
    assertNear(moved(FRONT, { ...pose, phi: Math.PI / 3 }).position, [1, 4, 3 + Math.sqrt(12)]);
    assert.deepEqual(moved(OBLIQUE, poseOf(OBLIQUE)), OBLIQUE);
});

await test("a pan keeps the old target under the finger", () => {
    for (const camera of [FRONT, OBLIQUE]) {
        const panned = moved(camera, pan(poseOf(camera), 0.25, -0.1));
        assertNear(project(panned, camera.target), [0.25, -0.1]);
    }
});

await test("a zoom moves the camera to just outside the model, then narrows the lens", () => {
    const start = poseOf(FRONT);
    const step = (pose: Pose, factor: number) => zoom(pose, factor, limits(), start.fov);
    assertNear([step(start, 2).radius, step(start, 2).fov], [2, start.fov]);
    const close = step(start, 4);
    assertNear([close.radius], [1.1 * Math.sqrt(3)]);
    assertNear(project(moved(FRONT, close), [1.4, 2, 3]), [0.2, 0]);
    assertNear(Object.values(step(step(close, 1 / 2), 1 / 2)), Object.values(start));
    assertNear([step(start, 1e6).fov, step(start, 1e-6).radius], [12 * DEGREE, 4]);
});

await test("the product's limits win over the page's, in whatever turn they are given", () => {
    const range = limits({ azimuth: [150, 210], distance: [3, 5] }, { radius: 1 }, { radius: 4.5 });
    assertNear(range.radius, [3, 4.5]);
    const turned = (degrees: number) =>
        within(unwound({ ...poseOf(FRONT), theta: degrees * DEGREE }, range, 0), range).theta;
    assertNear([turned(-170), turned(-90)], [190 * DEGREE, 210 * DEGREE]);
});

await test("an orthographic camera zooms and pans by its height", () => {
    const flat: Camera = { ...FRONT, projection: "orthographic", height: 3 };
    const pose = poseOf(flat);
    assertNear([moved(flat, zoom(pose, 2, limits(), pose.fov)).height ?? NaN], [1.5]);
    assertNear(moved(flat, pan(pose, 0.5, 1)).target, [-0.5, 5, 3]);
});

await test("a camera that looks straight down takes its heading from its up", () => {
    const above: Camera = { position: [0, 2, 0], target: [0, 0, 0], up: [1, 0, 0], fov: 90 };
    assertNear(moved(above, pan(poseOf(above), 0.25, 0.5)).target, [2, 0, -1]);
    const lowered = moved(above, { ...poseOf(above), phi: Math.PI / 2 });
    assertNear([...lowered.position, ...(lowered.up ?? [])], [-2, 0, 0, 0, 1, 0]);
});

await test("a warp takes a point of its plane to where the new camera sees it", () => {
    const pixel = (camera: Camera) => {
        const [right = NaN, down = NaN] = project(camera, [1.7, 2.4, 3.5]);
        return [1 + right, 0.5 + down] as const;
    };
    const pose = poseOf(FRONT);
    const from = { pose, aspect: 2, isOrthographic: false };
    for (const to of [pose, pan({ ...pose, radius: 3, fov: 1, theta: 0.01, phi: 1.56 }, 0.2, 0.1)])
        assertNear(warpPoint(warp(from, to, [2, 1], 0.5), pixel(FRONT)), pixel(moved(FRONT, to)));
});

await test("units are read as model-viewer reads them", () => {
    const read = (text: string) => readTerms("camera-orbit", text, [ANGLE, ANGLE, LENGTH]);
    assert.deepEqual(read(" -180deg\t.5rad 250cm "), [-Math.PI, 0.5, 2.5]);
    assert.deepEqual(read("auto 1e-1"), [undefined, 0.1, undefined]);
    assert.throws(() => read("30m"), /camera-orbit: "30m" is not a number in rad, deg/);
    for (const text of ["1,5rad", "1.2.3", "deg", "1 2 3 4", "calc(1deg + 2deg)"])
        assert.throws(() => read(text), { code: "invalid" });
});
