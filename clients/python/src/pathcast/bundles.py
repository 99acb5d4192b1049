"""A model with files beside it goes to the server as one ZIP."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo


@contextmanager
def open_model(model: Path) -> Iterator[IO[bytes]]:
    """The file itself, or a ZIP of it and those that it names."""
    beside = sorted(set(_side_files(model)))
    if not beside:
        with model.open("rb") as file:
            yield file
        return
    with TemporaryFile() as file:
        with ZipFile(file, "w") as archive:
            for name in (model.name, *beside):
                # With no date, equal files give equal bytes and so an equal hash.
                entry = ZipInfo(name)
                entry.file_size = (model.parent / name).stat().st_size
                with (model.parent / name).open("rb") as source, archive.open(entry, "w") as copy:
                    shutil.copyfileobj(source, copy)
        yield file


def _side_files(model: Path) -> Iterator[str]:
    """Those in its folder or below. The server says best what the lack of another means."""
    reader = {".gltf": _gltf_names, ".glb": _glb_names, ".obj": _obj_names}.get(
        model.suffix.lower()
    )
    folder = model.parent.resolve()
    for name in reader(model) if reader else ():
        if os.path.isfile(folder / name) and (folder / name).resolve().is_relative_to(folder):
            yield Path(os.path.relpath(folder / name, folder)).as_posix()


def _uris(text: bytes) -> list[str]:
    try:
        gltf = json.loads(text)
        entries = [*gltf.get("buffers", []), *gltf.get("images", [])]
        uris = [entry["uri"] for entry in entries if "uri" in entry]
        return [unquote(uri).replace("\\", "/") for uri in uris if not uri.startswith("data:")]
    except (ValueError, TypeError, AttributeError):
        return []


def _gltf_names(model: Path) -> list[str]:
    return _uris(model.read_bytes())


def _glb_names(model: Path) -> list[str]:
    with model.open("rb") as file:
        json_length = int.from_bytes(file.read(20)[12:16], "little")
        return _uris(file.read(min(json_length, model.stat().st_size)))


def _obj_names(model: Path) -> Iterator[str]:
    for library in (f"{model.stem}.mtl", *_arguments(model, "mtllib")):
        yield library
        if os.path.isfile(model.parent / library):
            yield from _arguments(model.parent / library, r"map_\w+|bump|disp|norm|decal|refl")


def _arguments(file: Path, keywords: str) -> Iterator[str]:
    """All that may be a file's name in such lines: it can hold spaces, and follow options."""
    text = file.read_text("utf-8-sig", errors="replace").replace("\\", "/")
    for line in re.findall(rf"(?im)^[ \t]*(?:{keywords})[ \t]+(.*\S)", text):
        for word in re.finditer(r"\S+", line):
            for name in word[0], line[word.start() :]:
                # The server looks in these places too, as paths are often of the author's machine.
                yield from (name, Path(name).name, f"textures/{Path(name).name}")
