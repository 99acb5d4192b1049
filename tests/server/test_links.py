"""Share links, and what a still says without being rendered: still.json and pick."""

import json
import re
from urllib.parse import urljoin

import pytest
from calls import expect_error, query, send, still_path
from harness import Server

FRONT = {"camera": {"position": [0.4, 0.4, 2], "target": [0.4, 0.4, 0], "fov": 90}}


def answer(response):
    assert response.status == 200, response.body
    return json.loads(response.body)


def share(server, view):
    return answer(send(server, "POST", "/v1/links", {"view": view}))


def test_a_link_stands_for_its_view(server):
    view = FRONT | {"materials": {"toile écrue": {"baseColor": [0.1, 1 / 3, 0.2]}}}
    link = share(server, view)
    assert re.fullmatch(r"[\w-]{12}", link["id"])
    assert share(server, view) == link != share(server, FRONT)
    assert answer(server.get(f"/v1/links/{link['id']}")) == {"view": view}
    still = server.get(f"/v1/still.png?link={link['id']}&size=48x32")
    assert (still.status, still.body) == (200, server.get(still_path(view)).body)
    redirect = server.get("/" + link["path"])
    page = urljoin(f"https://shop.example/3d/{link['path']}", redirect.headers["Location"])
    assert (redirect.status, page) == (302, f"https://shop.example/3d/?link={link['id']}")


def test_bad_links_are_explained(server):
    for body, status, cause in [
        ({}, 400, '"view"'),
        ({"scene": "sail"}, 400, "inside the view"),
        ({"view": {"camra": {}}}, 400, '"camera"'),
        ({"view": {"scene": "sale"}}, 404, '"sail"'),
        ({"view": {"variant": "x" * 70_000}}, 413, "64 KiB"),
    ]:
        expect_error(send(server, "POST", "/v1/links", body), status, cause)
    for path in "/v1/links/unknown12345", "/v1/still.jpg?link=unknown12345", "/s/a%0d%0aSet:1":
        expect_error(server.get(path), 404, "link")
    expect_error(server.get("/v1/still.jpg?link=unknown12345&view={}"), 400, "not both")


def test_links_and_tags_survive_a_restart(binary, models, tmp_path):
    with Server(binary, models, "--samples", 4, "--data", tmp_path) as server:
        path = f"/v1/still.jpg?link={share(server, FRONT)['id']}&size=16x16"
        first = server.get(path)
    with Server(binary, models, "--samples", 4, "--data", tmp_path) as server:
        known = server.get(path, {"If-None-Match": first.headers["ETag"]})
        assert (known.status, server.metrics()["pathcast_still_misses_total"]) == (304, 0)
        assert (first.status, server.get(path).body) == (200, first.body)


def test_a_still_is_described_without_a_render(server):
    before = server.metrics()["pathcast_still_misses_total"]
    view = FRONT | {"hotspots": {"dot": {"position": [0.6, 0.3, 0]}}}
    described = answer(server.get(f"/v1/still.json?{query(view, '200x100')}"))
    assert (described["scene"], described["camera"]) == ("sail", FRONT["camera"])
    dot = described["hotspots"]["dot"]  # the picture spans 8 by 4 in the sail's plane
    assert [dot["x"], dot["y"], dot["visible"]] == pytest.approx([0.525, 0.525, True], abs=1e-4)
    posted = send(server, "POST", "/v1/still.json", {"view": view, "size": [200, 100]})
    assert answer(posted) == described
    assert server.metrics()["pathcast_still_misses_total"] == before


def test_a_description_gives_the_view_with_the_products_layers(server):
    view = {"scene": "_swatch", "materials": {"sample": {"roughness": 0.5}}}
    shown = answer(server.get(f"/v1/still.json?{query(view, '8x8')}"))["shown"]
    assert (shown["materials"], shown["floor"]) == (view["materials"], {"mode": "none"})


def test_a_pick_finds_the_surface_under_a_point(server):
    path = f"/v1/pick?{query(FRONT, '200x100')}"
    hit = answer(server.get(f"{path}&at=0.525,0.525"))["hit"]
    assert (hit["node"], hit["material"]) == ("sail", "toile écrue")
    assert hit["position"] + hit["normal"] == pytest.approx([0.6, 0.3, 0, 0, 0, 1], abs=1e-4)
    assert answer(server.get(f"{path}&at=1,0")) == {"hit": None}
    for at in "", "&at=0.5", "&at=0.5,", "&at=100,50", "&at=nan,0", "&at=0,0,0", "&at=-0.1,0":
        expect_error(server.get(path + at), 400, "from 0 to 1")
