"""One visitor on a real WebSocket, who behaves as the web viewer does."""

import asyncio
import contextlib
import json
import math
import random
import struct
import time

from record import Drag, Frame, Record
from shaper import sleep_until
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

MOVES_PER_S = 60
# As in clients/web/client/session.ts.
GAP_PER_UNANSWERED_S = 0.004
UNANSWERED_LIMIT = 16


class Refused(RuntimeError):
    """The server sent an error, or closed the connection."""


class Busy(Refused):
    def __init__(self, reply):
        super().__init__(f"busy: {reply['message']}")
        self.retry_s = reply["retryAfterMs"] / 1e3


class Orbit:
    """A camera path that starts at a given camera, and that no other seed shares."""

    def __init__(self, camera, seed):
        dice = random.Random(seed)
        self.camera = {key: camera[key] for key in ("target", "fov")}
        x, y, z = (p - t for p, t in zip(camera["position"], camera["target"], strict=True))
        self.radius, self.azimuth = math.hypot(x, y, z), math.atan2(x, z)
        self.elevation = math.atan2(y, math.hypot(x, z))
        self.turn_per_s = dice.choice((-1, 1)) * math.radians(dice.uniform(30, 90))
        self.sway, self.sway_per_s = math.radians(dice.uniform(3, 12)), dice.uniform(-2, 2)

    def at(self, time_s):
        azimuth = self.azimuth + self.turn_per_s * time_s
        elevation = self.elevation + self.sway * math.sin(self.sway_per_s * time_s)
        level = math.cos(elevation)
        way = (level * math.sin(azimuth), math.sin(elevation), level * math.cos(azimuth))
        position = [t + self.radius * w for t, w in zip(self.camera["target"], way, strict=True)]
        return self.camera | {"position": position}


class Visitor:
    """`keeps` stores the pictures. `decodes` also draws each before timing it."""

    def __init__(self, seed=0, keeps=False, decodes=False):
        self.seed, self.keeps, self.decodes = seed, keeps or decodes, decodes
        self.record = Record()
        self.view, self.orbit, self.path_s = {}, None, 0
        self.last_id = self.answered_id = self.message_count = 0
        self.waited_for_load = False
        self.screen = self.failure = None
        self.news = asyncio.Event()

    @contextlib.asynccontextmanager
    async def visiting(self, port, size, view=None):
        """Enters once the first picture is here."""
        self.arrival_s, self.view = time.monotonic(), dict(view or {})
        url = f"ws://127.0.0.1:{port}/v1/stream"
        unlimited = {"max_size": None, "open_timeout": None, "ping_interval": None}
        async with connect(
            url, proxy=None, compression=None, close_timeout=1, **unlimited
        ) as self.socket:
            reading = asyncio.create_task(self.read())
            try:
                await self.ask(type="open", stream={"regions": True}, **self.opening(size))
                await self.shown()
                yield self
            finally:
                reading.cancel()

    def opening(self, size):
        return {"view": self.view, "size": size}

    async def read(self):
        try:
            while True:
                message = await self.socket.recv()
                self.message_count += 1
                if isinstance(message, str):
                    self.take_reply(json.loads(message))
                else:
                    await self.take_frame(message)
                self.news.set()
        except ConnectionClosed as cause:
            self.failure = Refused(f"closed: {cause}")
        except Exception as cause:
            self.failure = cause
        self.news.set()

    def take_reply(self, reply):
        if reply["type"] == "error" and reply["code"] == "busy":
            raise Busy(reply)
        if reply["type"] == "error":
            raise Refused(f"{reply['code']}: {reply['message']}")
        if reply["type"] == "progress":
            self.waited_for_load = True
        if reply["type"] == "opened":
            self.scene, self.orbit = reply["scene"], Orbit(reply["camera"], self.seed)
        if reply["type"] in ("opened", "applied"):
            self.answered_id = reply["id"]

    async def take_frame(self, message):
        end = 4 + struct.unpack_from("<I", message)[0]
        payload = message[end:] if self.keeps else None
        frame = Frame(time.monotonic(), json.loads(message[4:end]), len(message), payload)
        if self.decodes:
            self.screen = await asyncio.to_thread(frame.draw, self.screen)
            frame.time_s = time.monotonic()
        self.record.frames.append(frame)
        await self.socket.send(json.dumps({"type": "ack", "frame": frame.header["frame"]}))

    async def ask(self, **request):
        self.last_id += 1
        self.record.sent_s[self.last_id] = time.monotonic()
        # The reader finds out why, and `shown` reports it.
        with contextlib.suppress(ConnectionClosed):
            await self.socket.send(json.dumps(request | {"id": self.last_id}))

    async def patch(self, **fields):
        self.view |= fields
        await self.ask(type="patch", view=fields)

    async def shown(self, final=False):
        """Waits for a frame of the last request."""
        return await self.frame_where(lambda h: h["patch"] == self.last_id and h["final"] >= final)

    async def frame_where(self, wanted):
        frames = self.record.frames
        while not self.failure:
            if frames and wanted(frames[-1].header):
                return frames[-1]
            self.news.clear()
            await self.news.wait()
        raise self.failure

    async def look(self, duration_s):
        """Waits for the final frame, but no longer than this."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.shown(final=True), duration_s)

    def may_send(self):
        unanswered = self.last_id - self.answered_id
        gap_s = time.monotonic() - self.record.sent_s[self.last_id]
        return unanswered < UNANSWERED_LIMIT and gap_s >= GAP_PER_UNANSWERED_S * unanswered

    async def drag(self, duration_s, **closing_edit):
        """Moves at a screen's rate, and makes the closing edit as it lets go."""
        drag = Drag(time.monotonic())
        count = round(duration_s * MOVES_PER_S)
        for step in range(1, count + 1):
            due_s = drag.start_s + step / MOVES_PER_S
            await sleep_until(due_s)
            self.record.lateness_s.append(time.monotonic() - due_s)
            self.path_s += 1 / MOVES_PER_S
            drag.moves.append((time.monotonic(), self.last_id + 1))
            if step == count or self.may_send():
                await self.patch(camera=self.orbit.at(self.path_s))
        drag.end_s = time.monotonic()
        if closing_edit:
            await self.patch(**closing_edit)
        drag.last_patch, drag.view = self.last_id, dict(self.view)
        self.record.drags.append(drag)
        return drag
