"""Clients that do what the internet does, each from an address of its own, behind a proxy."""

import asyncio
import collections
import contextlib
import json
import random
import socket
import struct
import time

from calls import picture_file, still_path
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

SIZE = [16, 16]
REFUSALS = {"busy", "limit"}
NONSENSE = [
    "",
    "null",
    "{",
    "[" * 5000,
    '{"type": "patch", "view": {"camera": {"position": [1e999, 0, 0]}}}',
    '{"type": "patch", "view": {"scene": "../secret"}}',
    '{"type": "resize", "size": [100000, 100000]}',
    '{"type": "ack", "frame": 123456}',
    '{"type": "token", "token": "a.b.c"}',
    '{"type": "open", "size": [8, 8], "room": {"id": "0", "key": "0", "name": "x"}}',
    b"\x00\xff" * 100,
    " " * 300_000,
]


class Refused(Exception):
    """As a server may do to anyone."""


def camera(rng):
    return {"camera": {"position": [rng.uniform(-2, 2), rng.uniform(0.2, 2), 3]}}


def vanish(transport):
    """With a reset, and no goodbye."""
    with contextlib.suppress(OSError):
        linger = struct.pack("ii", 1, 0)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
    transport.abort()


class Stranger:
    """Each method of ACTS is one visit, which lasts `pause_s` on average."""

    def __init__(self, server, number, pause_s):
        self.server, self.pause_s = server, pause_s
        self.address = f"198.18.{number // 256}.{number % 256}"
        self.rng = random.Random(number)
        self.room = None

    def token(self, lifetime_s=600):
        return self.server.token(exp=time.time() + lifetime_s, scenes=["*"], role="designer")

    async def pause(self, share=1):
        await asyncio.sleep(self.rng.uniform(0, 2 * self.pause_s * share))

    # ---- On a WebSocket ----

    @contextlib.asynccontextmanager
    async def stream(self):
        headers = {"X-Forwarded-For": self.address}
        options = {"proxy": None, "ping_interval": None, "open_timeout": None, "max_queue": None}
        connection = await connect(self.server.stream_url, additional_headers=headers, **options)
        try:
            yield connection
        finally:
            vanish(connection.transport)

    async def ask(self, connection, **request):
        await connection.send(json.dumps(request))
        while True:
            message = await connection.recv()
            if isinstance(message, bytes):
                header = json.loads(message[4 : 4 + struct.unpack_from("<I", message)[0]])
                await connection.send(json.dumps({"type": "ack", "frame": header["frame"]}))
            elif (reply := json.loads(message))["type"] == "error":
                assert reply["code"] in REFUSALS, reply
                raise Refused(reply["message"])
            elif reply["type"] in {"opened", "applied", "picked", "done", "renewed"}:
                return reply

    async def open(self, connection, lifetime_s=600, **fields):
        token = self.token(lifetime_s)
        await self.ask(connection, type="open", size=SIZE, token=token, **fields)

    async def edit(self):
        async with self.stream() as connection:
            await self.open(connection)
            await self.ask(connection, type="patch", view=camera(self.rng))
            await self.pause(0.5)
            await self.ask(connection, type="token", token=self.token())
            await self.ask(connection, type="patch", view={"background": self.color()})
            await self.pause(0.5)
            await connection.close()

    async def vanish_in_mid_edit(self):
        async with self.stream() as connection:
            await self.open(connection)
            await self.pause()
            await connection.send(json.dumps({"type": "patch", "view": camera(self.rng)}))
            await asyncio.sleep(self.rng.uniform(0, 0.01))

    async def stall(self):
        """Asks for more than the buffers hold, and reads none of it."""
        async with self.stream() as connection:
            await self.open(connection)
            connection.transport.pause_reading()
            with contextlib.suppress(ConnectionClosed, TimeoutError):
                async with asyncio.timeout(self.pause_s):
                    for _ in range(self.rng.choice([1, 1, 1, 900])):
                        await connection.send(json.dumps({"type": "patch", "x" * 300: 0}))
            await self.pause()

    async def outstay_the_token(self):
        async with self.stream() as connection:
            request = {"type": "open", "size": SIZE, "token": self.token(lifetime_s=2)}
            await connection.send(json.dumps(request))
            await self.pause()

    async def never_open(self):
        async with self.stream():
            await self.pause()

    async def send_nonsense(self):
        async with self.stream() as connection:
            if self.rng.random() < 0.5:
                await self.open(connection, stream={"paused": True})
            # Writing fails with a RuntimeError once the server has closed.
            with contextlib.suppress(ConnectionClosed, RuntimeError):
                for message in self.rng.sample(NONSENSE, 4):
                    await connection.send(message)
                await self.pause()
                connection.transport.write(self.rng.randbytes(200))
                await asyncio.sleep(0.05)

    async def meet(self):
        """Two in a room, which is deleted under them."""
        made = json.loads(await self.fetch("POST", "/v1/rooms", b"{}"))
        room = {"id": made["id"], "key": made["key"], "name": "Ada"}
        try:
            async with self.stream() as one, self.stream() as other:
                for member in (one, other):
                    await self.open(member, room=room)
                await self.ask(one, type="patch", view=camera(self.rng))
                await self.ask(other, type="snapshot", name="Now")
                await self.pause()
                await self.delete_room(made["id"])
        except Refused:
            await self.delete_room(made["id"])
            raise

    async def delete_room(self, name):
        await self.fetch("DELETE", f"/v1/rooms/{name}", token=self.server.token(role="operator"))

    # ---- Over HTTP ----

    @contextlib.asynccontextmanager
    async def call(self, method=None, path=None, length=0, token=None):
        reader, writer = await asyncio.open_connection("127.0.0.1", self.server.port)
        head = f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        head += f"X-Forwarded-For: {self.address}\r\nContent-Length: {length}\r\n"
        if method:
            writer.write(f"{head}Authorization: Bearer {token or self.token()}\r\n\r\n".encode())
        try:
            yield reader, writer
        finally:
            vanish(writer.transport)

    async def fetch(self, method, path, body=b"", token=None, wanted=(200, 204)):
        async with self.call(method, path, len(body), token) as (reader, writer):
            writer.write(body)
            head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
        status = int(head.split()[1])
        if status in (413, 503):
            raise Refused(json.loads(answer)["message"])
        assert status in wanted, (path, status, answer)
        return answer

    def color(self):
        return f"#{self.rng.randrange(1 << 24):06x}"

    def still(self):
        return still_path(camera(self.rng), "jpg", "16x16")

    async def share(self):
        picture = json.loads(await self.fetch("POST", "/v1/uploads", picture_file(self.color())))
        view = {"view": {"background": self.color()}}
        link = json.loads(await self.fetch("POST", "/v1/links", json.dumps(view).encode()))
        assert picture["image"] and await self.fetch("GET", f"/v1/links/{link['id']}")
        await self.fetch("GET", self.still())
        await self.stay_silent()

    async def leave_a_still(self):
        async with self.call("GET", self.still()):
            await asyncio.sleep(self.rng.uniform(0, 0.02))
        await self.stay_silent()

    async def forge(self):
        await self.fetch("GET", self.still(), token=self.token()[:-8] + "A" * 8, wanted=[401])
        await self.stay_silent()

    async def stall_in_an_upload(self):
        async with self.call("POST", "/v1/uploads", 2 << 20) as (_, writer):
            writer.write(bytes(self.rng.choice([100, 600_000])))
            await self.pause()

    async def send_noise(self):
        start = self.rng.choice([b"", b"GET / HTTP/1.1\r\n", b"GET /" + b"a" * 40_000])
        async with self.call() as (_, writer):
            writer.write(start + self.rng.randbytes(self.rng.randrange(300)))
            await self.pause()

    async def stay_silent(self):
        async with self.call():
            await self.pause()


ACTS = [
    Stranger.edit,
    Stranger.vanish_in_mid_edit,
    Stranger.stall,
    Stranger.outstay_the_token,
    Stranger.never_open,
    Stranger.send_nonsense,
    Stranger.meet,
    Stranger.share,
    Stranger.leave_a_still,
    Stranger.forge,
    Stranger.stall_in_an_upload,
    Stranger.send_noise,
]


class Crowd:
    def __init__(self, server, count, pause_s, patience_s):
        self.strangers = [Stranger(server, number, pause_s) for number in range(count)]
        self.patience_s = patience_s
        self.visits, self.refusals = collections.Counter(), collections.Counter()
        self.surprises = []

    async def visit(self, stranger, act):
        try:
            await asyncio.wait_for(act(stranger), self.patience_s + 4 * stranger.pause_s)
            self.visits[act.__name__] += 1
        except Refused as refusal:
            self.refusals[str(refusal)] += 1
            await stranger.pause()
        except Exception as error:
            self.surprises.append(f"{act.__name__}: {error!r}")
            await stranger.pause()

    async def keep_visiting(self, number, stranger, is_over):
        await stranger.pause(0.5)
        await self.visit(stranger, ACTS[number % len(ACTS)])
        while not is_over():
            await self.visit(stranger, stranger.rng.choice(ACTS))

    async def run(self, is_over):
        await asyncio.gather(
            *(self.keep_visiting(*each, is_over) for each in enumerate(self.strangers))
        )
