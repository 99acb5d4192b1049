"""Closed, furnished rooms. The floor is at Y = 0, and the windows are in the wall towards +X."""

from dataclasses import dataclass, field

import numpy as np

from . import objects, shapes
from .dice import Array, Dice
from .objects import Maker, Parts, bounds, finish, placed
from .shapes import box

WALL_M = 0.2
VERTEX_LIMIT = 37_000


@dataclass
class Room:
    size: Array
    shell: Parts = field(default_factory=list)
    things: Parts = field(default_factory=list)
    obstacles: list[tuple[Array, Array]] = field(default_factory=list)
    window_m2: float = 0

    def is_free(self, low: Array, high: Array) -> bool:
        return not any((low < top).all() and (high > base).all() for base, top in self.obstacles)

    def against(self, side: int, parts: Parts, along: float = 0, out: float = 0) -> Parts:
        """Puts what faces +Z on a wall. Side 3 has the windows."""
        away = self.size[0 if side % 2 else 2] / 2
        return placed(placed(parts, along, 0, out - away), 0, 0, 0, side * np.pi / 2)

    def length(self, side: int) -> float:
        return float(self.size[2 if side % 2 else 0])

    def furnish(self, parts: Parts) -> None:
        """Leaves out what does not fit."""
        low, high = bounds(parts)
        inside = (np.maximum(-low, high)[::2] < self.size[::2] / 2 + 0.01).all()
        if inside and self.is_free(low, high):
            self.things += parts
            self.obstacles.append((low, high))


def slab(left: float, right: float, bottom: float, top: float) -> shapes.Mesh:
    mesh = box(right - left, top - bottom, WALL_M)
    mesh = mesh.moved((left + right) / 2, (bottom + top) / 2, -WALL_M / 2)
    return shapes.Mesh(mesh.points, mesh.normals, mesh.points[:, :2], mesh.triangles)


def frame(width: float, height: float, bar: float, name: str) -> Parts:
    upright, level = box(bar, height + bar, 0.05, 0.005), box(width, bar, 0.046, 0.005)
    parts = [(upright.moved(x * width, 0, 0), name) for x in (-0.5, 0.5)]
    return parts + [(level.moved(0, y * height, 0), name) for y in (-0.5, 0.5)]


def moulding(dice: Dice, height: float, depth: float) -> Parts:
    """A unit length of trim, in steps that are square or rounded."""
    cuts = np.sort([-0.5, 0.5, *dice.rng.uniform(-0.5, 0.5, dice.whole(0, 4))]) * height
    depths = np.sort(dice.rng.uniform(0.3, 1, len(cuts) - 1))[:: dice.pick(1, -1)] * depth
    parts: Parts = []
    for low, high, out in zip(cuts[:-1], cuts[1:], depths, strict=True):
        step = box(1, high - low, out, min(high - low, out) * dice.pick(0.05, 0.45), 2)
        parts.append((step.moved(0, (low + high) / 2, 0), "trim 0"))
    return parts


def casing(width: float, height: float, bar: float, name: str) -> Parts:
    """A frame that steps back towards its middle."""
    inner = placed(frame(width - bar, height - bar, bar / 2, name), 0, 0, -0.01)
    return frame(width, height, bar, name) + inner


def panelling(dice: Dice, length: float, low: float, high: float) -> Parts:
    count, bar = max(round(length / dice.real(0.5, 1.2)), 1), dice.real(0.015, 0.05)
    panel = casing(length / count - 0.14, high - low, bar, dice.pick("trim 0", "walling 0"))
    across = (np.arange(count) + 0.5) * length / count - length / 2
    return [part for x in across for part in placed(panel, x, (low + high) / 2, -0.005)]


def window(dice: Dice, width: float, height: float) -> Parts:
    parts = casing(width, height, 0.07, "trim 0")
    if dice.chance(0.6):
        parts += placed(
            casing(width + 0.1, height + 0.1, dice.real(0.05, 0.12), "trim 0"), 0, 0, 0.09
        )
    for x in np.linspace(-0.5, 0.5, dice.whole(2, 5))[1:-1]:
        parts.append((box(0.035, height, 0.04).moved(x * width, 0, 0), "trim 0"))
    if dice.chance(0.25):
        slat = box(width, 0.003, 0.04).turned(dice.real(-0.5, 0.5), 0)
        levels = np.arange(height * dice.real(-0.5, 0.2), height / 2, 0.05)
        parts += [(slat.moved(0, float(y), 0.06), "trim 0") for y in levels]
    if dice.chance(0.5):
        cloth = shapes.curtain(dice, 0.6, height + 0.5)
        parts += [(cloth.moved(x * width, -height / 2 - 0.35, 0.2), "drape 0") for x in (-0.5, 0.5)]
    return parts


def window_wall(dice: Dice, room: Room) -> Parts:
    count, length, ceiling = dice.whole(1, 2), room.length(3), room.size[1]
    bay, sill, head = length / count, dice.pick(0.1, 0.8, 1), ceiling - dice.real(0.25, 0.5)
    half = bay * dice.real(0.22, 0.43)
    room.window_m2 = count * 2 * half * (head - sill)
    spans = [(-bay / 2, -half, 0, ceiling), (half, bay / 2, 0, ceiling)]
    spans += [(-half, half, 0, sill), (-half, half, head, ceiling)]
    unit = [(slab(*span), "walling 0") for span in spans]
    room_side = placed(window(dice, 2 * half, head - sill), 0, (sill + head) / 2, -0.08)
    parts: Parts = []
    for x in (np.arange(count) + 0.5) * bay - length / 2:
        parts += placed(unit, x, 0, 0)
        room.shell += room.against(3, room_side, x)
    return parts


def build_shell(dice: Dice, room: Room) -> None:
    width, height, depth = room.size
    deck = box(width + 1, WALL_M, depth + 1)
    room.shell += [(deck.moved(0, -WALL_M / 2, 0), "flooring 0")]
    room.shell += [(deck.moved(0, height + WALL_M / 2, 0), "plaster 0")]
    cornice = dice.real(0.08, 0.25)
    rails = [(0.07, 0.14, 0.05), (height - cornice / 2, cornice, 1.4 * cornice)]
    rails += [(dice.pick(0.95, height - 0.55), 0.06, 0.05)]
    trims = [placed(moulding(dice, *size), 0, y, 0) for y, *size in rails[: dice.pick(1, 2, 3, 3)]]
    panelled = dice.chance(0.35)
    for side in range(4):
        half = room.length(side) / 2 + WALL_M
        plain = [(slab(-half, half, 0, height), f"walling {int(dice.chance(0.2))}")]
        wall = window_wall(dice, room) if side == 3 else plain
        for trim in trims[: 2 if side == 3 else 3]:
            wall += [(mesh.scaled([2 * half, 1, 1]), name) for mesh, name in trim]
        if panelled and side != 3:
            wall += panelling(dice, room.length(side), 0.22, 0.85)
        room.shell += room.against(side, wall)
    if dice.chance(0.25):
        beam = box(width, 0.14, 0.1)
        room.shell += [
            (beam.moved(0, height - 0.07, z), "frame 0") for z in np.arange(-2, 3) * depth / 5
        ]


def wall_hanging(dice: Dice) -> Parts:
    width, height = dice.real(0.35, 1.2), dice.real(0.35, 0.9)
    face = finish(dice, dice.weighted({"picture": 6, "metal": 1.5, "screen": 0.7}))
    parts = casing(width, height, dice.real(0.015, 0.08), finish(dice, "frame"))
    return placed([*parts, (shapes.panel(width, height), face)], 0, dice.real(1.3, 1.8), 0)


def door(dice: Dice) -> Parts:
    name = finish(dice, dice.pick("wood", "plaster"))
    parts = [(box(0.85, 2, 0.03), name), *frame(0.9, 2.04, 0.07, name)]
    parts += [part for y in (-0.5, 0.45) for part in placed(frame(0.55, 0.7, 0.03, name), 0, y, 0)]
    return placed([*parts, (shapes.sphere(0.028, 8).moved(0.36, 0, 0.05), "metal 0")], 0, 1, 0)


def floor_lamp(dice: Dice) -> Parts:
    return objects.lamp(dice, "bulb 0")


def ceiling_lamps(dice: Dice, room: Room) -> None:
    drop, height = dice.pick(0, 0, dice.real(0.3, 0.7)), room.size[1]
    if drop:
        shade = shapes.lathe(*shapes.spline([(0.2, -0.05), (0.17, 0.12), (0.01, 0.15)], 2).T)
        fitting = [(shapes.sphere(dice.real(0.03, 0.08), 5), "bulb 0")]
        fitting.append((shapes.cylinder(0.004, drop, 6).moved(0, 0.08, 0), "metal 0"))
        fitting.append((shade, finish(dice, dice.pick("drape", "metal", "ceramic"))))
    else:
        side = dice.scale(0.08, 0.7)
        fitting = [(box(side, 0.02, side), "bulb 0")]
    for x, z in objects.CORNERS[: dice.whole(1, 4)]:
        parts = placed(fitting, x * room.size[0] / 5, height - drop - 0.012, z * room.size[2] / 5)
        room.furnish(parts)


def build(dice: Dice) -> Room:
    room = Room(np.array([dice.real(3.4, 6.5), dice.real(2.4, 3.3), dice.real(3.2, 6)]))
    build_shell(dice, room)
    ceiling_lamps(dice, room)
    if dice.chance(0.6):
        rug = box(dice.real(1.4, 2.6), 0.012, dice.real(1.2, 2.4), 0.005)
        room.shell.append((rug.moved(0, 0.006, 0), "fabric 2"))
    makers: dict[Maker, float] = {objects.seat: 4, objects.cabinet: 3, objects.shelves: 2}
    makers |= {objects.table: 2, objects.bed: 0.7, floor_lamp: 1.5, wall_hanging: 5, door: 1}
    makers[lambda dice: placed(objects.plant(dice), 0, 0, 0, 0, 2.2)] = 1
    for make in (objects.table, objects.seat):
        spot = dice.rng.uniform(-0.2, 0.2, 3) * room.size
        room.furnish(placed(make(dice), spot[0], 0.012, spot[2], dice.angle()))
    for _ in range(30):
        if sum(len(mesh.points) for mesh, _ in room.things) > VERTEX_LIMIT:
            break
        parts, side = dice.weighted(makers)(dice), dice.whole(0, 2)
        along = dice.real(-0.4, 0.4) * room.length(side)
        room.furnish(room.against(side, parts, along, 0.02 - bounds(parts)[0][2]))
    return room
