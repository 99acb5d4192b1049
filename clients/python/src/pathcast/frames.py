"""The binary messages of a stream."""

import json
import struct
from dataclasses import dataclass, field
from typing import Any, Literal

from .errors import PathcastError
from .results import Camera, Hotspot, read_hotspots


@dataclass(frozen=True)
class Part:
    """A rectangle of a frame."""

    kind: Literal["color", "alpha"]
    x: int
    y: int
    width: int
    height: int
    jpeg: bytes = field(repr=False)


@dataclass(frozen=True)
class Frame:
    """One picture of a stream. Until `final` it may be smaller than the session's size."""

    frame: int
    revision: int
    patch: int | str | None
    camera: Camera
    samples: int
    width: int
    height: int
    progress: float
    final: bool
    hotspots: dict[str, Hotspot]
    parts: list[Part]

    @property
    def whole(self) -> bool:
        """Whether it needs no earlier frame, as is so for all that a Session gives."""
        return self._covering("color") is not None

    @property
    def jpeg(self) -> bytes:
        """The picture; over white if the background is transparent."""
        if (jpeg := self._covering("color")) is None:
            raise ValueError("the frame holds only what changed: use its parts")
        return jpeg

    @property
    def alpha(self) -> bytes | None:
        """A grey JPEG, with the stream option `alpha` and a transparent background."""
        return self._covering("alpha")

    def _covering(self, kind: str) -> bytes | None:
        wanted = (kind, self.width, self.height)
        return next((p.jpeg for p in self.parts if (p.kind, p.width, p.height) == wanted), None)


def parse_frame(message: bytes) -> Frame:
    """Reads a binary message of the wire protocol."""
    try:
        (length,) = struct.unpack_from("<I", message)
        header = json.loads(_piece(message, 4, length))
        return Frame(
            frame=header["frame"],
            revision=header["revision"],
            patch=header["patch"],
            camera=header["camera"],
            samples=header["samples"],
            width=header["width"],
            height=header["height"],
            progress=header["progress"],
            final=header["final"],
            hotspots=read_hotspots(header),
            parts=_parts(header, message, 4 + length),
        )
    except (struct.error, ValueError, KeyError, TypeError) as cause:
        raise PathcastError(f"the server sent a malformed frame: {cause!r}") from cause


def _piece(message: bytes, start: int, length: int) -> bytes:
    if not 0 <= length <= len(message) - start:
        raise ValueError(f"it has {len(message)} bytes, not {start + length}")
    return message[start : start + length]


def _parts(header: dict[str, Any], message: bytes, start: int) -> list[Part]:
    if "parts" not in header:
        return [Part("color", 0, 0, header["width"], header["height"], message[start:])]
    parts = []
    for part in header["parts"]:
        jpeg = _piece(message, start, part["bytes"])
        parts.append(Part(part["kind"], part["x"], part["y"], part["width"], part["height"], jpeg))
        start += len(jpeg)
    return parts
