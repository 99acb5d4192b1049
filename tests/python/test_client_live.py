"""The installed package against a real server."""

import base64
import io
import json
import re
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import numpy as np
import pytest
from harness import PATIENCE_S, PROTOCOL
from packaging.requirements import Requirement
from PIL import Image

SIZE = (48, 32)
CLOTH = "toile écrue"
# The middle of the picture is the middle of the sail.
FACING = {"camera": {"position": [0.43, 0.4, 3], "target": [0.43, 0.4, 0]}}
RED, BLUE = ({"materials": {CLOTH: {"baseColor": color}}} for color in ("#cc0000", "#0000cc"))
PRODUCT = {
    "title": "Sail",
    "view": FACING,
    "options": {
        "cloth": {"choices": {"red": {"view": RED, "data": {"sku": "R"}}, "blue": {"view": BLUE}}},
        "sky": {"choices": {"day": {}, "night": {"view": {"background": "#000000"}}}},
    },
    "rules": [{"exclude": {"cloth": ["blue"], "sky": ["night"]}, "reason": "Too dark"}],
    "hotspots": {"middle": {"position": [0.43, 0.4, 0], "label": "Middle"}},
}


def picture(data):
    return Image.open(io.BytesIO(data))


def hue(data):
    """The strongest channel in the middle."""
    image = picture(data).convert("RGB")
    return "RGB"[np.argmax(image.getpixel((image.width // 2, image.height // 2)))]


def test_a_session_follows_its_patches(pathcast, client):
    with client.open(FACING | RED, SIZE) as session:
        frames = list(session)
        assert [frame.final for frame in frames] == [False] * (len(frames) - 1) + [True]
        assert (hue(frames[-1].jpeg), picture(frames[-1].jpeg).size) == ("R", SIZE)

        session.patch(BLUE)
        assert hue(session.first().jpeg) == "B"
        final = session.final()
        session.patch(BLUE)
        assert list(session) == [final]

        with pytest.raises(pathcast.PathcastError, match='nearest is "position"') as refused:
            session.patch({"camera": {"postion": [0, 0, 1]}})
        assert (refused.value.code, session.view) == ("invalid", FACING | BLUE)

        assert session.resize((32, 24)).camera["position"] == pytest.approx([0.43, 0.4, 3])
        assert picture(session.final().jpeg).size == (32, 24)
    with pytest.raises(ValueError, match="closed"):
        session.first()


def test_frames_follow_an_edit_made_while_iterating(client):
    with client.open(FACING | RED, SIZE) as session:
        for frame in session:
            if frame.final:
                session.patch(BLUE)
        assert (frame.final, hue(frame.jpeg)) == (True, "B")


def test_a_transparent_view_has_alpha_in_every_frame(client):
    view = FACING | {"background": "transparent", "floor": {"mode": "none"}}
    with client.open(view, SIZE, alpha=True, full_size=True) as session:
        for frame in session:
            alpha = picture(frame.alpha)
            assert alpha.getpixel((24, 16)) > 240 and alpha.getpixel((0, 0)) < 16


def test_a_patch_past_the_servers_limit_fails_and_the_session_goes_on(pathcast, client):
    with client.open(FACING | RED, SIZE) as session:
        with pytest.raises(pathcast.PathcastError) as refused:
            session.patch({"variant": "x" * 300_000})
        assert refused.value.code == "limit"
        assert hue(session.final().jpeg) == "R"


def test_a_session_and_a_still_pick_the_same(client):
    with client.open(FACING, SIZE, paused=True) as session:
        hit = session.pick(0.5, 0.5)
        assert (hit.node, hit.material) == ("sail", CLOTH)
        assert hit.position == pytest.approx((0.43, 0.4, 0), abs=1e-4)
        assert hit == client.pick(FACING, SIZE, 0.5, 0.5)
        assert session.pick(0, 0) is client.pick(FACING, SIZE, 0, 0) is None
        with pytest.raises(ValueError, match="paused"):
            session.first()


def test_stills_come_in_every_format_to_several_threads(client):
    formats = {"jpg": "JPEG", "png": "PNG", "webp": "WEBP"}
    with ThreadPoolExecutor() as pool:
        stills = list(pool.map(lambda format: client.still(FACING | RED, SIZE, format), formats))
    assert [(picture(each).format, picture(each).size, hue(each)) for each in stills] == [
        (name, SIZE, "R") for name in formats.values()
    ]


def test_a_view_too_long_for_a_url_is_posted(client):
    spots = {f"{index:0600}": {"position": [0, 0, 0]} for index in range(64)}
    view = FACING | RED | {"hotspots": spots}
    assert hue(client.still(view, SIZE)) == "R"
    assert client.hotspots(view, SIZE).keys() == spots.keys()


def test_an_uploaded_product_is_offered_enforced_and_removed(pathcast, client, sail):
    model = client.upload_model(sail, "grand voile")
    client.upload_product(PRODUCT, model.name)
    assert client.scenes() == ["sail", "grand voile"]
    product = client.product(model.name)
    assert (product.title, product.options[0].choices[0].data) == ("Sail", {"sku": "R"})
    assert len(list(product.combinations())) == 3

    with client.open({"scene": model.pinned}, SIZE) as session:
        assert session.resolved.options == product.complete({})
        assert session.patch({"options": {"cloth": "blue"}}).options["cloth"] == "blue"
        frame = session.final()
        assert hue(frame.jpeg) == "B"
        assert frame.hotspots["middle"].x == pytest.approx(0.5, abs=1e-3)
        assert product.excluded(session.resolved.options)["sky"]["night"].reason == "Too dark"
        with pytest.raises(pathcast.PathcastError, match="Too dark"):
            session.patch({"options": {"sky": "night"}})
        link = client.share(session.view)
    assert link.url.endswith(f"/s/{link.id}")
    assert client.resolve(client.shared_view(link.id), SIZE).options["cloth"] == "blue"

    client.remove("product", model.name)
    client.remove("model", model.name)
    assert client.scenes() == ["sail"]


def test_a_gltf_goes_up_with_its_files(pathcast, client, sail_gltf, tmp_path):
    gltf = json.loads(sail_gltf)
    corners = base64.b64decode(gltf["buffers"][0]["uri"].split(",")[1])
    folder = tmp_path / "model"
    (folder / "parts").mkdir(parents=True)
    (folder / "parts/three corners.bin").write_bytes(corners)
    (tmp_path / "outside.bin").write_bytes(corners)

    def upload(uri):
        gltf["buffers"][0]["uri"] = uri
        (folder / "jib.gltf").write_text(json.dumps(gltf))
        return client.upload_model(folder / "jib.gltf")

    assert upload("parts/three%20corners.bin") == upload("parts/three%20corners.bin")
    with pytest.raises(pathcast.PathcastError, match=r"outside\.bin"):
        upload("../outside.bin")
    with pytest.raises(pathcast.PathcastError, match=r"missing\.bin"):
        upload("missing.bin")
    assert client.inspect("jib")["triangles"] == 1
    client.remove("model", "jib")


def test_an_obj_goes_up_with_its_materials_and_textures(client, tmp_path):
    faces = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl cloth\nf 1/1 2/1 3/1\n"
    (tmp_path / "flag.obj").write_text("mtllib my flag.mtl\n" + faces)
    (tmp_path / "my flag.mtl").write_text("newmtl cloth\r\nmap_Kd -s 2 2 1 red weave.png\r\n")
    Image.new("RGB", (2, 2), "red").save(tmp_path / "red weave.png")
    materials = client.inspect(client.upload_model(tmp_path / "flag.obj").name)["materials"]
    assert {each["name"]: each["textures"] for each in materials}["cloth"] == ["baseColor"]
    client.remove("model", "flag")


def test_a_private_picture_has_a_name_for_views(client, tmp_path):
    Image.new("RGB", (6, 4), "lime").save(tmp_path / "photo.png")
    photo = client.upload_picture(tmp_path / "photo.png")
    assert (photo.width, photo.height) == (6, 4)
    view = {"materials": {CLOTH: {"baseColorTexture": photo.image}}}
    assert client.resolve(view, SIZE).scene == "sail"


def environment_with_only(installed, folder):
    """A Python that has the package and what it declares that it needs."""
    venv.create(folder)
    (site,) = folder.glob("lib/python*/site-packages")
    (site / "pathcast").symlink_to(installed / "pathcast")
    (package,) = metadata.distributions(path=[str(installed)])
    for requirement in map(Requirement, package.requires):
        needed = metadata.distribution(requirement.name)
        assert needed.version in requirement.specifier
        (site / requirement.name).symlink_to(needed.locate_file(requirement.name))
    return folder / "bin/python"


def test_the_manuals_example_runs_and_checks_with_only_the_package(
    client, installed, address, sail, tmp_path
):
    python = environment_with_only(installed, tmp_path / "venv")
    manual = (PROTOCOL.parent / "docs/python.md").read_text()
    code = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "example.py").write_text(code.replace("http://127.0.0.1:8080", address))
    (tmp_path / "chair.gltf").symlink_to(sail)

    subprocess.run([python, "-I", "example.py"], cwd=tmp_path, check=True, timeout=PATIENCE_S)
    assert (
        hue((tmp_path / "red.jpg").read_bytes()),
        Image.open(tmp_path / "chair.png").format,
    ) == ("R", "PNG")
    client.remove("model", "chair")

    check = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "example.py"]
    subprocess.run(check, cwd=tmp_path, check=True)
