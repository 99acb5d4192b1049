"""Scenes that glTF and Mitsuba describe exactly alike. A surface is one description for each."""

from dataclasses import dataclass, field

import numpy as np
from solids import ball, box, material, quad

CAMERA = {"position": [0.2, 1.1, 3.2], "target": [0, 0.8, 0], "fov": 38}
WHITE = [1, 1, 1]


@dataclass
class Scene:
    parts: list  # of (triangles, surface)
    bounces: int
    has_sky: bool
    camera: dict = field(default_factory=CAMERA.copy)
    point_light: dict | None = None  # its position and intensity


def rgb(color):
    return {"type": "rgb", "value": list(color)}


def matte(*color):
    bsdf = {"type": "twosided", "bsdf": {"type": "diffuse", "reflectance": rgb(color)}}
    return material(color, roughness=1, specular={"specularFactor": 0}), {"bsdf": bsdf}


def mirror():
    bsdf = {"type": "twosided", "bsdf": {"type": "conductor", "material": "none"}}
    return material(WHITE, metallic=1), {"bsdf": bsdf}


def glass(ior, around=1.0):
    """Only Mitsuba is told the IOR around it: Pathcast has to find that."""
    solid = {"transmission": {"transmissionFactor": 1}, "volume": {"thicknessFactor": 1}}
    bsdf = {"type": "dielectric", "int_ior": ior, "ext_ior": around}
    return material(WHITE, ior={"ior": ior}, **solid), {"bsdf": bsdf}


def glowing(color, strength):
    gltf, mitsuba = matte(0, 0, 0)
    gltf |= {"emissiveFactor": color, "doubleSided": False}
    gltf["extensions"]["KHR_materials_emissive_strength"] = {"emissiveStrength": strength}
    emitter = {"type": "area", "radiance": rgb(strength * c for c in color)}
    return gltf, {**mitsuba, "emitter": emitter}


def sky_texels():
    """A gradient, a broad warm glow and a small sun, with no symmetry to hide a wrong mapping."""
    v, u = np.meshgrid((np.arange(512) + 0.5) / 512, (np.arange(1024) + 0.5) / 1024, indexing="ij")

    def spot(u0, v0, width, color):
        return np.exp(-((2 * (u - u0)) ** 2 + (v - v0) ** 2) / width**2)[..., None] * color

    gradient = (1.1 - v)[..., None] * [0.3, 0.45, 0.7]
    return np.float32(
        gradient + spot(0.3, 0.4, 0.15, [2, 1, 0.4]) + spot(0.62, 0.27, 0.05, [60, 55, 45])
    )


LAMPS = [
    (quad([0, 1.98, 0], [0.5, 0, 0], [0, 0, 0.4]), glowing([1, 0.9, 0.7], 8)),
    (quad([-1.28, 0.6, 0.3], [0, 0.25, 0], [0, 0, 0.25]), glowing([0.3, 0.6, 1], 5)),
]
GROUND = [(quad([0, 0, 0], [0, 0, 2], [2, 0, 0]), matte(0.7, 0.7, 0.6))]
ROOM = [
    *GROUND,
    *LAMPS,
    (quad([0, 2, 0], [1.3, 0, 0], [0, 0, 1]), matte(0.8, 0.8, 0.8)),
    (quad([0, 1, -1], [1.3, 0, 0], [0, 1, 0]), matte(0.8, 0.8, 0.8)),
    (quad([-1.3, 1, 0], [0, 1, 0], [0, 0, 1]), matte(0.7, 0.1, 0.1)),
    (quad([1.3, 1, 0], [0, 0, 1], [0, 1, 0]), matte(0.1, 0.6, 0.2)),
]
BLOCK, BALL = box([-0.55, 0.66, -0.2], [0.4, 0.65, 0.3], 25), ball([0.55, 0.56, 0.25], 0.55)
CONTENTS = {
    "matte": [(BLOCK, matte(0.9, 0.6, 0.2)), (BALL, matte(0.3, 0.4, 0.9))],
    "mirror": [(BLOCK, mirror()), (BALL, mirror())],
    "glass": [(BLOCK, glass(1.5)), (BALL, glass(2.4))],
    "nested": [
        (box([0, 0.76, 0], [0.9, 0.75, 0.6], 20), glass(1.33)),
        (ball([0.3, 0.75, 0], 0.45), glass(1.9, around=1.33)),
        (ball([0.3, 0.75, 0], 0.25), glass(1.0, around=1.9)),
        (ball([-0.5, 0.5, 0.2], 0.25), matte(0.9, 0.3, 0.2)),
    ],
}
SCENES = {
    "room-direct": Scene(ROOM + CONTENTS["matte"], 0, has_sky=False),
    "room-one-bounce": Scene(ROOM + CONTENTS["glass"], 1, has_sky=False),
    **{f"room-{name}": Scene(ROOM + parts, 12, has_sky=False) for name, parts in CONTENTS.items()},
    **{f"sky-{name}": Scene(GROUND + parts, 12, has_sky=True) for name, parts in CONTENTS.items()},
    "room-and-sky": Scene(ROOM + CONTENTS["nested"], 5, has_sky=True),
}

# The camera sees only the ground, since a particle tracer cannot show glass or a mirror.
BELOW = {"position": [0.3, 0.45, 1.1], "target": [-0.08, 0, 0], "fov": 11}
ABOVE = {"position": [0, 1.6, 0.6], "target": [0, 0, -0.35], "fov": 20}
LENS = ball([0, 0.85, 0], 0.45)
SMALL_LAMP = (quad([0.1, 1.9, 0], [0.04, 0, 0], [0, 0, 0.04]), glowing([1, 0.9, 0.7], 150))
POINT = {"position": [0.1, 1.9, 0], "intensity": 1}
TROUGH = np.concatenate(
    [
        quad(
            [0.9 * np.sin(a), 0.6, -0.9 * np.cos(a)],
            [0.09 * np.cos(a), 0, 0.09 * np.sin(a)],
            [0, 0.5, 0],
        )
        for a in 0.2 * np.arange(-5, 6)
    ]
)
# The last part of each throws the caustic.
CAUSTICS = {
    "glass-area": Scene([*GROUND, SMALL_LAMP, (LENS, glass(1.4))], 8, False, BELOW),
    "glass-point": Scene([*GROUND, (LENS, glass(1.4))], 8, False, BELOW, POINT),
    "mirror-point": Scene(
        [*GROUND, (TROUGH, mirror())], 8, False, ABOVE, {"position": [0, 1, 0.5], "intensity": 1}
    ),
}
