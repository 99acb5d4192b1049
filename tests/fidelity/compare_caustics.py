"""Compares caustics on a matte ground with those of Mitsuba 3's particle tracer."""

import sys
from dataclasses import replace

import launch
import mitsuba as mi
import numpy as np
from compare_mitsuba import arguments, block_estimates, mitsuba_scene, pathcast_runs, shown
from exact_scenes import CAUSTICS, matte
from sheet import save_sheets

TOLERANCE = 0.02
LEAST_SHARE = 0.1  # of the brightest block's caustic, for a block to be judged by itself
MITSUBA_PASSES = 16  # of as many samples as ours, since it does not aim its particles


def particle_runs(args, scene, height):
    loaded = mitsuba_scene(args, scene, height, "ptracer")
    for run in range(args.runs):
        seeds = range(run * MITSUBA_PASSES, (run + 1) * MITSUBA_PASSES)
        yield np.mean([np.array(mi.render(loaded, spp=args.samples, seed=s)) for s in seeds], 0)


def caustic_runs(render, scene):
    """The light that is lost when the last part is made black. The picture's rim is left out:
    Mitsuba drops the particles just outside it, which its filter should have brought in."""
    black = replace(scene, parts=[*scene.parts[:-1], (scene.parts[-1][0], matte(0, 0, 0))])
    runs = np.array(list(render(scene))) - np.array(list(render(black)))
    return np.pad(runs[:, 2:-2, 2:-2], [(0, 0), (2, 2), (2, 2), (0, 0)])


def judge(our_runs, their_runs):
    (ours, our_variance), (theirs, their_variance) = map(block_estimates, (our_runs, their_runs))
    lit = theirs > LEAST_SHARE * theirs.max(axis=(0, 1))
    errors = np.sqrt(our_variance + their_variance)[lit] / theirs[lit]
    worst = abs(ours[lit] / theirs[lit] - 1).max()
    return ours.mean() / theirs.mean() - 1, lit[..., 0].sum(), worst, errors.max()


def compare(args, name, scene):
    height = args.width * 3 // 4
    ours = caustic_runs(lambda each: pathcast_runs(args, name, each, height), scene)
    theirs = caustic_runs(lambda each: particle_runs(args, each, height), scene)
    whole, blocks, worst, error = judge(ours, theirs)
    print(f"| {name} | {whole:+.2%} | {blocks} | {worst:.2%} | {error:.2%} |", flush=True)
    agrees = abs(whole) <= TOLERANCE and worst <= TOLERANCE
    return agrees, [(name, shown(ours)), ("Mitsuba", shown(theirs))]


def main():
    args = arguments(__doc__, samples=48)
    mi.set_variant("llvm_ad_rgb")
    args.folder.mkdir(parents=True, exist_ok=True)
    print("| Scene | Whole caustic | Blocks | Worst block | Largest standard error |")
    print("|---|---:|---:|---:|---:|")
    results = [compare(args, *item) for item in launch.chosen(CAUSTICS, args.only).items()]
    save_sheets([row for _, row in results], 256, args.folder)
    return 0 if all(agrees for agrees, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
