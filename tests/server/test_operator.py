"""Listing and deleting what a server holds, and the expiry of visitors' pictures."""

import contextlib
import os
import re
import shutil
import sqlite3
import subprocess

import pytest
from calls import OPERATOR_ASSETS, expect_error, picture_file, send, still_path
from harness import PROTOCOL, Server
from rooms import Room, answer
from test_limits import eventually
from websockets.exceptions import ConnectionClosed


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(binary, models, data):
    with Server(binary, models, "--data", data, "--samples", 1) as running:
        yield running


def upload(server):
    return answer(send(server, "POST", "/v1/uploads", picture_file()))["image"]


def showing(picture):
    return {"materials": {"#0": {"baseColorTexture": picture}}}


def link(server, view):
    return answer(send(server, "POST", "/v1/links", {"view": view}))["id"]


def listed(server, what, key):
    """In pages of two."""
    page = answer(server.get(f"/v1/{what}?count=2"))
    names = [entry[key] for entry in page[what]]
    while page.get("next"):
        page = answer(server.get(f"/v1/{what}?count=2&after={page['next']}"))
        names += [entry[key] for entry in page[what]]
    assert len(names) == len(set(names))
    return set(names)


def let_pass(data, hours):
    with contextlib.closing(sqlite3.connect(data / "store/index.sqlite")) as store, store:
        store.execute("UPDATE items SET used = used - ?", [hours])


def test_the_documented_commands_list_and_delete_each_kind(server):
    manual = (PROTOCOL.parent / "docs/limits.md").read_text()
    commands = re.search(r"```sh\n(.*?)```", manual, re.DOTALL)[1]
    commands = commands.replace("8080", str(server.port))
    commands = commands.replace("$(pathcast token --role operator)", server.token(role="operator"))
    for kind in "luts", "images":
        answer(send(server, "PUT", f"/v1/{kind}/{kind}", OPERATOR_ASSETS[kind]))
    pictures = [upload(server) for _ in range(3)]
    links = [link(server, {"camera": {"fov": fov}}) for fov in range(30, 35)]
    still = still_path(showing(pictures[0]), size="8x8")
    assert server.get(still).status == 200
    with Room(server) as room, server.connect() as client:
        client.open(paused=True)
        (session,) = listed(server, "sessions", "id")
        names = {"SESSION": session, "ROOM": room.id, "PICTURE": pictures[0], "LINK": links[0]}
        environment = os.environ | names | {"no_proxy": "*"}
        printed = subprocess.check_output(["bash", "-ec", commands], env=environment, text=True)
        assert all(name in printed for name in [session, room.id, *pictures, *links, "luts"])
        assert "operator" in client.reply()["message"]
        with pytest.raises(ConnectionClosed):
            client.reply()
    assert listed(server, "uploads", "name") == {"luts", "images", *pictures[1:]}
    assert listed(server, "links", "id") == set(links[1:])
    expect_error(server.get(still), 404, "upload it again")
    assert not listed(server, "rooms", "id")
    for path in (
        f"links/{links[0]}",
        f"uploads/{pictures[0]}",
        f"sessions/{session}",
        "uploads/luts",
    ):
        expect_error(send(server, "DELETE", f"/v1/{path}"), 404, "")
    expect_error(server.get("/v1/uploads?after=nowhere"), 400, "after")


def test_a_picture_lasts_for_as_long_as_something_refers_to_it(server, data):
    def left_after(hours):
        let_pass(data, hours)
        answer(send(server, "POST", "/v1/sweep"))
        names = listed(server, "uploads", "name")
        return {holder for holder, picture in pictures.items() if picture in names}

    holders = "nothing", "session", "link", "room", "snapshot"
    pictures = {holder: upload(server) for holder in holders}
    shared = link(server, showing(pictures["link"]))
    with Room(server, showing(pictures["snapshot"])) as kept, server.connect() as client:
        member = kept.join()
        member.do("snapshot", name="Kept")
        member.patch(showing(pictures["room"]))
        client.open(showing(pictures["session"]), paused=True)
        assert left_after(23) == set(holders)
        assert left_after(2) == set(holders[1:])
    eventually(lambda: not listed(server, "sessions", "id"))
    assert left_after(23) == set(holders[1:])
    assert left_after(2) == set(holders[2:])
    assert send(server, "DELETE", f"/v1/links/{shared}").status == 204
    assert left_after(25) == set(holders[3:])
    assert send(server, "DELETE", kept.path).status == 204
    assert left_after(25) == set()


def test_pictures_expire_unasked(binary, models, server, data, tmp_path):
    picture = upload(server)
    let_pass(data, 3)
    copy = shutil.copytree(data, tmp_path / "data")
    with Server(binary, models, "--data", copy, "--picture-hours", 2) as other:
        eventually(lambda: "pictures.expired" in other.log())
        assert picture not in listed(other, "uploads", "name")
