// The inspector's parts that need no browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { merge, type Vec3, type View } from "../../clients/web/client";
import { assetName, sortFiles } from "../../clients/web/studio/inspector/files/sort";
import { zip, type Entry } from "../../clients/web/studio/inspector/files/zip";
import { valuesUnder } from "../../clients/web/studio/inspector/layers";
import { bearingOf, mirrored, positionOf } from "../../clients/web/studio/inspector/lighting";
import { keysOf, type Model, type ModelNode } from "../../clients/web/studio/inspector/model";
import * as numbers from "../../clients/web/studio/inspector/numbers";
import { replacing, unsetting, valueAt } from "../../clients/web/studio/inspector/paths";
import * as schemas from "../../clients/web/studio/inspector/schema";
import * as shelf from "../../clients/web/studio/inspector/shelf/shelf";
import { slotFor } from "../../clients/web/studio/inspector/textures";
import { Tree } from "../../clients/web/studio/inspector/tree";
import { assertNear } from "./visitor";

const SCHEMA = schemas.expand(
    JSON.parse(readFileSync("protocol/view.schema.json", "utf8")) as schemas.Field,
);

function field(path: string): schemas.Field {
    return schemas.fieldAt(SCHEMA, path.split(".")) ?? assert.fail(path);
}

function files(contents: Record<string, string>): Entry[] {
    return Object.entries(contents).map(([path, text]) => ({ path, file: new Blob([text]) }));
}

async function sorted(contents: Record<string, string>): Promise<string[]> {
    const parcels = await sortFiles(files(contents));
    return parcels.map(
        ({ kind, name, entries }) => `${kind}/${name}: ${entries.map(({ path }) => path).join()}`,
    );
}

function nodes(...list: [name: string | null, parent: number | null][]): ModelNode[] {
    return list.map(([name, parent]) => ({ name, parent, mesh: 0, visible: true, triangles: 1 }));
}

void test("every place on every slider is a value that the server takes", () => {
    const sliders = (parent: schemas.Field): schemas.Field[] => {
        const entry = parent.additionalProperties;
        const members =
            typeof entry === "object" ? [entry] : schemas.membersOf(parent).map(([, each]) => each);
        return [...(parent["x-slider"] ? [parent] : []), ...members.flatMap(sliders)];
    };
    const all = sliders(SCHEMA);
    assert.ok(all.includes(field("nodes.seat.materials.oak.normalTexture.scale")));
    for (const each of all)
        for (const radius of [0.002, 1, 800]) {
            const scale = numbers.scaleOf(each, radius) ?? assert.fail(each.title);
            let last = -Infinity;
            for (let place = 0; place <= 1; place += 1 / 16) {
                const value = numbers.valueOf(scale, place);
                assert.equal(schemas.confine(each, value), value, each.title);
                assert.ok(value >= last, each.title);
                if (!scale.isWhole) assertNear([numbers.placeOf(scale, value)], [place], 0.006);
                last = value;
            }
        }
});

void test("a typed number is read as people write it, and held to its range", () => {
    const typed = {
        " 0,5 ": 0.5,
        "0,500": 0.5,
        "6,500": 6500,
        "−1.5": -1.5,
        "１２": 12,
        ".5": 0.5,
        "1e-3": 0.001,
        "85mm": 85,
    };
    for (const [text, value] of Object.entries(typed))
        assert.equal(numbers.parseNumber(text, "mm"), value, text);
    for (const text of ["", "-", "1.2.3", "0x10", "1e999", "five", "5 mm"])
        assert.equal(numbers.parseNumber(text, "m"), undefined, text);
    assert.deepEqual([" C0392B", "#fa0", "#12345"].map(numbers.parseHex), [
        "#c0392b",
        "#ffaa00",
        undefined,
    ]);
    assert.deepEqual(
        [0, 0.2, 0.8, 99].map((ior) => schemas.confine(field("materials.a.ior"), ior)),
        [0, 0, 1, 10],
    );
    assert.equal(schemas.confine(field("render.bounces"), 2.6), 3);
    const bounces = numbers.scaleOf(field("render.bounces"), 1) ?? assert.fail();
    assert.deepEqual(
        [numbers.stepped(bounces, 32, 0.001), numbers.stepped(bounces, 0, -0.01)],
        [33, 0],
    );
});

void test("patches replace and unset exactly, under any name", () => {
    const view = JSON.parse(
        '{"materials":{"__proto__":{"ior":2,"normalTexture":{"scale":2}},"b":{"ior":3}}}',
    ) as View;
    const path = ["materials", "__proto__"];
    assert.deepEqual(valueAt(merge(view, replacing(view, path, { metallic: 1 })), path), {
        metallic: 1,
    });
    const rest = merge(
        view,
        unsetting(view, [
            [...path, "ior"],
            ["materials", "b", "ior"],
        ]),
    );
    assert.deepEqual(
        [valueAt(rest, path), rest.materials?.b],
        [{ normalTexture: { scale: 2 } }, {}],
    );
    assert.equal(valueAt(view, ["materials", "constructor"]), undefined);
    assert.deepEqual(
        keysOf(nodes(["a", null], ["b", null], ["b", null], [null, null], ["#0", null])),
        ["a", "#1", "#2", "#3", "#4"],
    );
});

void test("a field returns to what the layers beneath its entry make it", () => {
    const values = {
        baseColor: "own",
        roughness: 0.3,
        metallic: 1,
        doubleSided: true,
        normalTexture: { scale: [4, 4] },
    };
    const model = {
        nodes: nodes(["seat", 1], ["chair", null]),
        materials: [{ name: "oak", values }],
    } as unknown as Model;
    const plain = {
        baseColor: "white",
        roughness: 1,
        metallic: 0,
        doubleSided: false,
        normalTexture: false,
    };
    const beneath = { materials: { oak: { baseColor: "product", normalTexture: "grain" } } };
    const under = (view: View, path: string, node?: number): unknown[] => {
        const found = valuesUnder(
            { model, tree: new Tree(model.nodes), plain, beneath, view },
            0,
            path.split("."),
            node,
        );
        return Object.keys(values).map((key) => found[key]);
    };
    const grain = { scale: [4, 4], image: "grain" };
    const view = {
        materials: { oak: { roughness: 0.9 } },
        nodes: { chair: { materials: { oak: { metallic: 0.5 } } } },
    };
    assert.deepEqual(under(view, "materials.oak"), ["product", 0.3, 1, true, grain]);
    assert.deepEqual(under(view, "nodes.seat.materials.oak", 0), [
        "product",
        0.9,
        0.5,
        true,
        grain,
    ]);
    assert.deepEqual(
        under({ materials: { oak: { from: "plain", roughness: 0.2 } } }, "materials.oak"),
        ["white", 1, 0, true, false],
    );
});

void test("each starting material fits the schema and has a thumbnail", () => {
    for (const preset of shelf.PRESETS)
        for (const [key, value] of Object.entries(shelf.presetEntry(preset, 0.2)))
            for (const number of [value].flat().filter((each) => typeof each === "number"))
                assert.equal(
                    schemas.confine(field(`materials.a.${key}`), number),
                    number,
                    preset.name,
                );
    const sheet = readFileSync("clients/web/studio/inspector/shelf/thumbnails.webp");
    assert.equal(sheet.toString("latin1", 12, 16), "VP8 ");
    const [width, height] = [sheet.readUInt16LE(26), sheet.readUInt16LE(28)];
    const { backgroundSize = "" } = shelf.thumbnailStyle(shelf.PRESETS[0] ?? assert.fail());
    const [columns = 0, rows = 0] = backgroundSize.split(" ").map(parseFloat);
    assert.equal(width / columns, height / rows);
});

void test("the outliner lists, searches and follows visibility as the server does", () => {
    const tree = new Tree(
        nodes(["Pied arrière", 1], ["frame", 3], [null, null], ["chair", null], ["seat", 3]),
    );
    assert.deepEqual(tree.rows(new Set()), [2, 3, 1, 0, 4]);
    assert.deepEqual(tree.rows(new Set([1])), [2, 3, 1, 4]);
    assert.deepEqual(
        [tree.search(" ARRIERE pied"), tree.search("part 2"), tree.search("(")],
        [[0], [2], []],
    );
    const edits = { chair: { visible: false }, "#4": { visible: true } };
    assert.deepEqual(tree.shown(edits), [false, false, true, false, true]);
    const isolated = merge<object>(edits, tree.isolating(1, edits));
    assert.deepEqual(
        [tree.isolated(isolated), tree.shown(isolated)],
        [1, [true, true, false, false, false]],
    );
});

void test("a chain of 30,000 nodes needs no deep stack", () => {
    const chain = Array.from(
        { length: 30_000 },
        (_, i) => ({ ...nodes([`link ${i}`, i ? i - 1 : null])[0] }) as ModelNode,
    );
    const tree = new Tree(chain);
    assert.deepEqual([tree.sizeOf(0), tree.ancestorsOf(29_999).length], [30_000, 29_999]);
    assert.equal(tree.shown(tree.isolating(29_990, {})).filter(Boolean).length, 10);
});

void test("a glTF takes the files that it names, wherever the chooser left them", async () => {
    const uris = ["mesh.bin", "maps/oak%20grain.png", "maps\\Cloth.JPG", "data:,x"];
    const gltf = "\ufeff" + JSON.stringify({ images: uris.map((uri) => ({ uri })) });
    const packed = "scene.gltf,mesh.bin,maps/oak grain.png,maps/Cloth.JPG";
    const folder = {
        "sofa/scene.gltf": gltf,
        "sofa/mesh.bin": "",
        "sofa/maps/oak grain.png": "",
        "sofa/maps/cloth.jpg": "",
    };
    const litter = { "sofa/shot.png": "", "sofa/._scene.gltf": "", "sofa/old/a.glb": "" };
    assert.deepEqual(await sorted({ ...litter, ...folder }), [`scenes/sofa: ${packed}`]);
    assert.deepEqual(
        await sorted({
            "Sky.HDR": "",
            "scene.gltf": gltf,
            "mesh.bin": "",
            "oak grain.png": "",
            "cloth.jpg": "",
        }),
        [`scenes/scene: ${packed}`, "environments/Sky: Sky.HDR"],
    );
    assert.deepEqual(await sorted({ "a.obj": "", "a.mtl": "", "warm.cube": "" }), [
        "scenes/a: a.obj,a.mtl",
        "luts/warm: warm.cube",
    ]);
    await assert.rejects(sorted({ "a.gltf": gltf }), /a.gltf needs mesh.bin, maps\/oak grain.png/);
    await assert.rejects(
        sorted({ "a.glb": "", "b.glb": "" }),
        /more than one model: a.glb and b.glb/,
    );
    await assert.rejects(sorted({ "notes.txt": "" }), /notes.txt is not a model/);
});

void test("files give names that the server takes, and suggest their slots", () => {
    assert.deepEqual(["_private-a@2x.png", "chair.v2.glb", "_.hdr"].map(assetName), [
        "a-2x",
        "chair.v2",
        "untitled",
    ]);
    assert.equal(assetName(`${"椅".repeat(99)}.glb`), "椅".repeat(63));
    const slots = [
        "oak_nor_gl_2k",
        "Wood049_Roughness",
        "northern warm",
        "oak_ao",
        "Wood049_NormalDX",
    ].map(slotFor);
    assert.deepEqual(slots, [
        "normalTexture",
        "metallicRoughnessTexture",
        "baseColorTexture",
        undefined,
        undefined,
    ]);
});

void test("Python reads a ZIP back, checksums included", async () => {
    const contents = {
        "chêne/椅子.gltf": "{}",
        "empty.bin": "",
        "large.bin": "0123456789".repeat(500_000),
    };
    const input = Buffer.from(await (await zip(files(contents))).arrayBuffer());
    const script = `import io, json, sys, zipfile
z = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
print(json.dumps({name: z.read(name).decode() for name in z.namelist()}))`;
    const read = execFileSync("python3", ["-c", script], { input, maxBuffer: 1 << 24 });
    assert.deepEqual(JSON.parse(read.toString()), contents);
});

void test("a light is placed by its bearing, or by where its highlight should be", () => {
    const target: Vec3 = [1, 2, 3];
    assertNear(
        positionOf({ around: 90, up: 30, distance: 2 }, target),
        [1 + Math.sqrt(3), 3, 3],
        1e-4,
    );
    assertNear(Object.values(bearingOf([1, 3, 2], target)), [180, 45, Math.SQRT2], 1e-9);
    const floor = { position: [0, 0, 0], normal: [0, 1, 0] } as const;
    assertNear(mirrored(floor, { position: [0, 3, 4], target, fov: 30 }, 10), [0, 6, -8], 1e-4);
});
