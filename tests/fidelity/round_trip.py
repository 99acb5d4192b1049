"""Exports every model of the test data with edits, validates the file, and renders it again.

It prints the PSNR between the view's picture and the export's, beside that between two pictures of
the view with other seeds. The sheets show the view, the export, and four times their difference.
"""

import json
import subprocess
import sys

import glb
import launch
import numpy as np
from PIL import Image, ImageChops, ImageDraw
from render_models import FURTHER_VIEWS, models
from sheet import save_sheets, split

NOISE_MARGIN_DB = 3
INVISIBLE_DB = 45


def make_images(folder):
    folder.mkdir(parents=True, exist_ok=True)
    crest = Image.new("RGBA", (256, 192))
    draw = ImageDraw.Draw(crest)
    draw.ellipse((8, 8, 248, 184), outline="#ffd020", width=28)
    draw.polygon([(70, 50), (190, 96), (70, 142)], fill="#1040e0")
    crest.save(folder / "crest.png")
    x, y = np.meshgrid(*2 * [np.arange(64)])
    plaid = np.dstack([120 + 120 * (x < 24), 90 + 150 * (y < 40), np.full_like(x, 110)])
    Image.fromarray(plaid.astype(np.uint8)).save(folder / "plaid.jpg", quality=95)
    slope = 0.5 * np.sin(x * np.pi / 32)
    ribs = np.dstack([slope, 0 * slope, np.sqrt(1 - slope**2)])
    Image.fromarray((127.5 * ribs + 128).astype(np.uint8)).save(folder / "ribs.png")


def pathcast(args, *words):
    command = [args.pathcast.resolve(), *map(str, words)]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def exported(args, files, view, path):
    size = f"{args.width}x{args.width * 3 // 4}"
    pathcast(args, "export", *files, "--view", json.dumps(view), "--size", size, "-o", path)
    return glb.Glb(path.read_bytes()).json


def edited(args, name, model):
    """A view with an edit of each kind, scaled to the model by where its camera stands."""
    facts = json.loads(pathcast(args, "inspect", model))
    plain = exported(args, [model], {}, args.folder / "plain.glb")
    eye = next(node for node in plain["nodes"] if node.get("name") == "view")["translation"]
    center = np.array(plain["extras"]["pathcast"]["view"]["camera"]["target"], float)
    radius = float(np.linalg.norm(eye - center)) / 4
    repeat = {"size": [radius / 2, radius / 3], "rotation": 25}
    decal = {"image": "crest", "position": list(center), "normal": list(eye - center)}
    decal["depth"] = 2 * radius
    view = {
        "materials": {"#0": {"baseColor": "#ffffff", "baseColorTexture": {"image": "plaid"}}},
        "nodes": {"#0": {"rotation": [0, 20, 5], "scale": [1.1, 0.9, 1]}},
        "decals": {
            "crest": decal | {"size": 0.5 * radius},
            "wash": decal | {"size": radius, "opacity": 0.5, "rotation": 90},
        },
        "lights": {"key": {}, "rim": {"type": "sun", "position": list(np.add(center, (0, 1, -1)))}},
    }
    view["materials"]["#0"]["baseColorTexture"] |= repeat
    view["materials"]["#0"]["normalTexture"] = {"image": "ribs"} | repeat
    if facts.get("variants"):
        view["variant"] = facts["variants"][-1]
    return view | FURTHER_VIEWS.get(name, {})


def psnr(first, second):
    squared = np.mean((np.asarray(first, float) - np.asarray(second, float)) ** 2)
    return 10 * np.log10(255**2 / max(squared, 1e-3))


def picture(args, files, view, path):
    if not launch.render(args, files, view, args.width * 3 // 4, path):
        sys.exit(1)
    return Image.open(path).convert("RGB")


def round_trip(args, name, model):
    """The tiles, and whether it passed."""
    files, path = [model, args.folder / "images"], args.folder / f"{name}.glb"
    view = edited(args, name, model)
    remaining = exported(args, files, view, path)["extras"]["pathcast"]["view"]
    reseeded = view | {"environment": view.get("environment", {}) | {"rotation": 360}}
    shown = picture(args, files, view, args.folder / f"{name}, view.png")
    again = picture(args, files, reseeded, args.folder / f"{name}, reseeded.png")
    taken = picture(args, [path], remaining, args.folder / f"{name}, export.png")
    messages = glb.validate([path])[0]
    errors, warnings = (
        sorted({each["code"] for each in messages if each["severity"] == severity})
        for severity in (glb.ERROR, glb.WARNING)
    )
    match, noise = psnr(shown, taken), psnr(shown, again)
    passes = not errors and match >= min(noise - NOISE_MARGIN_DB, INVISIBLE_DB)
    verdict = "" if passes else "FAILED"
    print(f"{name:34} {match:5.1f} dB {noise:5.1f} dB", verdict, *errors, *warnings, flush=True)
    difference = ImageChops.difference(shown, taken).point(lambda level: 4 * level)
    return [(name, shown), ("exported", taken), (f"{match:.1f} dB", difference)], passes


def main():
    options = launch.parser(__doc__)
    launch.add_data(options)
    launch.add_rendering(options, width=240, samples=16)
    args = options.parse_args()
    make_images(args.folder / "images")
    results = [round_trip(args, name, model) for name, model in models(args).items()]
    tiles = [tile for row, _ in results for tile in row]
    save_sheets(split(tiles, 6), args.width, args.folder)
    return 0 if all(passes for _, passes in results) else 1


if __name__ == "__main__":
    sys.exit(main())
