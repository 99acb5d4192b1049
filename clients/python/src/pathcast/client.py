"""A server's catalog, stills and links."""

import json
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, Unpack
from urllib.parse import quote

from .bundles import open_model
from .http import Http
from .products import Product
from .results import Access, Asset, Hit, Hotspot, Link, Picture, Resolved, read_hit, read_hotspots
from .session import Session, StreamOptions
from .tokens import TokenSource
from .views import Size, View, canonical

File = str | PathLike[str] | bytes
Format = Literal["jpg", "png", "webp", "exr"]
Kind = Literal["model", "environment", "image", "product", "library", "lut"]

ROUTES: dict[Kind, str] = {
    "model": "scenes",
    "environment": "environments",
    "image": "images",
    "product": "products",
    "library": "libraries",
    "lut": "luts",
}
# nginx, among others, takes request lines of up to 8 KiB.
LONGEST_URL = 8000


class Client:
    """A Pathcast server. Threads may share one.

    `token` is a token, or a function that is asked for one at first and whenever another is needed.
    `timeout` is the longest silence of the server, in seconds. `patience` is how long to keep
    trying while it is busy, or while a session's connection is lost.
    """

    def __init__(
        self,
        server: str = "http://127.0.0.1:8080",
        *,
        token: TokenSource = None,
        timeout: float | None = 600,
        patience: float = 30,
    ) -> None:
        self._http = Http(server, token, timeout, patience)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes idle connections. Sessions stay open."""
        self._http.close()

    def access(self) -> Access:
        """What this caller may do."""
        return Access.read(self._http.fetch_json("GET", "v1/access"))

    def scenes(self) -> list[str]:
        """The models' names. The first is the default."""
        return [scene["name"] for scene in self._http.fetch_json("GET", "v1/scenes")["scenes"]]

    def environments(self) -> list[str]:
        return list(self._http.fetch_json("GET", "v1/scenes")["environments"])

    def inspect(self, scene: str) -> dict[str, Any]:
        """A model's nodes, materials, variants, cameras, bounds and whole product."""
        return self._http.fetch_json("GET", _asset_path("model", scene))

    def product(self, scene: str) -> Product:
        return Product.read(self.inspect(scene)["product"])

    def upload_model(self, file: File, name: str | None = None) -> Asset:
        """Adds or replaces a model, with the files that it names. `name` defaults to its stem."""
        return self._upload("model", file, name)

    def upload_environment(self, file: File, name: str | None = None) -> Asset:
        return self._upload("environment", file, name)

    def upload_image(self, file: File, name: str | None = None) -> Asset:
        """Adds or replaces an image that any view may name."""
        return self._upload("image", file, name)

    def upload_lut(self, file: File, name: str | None = None) -> Asset:
        """Adds or replaces a .cube file, for a view's `display.lut`."""
        return self._upload("lut", file, name)

    def upload_product(self, file: File | Mapping[str, Any], name: str | None = None) -> Asset:
        """Adds or replaces the product file of the model of that name."""
        return self._upload("product", file, name)

    def upload_library(self, file: File | Mapping[str, Any], name: str | None = None) -> Asset:
        return self._upload("library", file, name)

    def upload_picture(self, file: File) -> Picture:
        """Stores a visitor's picture under a name that nobody else learns."""
        body = file if isinstance(file, bytes) else Path(file).read_bytes()
        reply = self._http.fetch_json("POST", "v1/uploads", body)
        return Picture(reply["image"], reply["width"], reply["height"])

    def remove(self, kind: Kind, name: str) -> None:
        """Removes what was uploaded."""
        self._http.fetch("DELETE", _asset_path(kind, name))

    def open(self, view: View, size: Size, **stream: Unpack[StreamOptions]) -> Session:
        """Starts streaming a view."""
        return Session(self._http, view, size, stream)

    def still(self, view: View, size: Size, format: Format = "jpg") -> bytes:
        """A finished picture, as a file's bytes."""
        return self._http.fetch(*self._view_request(f"still.{format}", view, size))

    def still_url(
        self, view: View, size: Size, format: Format = "jpg", *, token: str | None = None
    ) -> str:
        """Where that picture is. Asks the server nothing.

        A URL is for others, so it carries the `token` that is given, and never the client's own.
        """
        url = self._http.root + _view_path(f"still.{format}", view, size)
        return f"{url}&token={quote(token.strip(), safe='')}" if token else url

    def resolve(self, view: View, size: Size) -> Resolved:
        """Checks a view, and gives its camera and options. Renders nothing."""
        return Resolved.read(self._describe(view, size))

    def hotspots(self, view: View, size: Size) -> dict[str, Hotspot]:
        """Where a still's hotspots lie. Renders nothing."""
        return read_hotspots(self._describe(view, size))

    def pick(self, view: View, size: Size, x: float, y: float) -> Hit | None:
        """What lies at a point of a still, from 0 to 1 across it from its top left."""
        path = f"{_view_path('pick', view, size)}&at={x:f},{y:f}"
        return read_hit(self._http.fetch_json("GET", path))

    def share(self, view: View) -> Link:
        reply = self._http.fetch_json("POST", "v1/links", {"view": view})
        return Link(reply["id"], self._http.root + reply["path"])

    def shared_view(self, link_id: str) -> dict[str, Any]:
        return dict(self._http.fetch_json("GET", f"v1/links/{quote(link_id, safe='')}")["view"])

    def _describe(self, view: View, size: Size) -> dict[str, Any]:
        return self._http.fetch_json(*self._view_request("still.json", view, size))

    def _view_request(self, route: str, view: View, size: Size) -> tuple[str, str, View | None]:
        """A GET, which caches can answer, unless the view is too long for one."""
        path = _view_path(route, view, size)
        if len(self._http.root + path) <= LONGEST_URL:
            return "GET", path, None
        return "POST", f"v1/{route}", {"view": view, "size": size}

    def _upload(self, kind: Kind, file: File | Mapping[str, Any], name: str | None) -> Asset:
        if isinstance(file, Mapping):
            # Not canonical: groups and choices are shown in the order given.
            file = json.dumps(file, allow_nan=False, default=dict).encode()
        if isinstance(file, bytes):
            if name is None:
                raise ValueError(f"a {kind} that comes from no file needs a name")
            reply = self._http.fetch_json("PUT", _asset_path(kind, name), file)
        else:
            stem = Path(file).stem
            name = name or (stem.removesuffix(".library") if kind == "library" else stem)
            with open_model(Path(file)) if kind == "model" else open(file, "rb") as body:
                reply = self._http.fetch_json("PUT", _asset_path(kind, name), body)
        return Asset(reply["name"], reply["hash"])


def _asset_path(kind: Kind, name: str) -> str:
    if kind not in ROUTES:
        raise ValueError(f"there is no kind of asset {kind!r}; there are {', '.join(ROUTES)}")
    return f"v1/{ROUTES[kind]}/{quote(name, safe='')}"


def _view_path(route: str, view: View, size: Size) -> str:
    width, height = size
    return f"v1/{route}?view={quote(canonical(view), safe='!*()')}&size={width}x{height}"
