"""Bodies that stream to disk: the operator's assets and visitors' pictures."""

import hashlib
import io
import json
import os
import socket
import struct
import time

import pytest
from calls import OPERATOR_ASSETS, expect_error, picture_file, send, still_path
from harness import PATIENCE_S, Server
from PIL import Image


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(binary, models, data):
    options = "--samples", 4
    with Server(binary, models, "--data", data, *options) as running:
        yield running


def put(server, path, body):
    response = send(server, "PUT", f"/v1/{path}", body)
    assert response.status == 200, response.body
    return json.loads(response.body)


def painted(sail_gltf, color):
    model = json.loads(sail_gltf)
    model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [*color, 1]
    return json.dumps(model).encode()


def centre(response):
    assert response.status == 200, response.body
    return Image.open(io.BytesIO(response.body)).getpixel((24, 17))[:3]


def raw_exchange(server, request):
    """The first line of the answer."""
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) as connection:
        connection.sendall(request.replace("\n", "\r\n").encode())
        return connection.makefile().readline().strip()


@pytest.mark.parametrize("in_chunks", [False, True])
def test_a_long_body_arrives_whole(server, sail_gltf, in_chunks):
    file = json.dumps(json.loads(sail_gltf) | {"extras": list(range(500_000))}).encode()
    body = [file[at : at + 7001] for at in range(0, len(file), 7001)] if in_chunks else file
    stored = put(server, "scenes/long%20%C3%A9", body)
    assert stored == {"name": "long é", "hash": hashlib.blake2b(file, digest_size=16).hexdigest()}
    assert json.loads(server.get("/v1/scenes/long%20%C3%A9").body)["hash"] == stored["hash"]


def test_a_new_version_reaches_the_cache_of_stills_and_a_broken_one_does_not(server, sail_gltf):
    path = still_path({"scene": "flag"})
    pinned = put(server, "scenes/flag", painted(sail_gltf, [1, 0, 0]))["hash"]
    red = server.get(path)
    put(server, "scenes/flag", painted(sail_gltf, [0, 0, 1]))
    blue = server.get(path, {"If-None-Match": red.headers["ETag"]})
    assert centre(red)[0] > 2 * centre(red)[2]
    assert centre(blue)[2] > 2 * centre(blue)[0]
    expect_error(send(server, "PUT", "/v1/scenes/flag", sail_gltf[:100].encode()), 400, "")
    assert server.get(path).body == blue.body

    old = server.get(still_path({"scene": f"flag@{pinned}", "product": False}))
    assert (old.body, old.headers["ETag"]) == (red.body, red.headers["ETag"])
    assert ["immutable" in each.headers["Cache-Control"] for each in (old, red)] == [True, False]
    open_to_a_product = server.get(still_path({"scene": f"flag@{pinned}"}))
    assert "immutable" not in open_to_a_product.headers["Cache-Control"]

    expect_error(send(server, "DELETE", "/v1/scenes/flag%00"), 404, "flag%00")
    assert send(server, "DELETE", "/v1/scenes/flag").status == 204
    expect_error(server.get(path), 404, "flag")


def test_a_new_library_reaches_the_cache_of_stills(server, sail_gltf):
    put(server, "scenes/pennant", sail_gltf.encode())
    path = still_path({"scene": "pennant", "materials": {"#0": {"from": "cloth/dyed"}}})
    for channel, color in enumerate(["#ff0000", "#00ff00"]):
        put(server, "libraries/cloth", {"materials": {"dyed": {"baseColor": color}}})
        shown = centre(server.get(path))
        assert shown[channel] == max(shown) > 2 * min(shown)


def test_each_kind_goes_to_its_own_place(server):
    for kind, file in OPERATOR_ASSETS.items():
        put(server, f"{kind}/{'sail' if kind == 'products' else 'mine'}", file)
    assert "mine" in json.loads(server.get("/v1/scenes").body)["environments"]
    assert json.loads(server.get("/v1/scenes/sail").body)["product"]["title"] == "Sail"
    material = {"from": "mine/blue", "baseColorTexture": "mine"}
    view = {"scene": "sail", "environment": {"map": "mine"}, "materials": {"#0": material}}
    assert server.get(still_path(view, "json")).status == 200
    expect_error(send(server, "DELETE", "/v1/scenes/sail"), 403, "sail")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "192.0.2.7"},
        {"Origin": "http://localhost:3000"},
        *({name: "x"} for name in ("Forwarded", "Via", "X-Forwarded-For", "x-real-ip")),
    ],
    ids=str,
)
def test_only_a_direct_local_caller_manages_assets(server, headers):
    status = 403 if "Origin" in headers else 401
    for method, body in ("PUT", picture_file() + bytes(3_000_000)), ("DELETE", None):
        expect_error(send(server, method, "/v1/images/x", body, headers), status, "token")


def test_the_servers_own_page_manages_assets_and_old_proxies_do_not(server):
    own = {"Origin": f"http://127.0.0.1:{server.port}"}
    assert send(server, "PUT", "/v1/images/x", picture_file(), own).status == 200
    assert " 401 " in raw_exchange(server, "DELETE /v1/images/x HTTP/1.0\nHost: localhost\n\n")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_a_proxy_that_leaves_no_mark_is_known_by_its_user(server):
    request = b"DELETE /v1/images/absent HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
    for user, status in (0, b" 404 "), (33, b" 401 "):
        os.seteuid(user)
        try:
            connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE_S)
        finally:
            os.seteuid(0)
        with connection:
            connection.sendall(request)
            assert status in connection.recv(64)


def test_a_client_that_asks_first_is_told_before_it_sends(server):
    asks = (
        "POST /v1/uploads HTTP/1.1\nHost: localhost\nExpect: 100-continue\nContent-Length: {}\n\n"
    )
    assert " 100 " in raw_exchange(server, asks.format(32 << 20))
    assert " 413 " in raw_exchange(server, asks.format((32 << 20) + 1))


def test_a_visitors_picture_gets_a_private_name(server):
    exif = Image.Exif()
    exif[0x0112] = 6  # taken with the phone upright
    origin = {"Origin": "http://localhost:3000"}
    response = send(server, "POST", "/v1/uploads", picture_file(kind="JPEG", exif=exif), origin)
    picture = json.loads(response.body)
    assert (picture["width"], picture["height"]) == (4, 6)
    assert response.headers["Access-Control-Allow-Origin"] == origin["Origin"]
    for name, status in (picture["image"], 200), (picture["image"][:-1], 404):
        view = {"materials": {"#0": {"baseColorTexture": name}}}
        described = server.get(still_path(view, "json"))
        assert described.status == status
        assert (picture["image"].encode() in described.body) == (name == picture["image"])


def test_bad_uploads_are_explained(server):
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    expect_error(send(server, "POST", "/v1/uploads", b""), 400, "empty")
    expect_error(send(server, "POST", "/v1/uploads", b"GIF89a"), 400, "JPEG")
    expect_error(send(server, "POST", "/v1/uploads", bytes(2_000_000), form), 400, "not a form")
    expect_error(send(server, "POST", "/v1/uploads", [bytes(1 << 20)] * 33), 413, "32 MiB")
    expect_error(send(server, "GET", "/v1/scenes", b"x"), 400, "no body")


def test_an_upload_that_is_cut_off_leaves_nothing(server, data):
    def await_spooled(wanted):
        deadline = time.monotonic() + PATIENCE_S
        while any(name == "upload" for *_, names in os.walk(data) for name in names) != wanted:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    await_spooled(False)
    connection = server.http()
    connection.request("PUT", "/v1/images/cut", bytes(3 << 20), {"Content-Length": str(9 << 20)})
    await_spooled(True)
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()
    await_spooled(False)
