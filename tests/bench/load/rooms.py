"""A room: one member presents and edits, and the others follow."""

import asyncio
import bisect
import functools
import math
import time

from crowds import DEVICE_SECONDS, main_material, warm_up
from processes import gather, run
from report import show, show_least, show_times, without_refusals
from serving import serving, total
from shaper import sleep_until
from visitor import MOVES_PER_S, Visitor

COLORS = "#aa3311", "#11aa33", "#3311aa", "#aaaa11"
SMALLEST = 0.4  # of the presenter's height
WORK = {
    "seconds of the device": DEVICE_SECONDS,
    "paths traced": "pathcast_paths_total",
    "pictures developed": "pathcast_developed_total",
    "payloads encoded": "pathcast_encoded_total",
    "frames sent": "pathcast_frames_total",
    "seconds of the processor": "process_cpu_seconds_total",
}
LAST_EDIT = {"display": {"toneMap": "agx"}}


class Member(Visitor):
    """The first presents. No two have the same size, and all have the same aspect to a pixel."""

    def __init__(self, room, count, seed, keeps):
        super().__init__(seed, keeps)
        self.scale = 1 - (1 - SMALLEST) * seed / count
        key = room["follow" if seed else "key"]
        self.room = {"id": room["id"], "key": key, "name": f"Member {seed}"}
        self.last_seq = math.inf

    def opening(self, size):
        return {"room": self.room, "size": [round(side * self.scale) for side in size]}

    def take_reply(self, reply):
        super().take_reply(reply)
        if reply["type"] == "applied":
            self.record.seqs[reply["id"]] = reply["seq"]
        if reply["type"] == "edit" and reply["patch"] == LAST_EDIT:
            self.last_seq = reply["seq"]

    async def see_it_out(self):
        await self.frame_where(lambda header: header["seq"] >= self.last_seq and header["final"])


async def take_part(options, material, member, start_s):
    if member.seed == 0:
        await sleep_until(start_s + 0.25)  # until the first metrics have been read
        await member.drag(3 * options.time_scale)
        await member.shown(final=True)
        for step in range(round(MOVES_PER_S * options.time_scale)):
            await member.patch(display={"exposure": (step + 1) / 100})
            await asyncio.sleep(1 / MOVES_PER_S)
        await member.shown(final=True)
        for color in COLORS:
            await member.patch(materials={material: {"baseColor": color}})
            await member.shown(final=True)
        await member.patch(**LAST_EDIT)
    await member.see_it_out()


def waits_s(presenter, record, ids):
    """From each edit to the first frame that shows it or a later one."""
    for patch in ids:
        seq = presenter.seqs[patch]
        index = bisect.bisect_left(record.frames, seq, key=lambda frame: frame.header["seq"])
        yield record.frames[index].time_s - presenter.sent_s[patch]


def play(options, count):
    """The members' records, and the server's work."""
    with serving(options, "--prerender", 0) as server:
        scene = run(options, warm_up(options, server)).scene
        room = server.post("/v1/rooms", {})
        room["follow"] = server.post(f"/v1/rooms/{room['id']}/invitations", {"role": "viewer"})[
            "key"
        ]
        act = functools.partial(take_part, options, main_material(server, scene))
        kind = functools.partial(Member, room, count)
        before = asyncio.to_thread(server.metrics)
        outcomes, before = gather(options, server.port, count, act, [0], before, kind)
        after = server.metrics()
    work = {name: total(after, metric) - total(before, metric) for name, metric in WORK.items()}
    return without_refusals(outcomes), work


def decoding_s(frame):
    start_s = time.monotonic()
    frame.draw(None)
    return time.monotonic() - start_s


def room(options):
    """Followers of one aspect and many sizes, against a presenter alone."""
    _, alone = play(options, 1)
    records, work = play(options, options.followers)
    presenter = records[0]
    (drag,), ids = presenter.drags, sorted(presenter.seqs)
    kinds = {
        "a camera move": [patch for patch in ids if patch <= drag.last_patch],
        "a step of exposure": [p for p in ids[: -len(COLORS) - 1] if p > drag.last_patch],
        "a new colour": ids[-len(COLORS) - 1 : -1],
        "any edit": ids,
    }
    show("members", len(records))
    for name, some in kinds.items():
        waits = [wait_s for record in records for wait_s in waits_s(presenter, record, some)]
        show_times(f"{name} to a member's frame", waits)
    show_times("decoding a frame of the largest size", list(map(decoding_s, presenter.frames)))
    moving = [
        [frame for frame in record.frames if drag.start_s < frame.time_s < drag.end_s]
        for record in records
    ]
    show_least(
        "new views a second in the drag",
        [len({f.header["seq"] for f in each}) / (drag.end_s - drag.start_s) for each in moving],
    )
    for name, amount in work.items():
        show(name, f"{amount / alone[name]:.2f} times one's ({amount:.6g} and {alone[name]:.6g})")
    show_times("the generator's own lateness", presenter.lateness_s)
