"""What tokens allow on the WebSocket and in rooms, and a socket's limits."""

import json
import resource
import socket
import time
from contextlib import ExitStack

import pytest
from calls import expect_error, send
from harness import PATIENCE_S, SIZE, UPGRADE, Server, bearer, token, validator
from rooms import REMOTE, Member, Room, answer, model
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

OTHER = "zweiter Rumpf"
SAIL = {"scene": "sail"}
MIDDLE = [0.4, 0.6]
SHOPPER = token(scenes=["sail"])


class Stranger(Member):
    """Connects as from afar, so it has only what it shows."""

    def __init__(self, server):
        super().__init__(None)
        self.socket = connect(server.stream_url, proxy=None, additional_headers=REMOTE)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def reply(self):
        unasked = {"room", "edit", "update", "progress", "changed"}
        while (message := self.receive())["type"] in unasked:
            pass
        validator("server").validate(message)
        return message

    def open(self, text=None, **fields):
        shown = {"token": text} if text else {}
        return self.ask("open", size=SIZE, stream={"paused": True}, **shown, **fields)

    def is_closed(self, code):
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                self.receive()
        assert closed.value.rcvd.code == code


@pytest.fixture
def visit(server):
    with ExitStack() as stack:
        yield lambda to=server: stack.enter_context(Stranger(to))


@pytest.fixture(scope="module")
def strict(binary, models):
    limits = ["--requests-per-second", 1, "--request-timeout", 3, "--sessions", 1]
    with Server(binary, models, *limits) as running:
        yield running


def let_lapse(client, **claims):
    """Renews with a token that is about to expire, and waits to be told that it has."""
    lifetime_s = 0.2
    while (reply := client.ask(type="token", token=token(exp=time.time() + lifetime_s, **claims)))[
        "type"
    ] != "renewed":
        assert "expired" in reply["message"]
        lifetime_s *= 2
    error = client.reply()
    assert (error["code"], error["id"]) == ("unauthorized", None)


# ---- Edits ----

TOO_WEAK = [
    ("patch", {"view": {"scene": OTHER}}, OTHER),
    ("patch", {"view": {"scene": "sial"}}, '"sial"'),
    ("patch", {"view": {"materials": {"#0": {"roughness": 0}}}}, "materials"),
    ("patch", {"view": {"display": {"channel": "depth"}}}, "channel"),
    ("patch", {"view": {"hotspots": {"a": {"position": [0, 0, 0]}}}}, "hotspots"),
    ("patch", {"view": {"environment": {"map": "loft"}}}, "loft"),
    ("resize", {"size": [65, 8]}, "64"),
    ("resize", {"size": [8, 65]}, "64"),
    ("open", {"size": SIZE, "view": {"scene": OTHER}}, OTHER),
]


def test_a_token_bounds_every_edit_and_hides_positions(visit):
    client = visit()
    client.open(token(scenes=["sail"], maxSize=64))
    for kind, fields, cause in TOO_WEAK:
        client.is_refused("forbidden", cause, kind, **fields)
        assert "nearest" not in client.heard[-1]["message"]
    client.do("resize", size=[64, 64])
    names = {"node", "nodeIndex", "material", "materialIndex"}
    assert set(client.ask("pick", at=MIDDLE)["hit"]) == names
    client.ask("token", token=token(scenes=["sail"], rights=["positions"]))
    assert set(client.ask("pick", at=MIDDLE)["hit"]) == names | {"position", "normal", "uv"}


def test_a_picture_that_another_has_finished_is_no_easier_to_get(client, visit):
    view = {"render": {"bounces": 2}}
    client.patch(view)
    client.final()
    assert visit().open(SHOPPER, view=view)["code"] == "forbidden"


# ---- Renewal ----


def test_frames_stop_at_expiry_and_resume_with_the_same_view(server):
    with server.connect(additional_headers=REMOTE) as client:
        view = {"environment": {"rotation": 17}}
        client.ask(type="open", view=view, size=SIZE, token=SHOPPER, stream={"paused": True})
        let_lapse(client, scenes=["sail"])
        client.send(type="stream", stream={"paused": False})
        assert client.is_silent()
        renewed = client.ask(type="token", id=4, token=SHOPPER)
        assert renewed["id"] == 4 and renewed["access"]["expiresInMs"] > 0
        assert client.final()["revision"] == 1


def test_a_new_token_must_allow_the_open_view(visit):
    client = visit()
    client.open(token(role="designer", scenes=["sail"]), view={"render": {"bounces": 1}})
    client.is_refused("forbidden", "render", "token", token=SHOPPER)
    client.patch({"render": None})
    client.is_refused("forbidden", "another first", "token", token=token(scenes=[OTHER, "sail"]))
    assert client.ask("token", token=SHOPPER)["access"]["role"] == "shopper"
    client.is_refused("forbidden", "render", "patch", view={"render": {"bounces": 1}})


# ---- Rooms ----


def enter(visit, room, role, text=None):
    guest = visit()
    opened = guest.open(text, room={"id": room.id, "key": room.key(role), "name": role})
    assert opened["type"] == "opened", opened
    return guest, opened["access"]


def test_a_link_gives_the_rooms_scenes_and_no_other(server, visit):
    def export(scene):
        return send(server, "POST", "/v1/export.glb", {"view": {"scene": scene}}, bo.headers)

    with Room(server, SAIL) as room:
        bo, access = enter(visit, room, "editor")
        assert access["scenes"] == ["sail"] and "manage" not in access["rights"]
        for name in (OTHER, "zweiter Rumpff", "*"):
            bo.is_refused("forbidden", "not this room's", "patch", view={"scene": name})
            bo.is_refused("forbidden", name, "note", text="x", view={"scene": name})
        assert export("sail").status == 200
        expect_error(export(OTHER), 403, OTHER)
        expect_error(send(server, "PUT", "/v1/scenes/sail", model(), bo.headers), 403, "room's")

        # Its editors may export, so one who may only see a scene cannot bring it.
        bo.ask("token", token=token(role="designer", scenes=["*"]))
        bo.is_refused("forbidden", "not this room's", "patch", view={"scene": OTHER})
        room.join().patch({"scene": OTHER})
        assert export(OTHER).status == 200
        bo.patch(SAIL)


def test_a_room_is_no_way_round_its_makers_token(server, visit):
    maker = token(scenes=["sail"], rights=["rooms"], maxSize=64)
    other = send(server, "POST", "/v1/rooms", {"view": {"scene": OTHER}}, bearer(maker))
    expect_error(other, 403, OTHER)
    with Room(server, headers=bearer(maker)) as room:
        eve, _ = enter(visit, room, "owner")
        for kind, fields, cause in TOO_WEAK[2:-1]:
            eve.is_refused("forbidden", cause, kind, **fields)
            if kind == "patch":
                eve.is_refused("forbidden", cause, "overlay", **fields)
                eve.is_refused("forbidden", cause, "note", text="x", **fields)
        assert "position" not in eve.ask("pick", at=MIDDLE)["hit"]
        room.join().is_refused("forbidden", "bring it in", "patch", view={"scene": OTHER})


def test_a_member_who_came_by_a_token_needs_one_each_time(server, visit):
    with Room(server, SAIL) as room:
        text = token(rooms={room.id: "viewer"})
        cy = visit()
        cy.open(text, room={"id": room.id, "name": "Cy"})
        cy.is_refused("forbidden", "viewer", "snapshot", name="x")
        cy.is_refused("forbidden", "place", "token", token=SHOPPER)
        again = {"id": room.id, "member": cy.you["secret"]}
        assert visit().open(room=again)["code"] == "unauthorized"
        expect_error(server.get(room.path, cy.headers), 401, "token")
        assert server.get(room.path, cy.headers | bearer(text)).status == 200
        assert server.get(room.path, bearer(text)).status == 200
        expect_error(send(server, "DELETE", room.path, None, bearer(text)), 403, "owners")
        assert visit().open(text, room=again)["type"] == "opened"
        room.join().do("eject", member=cy.you["id"])


def test_a_room_whose_scene_is_gone_neither_shows_nor_names_another(server, visit):
    answer(send(server, "PUT", "/v1/scenes/sails", model()))
    with Room(server, {"scene": "sails"}) as room:
        bo, _ = enter(visit, room, "editor")
        assert send(server, "DELETE", "/v1/scenes/sails").status == 204
        bo.until(lambda member: member.state["setAside"])
        assert bo.do("resize", size=SIZE)["scene"] == "_swatch"
        assert '"sail"' not in json.dumps(bo.heard).replace("\\", "")


# ---- Limits ----


def test_only_those_who_may_see_something_take_the_servers_places(strict, visit):
    idle, first = visit(strict), visit(strict)
    assert first.open(SHOPPER)["type"] == "opened"
    second = visit(strict)
    assert "limit of sessions is 1" in second.open(SHOPPER)["message"]
    second.is_closed(1013)
    assert "opened within 3 s" in idle.reply()["message"]
    idle.is_closed(1008)
    first.patch({})


def test_a_request_past_the_rate_is_refused_and_a_flood_is_cut_off(strict, visit):
    strict.metrics_where(lambda metrics: metrics["pathcast_parties"] == 0)
    client = visit(strict)
    client.send("open", size=SIZE, token=SHOPPER, stream={"paused": True})
    began_s = time.monotonic()
    for _ in range(30):
        client.send("patch", view={})
    replies = [client.reply() for _ in range(31)]
    refusals = [reply for reply in replies if reply["type"] == "error"]
    assert not any(reply in refusals for reply in replies[:4])
    assert len(replies) - len(refusals) <= 4 + time.monotonic() - began_s
    assert refusals[0]["code"] == "limit" and refusals[0]["retryAfterMs"] == 1000
    assert "1 requests a second" in refusals[0]["message"]

    padded = json.dumps({"type": "stream", "stream": {}}).ljust(255 << 10)
    # Past the library, which would drop what it has not yet read once a write fails.
    frame = Frame(Opcode.TEXT, padded.encode()).serialize(mask=True)
    with pytest.raises(OSError):
        for _ in range(10000):
            client.socket.socket.sendall(frame)
    assert "1000 messages or KiB a second" in client.reply()["message"]
    client.is_closed(1008)


def test_long_and_short_messages_are_answered_in_order(visit):
    client = visit()
    client.open(SHOPPER)
    for number in range(40):
        patch = {"type": "patch", "id": number, "view": {"camera": {"fov": 20 + number}}}
        client.socket.send(json.dumps(patch).ljust(100_000 if number % 5 == 0 else 0))
    assert [client.reply()["id"] for _ in range(40)] == list(range(40))


def bare_socket(server, address):
    """Upgraded as from afar."""
    connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE_S, (address, 0))
    headers = "".join(f"{name}: {value}\r\n" for name, value in (UPGRADE | REMOTE).items())
    connection.sendall(f"GET /v1/stream HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode())
    read_until(connection, b"\r\n\r\n")
    return connection


def read_until(connection, wanted):
    heard = b""
    while wanted not in heard:
        piece = connection.recv(4096)
        assert piece, heard
        heard += piece


def test_a_flood_of_sockets_with_no_token_pushes_out_only_its_own(server, visit):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    before = visit()
    before.open(SHOPPER)
    with ExitStack() as stack:
        flood = [
            stack.enter_context(bare_socket(server, f"127.0.0.{3 + number % 2}"))
            for number in range(1024)
        ]
        flood[0].sendall(b"\x81\x82" + bytes(4) + b"{}")
        read_until(flood[0], b"needs a type")
        assert visit().open(SHOPPER)["type"] == "opened"
        read_until(flood[0], b"have yet to show a token")
        before.patch({})
