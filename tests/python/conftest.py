"""The Python client is tested as its users get it: built as a wheel, and installed elsewhere."""

import importlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PATIENCE_S, Server

SOURCE = Path(__file__).parents[2] / "clients/python"


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder that holds the package."""
    scratch = tmp_path_factory.mktemp("wheel")
    source = shutil.copytree(SOURCE, scratch / "source")
    pip("wheel", "--no-index", "--no-deps", "--no-build-isolation", "-w", scratch, source)
    shutil.rmtree(source)
    (wheel,) = scratch.glob("pathcast-*.whl")
    pip("install", "--no-index", "--no-deps", "--target", scratch / "site", wheel)
    return scratch / "site"


@pytest.fixture(scope="session")
def pathcast(installed):
    sys.path.insert(0, str(installed))
    package = importlib.import_module("pathcast")
    sys.path.remove(str(installed))
    assert Path(package.__file__).is_relative_to(installed)
    return package


@pytest.fixture(scope="session")
def sail(tmp_path_factory, sail_gltf):
    path = tmp_path_factory.mktemp("given") / "sail.gltf"
    path.write_text(sail_gltf)
    return path


@pytest.fixture(scope="session")
def address(binary, sail, tmp_path_factory):
    with Server(binary, sail, "--samples", 16, "--data", tmp_path_factory.mktemp("data")) as server:
        yield f"http://127.0.0.1:{server.port}"


@pytest.fixture
def client(pathcast, address):
    with pathcast.Client(address, timeout=PATIENCE_S) as connected:
        yield connected
