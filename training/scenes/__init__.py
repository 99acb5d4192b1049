"""Random scenes, the only source of the denoiser's training pictures."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from . import environments, objects, rooms, shapes, views
from .dice import Dice, Json
from .glb import VARIANTS, Glb
from .materials import Materials
from .objects import Maker, Parts, bounds, placed

# By seed, so that any ten seeds in a row hold the whole mix.
KINDS = (
    "product",
    "room",
    "glass",
    "product",
    "room",
    "shiny",
    "room",
    "clutter",
    "room",
    "product",
)


def group(dice: Dice, makers: list[Maker]) -> Parts:
    """Stands things side by side, about the first."""
    parts: Parts = []
    taken: list[tuple[complex, float]] = []
    for make in makers:
        thing = make(dice)
        radius = float(np.abs(bounds(thing))[:, ::2].max())
        at, step = 0j, 0.02 * np.exp(1j * dice.angle())
        while any(abs(at - other) < 0.9 * (radius + reach) for other, reach in taken):
            at += step
        taken.append((at, radius))
        parts += placed(thing, at.real, 0, at.imag, dice.real(-0.6, 0.6))
    return parts


def heap(dice: Dice) -> Parts:
    parts: Parts = []
    for _ in range(dice.whole(20, 60)):
        sides = [dice.scale(0.02, 0.4) for _ in range(3)]
        makers: tuple[Callable[[], shapes.Mesh], ...] = (
            lambda: shapes.box(1, 1, 1, dice.scale(0.01, 0.4), 2),
            lambda: shapes.blob(dice, 14).scaled(0.6),
            lambda: shapes.blob(dice, 4).faceted(),
            lambda: shapes.cylinder(0.5, 1),
            lambda: objects.ring(0.7, dice.scale(0.02, 0.3)),
            lambda: shapes.tube(shapes.spline(dice.rng.normal(0, 1, (5, 3))), 0.04),
        )
        mesh = dice.pick(*makers)().scaled(dice.pick(sides, [max(sides)] * 3))
        mesh = mesh.turned(dice.angle(), 0).turned(dice.angle()).moved(*dice.rng.normal(0, 0.22, 3))
        parts.append((mesh, "glow 0" if dice.chance(0.03) else f"any {dice.whole(0, 9)}"))
    return objects.grounded(parts)


def exhibit(dice: Dice, kind: str) -> Parts:
    if kind == "clutter":
        return heap(dice)
    if kind == "glass":
        company: list[Maker] = [objects.trinket] * dice.whole(0, 2)
        return group(dice, [objects.glassware] * dice.whole(1, 4) + company)
    if kind == "shiny" and dice.chance(0.65):
        return objects.machine(dice)
    if kind == "shiny":
        metalware: list[Maker] = [
            lambda dice: objects.sculpture(dice, "shiny"),
            lambda dice: objects.vessel(dice, "metal"),
            objects.wheel,
        ]
        return group(dice, [dice.pick(*metalware) for _ in range(dice.whole(2, 4))])
    return group(dice, [objects.product] * dice.pick(1, 1, 1, 2, 3))


def ground(dice: Dice, radius: float) -> Parts:
    """A wide slab, or a dish that curves up into a seamless wall."""
    if dice.chance(0.7):
        side = radius * dice.scale(5, 30)
        return [(shapes.box(side, 0.02, side).moved(0, -0.01, 0), "flooring 0")]
    profile = shapes.spline([(12, 3), (11, 0), (8, 0), (7, 0), (0, 0)]) * radius
    return [(shapes.lathe(profile[:, 0], profile[:, 1], 64), "plaster 0")]


def write_model(dice: Dice, parts: Parts, path: Path) -> None:
    glb = Glb()
    materials = Materials(dice, glb, exotic=dice.chance(0.3))
    for mesh, finish in placed(parts, 0, 0, 0):
        made = [materials.make(finish.split()[0]) | {"name": finish} for _ in VARIANTS]
        glb.primitive(mesh, [glb.append("materials", material) for material in made])
    glb.append("materials", materials.padding())
    if materials.exotic:
        glb.append("materials", {"extensions": {"KHR_materials_unlit": {}}})
    glb.write(path)


def generate(seed: int, folder: Path) -> list[Json]:
    """Writes a model and its environments into the folder, and returns four views of them."""
    dice, kind, stem = Dice(seed), KINDS[seed % len(KINDS)], f"scene{seed}"
    maps = {f"{stem}-sky": environments.sky(dice)}
    if kind == "room":
        room = rooms.build(dice)
        parts, subject = room.shell + room.things, views.Subject.of(dice, room.things)
        shots = [views.room_view(dice, room, subject, maps) for _ in VARIANTS]
    else:
        maps[f"{stem}-studio"] = environments.studio(dice)
        parts, has_ground = exhibit(dice, kind), dice.chance(0.27)
        subject = views.Subject.of(dice, parts)
        parts += ground(dice, subject.radius) if has_ground else []
        shots = [views.product_view(dice, subject, maps, has_ground) for _ in VARIANTS]
    folder.mkdir(parents=True, exist_ok=True)
    write_model(dice, parts, folder / f"{stem}.glb")
    for name, environment in maps.items():
        environment.write(folder / f"{name}.hdr")
    return [{"scene": stem, "variant": v, **shot} for v, shot in zip(VARIANTS, shots, strict=True)]
