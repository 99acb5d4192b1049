"""The HTTP routes, the Host and Origin checks, and the hand-over to the WebSocket library."""

import gzip
import json
import re
import time

import pytest
from calls import expect_error
from harness import PATIENCE_S, UPGRADE
from websockets.exceptions import InvalidStatus


def test_the_page_and_all_it_names_are_served_with_safe_headers(server):
    page = server.get("/")
    names = re.findall(r'(?:href|src)="([\w.]+)"', page.body.decode())
    types = {server.get(f"/{name}").headers["Content-Type"].split(";")[0] for name in names}
    assert types == {"text/javascript", "text/css", "image/svg+xml"}
    assert page.headers["Content-Type"] == "text/html; charset=utf-8"
    assert page.headers["X-Content-Type-Options"] == "nosniff"
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert server.get("/?scene=sail").body == page.body


def test_a_known_file_is_not_sent_again(server):
    connection = server.http()
    tag = server.get("/icon.svg", method="HEAD").headers["ETag"]
    for known, status in (tag, 304), ('"0"', 200), (f"W/{tag}", 304):
        connection.request("GET", "/icon.svg", headers={"If-None-Match": known})
        response = connection.getresponse()
        assert (response.status, bool(response.read())) == (status, status == 200)
    connection.close()


@pytest.mark.parametrize(
    ("codings", "is_packed"),
    [("gzip", True), ("br, GZIP;q=0.5", True), ("gzip, br;q=0", True), ("gzip; q=0, br", False)],
)
def test_files_are_compressed_for_those_who_take_it(server, codings, is_packed):
    plain, response = server.get("/"), server.get("/", {"Accept-Encoding": codings})
    assert response.headers["Content-Encoding"] == ("gzip" if is_packed else None)
    assert (gzip.decompress(response.body) if is_packed else response.body) == plain.body
    assert (response.headers["ETag"] != plain.headers["ETag"]) == is_packed
    assert response.headers["Vary"] == plain.headers["Vary"] == "Origin, Accept-Encoding"


@pytest.mark.parametrize("path", ["/x", "/../shaders/trace.spv", "/%ff%c3", "/" + "x" * 3000])
def test_other_paths_are_not_found(server, path):
    expect_error(server.get(path), 404, "nothing at")


def test_other_methods_are_refused(server):
    response = server.get("/v1/scenes", method="DELETE")
    expect_error(response, 405, "GET")
    assert response.headers["Allow"] == "GET, HEAD, OPTIONS"
    expect_error(server.get("/v1/still", method="POST"), 404, "nearest route is /v1/still.jpg")


def test_the_server_is_healthy_and_becomes_ready(server):
    assert json.loads(server.get("/healthz").body) == {"status": "ok"}
    deadline = time.monotonic() + PATIENCE_S
    while (response := server.get("/readyz")).status == 503 and time.monotonic() < deadline:
        assert json.loads(response.body) == {"status": "loading"}
        time.sleep(0.1)
    assert (response.status, json.loads(response.body)) == (200, {"status": "ready"})


def test_scenes_are_listed_and_described(server):
    listing = json.loads(server.get("/v1/scenes").body)
    assert [scene["name"] for scene in listing["scenes"]] == ["sail", "wrecked", "zweiter Rumpf"]
    assert "studio" in listing["environments"]
    scene = json.loads(server.get("/v1/scenes/zweiter%20Rumpf").body)
    assert (scene["name"], scene["materials"][0]["name"]) == ("zweiter Rumpf", "toile écrue")
    assert scene["bounds"]["min"] == pytest.approx([0, 0, 0], abs=1e-6)
    assert scene["bounds"]["max"] == pytest.approx([1, 1, 0], abs=1e-6)
    expect_error(server.get("/v1/scenes/sale"), 404, '"sail"')
    expect_error(server.get("/v1/scenes/wrecked"), 500, "wrecked.gltf")


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:1234", None, 200),
        ("app.LOCALHOST.", None, 200),
        ("[::1]:8080", "http://[::1]:8080", 200),
        ("192.0.2.7:8080", "http://192.0.2.7:8080", 401),
        ("localhost", "https://shop.example", 200),
        ("localhost:8080", "http://localhost:3000", 200),
        ("localhost:8080", "http://127.0.0.2:3000", 200),
        ("localhost:8080", "http://[::1]:3000", 200),
        ("rebound.example", None, 403),
        ("rebound.example", "http://rebound.example", 403),
        ("localhost.rebound.example", None, 403),
        ("127.0.0.1.rebound.example", None, 403),
        ("notlocalhost", None, 403),
        ("localhost:8080", "http://192.0.2.7:3000", 403),
        ("localhost", "http://localhost.other.example", 403),
        ("localhost", "http://127.0.0.1.other.example", 403),
        ("localhost", "null", 403),
        ("localhost", "http://shop.example", 403),
        ("localhost", "https://shop.example:8443", 403),
        ("localhost", "https://shop.example.other.example", 403),
        ("", None, 400),
        ("localhost@other.example", None, 400),
    ],
)
def test_hosts_and_origins(server, host, origin, status):
    headers = {"Host": host} | ({"Origin": origin} if origin else {})
    response = server.get("/v1/scenes", headers)
    assert response.status == status
    assert response.headers["Access-Control-Allow-Origin"] == (
        origin if status in (200, 401) else None
    )
    assert server.get("/v1/stream", headers | UPGRADE).status == (
        101 if status in (200, 401) else status
    )


def test_a_preflight_permits_only_allowed_origins(server):
    asks = {
        "Access-Control-Request-Method": "GET",
        "Access-Control-Request-Headers": "content-type",
    }
    for origin, status in ("https://shop.example", 204), ("https://other.example", 403):
        response = server.get("/v1/scenes", asks | {"Origin": origin}, "OPTIONS")
        assert response.status == status
        permitted = [response.headers[f"Access-Control-Allow-{x}"] for x in ("Origin", "Methods")]
        assert permitted == ([origin, "GET, HEAD, OPTIONS"] if status == 204 else [None, None])
        assert ("Content-Type" in response.headers.get("Access-Control-Allow-Headers", "")) == (
            status == 204
        )


def test_a_refusal_names_the_option_that_allows_it(server):
    expect_error(server.get("/", {"Host": "other.example"}), 403, "--allow-host")
    with pytest.raises(InvalidStatus) as refused:
        server.connect(origin="https://other.example")
    assert b"--allow-origin" in refused.value.response.body


@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        ({}, "only WebSocket"),
        (UPGRADE | {"Sec-WebSocket-Version": "8"}, "13"),
        (UPGRADE | {"Sec-WebSocket-Key": "x" * 300}, "Key"),
    ],
)
def test_a_bad_upgrade_is_explained(server, headers, cause):
    expect_error(server.get("/v1/stream", headers), 400, cause)


def test_every_hand_over_gives_a_working_socket(server):
    for index in range(100):
        with server.connect() as client:
            assert client.patch({}, id=index)["id"] == index


def test_a_connection_that_has_served_requests_can_be_upgraded(server):
    """As a proxy does, which keeps its connections to the server."""
    connection = server.http()
    for path, headers, status in ("/v1/scenes/sail", {}, 200), ("/v1/stream", UPGRADE, 101):
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.read()
        assert response.status == status
    connection.sock.sendall(b"\x89\x81\0\0\0\0!")
    assert connection.sock.recv(3) == b"\x8a\x01!"  # the ping's pong
    connection.close()
