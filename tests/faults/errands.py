"""What clients do while calls fail. Each errand yields all that it is told, until it is refused."""

import base64
import http.client
import io
import itertools
import json
import os
import re
import struct
from contextlib import closing

import numpy as np
from calls import OPERATOR_ASSETS, picture_file, still_path
from harness import token
from PIL import Image
from websockets.exceptions import ConnectionClosed, InvalidHandshake, InvalidStatus
from websockets.sync.client import connect

PATIENCE_S = float(os.environ.get("PATHCAST_SWEEP_PATIENCE", 120))
SIZE = [16, 16]
SCENES = ["a", "b", "c"]  # each is too large to stay in memory beside another
TEXTURE = picture_file("orange", (400, 400))
PRODUCT = {
    "title": "Sail",
    "options": {
        "dye": {
            "materials": "cloth",
            "choices": {"white": {}, "green": {"material": {"baseColor": "#20c020"}}},
        }
    },
    "hotspots": {"clew": {"position": [0.3, 0.3, 0]}},
}


class Refused(Exception):
    """An error message, which a client can act on."""

    def __init__(self, error):
        super().__init__(error)
        self.code, self.message = error["code"], error["message"]


class Dropped(Exception):
    """The connection ended, as it must if there is no memory for an answer."""


def refusal(status, body):
    return Dropped() if status == 503 and not body else Refused(json.loads(body))


def model(serial, texture="cloth.png"):
    """A textured triangle. Each serial gives another file, and the same picture."""
    corners = struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0)
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3}
    cloth = {"baseColorTexture": {"index": 0}, "metallicFactor": 0}
    document = {
        "asset": {"version": "2.0", "generator": str(serial)},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "sail", "mesh": 0}],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}
        ],
        "materials": [{"name": "cloth", "pbrMetallicRoughness": cloth}],
        "textures": [{"source": 0}],
        "images": [{"uri": texture}],
        "accessors": [
            accessor | {"type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            accessor | {"type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": data_uri("application/octet-stream", corners)}],
    }
    return json.dumps(document).encode()


def data_uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def stock(folder):
    folder.mkdir()
    (folder / "cloth.png").write_bytes(TEXTURE)
    for index, scene in enumerate(SCENES):
        (folder / f"logo-{scene}.png").write_bytes(picture_file((index, 0, 255)))
        (folder / f"negative-{scene}.cube").write_bytes(OPERATOR_ASSETS["luts"] + index * b"\n")
        (folder / f"sky-{scene}.hdr").write_bytes(OPERATOR_ASSETS["environments"])
        (folder / f"{scene}.gltf").write_bytes(model(scene))
        (folder / f"{scene}.json").write_text(json.dumps(PRODUCT))


def pixels(file):
    """Means over 8x8 pixels, since each view has its own noise."""
    return np.asarray(Image.open(io.BytesIO(file)).convert("RGB").reduce(8), dtype=float)


class Stream:
    def __init__(self, server):
        try:
            self.socket = connect(server.stream_url, proxy=None, open_timeout=PATIENCE_S)
        except InvalidStatus as cause:
            raise refusal(cause.response.status_code, cause.response.body) from None
        except (InvalidHandshake, ConnectionError, ConnectionClosed) as cause:
            raise Dropped from cause
        self.revision, self.room = 0, None

    def close(self):
        self.socket.close()

    def send(self, **message):
        try:
            self.socket.send(json.dumps(message))
        except ConnectionClosed:
            self.until(lambda _: False)

    def until(self, wanted):
        while True:
            try:
                data = self.socket.recv(PATIENCE_S)
            except ConnectionClosed as closed:
                assert not closed.rcvd or closed.rcvd.code == 1011, closed
                raise Dropped from closed
            if isinstance(data, bytes):
                (length,) = struct.unpack_from("<I", data)
                message = json.loads(data[4 : 4 + length])
                self.send(type="ack", frame=message["frame"])
                message |= {"type": "frame", "picture": pixels(data[4 + length :])}
            else:
                message = json.loads(data)
            if message["type"] == "error":
                raise Refused(message)
            if message["type"] == "room":
                self.room = message
            if wanted(message):
                return message

    def ask(self, answer, **request):
        self.send(**request)
        reply = self.until(lambda message: message["type"] == answer)
        self.revision = reply.get("revision", self.revision)
        return reply

    def final(self):
        return self.until(
            lambda message: message["type"] == "frame"
            and message["final"]
            and message["revision"] >= self.revision
        )


class Errands:
    def __init__(self, folder):
        self.folder = folder
        self.server = None
        self.serials = itertools.count(1)
        self.scenes = itertools.cycle(SCENES)
        self.promises = {}  # by path: what a GET must contain for good, once it was acknowledged

    def call(self, method, path, body=None):
        with closing(self.server.http()) as connection:
            connection.timeout = PATIENCE_S
            try:
                connection.request(method, path, json.dumps(body) if type(body) is dict else body)
                response = connection.getresponse()
                data = response.read()
            except (ConnectionError, http.client.HTTPException) as cause:
                raise Dropped from cause
        if response.status >= 400:
            raise refusal(response.status, data)
        kind = response.headers["Content-Type"] or ""
        value = json.loads(data) if "json" in kind else pixels(data) if "image" in kind else data
        return {"headers": dict(response.headers), "body": value}

    def view(self, scene="a"):
        """One that no cache has a picture of, and that looks like all the others."""
        distance = round(2 + next(self.serials) * 1e-6, 6)  # cJSON may print only 15 digits
        camera = {"position": [0.3, 0.3, distance], "target": [0.3, 0.3, 0]}
        return {"scene": scene, "camera": camera, "environment": {"map": "uniform"}}

    def warm(self, scene="a", **more):
        with closing(Stream(self.server)) as stream:
            yield stream.ask("opened", type="open", view=self.view(scene), size=SIZE, **more)
            yield stream.final()

    def with_token(self):
        proof = token(role="designer", scenes=["a"], maxSize=64)
        yield from self.warm(token=proof)
        yield self.call("GET", f"/v1/access?token={proof}")

    def cached(self):
        """A scene that was evicted, and comes from the disk cache."""
        yield from self.warm(next(self.scenes))

    def cold(self):
        scene = next(self.scenes)
        (self.folder / "next").write_bytes(model(next(self.serials)))
        (self.folder / "next").replace(self.folder / f"{scene}.gltf")
        yield from self.warm(scene)

    def edits(self):
        with closing(Stream(self.server)) as stream:
            options = {"regions": True, "paused": True}
            yield stream.ask("opened", type="open", view=self.view(), size=SIZE, stream=options)
            cloth = {"cloth": {"roughness": 0.5 + next(self.serials) * 1e-6}}
            patch = {"options": {"dye": "green"}, "materials": cloth}
            yield stream.ask("applied", type="patch", id="one", view=patch)
            yield stream.ask("applied", type="resize", size=[16, 32])
            yield stream.ask("picked", type="pick", at=[0.5, 0.5])
            stream.send(type="stream", stream={"paused": False, "regions": False})
            yield stream.final()
            yield stream.ask("probed", type="probe", at=[0.5, 0.5])

    def dressed(self):
        """All that a view can add to a scene, made anew each time."""
        tiny, scene = next(self.serials) * 1e-7, next(self.scenes)
        view = self.view(scene) | {
            "environment": {"map": f"sky-{scene}"},
            "materials": {"cloth": {"emissive": [0.5 + tiny, 0.3, 0]}},
            "nodes": {"sail": {"translation": [tiny, 0, 0]}},
            "lights": {"key": {"type": "sun", "intensity": 0.5 + tiny}},
            "decals": {"logo": {"image": f"logo-{scene}", "position": [0.3, 0.3, 0]}},
            "display": {"lut": f"negative-{scene}"},
        }
        with closing(Stream(self.server)) as stream:
            options = {"lossless": True}
            yield stream.ask("opened", type="open", view=view, size=SIZE, stream=options)
            yield stream.final()

    def stills(self):
        for kind in "jpg", "png", "webp", "json":
            yield self.call("GET", still_path(self.view(), kind, "16x16"))

    def descriptions(self):
        yield self.call("GET", "/v1/scenes/a")
        yield self.call("GET", "/v1/scenes")["body"]["environments"]
        yield self.call("GET", "/v1/schema")
        lines = self.call("GET", "/metrics")["body"].decode().splitlines()
        yield dict.fromkeys(line.split()[2] for line in lines if line.startswith("# TYPE"))

    def export(self):
        view = self.view() | {"options": {"dye": "green"}}
        file = self.call("POST", "/v1/export.glb", {"view": view})["body"]
        yield json.loads(file[20 : 20 + struct.unpack_from("<I", file, 12)[0]])

    def link(self):
        view = self.view()
        yield (answer := self.call("POST", "/v1/links", {"view": view}))
        path = f"/v1/links/{answer['body']['id']}"
        self.promises[path] = {"view": view}
        yield self.call("GET", path)

    def picture(self):
        yield (answer := self.call("POST", "/v1/uploads", picture_file("blue")))
        view = self.view() | {"materials": {"cloth": {"baseColorTexture": answer["body"]["image"]}}}
        self.promises[still_path(view, "json", "16x16")] = {}

    def upload(self):
        serial = next(self.serials)
        file = model(serial, data_uri("image/png", picture_file()))
        path = f"/v1/scenes/upload{serial}"
        yield (answer := self.call("PUT", path, file))
        self.promises[path] = {"hash": answer["body"]["hash"]}

    def room(self):
        view = self.view()
        yield (answer := self.call("POST", "/v1/rooms", {"name": "Loft", "view": view}))
        room = {"id": answer["body"]["id"], "key": answer["body"]["key"], "name": "Ada"}
        promise = self.promises[f"/v1/rooms/{room['id']}"] = {"view": view, "state": {}}
        with closing(Stream(self.server)) as stream:
            yield stream.ask("opened", type="open", room=room, size=SIZE, stream={"paused": True})
            yield stream.room
            yield stream.ask("applied", type="patch", view={"background": "#102030"})
            view["background"] = "#102030"
            yield (done := stream.ask("done", type="snapshot", name="Dusk"))
            kept = {"name": "Dusk", "view": {"background": "#102030"}}
            promise["state"]["snapshots"] = {done["snapshot"]: kept}
            yield (done := stream.ask("done", type="note", text="Too dark"))
            promise["state"]["notes"] = {done["note"]: {"text": "Too dark"}}
        yield self.call("GET", f"/v1/rooms/{room['id']}/history")
        page = self.call("GET", f"/v1/rooms/{room['id']}/notes.html?size=16")["body"]
        yield dict.fromkeys(re.findall(rb"Too dark|</html>", page))
