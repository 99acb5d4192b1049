"""Every route and every message, with no token and with each kind of bad one."""

import json
import re
import time
from dataclasses import dataclass, field

import pytest
from calls import OPERATOR_ASSETS, expect_error, picture_file, query, send
from harness import OPERATOR, PROTOCOL, SECRET, SIZE, UPGRADE, bearer, token, validator
from rooms import Member, Room, answer

SOURCE = PROTOCOL.parent / "server"
VIEW = {"scene": "sail", "background": "#102030"}
OTHER = "zweiter Rumpf"
BAD = ["none", "expired", "forged", "wrong scene", "weak"]


def token_of(kind, good, weak):
    """Each differs from the good one in one respect."""
    if kind == "wrong scene":
        return token(**good | {"scenes": [OTHER], "assets": ["other"], "rooms": {}})
    return {
        "good": token(**good),
        "none": None,
        "expired": token(**good, exp=time.time() - 1),
        "forged": token(secret=SECRET[::-1], **good),
        "weak": token(**good | weak),
    }[kind]


@dataclass
class Route:
    right: str = ""  # which a weak token lacks
    name: str = ""  # for the braces
    rest: str = ""
    body: object = None
    status: int = 200
    weak: dict = field(default_factory=dict)  # or what else makes a token too weak
    room_role: str = ""  # which the token has in the room
    names_scene: bool = True  # or an asset or a room, so that a token for others is refused
    needs: str = "token"  # or "nothing", or "no bad token"


def open_to_all(**fields):
    return Route(needs="nothing", **fields)


def managing(**fields):
    return Route("manage", names_scene=False, **fields)


def looking(method, right="", rest=""):
    weak = {} if right else {"editable": ["camera"]}
    if method == "GET":
        return Route(right, rest=f"{query(VIEW, '8x8')}&{rest}", weak=weak)
    return Route(right, rest=rest, body={"view": VIEW, "size": [8, 8]}, weak=weak)


def in_room(role="viewer", **fields):
    return Route(name="ROOM", room_role=role, **fields)


ROUTES = {
    "GET /healthz": open_to_all(),
    "GET /readyz": open_to_all(),
    "GET /": open_to_all(),
    "GET /lookdev": open_to_all(),
    "GET /pathcast.js": open_to_all(),
    "GET /{file}": open_to_all(name="icon.svg"),
    "GET /s/{id}": open_to_all(name="LINK", status=302),
    "GET /v1/stream": Route(needs="no bad token", names_scene=False, status=101),
    "GET /v1/access": Route(needs="no bad token", names_scene=False),
    "GET /metrics": Route("metrics", names_scene=False),
    "GET /v1/schema": Route(names_scene=False),
    "GET /v1/scenes": Route(names_scene=False),
    "GET /v1/scenes/{name}": Route(name="sail"),
    "POST /v1/export.glb": looking("POST", "export"),
    "POST /v1/links": Route("links", body={"view": VIEW}),
    "GET /v1/links/{id}": Route(name="LINK"),
    "POST /v1/uploads": Route("upload:picture", body=picture_file(), names_scene=False),
    "POST /v1/rooms": Route("rooms", body={"view": VIEW}),
    "GET /v1/rooms": managing(),
    "GET /v1/sessions": managing(),
    "DELETE /v1/sessions/{id}": managing(name="0", status=404),
    "GET /v1/links": managing(),
    "DELETE /v1/links/{id}": managing(name="0", status=404),
    "GET /v1/uploads": managing(),
    "DELETE /v1/uploads/{name}": managing(name="0", status=404),
    "POST /v1/sweep": managing(),
    "GET /v1/rooms/{id}": in_room(),
    "GET /v1/rooms/{id}/history": in_room(),
    "GET /v1/rooms/{id}/notes.html": in_room(),
    "POST /v1/rooms/{id}/invitations": in_room("owner", body={"role": "viewer"}),
    "DELETE /v1/rooms/{id}": in_room("owner", status=204),
}
for method in "GET", "POST":
    for kind in "jpg", "png", "webp", "json", "exr":
        ROUTES[f"{method} /v1/still.{kind}"] = looking(method, "depth" if kind == "exr" else "")
    ROUTES[f"{method} /v1/pick"] = looking(method, rest="at=0.5,0.5")
for folder, file in (OPERATOR_ASSETS | {"scenes": "MODEL"}).items():
    right = "upload:" + re.sub("ie$", "y", folder[:-1])
    name = "sail" if folder == "products" else "spare"
    ROUTES[f"PUT /v1/{folder}/{{name}}"] = Route(right, name, body=file)
    ROUTES[f"DELETE /v1/{folder}/{{name}}"] = Route("manage", name, status=204)


def test_every_route_has_a_row():
    table = (SOURCE / "net/routes.c").read_text()
    routes = [" ".join(row) for row in re.findall(r'{\s*"([A-Z]+)",\s*"([^"]+)"', table)]
    assert sorted(routes) == sorted(ROUTES)


def expect_no_secret_in_log(server, *secrets):
    log = server.log()
    assert "token.refused" in log
    for secret in SECRET, *secrets:
        for part in secret.split("."):
            assert part not in log


@pytest.fixture(scope="module")
def link(guarded):
    return answer(send(guarded, "POST", "/v1/links", {"view": VIEW}, OPERATOR))["id"]


@pytest.mark.parametrize("key", ROUTES)
def test_route(guarded, link, sail_gltf, key):
    (method, template), route = key.split(), ROUTES[key]
    good = {"scenes": ["sail", "spare"], "assets": ["spare"]}
    good["rights"] = [route.right] if route.right else []
    weak = {"rights": [f"-{route.right}"]} if route.right else route.weak
    name = link if route.name == "LINK" else route.name
    if route.room_role:
        name = Room(guarded, VIEW, OPERATOR).id
        good["rooms"] = {name: route.room_role}
        weak = {"rooms": {name: "editor"} if route.room_role == "owner" else {}}
    path = re.sub("{.*}", name, template)

    def body_of(row):
        return sail_gltf.encode() if row.body == "MODEL" else row.body

    put = ROUTES.get(f"PUT {template}")
    if put and method == "DELETE":
        answer(send(guarded, "PUT", path, body_of(put), OPERATOR))

    def ask(kind):
        text = token_of(kind, good, weak)
        headers = (bearer(text) if text else {}) | (UPGRADE if route.status == 101 else {})
        return send(guarded, method, f"{path}?{route.rest}", body_of(route), headers)

    # What a good token has just fetched is in the cache when the bad ones ask.
    for kind in ["good"] * (method == "GET") + BAD + ["good"]:
        response = ask(kind)
        if route.needs == "nothing" or kind == "good":
            assert response.status == route.status, (kind, response.body)
        elif kind in ("expired", "forged") or (kind == "none" and route.needs == "token"):
            expect_error(response, 401, "token")
            assert response.headers["WWW-Authenticate"] == "Bearer"
        elif (kind == "wrong scene" and route.names_scene) or (kind == "weak" and weak):
            expect_error(response, 403, "")
        else:
            assert response.status == route.status, (kind, response.body)
            assert kind == "weak" or route.right == "manage" or b"sail" not in response.body
        if response.status == 200 and route.needs == "token":
            assert re.search("private|no-store", response.headers["Cache-Control"])
    if put and method == "PUT":
        assert send(guarded, "DELETE", path, None, OPERATOR).status == 204


@dataclass
class Message:
    fields: dict
    # What makes a token too weak for it: claims, or a role in the room. Empty if none is.
    weak: object = field(default_factory=dict)
    is_answered: bool = True


def of_room(weak="", **fields):
    return Message(fields, weak)


MESSAGES = {
    "open": Message({"view": VIEW | {"floor": {"mode": "none"}}, "size": SIZE}, {"editable": []}),
    "token": Message({"token": "TOKEN"}),
    "patch": Message({"view": {"floor": {"mode": "none"}}}, {"editable": []}),
    "resize": Message({"size": [65, 8]}, {"maxSize": 64}),
    "pick": Message({"at": [0.5, 0.5]}),
    "probe": Message({"at": [0.5, 0.5]}),
    "ack": Message({"frame": 1}, is_answered=False),
    "stream": Message({"stream": {"alpha": True}}, is_answered=False),
    "point": Message({"pointer": None}, "", is_answered=False),
    "overlay": of_room(view={"floor": {"mode": "none"}}),
    "snapshot": of_room("viewer", name="Second"),
    "undo": of_room("viewer"),
    "redo": of_room("viewer"),
    "restore": of_room("viewer", snapshot="SNAPSHOT"),
    "discard": of_room("viewer"),
    "lock": of_room("editor", snapshot="SNAPSHOT"),
    "unlock": of_room("editor"),
    "renameSnapshot": of_room("editor", snapshot="SNAPSHOT", name="Mine"),
    "removeSnapshot": of_room("editor", snapshot="SNAPSHOT"),
    "note": of_room(text="Too dark"),
    "editNote": of_room("viewer", note="NOTE", resolved=True),
    "removeNote": of_room("editor", note="NOTE"),
    "present": of_room("editor", member="MEMBER"),
    "invite": of_room("editor", role="owner"),
    "revoke": of_room("editor", invitation="INVITATION"),
    "eject": of_room("editor", member="MEMBER"),
    "rename": of_room(name="Bo"),
    "renameRoom": of_room("editor", name="Mine"),
}


def types_in(schema):
    if isinstance(schema, dict):
        own = schema.get("properties", {}).get("type", {})
        yield from [own["const"]] if "const" in own else own.get("enum", [])
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else []:
        yield from types_in(part)


def test_every_message_has_a_row():
    alone = re.search(r"TYPE_NAMES\[\] = {(.*?)}", (SOURCE / "session/request.c").read_text(), re.S)
    in_rooms = re.findall(r'{"(\w+)",\s+\w+,\s+ROLE_', (SOURCE / "room/requests.c").read_text())
    assert {*re.findall(r'"(\w+)"', alone[1]), *in_rooms, "point"} == set(MESSAGES)
    of_rooms = validator("room").schema["$defs"]["client"]
    assert set(types_in([validator("client").schema, of_rooms])) == set(MESSAGES)


class Stage:
    """A room whose owner has made one of each thing that a message can name."""

    def __init__(self, room):
        self.room = room
        self.owner = room.join()
        self.ids = {
            "SNAPSHOT": self.owner.do("snapshot", name="First")["snapshot"],
            "NOTE": self.owner.do("note", text="Mine")["note"],
            "INVITATION": self.owner.do("invite", role="viewer")["invitation"],
            "MEMBER": self.owner.you["id"],
        }

    def claims(self, role):
        return {"scenes": ["sail"], "rooms": {self.room.id: role or "viewer"}}

    def enter(self, text, in_room):
        """A client, and the answer to its `open`."""
        client = Member(self.room)
        self.room.members.append(client)
        client.socket = self.room.server.connect().socket
        target = {"room": {"id": self.room.id, "name": "Eve"}}
        fields = (target if in_room else {"view": {"scene": "sail"}}) | {"size": SIZE}
        return client, client.ask("open", stream={"paused": True}, **fields | given(text))

    def tell(self, client, name, text):
        """The answer, or None if there is none."""
        ids = self.ids | {"TOKEN": text or ""}
        fields = MESSAGES[name].fields.items()
        fields = {key: ids.get(str(value), value) for key, value in fields}
        client.send(name, **fields | (given(text) if name == "open" else {}))
        client.send("token", id="end", token="")
        answers = []
        while (message := client.receive()).get("id") != "end":
            if message["type"] not in ("room", "edit", "update", "progress", "left"):
                answers.append(message)
        return answers[0] if answers else None

    def lasting(self):
        described = answer(self.room.server.get(self.room.path, OPERATOR))
        for key in "members", "presence", "invitations":
            del described["state"][key]
        return described


def given(text):
    return {"token": text} if text else {}


@pytest.fixture
def stage(guarded):
    with Room(guarded, VIEW, OPERATOR) as room:
        yield Stage(room)


@pytest.mark.parametrize("in_room", [False, True], ids=["alone", "in a room"])
@pytest.mark.parametrize("kind", BAD[:-1])
def test_no_message_works_for_a_bad_token(stage, kind, in_room):
    text, before = token_of(kind, stage.claims("owner"), {}), stage.lasting()
    client, refusal = stage.enter(text, in_room)
    lacks_right = kind == "wrong scene" or (kind == "none" and in_room)  # no invitation
    assert refusal["code"] in (("forbidden", "unauthorized") if lacks_right else ("unauthorized",))
    for name, message in MESSAGES.items():
        reply = stage.tell(client, name, text)
        is_refused = reply["type"] == "error" if reply else not message.is_answered
        assert is_refused or (name, kind) == ("token", "wrong scene"), (name, reply)
    assert stage.lasting() == before
    assert len(stage.owner.caught_up().state["members"]) == 1


def test_no_message_works_once_the_token_has_expired(stage):
    before, text = stage.lasting(), token(**stage.claims("owner"), exp=time.time() + 1.5)
    clients = [stage.enter(text, in_room) for in_room in (False, True)]
    for client, opened in clients:
        assert opened["type"] == "opened"
        assert client.reply()["code"] == "unauthorized"
        for name, message in MESSAGES.items():
            reply = stage.tell(client, name, text)
            assert not message.is_answered or reply["code"] == "unauthorized", (name, reply)
    assert stage.lasting() == before


@pytest.mark.parametrize("kind", BAD[1:-1])
def test_a_bad_renewal_changes_nothing(stage, kind):
    client, _ = stage.enter(token(scenes=["sail"]), False)
    reply = stage.tell(client, "token", token_of(kind, {"scenes": ["sail"]}, {}))
    assert reply["code"] == ("forbidden" if kind == "wrong scene" else "unauthorized")
    assert client.patch({"background": "#000000"})["scene"] == "sail"


@pytest.mark.parametrize("name", [name for name, each in MESSAGES.items() if each.weak])
def test_a_weak_token_is_refused_what_a_good_one_is_not(stage, name):
    weak = MESSAGES[name].weak
    in_room = isinstance(weak, str)
    claims = stage.claims(weak) if in_room else {"scenes": ["sail"]} | weak
    before = stage.lasting()
    client, opened = stage.enter(token(**claims), in_room)
    assert opened["type"] == "opened", opened
    assert stage.tell(client, name, token(**claims))["code"] == "forbidden"
    assert stage.lasting() == before
    good = token(**stage.claims("owner"))
    reply = stage.tell(stage.enter(good, in_room)[0], name, good)
    assert reply.get("code") not in ("forbidden", "unauthorized"), reply


def test_no_secret_reaches_the_log(guarded, stage):
    member, key = stage.owner.you["secret"], stage.room.keys["owner"]
    tokens = [token_of(kind, {"scenes": ["sail"]}, {}) for kind in ["good", *BAD[1:]]]
    for secret in *tokens, member, key, SECRET:
        for path in "/v1/scenes/wrecked", "/v1/scenes", "/v1/nothing", stage.room.path:
            for headers in bearer(secret), {"Pathcast-Member": secret}, {"Authorization": secret}:
                assert secret.encode() not in guarded.get(path, headers).body
            for name in "token", "member":
                assert secret.encode() not in guarded.get(f"{path}?{name}={secret}").body
        client, _ = stage.enter(secret, False)
        client.socket.send(json.dumps({"type": "token", "token": secret})[:-1])
        client.reply()
        stage.room.knock(key=secret, name="Eve")
    expect_no_secret_in_log(guarded, *tokens, member.split(".")[1], key)
