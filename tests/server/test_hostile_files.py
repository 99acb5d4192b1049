"""Files that attack their readers."""

import re
import socket
from pathlib import Path

import pytest
from calls import expect_error, send

SERVER = Path(__file__).parents[2] / "server"


def test_a_file_that_crashes_its_reader_costs_one_error(server, sail_gltf):
    # assimp recurses into each level. Its later versions count them, and refuse this.
    nested = "; FBX 7.4.0 project file\n" + "a: {\n" * 300_000
    expect_error(send(server, "PUT", "/v1/scenes/deep", nested.encode()), 400, "model.fbx")
    assert send(server, "PUT", "/v1/scenes/deep", sail_gltf.encode()).status == 200
    assert send(server, "DELETE", "/v1/scenes/deep").status == 204


def test_a_url_in_a_model_is_never_fetched(server, sail_gltf):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/part"
        gltf = re.sub(r'"data:[^"]*"', f'"{url}"', sail_gltf)
        obj = f"mtllib {url}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
        for model in gltf, obj:
            response = send(server, "PUT", "/v1/scenes/far", model.encode())
            expect_error(response, 400, "is outside the model's folder")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_only_the_sandbox_calls_a_decoder():
    decoders = r"image_(decode|measure|read)\w*|photo_(clean|decode_upright|is_upright)|lut_decode"
    decoders += r"|(model|gltf|foreign)_parse\w*|zip_open_from_source|aiImport\w+"
    confined = r"image/.*|scene/(gltf.*|foreign.*|importers|model_read)\.c|catalog/unzip\.c"
    callers = {
        str(path.relative_to(SERVER))
        for path in SERVER.glob("*/*.c")
        if re.search(rf"\b({decoders})\(", path.read_text())
    }
    assert "scene/model_read.c" in callers
    assert [name for name in callers if not re.fullmatch(confined, name)] == []
