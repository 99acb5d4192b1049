import assert from "node:assert/strict";
import { test } from "node:test";

import type { Product, Rule } from "../../clients/web/client";
import { detour } from "../../clients/web/shop/detour";

const CURRENT = { a: "1", b: "1", c: "1" };

function productOf(excluded: Rule["exclude"][], editable: string[] | null = null): Product {
    const choices = ["1", "2", "3"].map((name) => ({ name }));
    const options = Object.keys(CURRENT).map((name) => ({ name, default: "1", choices }));
    return { options, rules: excluded.map((exclude) => ({ exclude })), editable } as Product;
}

await test("the way to an excluded choice changes as few groups as it can", () => {
    const [needsB, needsC] = [
        { a: ["2"], b: ["1", "2"] },
        { a: ["2"], c: ["1"] },
    ];
    assert.deepEqual(detour(productOf([needsB]), CURRENT, { a: "2" }), { b: "3" });
    assert.deepEqual(detour(productOf([needsB, needsC]), CURRENT, { a: "2" }), { b: "3", c: "2" });
});

await test("there is no way to a withdrawn choice, or through a group that is not editable", () => {
    assert.equal(detour(productOf([{ a: ["2"] }, { b: ["3"] }]), CURRENT, { a: "2" }), undefined);
    const fixed = productOf([{ a: ["2"], b: ["1"] }], ["options.a"]);
    assert.equal(detour(fixed, CURRENT, { a: "2" }), undefined);
});
