"""Keeps a server on loopback under a crowd of bad clients, and judges how it bears up.

tests/soak/run [--minutes 20] [--clients 200]
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from crowd import ACTS, Crowd, camera
from harness import PATIENCE_S, Server
from rooms import model

# Small, so that the caches are full within the first quarter, and all later growth is a leak.
OPTIONS = ["--samples", 2, "--picture-memory", 1, "--still-memory", 1, "--prerender", 0]
OPTIONS += ["--proxy", "127.0.0.1", "--request-timeout", 20, "--rooms-per-address", 0]
MEMORY_GROWTH, DESCRIPTOR_GROWTH, LONGEST_WAIT_S = 0.03, 0.1, 5


@dataclass
class Usage:
    memory_mib: float
    descriptors: int
    threads: int

    @classmethod
    def of(cls, server):
        folder = Path(f"/proc/{server.process.pid}")
        status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
        memory_kib = sum(int(status[key].split()[0]) for key in ("RssAnon", "RssShmem", "VmSwap"))
        return cls(memory_kib / 1024, len(os.listdir(folder / "fd")), int(status["Threads"]))


@dataclass
class Outcome:
    crowd: Crowd
    waits_s: list  # of the good client, from each edit to its first frame
    usages: list  # one for each of those
    before: Usage
    after: Usage
    log: str


class Regular:
    """A client that edits, waits for its frame, and renews its token in time."""

    def __init__(self, server, client):
        self.server, self.client, self.rng = server, client, random.Random(0)
        opened = client.ask(type="open", size=[48, 32], token=self.token())
        assert opened["type"] == "opened", opened
        client.final()

    def token(self):
        return self.server.token(exp=time.time() + PATIENCE_S, scenes=["*"])

    def edit(self):
        assert self.client.ask(type="token", token=self.token())["type"] == "renewed"
        start_s = time.monotonic()
        assert self.client.patch(camera(self.rng))["type"] == "applied"
        self.client.first()
        return time.monotonic() - start_s


def settled(server, wanted):
    deadline_s = time.monotonic() + 30
    while (usage := Usage.of(server)).descriptors > wanted and time.monotonic() < deadline_s:
        time.sleep(0.1)
    return usage


def endure(server, regular, clients, duration_s, pause_s):
    # One of each visit first, so that the files which the server opens once are open.
    asyncio.run(Crowd(server, len(ACTS), 0.01, PATIENCE_S).run(lambda: True))
    time.sleep(0.5)
    before, waits_s, usages = Usage.of(server), [], []
    crowd, end_s = Crowd(server, clients, pause_s, PATIENCE_S), time.monotonic() + duration_s
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, crowd.run(lambda: time.monotonic() > end_s))
        try:
            while not running.done():
                waits_s.append(regular.edit())
                if time.monotonic() < end_s:
                    usages.append(Usage.of(server))
                if len(waits_s) % 120 == 0:
                    print(usages[-1], f"after {crowd.visits.total()} visits", flush=True)
                time.sleep(max(0, 0.5 - waits_s[-1]))
        finally:
            end_s = 0
        running.result()
    return crowd, waits_s, usages, before, settled(server, before.descriptors)


def soak(binary, clients, duration_s, pause_s):
    """Fails unless the server ends cleanly, which under a sanitizer means with no report."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sail.gltf").write_bytes(model())
        with Server(binary, folder / "sail.gltf", "--data", folder / "data", *OPTIONS) as server:
            with server.connect() as client:
                results = endure(server, Regular(server, client), clients, duration_s, pause_s)
            return Outcome(*results, server.log())


def quarters(usages, field):
    size = len(usages) // 4
    values = [getattr(usage, field) for usage in usages]
    return [statistics.median(values[i * size : (i + 1) * size]) for i in range(4)]


def faults(outcome):
    """Those that a run of any length shows."""
    yield from outcome.crowd.surprises[:20]
    yield from (f"no {a.__name__} succeeded" for a in ACTS if not outcome.crowd.visits[a.__name__])
    if outcome.after.descriptors > outcome.before.descriptors:
        yield f"descriptors: {outcome.before.descriptors} before, {outcome.after.descriptors} after"
    yield from (line for line in outcome.log.splitlines() if '"level":"error"' in line)


def drifts(outcome):
    for field, allowed in ("memory_mib", MEMORY_GROWTH), ("descriptors", DESCRIPTOR_GROWTH):
        _, early, _, late = quarters(outcome.usages, field)
        if late > early * (1 + allowed):
            yield f"{field} grew from {early:.1f} to {late:.1f}"
    if max(outcome.waits_s) > LONGEST_WAIT_S:
        yield f"the good client waited {max(outcome.waits_s):.1f} s for a frame"


def report(outcome):
    print("Median by quarter:")
    for field in "memory_mib", "descriptors", "threads":
        medians = "".join(f"{value:8.1f}" for value in quarters(outcome.usages, field))
        ends = (getattr(usage, field) for usage in (outcome.before, outcome.after))
        print(f"  {field:12}{medians}", "   before {:.0f}, after {:.0f}".format(*ends))
    cuts_ms = [
        1000 * cut for cut in statistics.quantiles(outcome.waits_s, n=100, method="inclusive")
    ]
    print(
        f"The good client had a frame for each of {len(outcome.waits_s)} edits: median "
        f"{cuts_ms[49]:.0f} ms, 99% {cuts_ms[98]:.0f} ms, "
        f"longest {1000 * max(outcome.waits_s):.0f} ms"
    )
    print(f"{outcome.crowd.visits.total()} visits:", json.dumps(outcome.crowd.visits))
    print(f"{outcome.crowd.refusals.total()} refused:", json.dumps(outcome.crowd.refusals))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--pause", type=float, default=16, help="mean seconds of a visit")
    parser.add_argument("--no-drift", action="store_true", help="judge neither growth nor speed")
    options = parser.parse_args()
    outcome = soak(options.binary, options.clients, 60 * options.minutes, options.pause)
    report(outcome)
    found = [*faults(outcome), *([] if options.no_drift else drifts(outcome))]
    print(*found or ["Passed"], sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
