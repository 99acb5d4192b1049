import assert from "node:assert/strict";
import { test } from "node:test";

import { PIXEL_BUDGETS, pictureSize } from "../../clients/web/element/resolution";

await test("a GPU fills every pixel of a phone", () => {
    assert.deepEqual(pictureSize([390, 844], 3, PIXEL_BUDGETS.gpu), [1170, 2532]);
    assert.deepEqual(pictureSize([100, 200], 1.15, PIXEL_BUDGETS.gpu), [115, 230]);
});

await test("a budget shrinks the picture and keeps its shape", () => {
    assert.deepEqual(pictureSize([1600, 900], 2, 160 * 90), [160, 90]);
});

await test("an empty or endless element gets a size that the server accepts", () => {
    assert.deepEqual(pictureSize([0, 0], 2, 1e6), [16, 16]);
    assert.deepEqual(pictureSize([40960, 1000], 2, 1e9), [4096, 100]);
});
