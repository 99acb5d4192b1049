"""Fills a folder with films of random scenes, for a given time."""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from training.darkroom import Darkroom, Pixels, View, with_fields
from training.scenes import generate

SIDE = 256
SEEDS_A_PROCESS = 8
# A view has one count from each of these.
COUNT_CHOICES = [[1], [2, 3], [4, 6, 8], [12, 16, 32], [48, 64, 128], [192, 256, 512]]


def well_exposed(darkroom: Darkroom, view: View, random: np.random.Generator) -> View | None:
    """None for a view that shows next to nothing."""
    lit = with_fields(view, "render", denoise=True)
    darkroom.restart(lit, (64, 64), 0)
    film = darkroom.develop(256, "inputs").pixels
    solid = np.abs(film[..., 6:9]).sum(2) > 0.5
    if solid.mean() < 0.1:
        return None
    bright = float(np.percentile(film[..., :3].max(2)[solid], 80))
    if bright < 1e-4:
        return None
    stops = np.log2(np.clip(bright, random.uniform(0.08, 0.3), 0.9) / bright)
    exposure = view.get("display", {}).get("exposure", 0) + float(stops)
    return with_fields(lit, "display", exposure=exposure)


def render_view(darkroom: Darkroom, view: View, clean: int, random: np.random.Generator) -> Pixels:
    seeds = [int(seed) for seed in random.integers(2**32, size=3)]
    darkroom.restart(view, (SIDE, SIDE), seeds[0])
    counts = [min(int(random.choice(choices)), 2 * clean) for choices in COUNT_CHOICES]
    films = [darkroom.develop(count, "inputs").pixels for count in counts]
    for seed in seeds[1:]:
        darkroom.restart(view, (SIDE, SIDE), seed, fullTextures=True)
        films.append(darkroom.develop(clean, "inputs").pixels)
    stack = np.stack(films)
    stack[..., 9] /= max(float(np.median(stack[-1, ..., 9])), float(stack[-1, ..., 9].mean()))
    return stack.clip(-6e4, 6e4)


def render_seeds(options: argparse.Namespace, first: int, deadline: float) -> int:
    """Returns how many views it wrote."""
    if time.time() > deadline:
        return 0
    random, written = np.random.default_rng(first), 0
    with tempfile.TemporaryDirectory() as name:
        seeds = range(first, min(first + SEEDS_A_PROCESS, options.first_seed + options.seeds))
        views = [view for seed in seeds for view in generate(seed, Path(name))]
        with Darkroom(options.program, [Path(name)]) as darkroom:
            for index, view in enumerate(views):
                if time.time() < deadline and (exposed := well_exposed(darkroom, view, random)):
                    films = render_view(darkroom, exposed, options.clean, random)
                    part = options.films / f"{first:06}-{index:02}.part"
                    with part.open("wb") as file:
                        np.save(file, films.astype(np.float16))
                    part.rename(part.with_suffix(".npy"))
                    written += 1
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", type=Path)
    parser.add_argument("--program", type=Path, default=Path("build/pathcast-films"))
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=800)
    parser.add_argument("--seconds", type=float, default=3600)
    parser.add_argument("--clean", type=int, default=192, help="samples in each clean render")
    parser.add_argument("--processes", type=int, default=9)
    options = parser.parse_args()

    options.films.mkdir(parents=True, exist_ok=True)
    deadline = time.time() + options.seconds
    firsts = range(options.first_seed, options.first_seed + options.seeds, SEEDS_A_PROCESS)
    with ProcessPoolExecutor(options.processes) as pool:
        jobs = [pool.submit(render_seeds, options, first, deadline) for first in firsts]
        print(f"rendered {sum(job.result() for job in jobs)} views")


if __name__ == "__main__":
    main()
