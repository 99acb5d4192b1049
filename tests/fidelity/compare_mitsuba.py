"""Compares linear radiance with Mitsuba 3's, and fails if any block of any scene disagrees."""

import json
import sys

import color
import drjit as dr
import launch
import mitsuba as mi
import numpy as np
from exact_scenes import SCENES, sky_texels
from PIL import Image
from sheet import save_sheets
from solids import write_gltf

BLOCK = 32
TOLERANCE, STANDARD_ERRORS = 0.01, 4
FILTER_DEVIATION, FILTER_RADIUS = 0.4, 1.5


def pathcast_runs(args, name, scene, height):
    model, output = args.folder / f"{name}.gltf", args.folder / f"{name}.exr"
    write_gltf([(triangles, surface[0]) for triangles, surface in scene.parts], model)
    for run in range(args.runs):
        view = {
            "camera": scene.camera,
            "environment": {"map": "sky" if scene.has_sky else "none"},
            "background": "environment",
            "floor": {"mode": "none", "height": run},  # the height changes only the seed
            "render": {"bounces": scene.bounces, "denoise": False, "integrator": args.integrator},
        }
        if scene.point_light:
            view["lights"] = {"point": {"type": "sphere", "radius": 0, **scene.point_light}}
        files = [model, args.folder / "sky.exr"] if scene.has_sky else [model]
        if not launch.render(args, files, view, height, output):
            sys.exit(1)
        yield np.array(mi.Bitmap(str(output)))[..., :3]


def mitsuba_mesh(triangles, surface):
    properties = mi.Properties()
    for key, description in surface.items():
        properties[key] = mi.load_dict(description)
    mesh = mi.Mesh("part", 3 * len(triangles), len(triangles), props=properties)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"] = np.float32(triangles).ravel()
    buffers["faces"] = np.arange(3 * len(triangles), dtype=np.uint32)
    buffers.update()
    return mesh


def mitsuba_scene(args, scene, height, integrator="path"):
    place = mi.ScalarTransform4f()
    description = {
        "type": "scene",
        "integrator": {"type": integrator, "max_depth": scene.bounces + 2},
        "sensor": {
            "type": "perspective",
            "fov": scene.camera["fov"],
            "fov_axis": "y",
            "to_world": place.look_at(scene.camera["position"], scene.camera["target"], [0, 1, 0]),
            "film": {
                "type": "hdrfilm",
                "width": args.width,
                "height": height,
                "rfilter": {"type": "gaussian", "stddev": FILTER_DEVIATION},
            },
        },
    }
    if scene.has_sky:
        # The middle of Mitsuba's map is +Z, and that of ours +X.
        turned = place.rotate([0, 1, 0], 90)
        file = str(args.folder / "sky.exr")
        description["sky"] = {"type": "envmap", "filename": file, "to_world": turned}
    if scene.point_light:
        description["point"] = {"type": "point", **scene.point_light}
    for index, (triangles, surface) in enumerate(scene.parts):
        description[f"part{index}"] = mitsuba_mesh(triangles, surface[1])
    return mi.load_dict(description)


def filter_offset(u):
    """Mitsuba's own Gaussian is cut to a square, so ours is sampled here."""
    kept = 1 - np.exp(-0.5 * (FILTER_RADIUS / FILTER_DEVIATION) ** 2)
    radius = FILTER_DEVIATION * dr.sqrt(-2 * dr.log(1 - float(kept) * u.x))
    return radius * mi.Vector2f(*dr.sincos(dr.two_pi * u.y))


def mitsuba_runs(args, scene, height):
    loaded, count = mitsuba_scene(args, scene, height), args.width * height * args.samples
    sampler = mi.load_dict({"type": "independent"})
    for run in range(args.runs):
        sampler.seed(run, count)
        pixel = dr.arange(mi.UInt32, count) // args.samples
        center = mi.Point2f(pixel % args.width, pixel // args.width) + 0.5
        on_film = (center + filter_offset(sampler.next_2d())) / [args.width, height]
        ray, _ = loaded.sensors()[0].sample_ray_differential(0, 0.5, on_film, [0.5, 0.5])
        radiance = loaded.integrator().sample(loaded, sampler, ray)[0]
        means = np.array(radiance).reshape(3, height, args.width, args.samples).mean(axis=3)
        yield np.moveaxis(means, 0, -1)


def block_estimates(runs):
    """The mean of each channel of each block, and the variance of that mean."""
    count, height, width, _ = runs.shape
    if np.array_equal(runs[0], runs[1]):
        sys.exit("two runs are the same, so their seeds must be")
    blocks = np.float64(runs).reshape(count, height // BLOCK, BLOCK, width // BLOCK, BLOCK, 3)
    means = blocks.mean(axis=(2, 4))
    return means.mean(axis=0), means.var(axis=0, ddof=1) / count


def judge(our_runs, their_runs):
    (ours, our_variance), (theirs, their_variance) = map(block_estimates, (our_runs, their_runs))
    error, difference = np.sqrt(our_variance + their_variance), abs(ours - theirs)
    allowed, lit = TOLERANCE * theirs + STANDARD_ERRORS * error, theirs > 0
    return {
        "meanDifference": ours.mean() / theirs.mean() - 1,
        "worstDifference": (difference[lit] / theirs[lit]).max(),
        "medianError": np.median(error[lit] / theirs[lit]),
        "worstShareOfAllowed": (difference[lit] / allowed[lit]).max(),
        "failedBlocks": int((~(difference <= allowed)).any(axis=2).sum()),
    }


def shown(runs):
    return Image.fromarray(np.uint8(255 * color.srgb_from_linear(runs.mean(axis=0).clip(0, 1))))


def arguments(description, samples):
    options = launch.parser(description)
    launch.add_rendering(options, width=128, samples=samples)
    options.add_argument("--runs", type=int, default=16, help="independent ones, by each renderer")
    options.add_argument("--integrator", default="auto", help="Pathcast's")
    options.add_argument("--only", nargs="+", metavar="NAME", help="take only these scenes")
    args = options.parse_args()
    if args.width < 1 or args.width % (4 * BLOCK) or args.runs < 2:
        options.error(f"--width must be a multiple of {4 * BLOCK}, and --runs at least 2")
    return args


def main():
    args = arguments(__doc__, samples=32)
    height, results, rows = args.width * 3 // 4, {}, []
    mi.set_variant("llvm_ad_rgb")
    args.folder.mkdir(parents=True, exist_ok=True)
    mi.Bitmap(sky_texels()).write(str(args.folder / "sky.exr"))
    print("| Scene | Whole picture | Worst block | Median error | Of the allowance | Failed |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, scene in launch.chosen(SCENES, args.only).items():
        ours = np.array(list(pathcast_runs(args, name, scene, height)))
        theirs = np.array(list(mitsuba_runs(args, scene, height)))
        results[name] = judge(ours, theirs)
        line = "| {} | {:+.2%} | {:.2%} | {:.2%} | {:.0%} | {} |"
        print(line.format(name, *results[name].values()), flush=True)
        rows.append([(name, shown(ours)), ("Mitsuba", shown(theirs))])
    (args.folder / "mitsuba.json").write_text(json.dumps(results, indent=2) + "\n")
    save_sheets(rows, 256, args.folder)
    return 1 if any(result["failedBlocks"] for result in results.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
