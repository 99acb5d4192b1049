"""Compares the integrators, as `python -m tests.bench.caustics`; see docs/caustics.md."""

import argparse
import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image

from tests.bench import caustics_scenes
from tests.bench.caustics_reference import Reference, save_reference
from tests.bench.denoise import CLEAN_DB, REFERENCE_SEED, displayed
from tests.fidelity.sheet import save_sheet
from training.darkroom import Darkroom, with_fields

SHARED_MODELS = {
    "glass": "bench/GlassVaseFlowers.glb",
    "chair": "models/products/SheenChair",
    "car": "bench/ToyCar",
    "room": "bench/WhiteRoom.glb",
}
NAMES = ["glass", "gem", "lamp", "chair", "car", "room", "filament"]
PARTS = ["error", "pictures", "clean"]
CAUSTIC_CLEAN_DB = 40
PATH_WAYS = {"path": {}, "path unguided": {"unguided": True}, "path adaptive": {"adaptive": True}}
REPEATS_MS = 200
# The top left corners of the details, which are half as wide and high as the picture.
DETAILS = {"glass": (0.28, 0.44), "gem": (0.36, 0.24), "lamp": (0.1, 0.25), "filament": (0.1, 0.25)}
INTEGRATORS = ["path", "bidirectional", "auto"]


def decibels(error):
    return -10 * np.log10(max(error, 1e-10))


class Case:
    def __init__(self, name, options):
        self.name, self.options = name, options
        if name in SHARED_MODELS:
            view = json.loads((options.data / f"bench/views/{name}.json").read_text())
            files = [options.data / SHARED_MODELS[name], options.data / "env"]
        else:
            view, files = caustics_scenes.VIEWS[name], [options.models / f"{name}.glb"]
        self.view = with_fields(view, "render", quality=100, clamp=0)
        self.gain = np.float32(2.0 ** view["display"].get("exposure", 0))
        self.has_mask = name in caustics_scenes.MASKS
        self.darkroom = Darkroom(options.program, files)

    def restart(self, integrator, seed, denoise=False, **options):
        view = with_fields(self.view, "render", integrator=integrator, denoise=denoise)
        self.darkroom.restart(view, self.options.size, seed, **options)

    def light(self, result):
        return self.gain * result.pixels[..., :3].reshape(-1, 3)

    def warm_up(self):
        """Compiles and allocates all that is timed later."""
        for integrator in INTEGRATORS:
            for denoise in (False, True):
                self.restart(integrator, 0, denoise, adaptive=True)
                self.darkroom.develop(self.options.warm)
        self.mask = self.find_mask().ravel()

    def find_mask(self):
        """The pixels that show nothing but the mask's materials and the floor, directly: those
        are painted white, the rest black, and the first surface's colour is read."""
        if not self.has_mask:
            return np.zeros(self.options.size, bool)
        paints = zip(caustics_scenes.MASKS[self.name], ("#ffffff", "#000000"), strict=True)
        materials = {n: {"from": "plain", "baseColor": c} for names, c in paints for n in names}
        view = with_fields({**self.view, "materials": materials}, "floor", color="#ffffff")
        view = with_fields(view, "render", integrator="path")
        self.darkroom.restart(with_fields(view, "display", channel="albedo"), self.options.size, 0)
        return self.darkroom.develop(64).pixels[..., 0] > 0.999

    def expose(self, seconds):
        """Traces the restarted film for about so long. Returns its light, samples and ms."""
        samples, wanted, ms = 0, 1, 0
        while wanted > samples:
            result = self.darkroom.develop(wanted, None)
            samples, ms = result.samples, ms + result.ms
            if samples < wanted:  # an adaptive film that takes itself for clean
                break
            wanted = round(samples * min(8, 1000 * seconds / ms))
        return self.light(self.darkroom.develop(samples)), samples, ms

    def load_reference(self):
        width, height = self.options.size
        path = self.options.cache / f"{self.name}-{width}x{height}.npz"
        if not path.exists():
            halves = []
            for half in range(2):
                self.restart("bidirectional", REFERENCE_SEED + half, fullTextures=True)
                light, samples, _ = self.expose(self.options.reference / 2)
                halves.append(light)
            save_reference(path, np.stack(halves), self.mask)
            print(f"{self.name}: made a reference of 2 x {samples} samples")
        self.reference = Reference(path)
        print(
            f"{self.name}: the reference's noise is {decibels(self.reference.shown.noise):.1f} dB;",
            f"MSE {self.reference.linear.noise:.3g} over its mask,",
            f"which holds {self.reference.mask.mean():.1%} of the pixels",
        )

    def masked_errors(self, way, seconds):
        """Linear and displayed, corrected for a run that was a little short or long."""
        reference, runs = self.reference, []
        for seed in range(1, 1 + self.options.repeats):
            self.restart(way.split()[0], seed, **PATH_WAYS.get(way, {}))
            light, samples, ms = self.expose(seconds)
            light = light[reference.mask]
            errors = reference.linear.error(light), reference.masked.error(displayed(light))
            runs.append([*errors, light.mean() / reference.linear.mean.mean(), samples, ms])
        linear, shown, brightness, samples, ms = np.mean(runs, axis=0)
        print(
            f"{self.name} {way}: MSE {linear:.3g}",
            f"({min(runs)[0]:.3g} to {max(runs)[0]:.3g}), displayed {shown:.3g};",
            f"{samples:.0f} samples in {ms:.1f} ms; mean light {brightness - 1:+.2%}",
        )
        return np.array([linear, shown]) * np.clip(ms / (1000 * seconds), 0.9, 1.1)

    def error(self):
        """Of the raw film over the mask, at equal time."""
        for seconds in self.options.times if self.has_mask else []:
            best = np.min([self.masked_errors(way, seconds) for way in PATH_WAYS], axis=0)
            linear, shown = best / self.masked_errors("bidirectional", seconds)
            print(f"== {self.name} in {seconds} s: {linear:.1f} times lower, {shown:.1f} displayed")

    def shown_db(self, result):
        return decibels(self.reference.shown.error(displayed(self.light(result))))

    def samples_to_clean(self, integrator, wanted_db):
        """The first power of two that is clean, or 0 if it takes too long; and the time."""
        self.restart(integrator, 0, denoise=True, adaptive=True)
        samples, ms = 1, 0
        while True:
            result = self.darkroom.develop(samples)
            ms, db = ms + result.ms, self.shown_db(result)
            if db >= wanted_db:
                return samples, ms
            if 2 * ms > 1000 * self.options.most:
                print(f"{self.name} {integrator}: only {db:.1f} dB in {ms:.0f} ms")
                return 0, ms
            samples *= 2

    def time_to_clean(self, integrator, seed, samples, about_ms, wanted_db):
        """Between two whole renders, each from the restart to the picture in host memory. A short
        one is repeated back to back for its least time, since the first finds the device idle."""
        points, again = [], min(int(REPEATS_MS / about_ms), 8)
        for count in sorted({max(samples // 2, 1), samples}):
            self.restart(integrator, seed, denoise=True, adaptive=True)
            result = self.darkroom.develop(count, again=again)
            points.append((self.shown_db(result), result.ms))
        (low_db, low_ms), (high_db, high_ms) = points[0], points[-1]
        if high_db <= low_db:
            return high_ms
        share = np.clip((wanted_db - low_db) / (high_db - low_db), -1, 2)
        return low_ms * (high_ms / low_ms) ** share

    def clean(self):
        """The integrators take turns, so that a drift of the device's clock falls on all."""
        wanted_db = CAUSTIC_CLEAN_DB if self.has_mask else CLEAN_DB[self.name]
        searches = {each: self.samples_to_clean(each, wanted_db) for each in INTEGRATORS}
        times = {each: [] for each in INTEGRATORS if searches[each][0]}
        for seed in range(1, 1 + self.options.repeats):
            for integrator, found in times.items():
                samples, ms = searches[integrator]
                if seed == 1 or 1.5 * ms * seed < 1000 * self.options.most:
                    found.append(self.time_to_clean(integrator, seed, samples, ms, wanted_db))
        medians = {integrator: statistics.median(found) for integrator, found in times.items()}
        for integrator, found in times.items():
            print(
                f"{self.name} {integrator}: {wanted_db} dB in {medians[integrator]:.1f} ms",
                f"({len(found)} runs, {min(found):.1f} to {max(found):.1f}),",
                f"by {searches[integrator][0]} samples",
            )
        auto = medians.pop("auto", None)
        if auto and medians:
            print(f"== {self.name}: auto takes {auto / min(medians.values()):.2f} of the better")

    def pictures(self):
        """A row of the sheet: each integrator raw, then each denoised, at equal time."""
        width, height = self.options.size
        for denoise in (False, True):
            for integrator in ("path", "bidirectional"):
                self.restart(integrator, 1, denoise)
                light, samples, ms = self.expose(self.options.times[0])
                pixels = (255 * displayed(light)).round().astype("u1").reshape(height, width, 3)
                label = f"{integrator}, {'denoised' if denoise else 'raw'}: {samples} samples"
                yield f"{label} in {ms:.0f} ms", Image.fromarray(pixels)


def save_pictures(rows, size, folder):
    """All of them at half size, and details at full size."""
    half = np.array(size) // 2

    def detail(name, image):
        corner = (np.array(size) * DETAILS[name]).astype(int)
        return image.crop((*corner, *(corner + half)))

    save_sheet(list(rows.values()), half[0], folder / "sheet.png")
    for title, pair in {"raw": slice(0, 2), "denoised": slice(2, 4)}.items():
        details = [[(t, detail(name, i)) for t, i in row[pair]] for name, row in rows.items()]
        save_sheet(details, half[0], folder / f"{title}.png")


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, help="views")
    parser.add_argument("--parts", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="test data")
    parser.add_argument("--program", type=Path, default=Path("build/pathcast-films"))
    parser.add_argument("--cache", type=Path, default=Path("build/caustics"), help="for results")
    parser.add_argument("--models", type=Path, default=Path("build/caustics-models"), help="made")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720))
    parser.add_argument("--reference", type=float, default=6, help="its seconds")
    parser.add_argument("--times", type=float, nargs="+", default=[0.1, 0.3], help="in seconds")
    parser.add_argument("--most", type=float, default=2, help="seconds to a clean picture")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--warm", type=int, default=32, help="samples of each warm-up")
    return parser.parse_args()


def main():
    options, start_s = arguments(), time.monotonic()
    sys.stdout.reconfigure(line_buffering=True)  # a run that is cut short keeps its figures
    for folder in (options.cache, options.models):
        folder.mkdir(parents=True, exist_ok=True)
    caustics_scenes.write_models(options.models)
    cases, rows = [Case(name, options) for name in options.only], {}
    with ExitStack() as stack:
        for case in cases:
            stack.enter_context(case.darkroom)
        with ThreadPoolExecutor(max(os.cpu_count() // 2, 1)) as pool:
            list(pool.map(Case.warm_up, cases))
        for case in cases:
            print(f"-- {case.name}, at {time.monotonic() - start_s:.0f} s")
            if options.parts != ["pictures"]:
                case.load_reference()
            for part in options.parts:
                if part != "pictures":
                    getattr(case, part)()
                elif case.has_mask:
                    rows[case.name] = list(case.pictures())
                    save_pictures(rows, options.size, options.cache)
    print(f"-- done at {time.monotonic() - start_s:.0f} s")


if __name__ == "__main__":
    main()
