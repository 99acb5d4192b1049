"""A shop of 400 products that share a library of 60 fabrics."""

import io
import json
import time

import numpy as np
import pytest
from calls import expect_error, query, send, still_path
from harness import PATIENCE_S, Server
from PIL import Image

CLOTH = "toile écrue"
SIDE = 1024
COLORS = [(200, 20, 20), (20, 200, 20), (20, 20, 200)]
PRODUCT = {
    "view": {"floor": {"mode": "none"}},
    "options": {
        "fabric": {"from": "mill/upholstery", "materials": CLOTH},
        "wall": {"choices": {"white": {}, "black": {"view": {"background": "#000000"}}}},
    },
    "rules": [{"exclude": {"fabric": "f2", "wall": "black"}, "reason": "Too dark."}],
    "cameraLimits": {"distance": [2, 5]},
    "hotspots": {"middle": {"label": "Middle", "position": [0.5, 0.5, 0]}},
    "editable": ["camera", "options"],
}


def library(shift=0):
    materials = {
        f"f{i}": {"baseColorTexture": {"image": f"weave{(i + shift) % 60}", "size": 0.1}}
        for i in range(60)
    }
    return {"materials": materials, "options": {"upholstery": {"choices": list(materials)}}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, sail_gltf):
    folder = tmp_path_factory.mktemp("shop")
    for i in range(60):
        side = SIDE if i == 1 else 4
        Image.new("RGB", (side, side), COLORS[i % 3]).save(folder / f"weave{i}.png")
    (folder / "mill.library.json").write_text(json.dumps(library()))
    for i in range(400):
        (folder / f"p{i}.gltf").write_text(sail_gltf.replace('"sail"', f'"sail {i}"'))
        (folder / f"p{i}.json").write_text(json.dumps(PRODUCT))
    return folder


@pytest.fixture(scope="module")
def shop(binary, folder, tmp_path_factory):
    with Server(
        binary, folder, "--samples", 4, "--data", tmp_path_factory.mktemp("data")
    ) as server:
        yield server


def dye_of(picture):
    return int(picture[np.ptp(picture, axis=2) > 40].mean(axis=0).argmax())


def fetch(shop, path):
    response = shop.get(path)
    assert response.status == 200, response.body
    return np.asarray(Image.open(io.BytesIO(response.body)).convert("RGB"), dtype=float)


def choices(shop, scene):
    return json.loads(shop.get(f"/v1/scenes/{scene}").body)["product"]["options"][0]["choices"]


def test_a_fabric_is_held_once_for_all_products_and_its_swatch(shop):
    def held_after(scene, fabric):
        picture = fetch(shop, still_path({"scene": scene, "options": {"fabric": f"f{fabric}"}}))
        assert dye_of(picture) == fabric % 3
        return shop.metrics()["pathcast_scene_bytes"]

    texture_bytes = 4 * SIDE * SIDE
    before, once = held_after("p0", 0), held_after("p0", 1)
    assert once - before > 2 * texture_bytes  # on the host, and with its mip-maps on the device
    for number in range(1, 400, 57):
        held_after(f"p{number}", 1)
    swatch = choices(shop, "p399")[1]["swatch"]
    assert swatch == choices(shop, "p7")[1]["swatch"]
    picture = fetch(shop, "/" + swatch["url"].replace("128x128", "16x16"))
    assert (picture.argmax(axis=2) == 1).all()
    assert shop.metrics()["pathcast_scene_bytes"] - once < texture_bytes / 2
    assert "_swatch" not in shop.get("/v1/scenes").body.decode()


def test_a_stream_gets_options_hotspots_and_a_clamped_camera(shop):
    with shop.connect() as client:
        opened = client.open({"scene": "p1", "options": {"wall": "black"}})
        assert opened["options"] == {"fabric": "f0", "wall": "black"}
        assert dye_of(client.final().pixels()) == 0
        assert client.final()["hotspots"]["middle"]["x"] == pytest.approx(0.5)
        refused = client.patch({"options": {"fabric": "f2"}})
        assert refused["code"] == "invalid"
        assert 'fabric "f2" is not offered with wall "black": Too dark.' in refused["message"]
        applied = client.patch({"options": {"fabric": "f5"}, "camera": {"position": [0.5, 0.5, 9]}})
        assert applied["options"] == {"fabric": "f5", "wall": "black"}
        assert applied["clamped"] == ["camera.position"]
        assert client.final()["camera"]["position"] == pytest.approx([0.5, 0.5, 5])
        assert dye_of(client.final().pixels()) == 2


def test_every_way_in_keeps_to_what_is_editable(shop):
    view = {"scene": "p2", "materials": {CLOTH: {"opacity": 0}}}
    cause = "materials: this product does not let visitors set it"
    for path in ["still.png", "still.json", "pick"]:
        at = "&at=0.5,0.5" if path == "pick" else ""
        expect_error(shop.get(f"/v1/{path}?{query(view)}{at}"), 403, cause)
    expect_error(send(shop, "POST", "/v1/still.jpg", {"view": view, "size": [8, 8]}), 403, cause)
    expect_error(send(shop, "POST", "/v1/links", {"view": view}), 403, cause)
    with shop.connect() as client:
        assert client.ask(type="open", view=view, size=[8, 8])["code"] == "forbidden"
        client.open({"scene": "p2"})
        assert cause in client.patch(view)["message"]
    expect_error(shop.get(still_path({"scene": "_swatch", "lights": {"a": {}}})), 403, "lights")


def test_a_new_library_reaches_every_product_and_one_that_would_break_them_does_not(shop, folder):
    path = still_path({"scene": "p3"})
    assert dye_of(fetch(shop, path)) == 0
    poorer = library()
    poorer["options"]["upholstery"]["choices"].remove("f2")
    response = send(shop, "PUT", "/v1/libraries/mill", poorer)
    expect_error(response, 400, 'rules[0].exclude.fabric: unknown choice "f2"')
    assert len(choices(shop, "p3")) == 60

    (folder / "mill.library.json").write_text(json.dumps(library(shift=2)))
    deadline = time.monotonic() + PATIENCE_S
    while dye_of(fetch(shop, path)) != 2:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    assert dye_of(fetch(shop, still_path({"scene": "p250"}))) == 2
