"""/v1/still: the formats, the cache, and callers who share a render or leave it."""

import io
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from calls import expect_error, send, still_path
from harness import ENDLESS, PATIENCE_S, Server
from PIL import Image

SLOW = ENDLESS | {"camera": {"fov": 41}}


def pixels(response):
    assert response.status == 200, response.body
    return np.asarray(Image.open(io.BytesIO(response.body)).convert("RGBA"), dtype=float)


def growth(server, before, name):
    return server.metrics()[f"pathcast_still_{name}"] - before[f"pathcast_still_{name}"]


def begin(server, path):
    """A connection that has asked, and not yet read."""
    connection = server.http()
    connection.request("GET", path)
    return connection


def await_callers(server, count):
    return server.metrics_where(lambda metrics: metrics["pathcast_still_callers"] == count)


def test_the_formats_show_the_same_picture(server):
    view = {"background": "#204080", "materials": {"#0": {"baseColor": "#c06020"}}}
    responses = {kind: server.get(still_path(view, kind)) for kind in ("png", "jpg", "webp")}
    types = [response.headers["Content-Type"] for response in responses.values()]
    assert types == ["image/png", "image/jpeg", "image/webp"]
    formats = [Image.open(io.BytesIO(response.body)).format for response in responses.values()]
    assert formats == ["PNG", "JPEG", "WEBP"]
    assert len({response.headers["ETag"] for response in responses.values()}) == 3
    exact, jpeg, webp = map(pixels, responses.values())
    assert exact.shape == (32, 48, 4)
    assert list(exact[0, 0]) == [0x20, 0x40, 0x80, 255]
    assert (exact[..., 0] > exact[..., 2] + 50).mean() > 0.05
    assert np.abs(jpeg - exact).mean() < 1
    assert np.abs(webp - exact).mean() < 4  # its colour has half the resolution
    assert max(np.abs(lossy[0, 0] - exact[0, 0]).max() for lossy in (jpeg, webp)) <= 2


def test_a_transparent_background_is_alpha_or_else_white(server):
    view = {"background": "transparent", "floor": {"mode": "none"}}
    png, webp, jpeg = (pixels(server.get(still_path(view, x))) for x in ("png", "webp", "jpg"))
    assert (png[0, 0, 3], png[..., 3].max()) == (0, 255)
    assert np.array_equal(webp[..., 3], png[..., 3])
    assert list(jpeg[0, 0]) == [255] * 4


def test_a_still_is_rendered_once_however_it_is_asked_for(server):
    view = {"camera": {"fov": 33}, "background": "#eeeeee"}
    before = server.metrics()
    first = server.get(still_path(view))
    others = [
        server.get(still_path(view)),
        server.get(still_path(dict(reversed(view.items())) | {"scene": "sail"})),
        server.get(still_path(view) + "&utm_source=mail&v=2"),
        send(server, "POST", "/v1/still.png", {"view": view, "size": [48, 32]}),
    ]
    assert {(each.body, each.headers["ETag"]) for each in others} == {
        (first.body, first.headers["ETag"])
    }
    assert (growth(server, before, "misses_total"), growth(server, before, "hits_total")) == (1, 4)
    head = server.get(still_path(view), method="HEAD")
    assert (head.body, head.headers["Content-Length"]) == (b"", str(len(first.body)))


def test_whatever_changes_the_picture_changes_its_tag(server):
    paths = [
        still_path({}),
        still_path({}, size="32x48"),
        still_path({"display": {"exposure": 1}}),
        still_path({"display": {"toneMap": "agx"}}),
        still_path({"background": "#fffffe"}),
    ]
    responses = [server.get(path) for path in paths]
    assert len({each.headers["ETag"] for each in responses}) == len(paths)
    assert len({each.body for each in responses}) == len(paths)


def test_a_known_still_is_not_sent_again(server):
    first = server.get(still_path({}))
    assert first.headers["Cache-Control"] == "public, max-age=0, must-revalidate"
    connection = server.http()
    tag = first.headers["ETag"]
    for known, status in (tag, 304), (f'"0", W/{tag}', 304), ('"0"', 200):
        connection.request("GET", still_path({}), headers={"If-None-Match": known})
        response = connection.getresponse()
        assert (response.status, response.read()) == (status, first.body * (status == 200))
        assert all(response.headers[x] == first.headers[x] for x in ("ETag", "Cache-Control"))
    connection.close()


def test_a_304_for_a_still_that_is_not_cached_states_no_length_and_sends_nothing(server):
    before = server.metrics()
    path = still_path({}, size="7x9")
    asks = f"GET {path} HTTP/1.1\r\nHost: localhost\r\nIf-None-Match: *\r\n\r\n"
    with socket.create_connection(("127.0.0.1", server.port), PATIENCE_S) as connection:
        connection.sendall(asks.encode())
        head, body = connection.makefile("rb").read().split(b"\r\n\r\n", 1)
    assert (head[:12], b"Content-Length" in head, body) == (b"HTTP/1.1 304", False, b"")
    assert growth(server, before, "misses_total") == 0


@pytest.mark.parametrize("size", ["8192x1", "1x1"])
def test_the_extreme_sides_are_delivered(server, size):
    for kind in "png", "jpg", "webp":
        picture = Image.open(io.BytesIO(server.get(still_path({}, kind, size)).body))
        assert "{}x{}".format(*picture.size) == size


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ("size=8193x1", 413, "8192 pixels a side"),
        ("size=99999999999999999999999x1", 413, "8192 pixels a side"),
        *(
            (f"size={size}", 400, "WxH")
            for size in ("0x4", "4", "4x", "-4x4", "4x4x4", "4.5x4", "")
        ),
        ("view=%7B", 400, "view: "),
        ("view=%7B%7D%00", 400, "view: "),
        ("view=3", 400, "object"),
        ("view=%7B%22camra%22:1%7D", 400, '"camera"'),
        ("view=%7B%22scene%22:%22sale%22%7D", 404, '"sail"'),
        ("veiw=%7B%7D", 400, '"view"'),
        ("Size=4x4", 400, '"size"'),
        ("scene=sail", 400, "inside the view"),
        ("width=4", 400, "size=WxH"),
    ],
)
def test_a_bad_query_is_explained(server, query, status, cause):
    response = server.get(f"/v1/still.jpg?{query}")
    expect_error(response, status, cause)
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "empty"),
        (b"{", 400, "the body: "),
        (b"[]", 400, "object"),
        ({"sise": [4, 4]}, 400, '"size"'),
        ({"scene": "sail"}, 400, "inside the view"),
        *(({"size": size}, 400, "[width, height]") for size in ([4], [4, "4"], [4, 0.5], "4x4")),
        ({"size": [4, 1e300]}, 413, "8192"),
        pytest.param(b" " * 3_000_000, 413, "256 KiB", id="long"),
        pytest.param([b" " * 30_000] * 100, 413, "256 KiB", id="long, in chunks"),
    ],
)
def test_a_bad_body_is_explained(server, body, status, cause):
    expect_error(send(server, "POST", "/v1/still.jpg", body), status, cause)


def test_a_view_too_long_for_a_url_can_be_posted_in_chunks(server):
    text = json.dumps({"view": {}, "size": [48, 32]}).encode()
    chunks = [text[:9], *[b" " * 1000] * 200, text[9:]]
    assert send(server, "POST", "/v1/still.png", chunks).body == server.get(still_path({})).body


def test_equal_requests_at_once_are_rendered_once(server):
    before = server.metrics()
    with ThreadPoolExecutor(12) as pool:
        responses = list(pool.map(server.get, [still_path({"camera": {"fov": 29}})] * 12))
    assert {(each.status, each.body) for each in responses} == {(200, responses[0].body)}
    assert growth(server, before, "misses_total") == 1


def test_a_render_goes_on_until_its_last_caller_leaves(endless_server):
    server, before = endless_server, endless_server.metrics()
    callers = [begin(server, still_path(SLOW)) for _ in range(3)]
    await_callers(server, 3)
    assert [growth(server, before, x) for x in ("misses_total", "joins_total")] == [1, 2]
    for left, caller in zip((2, 1, 0), callers, strict=True):
        caller.close()
        await_callers(server, left)
        assert growth(server, before, "cancels_total") == (left == 0)


def test_past_the_queue_is_busy_while_the_cache_still_answers(endless_server):
    server, quick = endless_server, still_path({"render": {"quality": 20}})
    cached = server.get(quick)
    callers = []
    for index in range(256):
        callers.append(begin(server, still_path(ENDLESS | {"camera": {"fov": 20 + index / 10}})))
    await_callers(server, 256)
    busy = server.get(still_path(ENDLESS, size="40x40"))
    expect_error(busy, 503, "waiting")
    assert int(busy.headers["Retry-After"]) * 1000 == json.loads(busy.body)["retryAfterMs"]
    assert server.get(quick).body == cached.body
    for caller in callers:
        caller.close()
    await_callers(server, 0)


def test_stopping_answers_those_who_wait(binary, models):
    with Server(binary, models, "--samples", 1 << 20) as server:
        caller = begin(server, still_path(SLOW))
        await_callers(server, 1)
        server.stop()
        response = caller.getresponse()
        response.body = response.read()
        expect_error(response, 503, "stopping")
        caller.close()
