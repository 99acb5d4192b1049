"""The daemon, while its memory, device, disk and descriptors fail.

PATHCAST_SWEEP=every fails each call of each errand in turn, and PATHCAST_SWEEP=sites the first from
each place in the code. Without it, a few are drawn from a fixed seed."""

import json
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from calls import picture_file
from errands import SCENES, SIZE, Refused, Stream, data_uri, model
from harness import token
from injection import FAULTS, MANY, Fault
from sweep import Sweep, differences, eventually

EXTENT = os.environ.get("PATHCAST_SWEEP")
FLOOD = 200
SESSIONS = ["warm", "cached", "cold", "with_token", "edits"]
STORING = ["link", "picture", "upload", "room"]
# With how many calls to draw. Those with none compile kernels, which takes long.
CASES = [
    *(
        ("memory", errand, 8)
        for errand in [*SESSIONS, "stills", "descriptions", "export", *STORING]
    ),
    *(("all-memory", errand, 2) for errand in ["warm", "cold", "room"]),
    *(("vulkan", errand, 6) for errand in ["cold", "edits", "stills"]),
    ("vulkan-device", "cold", 4),
    ("loss", "cold", 0),
    ("hang", "warm", 0),
    *((fault, "dressed", 0) for fault in ["memory", "vulkan", "descriptors"]),
    *((fault, "warm", 0) for fault in ["memory-after-loss", "vulkan-after-loss"]),
    *(
        (fault, errand, 3)
        for fault in ["space", "all-space", "io"]
        for errand in ["cold", *STORING]
    ),
    *(("descriptors", errand, 2) for errand in ["cold", "cached", *STORING]),
]


@pytest.fixture(scope="module")
def sweep(binary, tmp_path_factory):
    running = Sweep(binary, tmp_path_factory.mktemp("faults"))
    yield running
    promised = running.read_promises()
    running.stop()
    running.start()
    assert running.read_promises() == promised
    running.stop()


@pytest.mark.parametrize(
    ("fault", "errand", "share"), [case for case in CASES if EXTENT or case[2]]
)
def test_a_failed_call_fails_at_most_its_request(sweep, fault, errand, share):
    outcomes, findings = sweep.sweep(errand, FAULTS[fault], EXTENT or share, random.Random(9))
    print(f"{fault} in {errand}: {dict(outcomes)}")
    assert not findings
    assert outcomes


@pytest.fixture
def bystander(sweep):
    """A session that must get a picture of each edit. Calling it makes one."""
    sweep.prepare("warm")
    with closing(Stream(sweep.server)) as stream:
        stream.ask("opened", type="open", view=sweep.errands.view(), size=SIZE)
        stream.final()

        def edit():
            stream.ask("applied", type="patch", view={"camera": sweep.errands.view()["camera"]})
            assert not list(
                differences(stream.final()["picture"], sweep.usual["warm"][1]["picture"])
            )

        yield edit


def test_a_full_device_fails_only_the_picture_that_does_not_fit(sweep, bystander):
    with sweep.server.failing(FAULTS["device-memory"]):
        with closing(Stream(sweep.server)) as large, pytest.raises(Refused, match="device memory"):
            view, options = sweep.errands.view(), {"fullSize": True}
            large.ask("opened", type="open", view=view, size=[4096, 4096], stream=options)
            large.final()
        bystander()


def test_a_real_shortage_of_descriptors_fails_only_those_who_need_one(sweep, bystander):
    sweep.prepare("upload")
    server, outcomes = sweep.server, []
    with server.few_descriptors(), ExitStack() as stack:
        idle, status = [], 200
        while status == 200:
            idle.append(stack.enter_context(closing(server.http())))
            idle[-1].request("GET", "/healthz")
            status = idle[-1].getresponse().status
        assert status == 503
        while "served" not in outcomes:
            outcomes.append(sweep.run_failing("upload", FAULTS["descriptors"]))
            bystander()
            idle.pop().close()
    assert "refused" in outcomes


def test_a_damaged_entry_of_the_scene_cache_is_built_again(sweep):
    for _ in SCENES:
        sweep.run("cached")
    damaged = {}
    for index, entry in enumerate((sweep.data / "scene-cache").iterdir()):
        file = bytearray(entry.read_bytes())
        file[len(file) // 2] ^= 1
        damaged[entry] = file if index % 2 else file[: len(file) // 2]
        (sweep.data / "next").write_bytes(damaged[entry])
        (sweep.data / "next").replace(entry)
    for _ in 2 * SCENES:
        sweep.run("cached")
    eventually(
        lambda: sum(
            entry.exists() and entry.read_bytes() != file for entry, file in damaged.items()
        )
        >= len(SCENES)
    )


def test_a_damaged_upload_is_refused_until_it_is_sent_again(sweep):
    file = model("damaged", data_uri("image/png", picture_file()))
    blob = sweep.errands.call("PUT", "/v1/scenes/frayed", file)["body"]["hash"]
    (sweep.data / "store/blobs" / blob).write_bytes(file.replace(b"sail", b"tail"))
    for _ in SCENES:
        sweep.run("cached")
    with pytest.raises(Refused, match="damaged"):
        sweep.errands.call("GET", "/v1/scenes/frayed")
    sweep.errands.call("PUT", "/v1/scenes/frayed", file)
    assert "sail" in json.dumps(sweep.errands.call("GET", "/v1/scenes/frayed"))


def test_a_flood_of_bad_requests_does_not_flood_the_log(sweep):
    before = len(sweep.server.events())
    forged = token(secret="another", role="operator")
    for _ in range(FLOOD):
        with pytest.raises(Refused):
            sweep.errands.call("GET", f"/v1/scenes?token={forged}")
    assert 0 < len(sweep.server.events()) - before < FLOOD
    assert forged.split(".")[2] not in sweep.server.log()


@pytest.fixture
def members(sweep):
    """Two who share a room's film."""
    sweep.prepare("warm")
    made = sweep.errands.call("POST", "/v1/rooms", {"view": sweep.errands.view()})["body"]
    room = {"id": made["id"], "key": made["key"], "name": "Ada"}
    with closing(Stream(sweep.server)) as owner, closing(Stream(sweep.server)) as guest:
        for member in owner, guest:
            member.ask("opened", type="open", room=room, size=SIZE)
            member.final()
        yield owner, guest


def test_sessions_and_rooms_carry_on_while_their_device_cannot_be_opened_again(
    sweep, bystander, members
):
    with (
        sweep.server.failing(Fault(2, -2, "", MANY, after_loss=True)) as plan,
        ThreadPoolExecutor() as pool,
    ):
        edit = pool.submit(bystander)
        eventually(lambda: plan.failed)
        ready = sweep.server.get("/readyz")
        assert (ready.status, json.loads(ready.body)["status"]) == (503, "recovering")
        assert sweep.server.get("/healthz").status == 200
        members[0].send(type="patch", view={"camera": sweep.errands.view()["camera"]})
        plan.kind = 0
        edit.result()
    for member in members:
        seq = member.until(lambda message: message["type"] == "edit")["seq"]
        frame = member.until(lambda each, seq=seq: each.get("final") and each["seq"] == seq)
        assert not list(differences(frame["picture"], sweep.usual["warm"][1]["picture"]))
    sweep.wait_until_ready()
    assert {"device.lost", "device.failed", "device.replaced"} <= set(sweep.server.events())
