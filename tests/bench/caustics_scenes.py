"""The views of tests.bench.caustics that have models of their own. Lengths are metres."""

from dataclasses import replace

import numpy as np

from training.scenes import patterns
from training.scenes.dice import Dice
from training.scenes.glb import VARIANTS, Glb
from training.scenes.materials import emit, extend, pbr
from training.scenes.shapes import Mesh, box, cushion, cylinder, lathe, panel, sphere, spline, tube

COMMON = {"background": "environment", "display": {"toneMap": "none"}}
WARM = np.array([1, 0.8, 0.58])
TABLE = [(0.17, 0.02, 0), (0.02, 0.54, 0), (0.28, 0.025, 0.535)]  # radius, height and foot


class Model(Glb):
    def add(self, name, material, *meshes):
        index = self.append("materials", {**material, "name": name})
        for mesh in meshes:
            self.primitive(mesh, [index] * len(VARIANTS))

    def printed(self, material, image):
        material["pbrMetallicRoughness"]["baseColorTexture"] = {"index": self.texture(image)}
        return material


def matte(*color):
    return pbr(np.array(color), 0.9)


def clear(color, ior):
    material = extend(pbr(np.ones(3), 0), "transmission", transmissionFactor=1)
    extend(material, "volume", thicknessFactor=1, attenuationColor=color, attenuationDistance=0.01)
    return extend(material, "ior", ior=ior)


def facets(slope_deg, table, star):
    """Half of a round brilliant of radius 1, above its girdle: the pavilion has no table."""
    slope, step = np.tan(np.radians(slope_deg)), np.pi / 8

    def at(radius, sixteenth, height):
        return [radius * np.cos(sixteenth * step), height, radius * np.sin(sixteenth * step)]

    top, middle = (1 - table) * slope, (1 - star * np.cos(step)) * slope
    for k in range(0, 16, 2):
        corner, next_corner = at(table, k, top), at(table, k + 2, top)
        left, right = at(star, k - 1, middle), at(star, k + 1, middle)
        rim = [at(1, k + i, 0) for i in range(3)]
        yield from ([corner, left, rim[0]], [corner, rim[0], right])
        yield from ([right, *rim[:2]], [right, *rim[1:]])
        if table:
            yield from ([[0, top, 0], corner, next_corner], [corner, right, next_corner])


def brilliant(radius):
    """With 57 facets, lying on its pavilion, its table towards +Z."""
    pavilion_deg = 40.75
    below = np.array(list(facets(pavilion_deg, 0, 0.23))) * [1, -1, 1]
    triangles = np.concatenate([np.array(list(facets(34.5, 0.56, 0.76)))[:, ::-1], below])
    points = radius * triangles.reshape(-1, 3)
    mesh = Mesh(points, points, points[:, :2], np.arange(len(points)).reshape(-1, 3)).faceted()
    mesh = mesh.turned(np.radians(pavilion_deg), 0)
    return mesh.moved(0, radius / 500 - mesh.points[:, 1].min(), 0)


def gem():
    """A diamond 10 mm across. glTF's dispersion is 20 over the Abbe number."""
    model = Model()
    diamond = extend(clear([1, 1, 1], 2.42), "dispersion", dispersion=20 / 55)
    model.add("diamond", diamond, brilliant(0.005).turned(0.5))
    return model


GEM = {
    **COMMON,
    "scene": "gem",
    "camera": {"position": [0.004, 0.034, 0.046], "target": [0, 0.001, 0], "fov": 26},
    "environment": {"map": "studio", "intensity": 0.15},
    "floor": {"mode": "solid", "color": [0.3, 0.3, 0.32], "height": 0, "size": 0.3},
    "lights": {  # a showcase's spotlight, 20 mm across and half a metre away
        "spot": {
            "type": "spot",
            "position": [0.3, 0.36, -0.17],
            "target": [0, 0, 0],
            "radius": 0.01,
            "outerConeAngle": 12,
            "intensity": 0.6,
        }
    },
}


def standing(width, height, depth, x, y, z, radius=0):
    return box(width, height, depth, radius, 3).moved(x, y + height / 2, z)


def furnish(model, dice):
    """A closed room of 4.4 by 4 m, with a sofa and a side table against the wall at z = 0."""
    sides = [standing(0.1, 2.5, 4.2, x, 0, 2) for x in (-2.25, 2.25)]
    ends = [standing(4.6, 2.5, 0.1, 0, 0, z) for z in (-0.05, 4.05)]
    model.add("wall", matte(0.62, 0.66, 0.64), *sides, *ends)
    skirting = [standing(4.4, 0.1, 0.03, 0, 0, 0), standing(0.03, 0.1, 4, -2.2, 0, 2)]
    model.add("ceiling", matte(0.8, 0.8, 0.8), standing(4.6, 0.1, 4.2, 0, 2.5, 2), *skirting)
    floor = standing(4.6, 0.1, 4.2, 0, -0.1, 2)
    boards = model.printed(matte(0.5, 0.3, 0.15), 0.55 + 0.45 * patterns.planks(dice, 512))
    model.add("boards", boards, replace(floor, uvs=floor.uvs / 1.8))
    model.add("rug", matte(0.6, 0.56, 0.48), standing(2.2, 0.015, 1.5, 0.4, 0, 1.75, 0.007))
    sofa = [
        standing(1.8, 0.2, 0.85, 0.4, 0.12, 0.5, 0.03),
        standing(1.8, 0.7, 0.2, 0.4, 0.14, 0.16, 0.06),
        *(standing(0.17, 0.5, 0.88, x, 0.12, 0.5, 0.06) for x in (-0.55, 1.35)),
        *(standing(0.86, 0.15, 0.7, x, 0.32, 0.6, 0.05) for x in (-0.03, 0.83)),
    ]
    model.add("sofa", matte(0.1, 0.22, 0.32), *sofa)
    pillow = cushion(dice, 0.42, 0.16, 0.42).turned(1.2, 0).turned(0.3).moved(-0.2, 0.66, 0.38)
    model.add("pillow", matte(0.7, 0.4, 0.08), pillow)
    legs = [cylinder(0.025, 0.12).moved(x, 0, z) for x in (-0.53, 1.33) for z in (0.15, 0.85)]
    table = [cylinder(r, h, 48).moved(-1.1, y, 0.5) for r, h, y in TABLE]
    model.add("wood", matte(0.25, 0.13, 0.06), *legs, *table, box(1, 0.7, 0.04).moved(0.4, 1.5, 0))
    picture = model.printed(matte(0.8, 0.8, 0.8), patterns.collage(dice, 256) ** (1 / 2.2))
    model.add("picture", picture, panel(0.92, 0.62).moved(0.4, 1.5, 0.021))


def lamp(has_filament):
    """A table lamp with a linen shade, open at both ends. Its bulb, 6 cm across, is frosted and
    glows all over, or is of thin clear glass round a filament. Both give about as much light."""
    model = Model()
    furnish(model, Dice(3))

    def placed(mesh, y=0):
        return mesh.moved(-1.1, 0.56 + y, 0.5)

    foot = spline([[0.05, 0], [0.12, 0.08], [0.1, 0.2], [0.02, 0.27], [0.016, 0.38]])
    model.add("foot", pbr(np.array([0.55, 0.2, 0.1]), 0.4), placed(lathe(*foot.T, 48)))
    linen = extend(matte(0.85, 0.8, 0.7), "diffuse_transmission", diffuseTransmissionFactor=0.35)
    extend(linen, "diffuse_transmission", diffuseTransmissionColorFactor=[0.85, 0.72, 0.5])
    model.add("shade", linen, placed(lathe([0.2, 0.14], [0.31, 0.57], 64)))
    bulb, candela = placed(sphere(0.03, 12), 0.42), 3.5
    if has_filament:
        model.add("bulb", extend(pbr(np.ones(3), 0), "transmission", transmissionFactor=1), bulb)
        turns = np.linspace(0, 6 * np.pi, 49)
        coil = np.c_[0.008 * np.cos(turns), 0.025 * turns / turns[-1], 0.008 * np.sin(turns)]
        bulb = placed(tube(coil, 0.0008, 6), 0.408)
    area = np.linalg.norm(bulb.face_vectors(), axis=1).sum() / 2
    glow = emit(matte(0, 0, 0), WARM, 4 * candela / area)
    model.add("glow", {**glow, "doubleSided": False}, bulb)
    return model


LAMP = {
    **COMMON,
    "camera": {"position": [0.9, 1.25, 3.7], "target": [-0.35, 1.05, 0], "fov": 40},
    "environment": {"map": "none"},
    "floor": {"mode": "none"},
}

VIEWS = {"gem": GEM, "lamp": {**LAMP, "scene": "lamp"}, "filament": {**LAMP, "scene": "filament"}}

# The materials of each view's mask, with any floor, and then the model's others. They are the
# diffuse surfaces that its light falls on, and were chosen before any result existed.
ROOM_MATTE = ["wall", "ceiling", "boards", "rug", "sofa", "pillow", "wood", "picture"]
MASKS = {
    "glass": ([], ["Flowers", "GlassAlpha", "GlassTransmission"]),
    "gem": ([], ["diamond"]),
    "lamp": (ROOM_MATTE, ["foot", "shade", "glow"]),
    "filament": (ROOM_MATTE, ["foot", "shade", "glow", "bulb"]),
}


def write_models(folder):
    for name, model in {"gem": gem(), "lamp": lamp(False), "filament": lamp(True)}.items():
        model.write(folder / f"{name}.glb")
