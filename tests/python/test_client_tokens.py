"""The installed package against a server that needs tokens."""

import subprocess
import time
from urllib.request import ProxyHandler, build_opener

import pytest
from harness import Server
from scripted import scripted_server, vectors

SIZE = (16, 16)
FACING = {"camera": {"position": [0.43, 0.4, 3], "target": [0.43, 0.4, 0]}}
STEPS = vectors("messages")["cases"][0]["steps"]
OPENED, FRAME, APPLIED = STEPS[0]["message"], STEPS[1]["frame"], STEPS[3]["message"]


@pytest.fixture(scope="module")
def guarded(binary, sail, tmp_path_factory):
    data = tmp_path_factory.mktemp("guarded")
    with Server(binary, sail, "--samples", 1, "--data", data, "--require-tokens") as server:
        yield server


@pytest.fixture(scope="module")
def address(guarded):
    return f"http://127.0.0.1:{guarded.port}"


@pytest.fixture(scope="module")
def keys(binary, guarded):
    """Gives what `pathcast token` prints, newline and all."""
    return lambda *options: subprocess.check_output(
        [binary, "token", "--keys", guarded.keys.name, *options], text=True
    )


def code_of(pathcast, action):
    with pytest.raises(pathcast.PathcastError) as caught:
        action()
    return caught.value.code


def test_a_token_gives_its_rights_and_no_more(pathcast, address, keys, sail):
    token = keys("--scene", "sail", "--max-size", "64")
    shopper = pathcast.Client(address, token=token)
    access = shopper.access()
    assert (access.scenes, access.rights, access.max_size) == (["sail"], ["links"], 64)
    assert 3000 < access.expires_in <= 3601
    hit = shopper.pick(FACING, SIZE, 0.5, 0.5)
    assert (hit.node_index, hit.position, hit.normal) == (0, None, None)
    assert code_of(pathcast, lambda: shopper.upload_model(sail, "other")) == "forbidden"
    assert token.strip() not in shopper.share(FACING).url + shopper.still_url(FACING, SIZE)
    with build_opener(ProxyHandler({})).open(shopper.still_url(FACING, SIZE, token=token)) as file:
        assert file.read() == shopper.still(FACING, SIZE)


def test_bad_tokens_are_tried_once_more_and_no_further(pathcast, address):
    given = []

    def forge():
        given.append(f"a.b.{len(given)}")
        return given[-1]

    def codes(token):
        return (
            code_of(pathcast, lambda: pathcast.Client(address, token=token).scenes()),
            code_of(pathcast, lambda: pathcast.Client(address, token=token).open({}, SIZE)),
        )

    for token in None, "a.b.c", "a.b\n.c", forge:
        assert codes(token) == ("unauthorized", "unauthorized")
    assert len(given) == 4


def test_sessions_and_uploads_outlive_a_key(pathcast, address, keys, sail):
    def replace_key():
        old = keys("--list").strip()
        keys("--rotate")
        keys("--retire", old)

    client = pathcast.Client(address, token=lambda: keys("--role", "operator"))
    with client.open(FACING, SIZE) as session:
        session.patch({"display": {"exposure": 1}})
        replace_key()
        session.patch({"background": "#000000"})
        assert session.final().final
        assert session.view.keys() == {"camera", "display", "background"}
    replace_key()
    assert client.upload_model(sail, "other").name == "other"


def test_a_token_is_renewed_while_a_frame_is_awaited(pathcast):
    def serve(peer):
        assert peer.request()["token"] == "first"
        peer.send({**OPENED, "access": {"expiresInMs": 1500}})
        start = time.monotonic()
        assert peer.request() == {"type": "token", "id": "token", "token": "second"}
        assert time.monotonic() - start >= 0.9
        peer.send({"type": "renewed", "id": "token", "access": {"expiresInMs": 900_000}})
        peer.send_frame({**FRAME, "final": True})
        peer.listen_until_closed()

    tokens = iter(["first", "second"])
    with (
        scripted_server(serve) as address,
        pathcast.Client(address, token=lambda: next(tokens)).open({}, SIZE) as session,
    ):
        assert session.final().final


def test_a_patch_past_the_rate_is_sent_again_after_the_wait(pathcast):
    def serve(peer):
        peer.request()
        peer.send(OPENED)
        refusal = {"type": "error", "code": "limit", "message": "too many", "retryAfterMs": 50}
        first = peer.request()
        start = time.monotonic()
        peer.send({**refusal, "id": first["id"]})
        second = peer.request()
        assert second["view"] == first["view"]
        assert time.monotonic() - start >= 0.05
        peer.send({**APPLIED, "id": second["id"]})

    with scripted_server(serve) as address, pathcast.Client(address).open({}, SIZE) as session:
        session.patch({"variant": "b"})
        assert session.view == {"variant": "b"}
