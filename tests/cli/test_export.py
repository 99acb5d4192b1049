"""`pathcast export`. tests/export compares what is read back, field by field."""

import io
import json
import os
from pathlib import Path

import glb
import numpy as np
import pytest
from oddity import FLAG, IMAGES, oddity_gltf, quarters
from PIL import Image

SCHEMA = json.loads((glb.ROOT / "protocol/view.schema.json").read_text())
CREST = [[255, 0, 200, 255], [255, 0, 200, 255], [0, 0, 0, 0], [0, 220, 255, 255]]
CLOTH = {"size": [0.5, 0.25], "rotation": 30}
EDITS = {
    "variant": "Night",
    "animation": {"clip": "bend", "time": 0.7},
    "camera": {"position": [0.5, 0.3, 7.5], "target": [0, 0, 0], "up": [0.05, 1, 0]},
    "materials": {"flag": {"baseColorTexture": CLOTH, "normalTexture": {"image": "ribs"} | CLOTH}},
    "nodes": {
        "label": {"visible": False},
        "door": {"rotation": [0, 25, 40], "scale": [1.2, 0.8, 1]},
        "twin": {"materials": {"flag": {"baseColor": "#ff8080", "baseColorTexture": "oak"}}},
        "sign": {"rotation": [0, 0, 20]},
    },
    "decals": {
        "logo": {"image": "crest", "position": [0.2, 0, 0], "size": 0.8, "node": "sign"},
        "over": {"image": "crest", "position": [-0.1, 0, 0], "size": 0.4, "color": "#00ff00"},
        "tint": {"image": "crest", "position": [1.2, 0, 0], "size": 0.8, "rotation": 90},
        "wash": {"image": "crest", "position": [0, 1.2, 0], "size": 0.8, "opacity": 0.5},
    },
    "lights": {"key": {"position": [3, 2, 4], "intensity": 40}},
    "environment": {"map": "uniform", "intensity": 0.3},
    "floor": {"mode": "none"},
    "background": "#303030",
    "display": {"exposure": 0.3},
    "render": {"denoise": False},
}
TETRAHEDRON = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 2, 1], [0, 1, 3], [1, 2, 3]]


@pytest.fixture
def export(cli):
    """`export(view, name)` exports from a folder with `oddity` and some images."""
    Path("assets").mkdir()
    Path("assets/oddity.gltf").write_text(oddity_gltf(), encoding="utf-8")
    Path("assets/crest.png").write_bytes(quarters(CREST, side=32))
    Path("assets/oak.jpg").write_bytes(quarters(FLAG[::-1], "JPEG"))
    Path("assets/ribs.png").write_bytes(quarters(2 * [[200, 128, 230], [56, 128, 230]]))

    def run(view, name="taken", files=("assets",)):
        cli("export", *files, "--view", view, "--size", "64x64", "-o", f"{name}.glb")
        return glb.Glb(Path(f"{name}.glb").read_bytes())

    return run


def write_foreign_models():
    corners, faces = TETRAHEDRON
    points = [" ".join(map(str, corner)) for corner in corners]
    obj = ["mtllib a.mtl", "usemtl wood", *(f"v {p}" for p in points), "vt 0 0", "vt 1 0", "vt 0 1"]
    obj += [f"f {a + 1}/1 {b + 1}/2 {c + 1}/3" for a, b, c in faces]
    stl = ["solid b"]
    for face in faces:
        stl += ["facet normal 0 0 0", "outer loop", *(f"vertex {points[i]}" for i in face)]
        stl += ["endloop", "endfacet"]
    ply = ["ply", "format ascii 1.0", "element vertex 4", *(f"property float {a}" for a in "xyz")]
    ply += ["element face 3", "property list uchar int vertex_indices", "end_header", *points]
    ply += [f"3 {a} {b} {c}" for a, b, c in faces]
    mtl = ["newmtl wood", "map_Kd oak.jpg", "map_Ke glow.bmp"]
    files = {"a.obj": obj, "a.mtl": mtl, "b.stl": [*stl, "endsolid b"], "c.ply": ply}
    for name, lines in files.items():
        Path("assets", name).write_text("\n".join(lines) + "\n")
    Path("assets/glow.bmp").write_bytes(quarters(FLAG, "BMP"))


def every_texture_slot():
    text = json.dumps(SCHEMA)
    keys = {word for word in text.split('"') if word.isalpha() and word.endswith("Texture")}
    assert len(keys) >= 18
    return dict.fromkeys(keys, "crest")


def test_the_khronos_validator_passes_every_export(export):
    write_foreign_models()
    layers = dict.fromkeys(["transmission", "thickness", "clearcoat", "iridescence"], 0.5)
    textured = every_texture_slot() | layers | {"emissive": "#ffffff"}
    everything = [item["name"] for item in json.loads(oddity_gltf())["nodes"]]
    views = {
        "plain": {"scene": "oddity"},
        "edited": {"scene": "oddity"} | EDITS,
        "textured": {"scene": "oddity", "materials": {"bare": textured, "worn": textured}},
        "brushed": {"scene": "b", "materials": {"#0": {"anisotropy": 1}}},
        "empty": {"scene": "oddity", "nodes": {n: {"visible": False} for n in everything}},
        "obj": {"scene": "a"},
        "ply": {"scene": "c", "camera": {"position": [0, 3, 0], "target": [0, 0, 0]}},
    }
    taken = {name: export(view, name) for name, view in views.items()}
    export({"options": {"trim": "copper"}, "camera": {"name": "dial"}}, "demo", files=())
    for messages in glb.validate(f"{name}.glb" for name in [*views, "demo"]):
        assert [each for each in messages if each["severity"] <= glb.WARNING] == []
    assert "meshes" not in taken["empty"].json
    assert taken["obj"].images()[0] == Path("assets/oak.jpg").read_bytes()
    assert (
        np.asarray(Image.open(io.BytesIO(taken["obj"].images()[1])))[0, 0, :3].tolist() == FLAG[0]
    )


def test_the_export_renders_to_the_same_picture(cli, export):
    def blocks(model, view):
        cli("render", model, "--view", view, "--size", "64x64", "--samples", 128, "-o", "a.png")
        return np.asarray(Image.open("a.png"))[..., :3].reshape(32, 2, 32, 2, 3).mean((1, 3))

    export(EDITS)
    shown, taken = blocks("assets", EDITS), blocks("taken.glb", "taken.glb")
    assert (shown.std(axis=2) > 20).mean() > 0.3
    assert np.abs(shown - taken).max() < 12
    assert np.abs(shown - taken).mean() < 1


def test_names_hierarchy_sharing_and_image_files_stay(export):
    taken = export({"materials": {"sign": {"baseColorTexture": "oak"}}})
    given = json.loads(oddity_gltf())
    for was, node in zip(given["nodes"], taken.json["nodes"], strict=False):
        assert node["name"] == was["name"]
        assert node.get("children") == was.get("children") or "skin" in was
        assert node.get("translation", [0, 0, 0]) == was.get("translation", [0, 0, 0])
    for kind in "meshes", "materials":
        names = [item["name"] for item in taken.json[kind]]
        assert sorted(names) == sorted({item["name"] for item in given[kind]} - {"night"})
    (tiles,) = taken.named("nodes", "tiles")
    copies = tiles["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]
    assert taken.json["accessors"][copies["SCALE"]]["count"] == 2
    assert {*IMAGES.values(), Path("assets/oak.jpg").read_bytes()} <= set(taken.images())
    assert "occlusionTexture" in taken.named("materials", "flag")[0]
    assert taken.json["asset"]["copyright"] == given["asset"]["copyright"]


def test_an_image_on_its_side_goes_out_upright(export):
    exif = Image.Exif()
    exif[0x0112] = 3  # the orientation: upside down
    Path("assets/photo.png").write_bytes(quarters(FLAG, exif=exif))
    taken = export({"materials": {"sign": {"baseColorTexture": "photo"}}})
    file = taken.view(taken.named("images", "photo")[0]["bufferView"])
    assert Image.open(io.BytesIO(file)).getpixel((0, 0))[:3] == tuple(FLAG[3])


def test_what_gltf_cannot_hold_is_in_the_extras_and_no_more(export):
    hotspots = {"knob": {"node": "sign", "position": [0.5, 0, 0]}, "tag": {"node": "label"}}
    taken = export(EDITS | {"hotspots": hotspots})
    remaining = taken.json["extras"]["pathcast"]["view"]
    for key in "environment", "floor", "background", "display", "render":
        assert remaining.pop(key) == EDITS[key]
    assert remaining.pop("product") is False
    assert remaining.keys() == {"camera", "lights", "hotspots"}
    assert remaining["lights"]["key"].keys() == {"type", "size"}
    (knob,) = remaining["hotspots"].values()
    assert taken.json["nodes"][int(knob["node"][1:])]["name"] == "sign"
    assert knob["position"] == pytest.approx([0.5 * np.cos(np.pi / 9), 0.5 * np.sin(np.pi / 9), 0])
    assert not taken.named("nodes", "label")


def test_a_view_gives_the_same_bytes_each_time_and_from_the_cache(export):
    noise = np.random.default_rng(1).integers(0, 255, (1100, 1000, 3), np.uint8)
    Image.fromarray(noise).save("assets/large.jpg")  # so that the scene is cached
    model = json.loads(oddity_gltf())
    model["images"][0]["uri"] = "large.jpg"
    Path("assets/oddity.gltf").write_text(json.dumps(model))
    for path in Path("assets").iterdir():
        os.utime(path, (1e9, 1e9))
    files = "assets", "--data", "data"
    assert export(EDITS, "first", files).buffer == export(EDITS, "second", files).buffer
    assert Path("first.glb").read_bytes() == Path("second.glb").read_bytes()


def test_an_occlusion_map_that_is_missing_stops_nothing(export):
    model = json.loads(oddity_gltf())
    next(image for image in model["images"] if image["name"] == "dirt")["uri"] = "gone.png"
    Path("assets/oddity.gltf").write_text(json.dumps(model))
    taken = export({})
    assert "occlusionTexture" not in taken.named("materials", "flag")[0]
    assert IMAGES["flag"] in taken.images()


@pytest.mark.parametrize(
    ("view", "output", "cause"),
    [
        ({}, "a.gltf", "must end in .glb"),
        ({"nodes": {"dor": {"visible": False}}}, "a.glb", '"door"'),
        ({"materials": {"sign": {"normalTexture": "rib"}}}, "a.glb", '"ribs"'),
        ({"decals": {"a": {"image": "cres", "position": [0, 0, 0]}}}, "a.glb", "decals.a: "),
        (
            {"materials": {"glossy": {"metallicRoughnessTexture": {"image": "oak", "scale": 2}}}},
            "a.glb",
            "must be placed alike",
        ),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, export, view, output, cause):
    assert cause in cli("export", "assets", "--view", view, "-o", output, status=1).stderr
    assert not Path(output).exists()


def test_the_model_is_not_overwritten_and_only_an_export_serves_as_a_view(cli, export):
    export({})
    assert "also an input" in cli("export", "taken.glb", "-o", "taken.glb", status=1).stderr
    Path("other.glb").write_bytes(Path("taken.glb").read_bytes().replace(b'"extras"', b'"extraz"'))
    assert "holds no view" in cli("export", "--view", "other.glb", "-o", "b.glb", status=1).stderr
