"""What becomes of a visitor's picture, and of given images, on the way to a still."""

import io
import json
import struct
import time
import zlib

import numpy as np
import pytest
from calls import expect_error, send, still_path
from harness import PATIENCE_S, Server
from large_models import Glb
from PIL import ExifTags, Image, ImageCms, ImageOps

QUARTERS = np.array([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [128, 128, 128]]], np.uint8)
OPTIONS = {"JPEG": {"quality": 98, "subsampling": 0}, "PNG": {}, "WEBP": {"lossless": True}}


def quarters(size=(64, 32)):
    return Image.fromarray(QUARTERS).resize(size, Image.NEAREST)


def saved(image, kind, orientation=1, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Artist] = "Ada at home"
    file = io.BytesIO()
    image.save(file, kind, exif=exif, **OPTIONS[kind], **options)
    return file.getvalue()


def quarters_of(image, reach=0.25):
    """The colours at four points around the centre."""
    rows, columns = (
        [round(side * (0.5 + sign * reach)) for sign in (-1, 1)] for side in image.size[::-1]
    )
    return np.asarray(image.convert("RGB"), dtype=int)[np.ix_(rows, columns)]


def write_card(path):
    """An unlit square that has the quarters as its texture."""
    glb = Glb()
    uvs = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    corners = np.c_[2 * uvs[:, 0] - 1, 1 - 2 * uvs[:, 1], np.zeros(4)]
    maps = {"baseColorTexture": glb.texture(np.asarray(quarters((64, 64))))}
    unlit = {"KHR_materials_unlit": {}}
    primitive = {
        "attributes": {"POSITION": glb.floats(corners), "TEXCOORD_0": glb.floats(uvs)},
        "indices": glb.indices(np.array([0, 2, 1, 1, 2, 3])),
        "material": glb.add("materials", {"pbrMetallicRoughness": maps, "extensions": unlit}),
    }
    glb.save(path, [{"mesh": glb.add("meshes", {"primitives": [primitive]})}])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    write_card(folder / "card.glb")
    (folder / "photo.jpg").write_bytes(saved(quarters().rotate(90, expand=True), "JPEG", 6))
    return folder


@pytest.fixture(scope="module")
def server(binary, folder):
    with Server(binary, folder, "--data", folder / "data", "--samples", 1) as running:
        yield running


def upload(server, file):
    response = send(server, "POST", "/v1/uploads", file)
    assert response.status == 200, response.body
    return json.loads(response.body)


@pytest.fixture
def stored(server, folder):
    """Uploads a file, and returns the picture that the server keeps."""

    def run(file):
        answer = upload(server, file)
        blob = max((folder / "data/store/blobs").iterdir(), key=lambda it: it.stat().st_mtime_ns)
        assert b"Ada" not in blob.read_bytes()
        image = Image.open(io.BytesIO(blob.read_bytes()))
        assert not image.getexif()
        assert image.size == (answer["width"], answer["height"])
        assert send(server, "DELETE", f"/v1/images/{answer['image']}").status == 204
        return image

    return run


@pytest.mark.parametrize("kind", OPTIONS)
def test_every_orientation_is_stored_upright(stored, kind):
    for orientation in range(1, 9):
        file = saved(quarters(), kind, orientation)
        wanted, image = ImageOps.exif_transpose(Image.open(io.BytesIO(file))), stored(file)
        assert image.size == wanted.size
        assert abs(quarters_of(image) - quarters_of(wanted)).max() <= (2 if kind == "JPEG" else 0)


@pytest.mark.parametrize("kind", OPTIONS)
def test_a_colour_profile_is_applied_unless_it_is_damaged(stored, kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = (
        srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    )
    for profile, wanted in [(red_for_blue, QUARTERS[..., ::-1]), (red_for_blue[:150], QUARTERS)]:
        image = stored(saved(quarters(), kind, icc_profile=profile))
        assert abs(quarters_of(image) - wanted).max() <= 2


def test_a_phones_photo_is_scaled_down(stored):
    for size, wanted in [((4032, 3024), (1512, 2016)), ((2500, 1001), (820, 2048))]:
        image = stored(saved(quarters(size), "JPEG", 6, progressive=True))
        assert image.size == wanted
        assert abs(quarters_of(image) - np.rot90(QUARTERS, -1)).max() <= 2


def test_a_logo_keeps_its_alpha_and_loses_what_was_erased(stored):
    for width in 64, 4096:
        logo = Image.new("RGBA", (width, 16), (0, 0, 255, 0))
        logo.paste((255, 0, 0, 128), (0, 0, width // 2, 16))
        row = np.asarray(stored(saved(logo, "PNG")))[0]
        first_clear = np.argmax(row[:, 3] == 0)
        assert row[0].tolist() == [255, 0, 0, 128]
        assert abs(first_clear - len(row) / 2) <= 2
        assert (row[: first_clear + 1, :3] == [255, 0, 0]).all()
        assert row[-1].tolist() == [255, 255, 255, 0]


def test_a_picture_that_cannot_be_used_is_explained(server):
    header = b"IHDR" + struct.pack(">IIBBBBB", 10000, 10000, 8, 6, 0, 0, 0)
    vast_png = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header))
    progressive = saved(quarters(), "JPEG", progressive=True)
    sides = struct.pack(">BHH", 8, 32, 64), struct.pack(">BHH", 8, 16000, 16000)
    for file, status, cause in [
        (b"\0\0\0\x18ftypheic", 400, "save it as JPEG"),
        (saved(quarters(), "JPEG")[:-20], 400, "broken JPEG"),
        (saved(quarters().convert("CMYK"), "JPEG"), 400, "CMYK"),
        (vast_png, 413, "10000x10000"),
        (progressive.replace(*sides), 413, "too large to decode"),
    ]:
        expect_error(send(server, "POST", "/v1/uploads", file), status, cause)


def card(server, image=None, headers=None):
    view = {"camera": {"position": [0, 0, 3], "target": [0, 0, 0]}}
    if image:
        view["materials"] = {"#0": {"baseColorTexture": {"image": image}}}
    return server.get(still_path(view, size="32x32"), headers)


def colors_in(response):
    assert response.status == 200, response.body
    return quarters_of(Image.open(io.BytesIO(response.body)))


def test_a_photo_on_its_side_looks_like_the_embedded_texture(server, folder):
    embedded = colors_in(card(server))
    assert abs(embedded - QUARTERS).max() <= 3
    private = upload(server, (folder / "photo.jpg").read_bytes())["image"]
    for image in private, "photo":
        assert abs(colors_in(card(server, image)) - embedded).max() <= 3


def eventually(attempt):
    deadline = time.monotonic() + PATIENCE_S
    while not attempt():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_file_that_comes_breaks_and_changes_reaches_the_stills(server, folder):
    path = folder / "cloth.png"
    quarters().save(path)
    eventually(lambda: card(server, "cloth").status == 200)
    same = {"If-None-Match": card(server, "cloth").headers["ETag"]}
    path.write_bytes(path.read_bytes()[:50])
    eventually(lambda: "cloth.png: broken PNG" in server.log())
    assert card(server, "cloth", same).status == 304
    quarters().rotate(180).save(path)
    eventually(lambda: card(server, "cloth", same).status == 200)
    assert abs(colors_in(card(server, "cloth")) - QUARTERS[::-1, ::-1]).max() <= 1
    assert server.log().count("cloth.png: broken PNG") == 1
