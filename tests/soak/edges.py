"""Goes just past the limits of docs/limits.md that cost too much for tests/run, at their defaults.

Each test has its own server, under the kernel's limits on memory and processor time.
"""

import contextlib
import io
import itertools
import json
import os
import re
import resource
import selectors
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest
from calls import expect_error, picture_file, send, still_path
from harness import ENDLESS, PATIENCE_S, UPGRADE
from rooms import DESIGNER, REMOTE, Member, Room, model
from scaling import work_s
from test_limits import (
    MIB,
    answer_on,
    behind_proxy,
    dial,
    eventually,
    gltf,
    head,
    operator,
    stall_uploads,
    upload,
    visitor,
)

# The memory is all that is mapped for writing, so each thread's stack counts whole.
MEMORY_CAP_BYTES, CPU_CAP_S = 1024 * MIB, 30


def status_bytes(pid, field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def cap(pid, memory_bytes=MEMORY_CAP_BYTES):
    """Beyond what it has used so far."""
    for kind, most in (
        (resource.RLIMIT_DATA, status_bytes(pid, "VmData") + memory_bytes),
        (resource.RLIMIT_CPU, int(work_s(pid)) + CPU_CAP_S),
    ):
        resource.prlimit(pid, kind, (most, resource.RLIM_INFINITY))


@pytest.fixture
def server(binary, tmp_path, request):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    (tmp_path / "models").mkdir()
    for name in "first", "second":
        (tmp_path / f"models/{name}.gltf").write_bytes(model([name]))
    options = getattr(request, "param", {})
    with behind_proxy(binary, tmp_path / "models", tmp_path / "data", **options) as running:
        pid = running.process.pid
        before_bytes, before_s = status_bytes(pid, "VmRSS"), work_s(pid)
        cap(pid)
        yield running
        growth_mib = (status_bytes(pid, "VmHWM") - before_bytes) / MIB
        print(f" {growth_mib:.0f} MiB, {work_s(pid) - before_s:.1f} s", end="")
        assert running.get("/healthz").status == 200


@pytest.fixture
def stack(server):
    with contextlib.ExitStack() as closing:
        yield closing


def put(server, path, body):
    response = send(server, "PUT", f"/v1/{path}", body, operator(server))
    assert response.status == 200, response.body


@pytest.mark.parametrize("server", [{"still-memory": 1, "samples": 1}], indirect=True)
def test_stills_that_are_being_downloaded(server):
    def path(fov):
        return still_path({"scene": "first", "camera": {"fov": fov}}, "exr", size="1024x1024")

    with contextlib.ExitStack() as stack:
        stalled = dial(stack, server, head("GET", path(20), operator(server)))
        assert stalled.recv(12) == b"HTTP/1.1 200"
        response = send(server, "GET", path(21), None, operator(server))
        expect_error(response, 503, "over 4 MiB of stills")
    eventually(lambda: send(server, "GET", path(21), None, operator(server)).status == 200)


# ---- Crowds ----


def crowd(server, count, address_count, token_count):
    """Headers for one caller more than `count`."""
    for number in range(count + 1):
        yield visitor(server, f"192.0.2.{number % address_count}", sub=str(number % token_count))


def only_answer(connections):
    with selectors.DefaultSelector() as selector:
        for connection in connections:
            selector.register(connection, selectors.EVENT_READ)
        assert selector.select(PATIENCE_S)
        time.sleep(1)
        ((answered, _),) = selector.select(0)
    return answer_on(answered.fileobj)


@pytest.mark.parametrize(
    ("count", "address_count", "token_count", "cause"),
    [
        (1024, 1, 8, "one address may have 1024"),
        (2048, 8, 1, "one token may have 2048"),
        (4096, 8, 8, "4096"),
    ],
    ids=["address", "token", "server"],
)
class TestOneCallerTooMany:
    def test_for_a_render(self, server, stack, count, address_count, token_count, cause):
        cap(server.process.pid, 3 * MEMORY_CAP_BYTES)  # for the stacks of 256 loading threads
        waiting = [
            dial(stack, server, head("GET", still_path(ENDLESS, size="8x8"), headers))
            for headers in crowd(server, count, address_count, token_count)
        ]
        expect_error(only_answer(waiting), 503, cause)

    def test_for_a_scene(self, server, stack, count, address_count, token_count, cause):
        pid = server.process.pid
        cap(pid, 3 * MEMORY_CAP_BYTES)
        reader = int(subprocess.check_output(["pgrep", "--parent", str(pid)]))
        os.kill(reader, signal.SIGSTOP)
        stack.callback(os.kill, reader, signal.SIGCONT)
        waiting = [
            dial(stack, server, head("GET", "/v1/scenes/second", headers))
            for headers in crowd(server, count, address_count, token_count)
        ]
        expect_error(only_answer(waiting), 503, cause)

    def test_for_a_session(self, server, stack, count, address_count, token_count, cause):
        cap(server.process.pid, 5 * MEMORY_CAP_BYTES)  # and of 512 workers
        message = b'{"type": "open", "size": [8, 8], "stream": {"paused": true}}'
        replies = []
        for headers in crowd(server, count, address_count, token_count):
            session = dial(stack, server, head("GET", "/v1/stream", headers | UPGRADE))
            heard = session.recv(4096)
            session.sendall(bytes([0x81, 0x80 | len(message), 0, 0, 0, 0]) + message)
            while not (reply := re.search(rb'"type":"(opened|error)"', heard)):
                heard += (more := session.recv(4096))
                assert more, heard
            replies.append(reply[1])
        assert replies == [b"opened"] * count + [b"error"]
        assert cause.encode() in heard


@pytest.mark.parametrize("server", [{"sessions": 16}], indirect=True, ids=["few sessions"])
def test_connections_of_an_address_and_of_the_server(server, stack):
    def ask(source):
        held.append(dial(stack, server, head("GET", "/healthz"), source))
        return answer_on(held[-1])

    held = []
    assert all(ask("127.0.0.2").status == 200 for _ in range(4096))
    expect_error(ask("127.0.0.2"), 503, "4096 connections")
    held.pop().close()
    assert all(ask(f"127.0.0.{3 + number % 4}").status == 200 for number in range(16_385 - 4096))
    assert held[0].recv(1) == b""
    held[1].sendall(head("GET", "/healthz"))
    assert answer_on(held[1]).status == 200


def test_a_silent_socket_is_pinged_and_then_closed(server, stack):
    client = stack.enter_context(server.upgraded_socket())
    message = json.dumps(
        {"type": "open", "size": [8, 8], "stream": {"paused": True}}
        | {"token": server.token(scenes=["*"])}
    ).encode()
    client.sendall(bytes([0x81, 0xFE, *len(message).to_bytes(2), 0, 0, 0, 0]) + message)
    start_s = time.monotonic()
    while client.recv(4096)[0] != 0x89:
        pass
    assert 19 < (ping_s := time.monotonic() - start_s) < 27
    with contextlib.suppress(ConnectionError):
        while client.recv(4096):
            pass
    assert 34 < time.monotonic() - start_s - ping_s < 38


# ---- Bodies ----


def test_bodies_in_memory(server, stack):
    """A buffer grows by doubling, so it is at least half full."""
    body = b"{}".rjust(256 << 10)
    for count in range(1, 1100):
        headers = visitor(server, f"192.0.2.{count % 8}") | {"Content-Length": len(body)}
        dial(stack, server, head("POST", "/v1/still.json", headers) + body[:-1])
        response = send(server, "POST", "/v1/still.json", body, visitor(server, "198.51.100.1"))
        if response.status != 200:
            break
    expect_error(response, 503, "256 MiB of bodies arriving")
    assert 128 * MIB <= count * len(body) <= 257 * MIB


def test_bodies_on_disk(server, stack):
    def sizes():
        return [path.stat().st_size for path in server.scratch.glob("*/upload")]

    for number in range(11):
        stall_uploads(stack, server, f"192.0.2.{number}", 3, 31 * MIB)
    eventually(lambda: len(sizes()) == 33 and min(sizes()) > 30.4 * MIB)
    time.sleep(1)
    free_bytes = 1024 * MIB - sum(sizes())
    buffered_bytes = 33 * 4096  # which have yet to reach their files
    fitting = picture_file().ljust(free_bytes - buffered_bytes)
    assert upload(server, "198.51.100.1", fitting).status == 200
    refused = upload(server, "198.51.100.1", picture_file().ljust(free_bytes + 1))
    expect_error(refused, 503, "1024 MiB of uploads arriving")


# ---- Files ----

LONG_LISTS = "nodes meshes accessors bufferViews buffers scenes cameras skins animations"


@pytest.mark.parametrize("key", LONG_LISTS.split())
def test_a_models_list(server, key):
    document = gltf(**{key: [{}] * 4_194_305})
    response = send(server, "PUT", "/v1/scenes/long", document, operator(server))
    expect_error(response, 413, "has 4194305 items; the limit is 4194304")


@pytest.mark.parametrize(("used", "listed"), [(8193, 1), (1, 8193)])
def test_the_materials_of_an_obj(server, used, listed):
    faces = "".join(f"usemtl {number}\nf 1 2 3\n" for number in range(used))
    names = "".join(f"newmtl {number}\n" for number in range(listed))
    files = {"a.obj": "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\n" + faces, "a.mtl": names}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        for name, contents in files.items():
            zipped.writestr(name, contents)
    response = send(server, "PUT", "/v1/scenes/many", file.getvalue(), operator(server))
    expect_error(response, 413, "more materials than an OBJ's limit of 8192")


def test_the_names_of_a_models_files(server, tmp_path):
    """Each mesh spells the path of one file in its own way, in 3,000 bytes and more."""
    document = json.loads(model(["m"] * (count := 64 * MIB // 3000)))
    (view,), (accessor,) = document["bufferViews"], document["accessors"]
    document["bufferViews"] = [view | {"buffer": number} for number in range(count)]
    document["accessors"] = [accessor | {"bufferView": number} for number in range(count)]
    document["buffers"] = []
    for number, mesh in enumerate(document["meshes"]):
        mesh["primitives"][0]["attributes"]["POSITION"] = number
        steps = f"{number:016b}".replace("0", "./").replace("1", ".//")
        document["buffers"].append({"byteLength": 36, "uri": steps.ljust(3000, "/") + "a.bin"})
    (tmp_path / "models/a.bin").write_bytes(bytes(36))
    (tmp_path / "long.gltf").write_text(json.dumps(document))
    (tmp_path / "long.gltf").rename(tmp_path / "models/long.gltf")
    eventually(lambda: b'"long"' in server.get("/v1/scenes", operator(server)).body)
    # A fault in a given file is the server's own.
    expect_error(server.get("/v1/scenes/long", operator(server)), 500, "limit of 64 MiB")


def test_what_a_model_decodes_to(server):
    """Its vertices are zeros, which the file need not hold. A vast count shows what each costs."""

    def refusal_mib(count):
        document = json.loads(model(["m"]))
        document["accessors"] = [{"componentType": 5126, "count": count, "type": "VEC3"}]
        response = send(server, "PUT", "/v1/scenes/zeros", document, operator(server))
        expect_error(response, 413, "decoding would take")
        return [int(each) for each in re.findall(rb"(\d+) MiB", response.body)]

    vast_mib, limit_mib = refusal_mib(vast := 900_000_000)
    assert refusal_mib(vast // 3 * (limit_mib + 1) // vast_mib * 3) == [513, 512]


def zip_of_zeros(size_bytes, unpacked_bytes):
    """With a model, and a file of padding that gives the ZIP its size."""
    padding = bytes(size_bytes - unpacked_bytes // 1000 - 4096)
    count = unpacked_bytes - 3 * 4096 - len(padding) - len(model())
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        with zipped.open("zeros.bin", "w", force_zip64=True) as zeros:
            for done in range(0, count, MIB):
                zeros.write(bytes(min(MIB, count - done)))
        zipped.writestr("padding.bin", padding, zipfile.ZIP_STORED)
        zipped.writestr("a.gltf", model())
    with zipfile.ZipFile(file, "a") as zipped:
        zipped.comment = bytes(min(size_bytes - len(file.getvalue()), 0xFFFF))
    return file.getvalue()


def test_what_a_zip_unpacks_to(server):
    def refusal(*sizes):
        return send(server, "PUT", "/v1/scenes/past", zip_of_zeros(*sizes), operator(server))

    limit_bytes = 64 * MIB + 64 * 100_000
    put(server, "scenes/full", zip_of_zeros(100_000, limit_bytes))
    expect_error(refusal(100_000, limit_bytes + 1), 413, "the limit is 70 MiB")
    expect_error(refusal(65 * MIB, 4096 * MIB + 1), 413, "the limit is 4096 MiB")


def test_the_entries_of_a_folder(binary, tmp_path):
    """A thousand links lead to one folder of 999 files."""
    for name in "given", "files":
        (tmp_path / name).mkdir()
    for number in range(999):
        (tmp_path / f"files/{number}").touch()
    for number in range(1000):
        (tmp_path / f"given/{number}").symlink_to("../files")
    limits = f"--data={2 * MEMORY_CAP_BYTES}", f"--cpu={CPU_CAP_S}"
    command = "prlimit", *limits, binary, "serve", "--listen", "127.0.0.1:0", tmp_path / "given"
    process = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
    assert process.returncode == 1 and "more than 1000000 entries" in process.stderr


# ---- Views ----


def export(server, view):
    return send(server, "POST", "/v1/export.glb", {"view": view}, operator(server))


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        ({"nodes": {"M": {"materials": {"m": {"ior": 2}}}}}, "nodes' overrides"),
        ({"materials": {"m": {"baseColorTexture": {"image": "dot", "size": 1}}}}, "with a size"),
    ],
    ids=["nodes", "sizes"],
)
def test_the_materials_that_a_view_makes(server, view, cause):
    put(server, "images/dot", picture_file())
    for name, count in ("full", 16_384), ("past", 16_385):
        put(server, f"scenes/{name}", model(["m"] * count))
    assert export(server, view | {"scene": "full"}).status == 200
    refused = export(server, view | {"scene": "past"})
    expect_error(refused, 413, f"{cause} make more than 16384 materials")


# ---- Rooms ----


@pytest.fixture(params=[1, 4], ids=["visitor", "operator"])
def allowance(request):
    return request.param


@pytest.fixture
def member(server, stack, allowance):
    headers = operator(server) if allowance > 1 else DESIGNER | REMOTE
    joined = stack.enter_context(Room(server, headers=headers)).join()
    joined.is_strict = False
    return joined


def long_names(batch, count, entry=None):
    return {f"{batch}-{number}-".ljust(1000, "0"): entry for number in range(count)}


def expect_filled(member, key, reply, limit_kib, copies=1):
    assert reply["code"] == "limit" and f"at most {limit_kib} KiB" in reply["message"]
    size_kib = copies * len(json.dumps(member.caught_up().state[key], separators=(",", ":"))) / 1024
    assert size_kib == pytest.approx(limit_kib, rel=0.03)


@pytest.mark.parametrize(("kind", "field"), [("snapshot", "name"), ("note", "text")])
def test_the_bytes_of_snapshots_and_notes(member, allowance, kind, field):
    member.patch({"lights": long_names(0, 10, {})})
    while (reply := member.ask(kind, **{field: "x"}))["type"] == "done":
        pass
    expect_filled(member, f"{kind}s", reply, 1024 * allowance, copies=2)  # as asked for, and pinned


def test_the_bytes_that_are_set_aside(server, stack, allowance):
    for batch in range(50 * allowance):
        put(server, f"scenes/{batch}", model(long_names(batch, 10)))
    headers = operator(server) if allowance > 1 else DESIGNER | REMOTE
    member = Member(room := Room(server, {"scene": "0"}, headers))
    member.socket = stack.enter_context(server.connect(additional_headers=headers)).socket
    member.is_strict = False
    seat = {"id": room.id, "key": room.key("owner"), "name": "Ada"}
    member.ask("open", size=[8, 8], stream={"paused": True}, room=seat)
    for batch in itertools.count():
        member.patch({"nodes": long_names(batch, 10, {"visible": False})})
        if (reply := member.ask("patch", view={"scene": str(batch + 1)}))["type"] == "error":
            break
    expect_filled(member, "setAside", reply, 512 * allowance)


def test_the_bytes_of_undo_steps(member, allowance):
    """Each step holds 50 KB of names twice, for before and after. The newest is not counted."""
    for number in range(1, 8 * allowance):
        member.patch({"lights": long_names(0, 50, {"intensity": number})})
    assert member.caught_up().you["undo"] == 5 * allowance + 1


@pytest.mark.parametrize("server", [{"samples": 1}], indirect=True, ids=["one sample"])
def test_the_page_of_notes(server, stack):
    """All notes show one grainy picture, which is rendered once."""
    texels = b"".join(bytes([128, *os.urandom(2), 128]) for _ in range(2048 * 1024))
    put(
        server,
        "environments/grain",
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1024 +X 2048\n" + texels,
    )
    view = {"environment": {"map": "grain"}, "background": "environment", "camera": {"fov": 100}}
    room = stack.enter_context(
        Room(server, view | {"render": {"denoise": False}}, operator(server))
    )
    member = room.join()
    member.is_strict = False

    def page_after(count):
        for _ in range(count):
            member.do("note", text="x", aspect=1)
        return server.get(room.path + "/notes.html", operator(server))

    first_bytes = len(page_after(1).body)
    note_bytes = len(page_after(1).body) - first_bytes
    full = page_after((128 * MIB - first_bytes) // note_bytes - 1)
    assert full.status == 200 and len(full.body) > 128 * MIB - note_bytes
    expect_error(page_after(1), 413, "128 MiB")
