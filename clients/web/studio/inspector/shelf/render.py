"""Renders thumbnails.webp from materials.json: python3 render.py build/pathcast

The sheet is one orthographic picture of a ball for each material. The balls stand far behind one
another, so that none reflects its neighbours.
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
COLUMNS = 6  # as in shelf.ts
CELL_PIXELS = 112
CELL = 2.4  # in radii of a ball
APART = 40
SEGMENTS = 96
MODEL_RADIUS = 4  # a ball stands for one part of a model this large


def quad(corners: list[str]) -> list[str]:
    return [*corners, "f -4/-4/-4 -3/-3/-3 -2/-2/-2 -1/-1/-1"]


def ball(x: float, y: float, z: float) -> list[str]:
    def corner(column: int, row: int) -> str:
        u, v = column / SEGMENTS, 2 * row / SEGMENTS
        level = math.sin(math.pi * v)
        a, b = level * math.sin(math.tau * u), -math.cos(math.pi * v)
        c = level * math.cos(math.tau * u)
        return f"v {x + a:.6f} {y + b:.6f} {z + c:.6f}\nvn {a:.6f} {b:.6f} {c:.6f}\nvt {u} {v}"

    return [
        line
        for i in range(SEGMENTS)
        for j in range(SEGMENTS // 2)
        for line in quad([corner(i, j), corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)])
    ]


def backdrop(x: float, y: float, z: float) -> list[str]:
    """A chequered card, for glass to bend."""
    lines, side = [], CELL / 6
    for i in range(-3, 3):
        for j in range(-3, 3):
            places = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
            lines.append(f"usemtl card{(i + j) % 2}")
            lines += quad(
                [f"v {x + a * side} {y + b * side} {z - 2}\nvn 0 0 1\nvt 0 0" for a, b in places]
            )
    return lines


def main() -> None:
    shelves = json.loads((HERE / "materials.json").read_text())
    presets = [fields for shelf in shelves.values() for fields in shelf.values()]
    rows = math.ceil(len(presets) / COLUMNS)
    materials = {
        f"card{i}": {"from": "plain", "unlit": True, "baseColor": color}
        for i, color in enumerate(["#55585e", "#73777e"])
    }
    lines = ["mtllib sheet.mtl"]
    for index, fields in enumerate(presets):
        row, column = divmod(index, COLUMNS)
        place = (CELL * (column - (COLUMNS - 1) / 2), CELL * ((rows - 1) / 2 - row), -APART * index)
        lines += [f"o ball{index}", f"usemtl ball{index}", *ball(*place), *backdrop(*place)]
        reach = MODEL_RADIUS * fields.get("attenuationDistance", 0)
        materials[f"ball{index}"] = {"from": "plain", **fields, "attenuationDistance": reach}
    view = {
        "camera": {
            "projection": "orthographic",
            "position": [0, 0, APART],
            "target": [0, 0, 0],
            "height": CELL * rows,
        },
        "floor": {"mode": "none"},
        "materials": materials,
        "render": {"quality": 38, "bounces": 8},
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sheet.obj").write_text("\n".join(lines) + "\n")
        (folder / "sheet.mtl").write_text("".join(f"newmtl {key}\nKd 1 1 1\n" for key in materials))
        (folder / "view.json").write_text(json.dumps(view))
        size = f"{COLUMNS * CELL_PIXELS}x{rows * CELL_PIXELS}"
        options = ["--view", folder / "view.json", "--size", size, "-o", HERE / "thumbnails.webp"]
        subprocess.run([sys.argv[1], "render", folder / "sheet.obj", *options], check=True)


if __name__ == "__main__":
    main()
