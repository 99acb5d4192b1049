import pytest
from harness import Server


@pytest.fixture(scope="session")
def models(tmp_path_factory, sail_gltf):
    """A folder with `sail`, which comes first, `wrecked` and `zweiter Rumpf`."""
    folder = tmp_path_factory.mktemp("models")
    (folder / "sail.gltf").write_text(sail_gltf)
    (folder / "wrecked.gltf").write_text(sail_gltf[:100])
    (folder / "zweiter Rumpf.gltf").write_text(sail_gltf.replace('Factor": 0', 'Factor": 0.5'))
    return folder


@pytest.fixture(scope="session")
def server(binary, models):
    allowed = ["--allow-origin", "https://shop.example/"]
    with Server(binary, models, "--samples", 16, *allowed) as running:
        yield running


@pytest.fixture(scope="session")
def guarded(binary, models, tmp_path_factory):
    """Asks everyone for a token, since it has a host name."""
    options = "--allow-host", "Render.example", "--allow-origin", "https://shop.example"
    data = tmp_path_factory.mktemp("guarded")
    with Server(binary, models, "--samples", 1, "--data", data, *options) as running:
        yield running


@pytest.fixture(scope="module")
def endless_server(binary, models):
    """Its pictures of harness.ENDLESS do not finish while a test lasts."""
    with Server(binary, models, "--samples", 1 << 20) as running:
        yield running


@pytest.fixture
def client(server):
    """Has opened the default view, and has its final frame."""
    with server.connect() as connected:
        connected.open()
        connected.final()
        yield connected
