"""What the server answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, Self, TypedDict

Point = tuple[float, float, float]


class Camera(TypedDict):
    """As a view's `camera`, it gives the same picture."""

    position: list[float]
    target: list[float]
    fov: float
    up: NotRequired[list[float]]
    projection: NotRequired[Literal["orthographic"]]
    height: NotRequired[float]
    aperture: NotRequired[float]
    focusDistance: NotRequired[float]


@dataclass(frozen=True)
class Hotspot:
    """`x` and `y` run from 0 to 1 across the picture, from its top left."""

    x: float
    y: float
    visible: bool
    position: Point | None


def _point(value: list[float] | None) -> Point | None:
    return (value[0], value[1], value[2]) if value else None


def read_hotspots(reply: Mapping[str, Any]) -> dict[str, Hotspot]:
    return {
        name: Hotspot(spot["x"], spot["y"], spot["visible"], _point(spot.get("position")))
        for name, spot in (reply.get("hotspots") or {}).items()
    }


@dataclass(frozen=True)
class Resolved:
    """What the server made of a view. `clamped` names the fields that it moved into range."""

    scene: str
    camera: Camera
    options: dict[str, str]
    clamped: list[str]

    @classmethod
    def read(cls, reply: Mapping[str, Any]) -> Self:
        options, clamped = reply.get("options", {}), reply.get("clamped", [])
        return cls(reply["scene"], reply["camera"], options, clamped)


@dataclass(frozen=True)
class Hit:
    """The surface at a point of the picture. A model may leave nodes and materials unnamed.

    `position`, `normal` and `uv` are None without the right `positions`.
    """

    node: str | None
    node_index: int
    material: str | None
    material_index: int | None
    position: Point | None
    normal: Point | None
    uv: tuple[float, float] | None


def read_hit(reply: Mapping[str, Any]) -> Hit | None:
    if (hit := reply["hit"]) is None:
        return None
    return Hit(
        node=hit.get("node"),
        node_index=hit["nodeIndex"],
        material=hit.get("material"),
        material_index=hit.get("materialIndex"),
        position=_point(hit.get("position")),
        normal=_point(hit.get("normal")),
        uv=tuple(hit["uv"]) if hit.get("uv") else None,
    )


@dataclass(frozen=True)
class Access:
    """What a caller may do. `expires_in` is in seconds."""

    proof: Literal["token", "member", "local", "none"]
    role: str
    scenes: list[str]
    rights: list[str]
    max_size: int | None
    expires_in: float | None

    @classmethod
    def read(cls, reply: Mapping[str, Any]) -> Self:
        left_ms = reply["expiresInMs"]
        names = ("proof", "role", "scenes", "rights", "maxSize")
        proof, role, scenes, rights, max_size = (reply[name] for name in names)
        return cls(proof, role, scenes, rights, max_size, left_ms and left_ms / 1000)


@dataclass(frozen=True)
class Asset:
    """An uploaded file."""

    name: str
    hash: str

    @property
    def pinned(self) -> str:
        """The name of just this version, for a view."""
        return f"{self.name}@{self.hash}"


@dataclass(frozen=True)
class Picture:
    """A private picture. `image` is its name for a texture or a decal."""

    image: str
    width: int
    height: int


@dataclass(frozen=True)
class Link:
    """A stored view. `url` shows it in the shop page."""

    id: str
    url: str
