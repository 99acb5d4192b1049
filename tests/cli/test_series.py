"""`pathcast render` with products: turntables, all options, and resumption."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

TINY = ["--size", "32x24", "--samples", "4"]
CLOTH = "toile écrue"
COLORS = {"red": "#ff0000", "green": "#00ff00", "../blue": "#0000ff"}
INDEX = "pathcast-index.jsonl"


def write_product(colors=COLORS, **keys):
    dyes = {name: {"material": {"baseColor": color}} for name, color in colors.items()}
    backdrops = {"white": {}, "black": {"view": {"background": "#000000"}}}
    product = {
        "view": {"floor": {"mode": "none"}, "materials": {CLOTH: {"doubleSided": True}}},
        "options": {"dye": {"materials": CLOTH, "choices": dyes}, "wall": {"choices": backdrops}},
        "rules": [{"exclude": {"dye": "green", "wall": "white"}}],
        "editable": [],
    }
    Path("sail.json").write_text(json.dumps({**product, **keys}))


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), dtype=float)


def dye_of(path):
    picture = pixels(path)
    return int(picture[np.ptp(picture, axis=2) > 40].mean(axis=0).argmax())


def written(process):
    return [line.split()[2][:-1] for line in process.stderr.splitlines() if " wrote " in line]


def test_a_render_takes_the_product_beside_its_model_and_may_set_anything(cli):
    write_product()
    view = {"options": {"dye": "../blue"}, "background": "#404040"}
    cli("render", "sail.gltf", "--view", view, *TINY, "-o", "a.webp")
    assert dye_of("a.webp") == 2
    assert pixels("a.webp")[0, 0] == pytest.approx([64] * 3, abs=3)
    view = {"options": {"dye": "green"}}
    errors = cli("render", "sail.gltf", "--view", view, "-o", "a.png", status=1).stderr
    assert 'dye "green" is not offered with wall "white"' in errors


def test_all_options_are_rendered_once_and_again_only_when_they_would_differ(cli):
    write_product()
    command = ["render", "sail.gltf", "--all-options", *TINY, "-o", "out/{dye}/sail.png"]
    first = cli(*command)
    assert "5 pictures: 0 up to date, 5 to render" in first.stderr
    index = [json.loads(line) for line in Path("out", INDEX).read_text().splitlines()]
    assert [entry["file"] for entry in index] == [
        *["red/sail-white.png", "red/sail-black.png", "green/sail-black.png"],
        *["_._blue/sail-white.png", "_._blue/sail-black.png"],
    ]
    for entry in index:
        path = Path("out", entry["file"])
        assert dye_of(path) == list(COLORS).index(entry["options"]["dye"])
        assert pixels(path)[0, 0, 0] == (255 if entry["options"]["wall"] == "white" else 0)
    before = Path("out/red/sail-black.png").read_bytes()

    Path("out/red/sail-white.png").unlink()
    Path("out/red/sail-black.png").write_bytes(before[:50])
    with open(f"out/{INDEX}", "a") as file:
        file.write('{"scene":"sa')
    write_product({**COLORS, "green": "#00aa00"})
    assert written(cli(*command)) == [f"out/{entry['file']}" for entry in index[:3]]
    assert Path("out/red/sail-black.png").read_bytes() == before
    assert "5 up to date, 0 to render" in cli(*command).stderr
    brighter = {"options": {"dye": "green"}, "display": {"exposure": 1}}
    assert written(cli(*command, "--view", brighter)) == ["out/green/sail-black.png"]


def silhouette(path):
    return np.ptp(pixels(path), axis=2) > 100


def test_a_turntable_goes_round_or_from_limit_to_limit(cli):
    camera = {"position": [0.5, 0.5, 3], "projection": "orthographic", "height": 1.2}
    command = ["render", "sail.gltf", "--view", {"camera": camera}, *TINY]
    write_product()
    assert written(cli(*command, "--turntable", 4, "-o", "a.png")) == [
        f"a-00{frame}.png" for frame in range(4)
    ]
    front, side, back = (silhouette(f"a-00{frame}.png") for frame in range(3))
    assert front.sum() > 150
    assert side.sum() == 0
    assert (front != back[:, ::-1]).sum() < (front != back).sum() / 3

    write_product(cameraLimits={"azimuth": [90, 180]})
    cli(*command, "--turntable", 2, "-o", "b{frame}.png")
    assert silhouette("b000.png").sum() == 0
    assert (silhouette("b001.png") != back).sum() < (front != back).sum() / 3


@pytest.mark.parametrize(
    ("colors", "arguments", "message"),
    [
        (COLORS, ["-o", "{dy}.png"], '--output: unknown group "dy"; the nearest is "dye"'),
        (
            {"a/b": "#ff0000", "a:b": "#00ff00", "green": "#00ff00"},
            [],
            "would be called a-a_b-white",
        ),
        (COLORS, ["--view", {"options": {"dye": "rot"}}], 'unknown choice "rot"'),
        (COLORS, ["--view", {"scene": "_swatch"}], "has no product file with options"),
    ],
)
def test_a_fault_in_a_series_is_found_before_its_first_picture(cli, colors, arguments, message):
    write_product(colors)
    process = cli(
        "render", "sail.gltf", "--all-options", *TINY, "-o", "a.png", *arguments, status=1
    )
    assert message in process.stderr
    assert list(Path().glob("*.png")) == []


def test_a_series_has_only_so_many_pictures(cli):
    def group(count):
        return {"choices": {str(number): {} for number in range(count)}}

    write_product(options={"a": group(42), "b": group(2381)}, rules=[])
    command = ["render", "sail.gltf", "-o", "a.png"]
    assert "more than 100000 combinations" in cli(*command, "--all-options", status=1).stderr
    assert "3600" in cli(*command, "--turntable", 3601, status=2).stderr


def test_a_series_does_not_replace_a_texture_of_a_choices_name(cli):
    write_product()
    Path("red-black.png").write_text("kept")
    errors = cli("render", ".", "--all-options", *TINY, "-o", "{dye}.png", status=1).stderr
    assert "cannot write red-black.png: it is also an input" in errors
    assert Path("red-black.png").read_text() == "kept"
