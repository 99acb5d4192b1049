"""The schema, LUTs in a session, and layered stills."""

import json
import struct
import zlib

import numpy as np
import pytest
from calls import expect_error, send, still_path
from harness import PROTOCOL, Server

FRONT = {"camera": {"position": [0.4, 0.4, 3], "target": [0.4, 0.4, 0]}}


@pytest.fixture(scope="module")
def own_server(binary, models, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with Server(binary, models, "--samples", 2, "--data", data) as server:
        yield server


def read_exr(file):
    """Its channels by name. They are floats, in blocks of 16 lines with ZIP compression."""
    header, at = {}, 8
    while file[at]:
        name, kind, _ = file[at : at + 600].split(b"\0", 2)
        at += len(name) + len(kind) + 6
        (size,) = struct.unpack_from("<i", file, at - 4)
        header[name], at = file[at : at + size], at + size
    names, listed = [], header[b"channels"]
    while listed[0]:
        name, rest = listed.split(b"\0", 1)
        names, listed = [*names, name.decode()], rest[16:]
    width, height = np.frombuffer(header[b"dataWindow"], "<i4")[2:] + 1
    blocks = []
    for offset in np.frombuffer(file, "<i8", -(-height // 16), at + 1):
        (size,) = struct.unpack_from("<i", file, offset + 4)
        steps = np.frombuffer(zlib.decompress(file[offset + 8 : offset + 8 + size]), np.uint8)
        halves = np.cumsum(steps ^ 128, dtype=np.uint8) ^ 128
        blocks.append(halves.reshape(2, -1).T.tobytes())
    lines = np.frombuffer(b"".join(blocks), "<f4").reshape(height, len(names), width)
    return {name: lines[:, i] for i, name in enumerate(names)}


def test_the_served_schema_is_the_published_one(own_server):
    served = json.loads(own_server.get("/v1/schema").body)
    assert served == json.loads((PROTOCOL / "view.schema.json").read_text())
    coat = served["properties"]["materials"]["additionalProperties"]["properties"]["clearcoat"]
    assert (coat["x-group"], coat["x-slider"]) == ("Clear coat", {"min": 0, "max": 1})


def flat_lut(server, color):
    body = f"LUT_1D_SIZE 2\n{color}\n{color}\n".encode()
    return json.loads(send(server, "PUT", "/v1/luts/flat", body).body)["hash"]


def test_a_grade_traces_nothing_and_follows_its_file(own_server):
    red = flat_lut(own_server, "1 0 0")
    assert json.loads(own_server.get("/v1/scenes").body)["luts"] == ["flat"]
    with own_server.connect() as client:
        client.open(FRONT)
        plain = client.final().pixels()[16, 24].astype(int)
        seen = len(client.frames)
        assert not client.patch({"display": {"whiteBalance": {"temperature": 3000}}})["restarted"]
        assert client.final().pixels()[16, 24, 0] < plain[0] - 10
        assert not client.patch({"display": {"lut": "flat"}})["restarted"]
        assert np.argmax(client.final().pixels()[16, 24]) == 0
        flat_lut(own_server, "0 1 0")
        assert client.reply()["type"] == "changed"
        assert np.argmax(client.final().pixels()[16, 24]) == 1
        client.patch({"display": {"lut": f"flat@{red}"}})
        assert np.argmax(client.final().pixels()[16, 24]) == 0
        assert all(frame["final"] for frame in client.frames[seen:])
        assert "flat" in client.patch({"display": {"lut": "flap"}})["message"]


def test_a_still_follows_its_lut_and_its_white_balance(own_server):
    def tag(display):
        return own_server.get(still_path({"display": display}, size="8x8")).headers["ETag"]

    flat_lut(own_server, "0 0 1")
    tags = {tag({}), tag({"whiteBalance": {"tint": 9}}), tag({"lut": "flat"})}
    flat_lut(own_server, "0 1 1")
    assert len(tags | {tag({"lut": "flat"})}) == 4


def test_an_exr_has_every_layer_across_its_tiles(own_server):
    view = FRONT | {"floor": {"mode": "none"}, "render": {"region": [0.47, 0.47, 0.53, 0.53]}}
    response = own_server.get(still_path(view, "exr", "800x600"))
    assert response.headers["Content-Type"] == "image/x-exr"
    layers = read_exr(response.body)
    colors = [prefix + name for prefix in ("", "raw.", "albedo.") for name in "RGB"]
    others = ["A", "raw.A", "normal.X", "normal.Y", "normal.Z", "depth.Z", "samples.Y"]
    assert sorted(layers) == sorted(colors + others)
    region = np.zeros((600, 800))
    region[282:318, 376:424] = 1
    for name, value in {"A": 1, "normal.Z": 1, "depth.Z": 3, "samples.Y": 2}.items():
        assert np.abs(layers[name] - value * region).max() < 2e-3, name
    inside = region > 0
    assert layers["R"][inside].mean() == pytest.approx(layers["raw.R"][inside].mean(), rel=0.1)
    assert layers["R"][inside].std() < layers["raw.R"][inside].std() / 2


def test_an_exr_is_refused_when_too_large_or_when_depth_is_not_on_offer(own_server):
    expect_error(own_server.get(still_path({}, "exr", "4096x4096")), 413, "3840x2160")
    send(own_server, "PUT", "/v1/products/sail", {"editable": ["camera"]})
    assert own_server.get(still_path({}, "png", "8x8")).status == 200
    expect_error(own_server.get(still_path({}, "exr", "8x8")), 403, "a layer of depths")
    send(own_server, "DELETE", "/v1/products/sail")
