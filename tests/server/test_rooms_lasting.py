"""Rooms under crowds, crashes and other versions. docs/rooms.md has the long runs."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from calls import send
from harness import SIZE, Server
from rooms import Room, answer, merged, model
from websockets.exceptions import ConnectionClosed

SEEDS = int(os.environ.get("PATHCAST_ROOM_SEEDS", "1"))
KILLS = int(os.environ.get("PATHCAST_ROOM_KILLS", "3"))
FIXTURES = sorted((Path(__file__).parents[1] / "room").glob("format-*"))


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    path = tmp_path_factory.mktemp("given") / "pair.gltf"
    path.write_bytes(model())
    return path


def random_patch(rng):
    value = rng.choice([None, round(rng.uniform(0.1, 0.9), 1), rng.uniform(0.1, 0.9)])
    material = rng.choice(["cloth", "wood", "#1", "missing"])
    return rng.choice(
        [
            {"materials": {material: {"roughness": value}}},
            {"materials": {material: {"baseColor": value and [value, 0.5, 0.5]}}},
            {"materials": {material: None}},
            {"nodes": {"WOOD": {"materials": {"wood": {"roughness": value}}}}},
            {"environment": {"rotation": value}, "display": {"exposure": value}},
            {"display": None},
            {"hotspots": {rng.choice("ab"): value and {"position": [value, 0, 0]}}},
            {"camera": {"position": value and [value, 1, 4]}},
        ]
    )


class Sender:
    """Sends without waiting, and after a reconnection sends again all that was not answered."""

    def __init__(self, member):
        self.member = member
        member.is_strict = False
        self.serial, self.waiting, self.answered = 0, [], []

    def send(self, kind, **fields):
        self.serial += 1
        self.waiting.append((kind, fields | {"id": self.serial, "serial": self.serial}))
        self.member.send(kind, **self.waiting[-1][1])

    def settle(self, down_to=0):
        while len(self.waiting) > down_to:
            reply = self.member.reply()
            _, fields = self.waiting.pop(0)
            assert reply["id"] == fields["id"] and reply.get("code") != "internal", reply
            self.answered.append(reply)

    def reconnect(self):
        self.member.drop()
        assert self.member.connect()["type"] == "opened"

    def resend(self):
        for kind, fields in self.waiting:
            self.member.send(kind, **fields)


def act_at_random(sender, seed):
    rng = random.Random(seed)
    for _ in range(60):
        action = rng.choices(["patch", "drag", "undo", "redo", "drop"], [6, 2, 3, 2, 1])[0]
        if action == "drop":
            sender.reconnect()
            sender.resend()
        elif action == "drag":
            gesture = str(sender.serial)
            for _ in range(3):
                sender.send("patch", view=random_patch(rng), gesture=gesture)
        else:
            sender.send(action, **({"view": random_patch(rng)} if action == "patch" else {}))
        sender.settle(down_to=rng.randrange(4))
    sender.settle()


def test_eight_members_editing_undoing_and_reconnecting_end_with_one_view(binary, given, tmp_path):
    with Server(binary, given, "--data", tmp_path) as server:
        for seed in range(SEEDS):
            with Room(server) as room, ThreadPoolExecutor(8) as pool:
                witness = room.join("viewer")
                witness.is_strict = False
                senders = [Sender(room.join("editor")) for _ in range(8)]
                list(pool.map(act_at_random, senders, range(8 * seed, 8 * seed + 8)))
                stored = room.get()
                for member in [witness, room.join(), *(sender.member for sender in senders)]:
                    assert (member.caught_up().seq, member.view) == (stored["seq"], stored["view"])
                edits = [message for message in witness.heard if message["type"] == "edit"]
                assert len({(edit["author"], edit["serial"]) for edit in edits}) == len(edits)
                assert {edit["cause"] for edit in edits} == {"patch", "undo", "redo"}
                assert len(edits) > 200


# Each writer sets a field of its own to its serial, so the view tells what has been applied.
def numbered(index, serial):
    return {"hotspots": {str(index): {"position": [serial, 0, 0]}}}


def write_until_killed(index, sender):
    try:
        sender.resend()
        while True:
            sender.send("patch", view=numbered(index, sender.serial + 1))
            sender.settle(down_to=index)
    except (ConnectionClosed, OSError):
        pass


def check_survival(index, sender):
    member = sender.member
    heard_seq, acknowledged = member.seq, [reply["id"] for reply in sender.answered]
    sender.reconnect()
    stored = member.you["serial"]
    assert all(reply["type"] == "applied" for reply in sender.answered)
    assert max(acknowledged, default=0) <= stored <= sender.serial
    assert member.seq >= heard_seq
    assert not stored or merged(member.view, numbered(index, stored)) == member.view
    assert member.you["undo"] == min(stored, 100)
    return stored


def test_no_acknowledged_edit_is_lost_to_a_kill(binary, given, tmp_path):
    rng = random.Random(7)
    room, senders = None, []
    for kill in range(KILLS + 1):
        server = Server(binary, given, "--data", tmp_path)
        with server.log_file, server.process, ThreadPoolExecutor(3) as pool:
            try:
                room = room or Room(server)
                room.server = server
                senders = senders or [Sender(room.join()) for _ in range(3)]
                applied = sum(map(check_survival, range(3), senders))
                assert senders[-1].member.seq == applied  # so none was applied twice
                writers = pool.map(write_until_killed, range(3), senders) if kill < KILLS else []
                time.sleep(rng.uniform(0.01, 0.5))
            finally:
                server.process.kill()
            list(writers)
    room.__exit__()
    acknowledged = sum(len(sender.answered) for sender in senders)
    print(f"{acknowledged} edits were acknowledged across {KILLS} kills")
    assert acknowledged > KILLS


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_the_store_of_each_release_opens(binary, fixture, tmp_path):
    """Never change a fixture: add one for each new format."""
    shutil.copytree(fixture / "store", tmp_path / "store")
    kept = json.loads((fixture / "room.json").read_text())
    with (
        Server(binary, "--samples", 1, "--data", tmp_path) as server,
        Room(server, made=kept) as room,
    ):
        assert merged(described := room.get(), kept["room"]) == described
        assert room.get("/history") == kept["history"]
        ada, _ = room.knock(member=kept["member"])
        assert (ada.view, ada.you) == (kept["room"]["view"], ada.you | kept["you"])
        ada.do("undo")
        assert ada.view == kept["undone"]
        for keepsake in [*ada.state["snapshots"].values(), *ada.state["notes"].values()]:
            answer(send(server, "POST", "/v1/still.json", {"view": keepsake["view"], "size": SIZE}))
        assert room.join().state["members"].keys() > kept["room"]["state"]["members"].keys()


def test_a_newer_store_is_refused_by_name_and_left_alone(binary, tmp_path):
    shutil.copytree(FIXTURES[-1] / "store", tmp_path / "store")
    path = tmp_path / "store/rooms.sqlite"
    with closing(sqlite3.connect(path)) as database:
        (current,) = database.execute("PRAGMA user_version").fetchone()
        database.execute(f"PRAGMA user_version = {current + 1}")
    before = path.read_bytes()
    command = [binary, "serve", "--listen", "127.0.0.1:0", "--data", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode == 1 and not result.stdout
    assert f"{path.parent}: rooms.sqlite has format {current + 1}" in result.stderr
    assert f"this one reads format {current}" in result.stderr
    assert path.read_bytes() == before
