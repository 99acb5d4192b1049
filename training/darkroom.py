"""Renders films through `pathcast-films`, a process that keeps one film."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

CHANNELS = {"linear": 4, "inputs": 12}

View = dict[str, Any]
Pixels = NDArray[np.float32]


class Print(NamedTuple):
    pixels: Pixels  # (height, width, channels)
    ms: float
    samples: int
    expected_db: float


def with_fields(view: View, group: str, **fields: object) -> View:
    return {**view, group: {**view.get(group, {}), **fields}}


class Darkroom:
    def __init__(self, program: Path, files: Sequence[Path]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program, *files], stdin=pipe, stdout=pipe)
        self.restart_fields: dict[str, object] = {}
        self.size = (0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def restart(self, view: View, size: tuple[int, int], seed: int, **options: bool) -> None:
        """The options are those of training/films.c."""
        self.size = size
        self.restart_fields = {"view": view, "width": size[0], "height": size[1], "seed": seed}
        self.restart_fields |= options

    def ask(self, request: dict[str, object]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError("pathcast-films failed")
        return dict(json.loads(line))

    def develop(self, samples: int, kind: str | None = "linear", again: int = 0) -> Print:
        assert self.process.stdout
        answer = self.ask(
            {**self.restart_fields, "samples": samples, "format": kind, "again": again}
        )
        self.restart_fields = {}
        shape = (self.size[1], self.size[0], CHANNELS[kind] if kind else 0)
        data = self.process.stdout.read(4 * shape[0] * shape[1] * shape[2])
        pixels = np.frombuffer(data, np.float32).reshape(shape)
        return Print(pixels, answer["ms"], answer["samples"], answer["expectedDb"])
