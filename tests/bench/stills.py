"""Times stills over HTTP, from a server that it starts: rendered, and from the cache.

python3 tests/bench/stills.py build/pathcast chair.glb [--view JSON] [--size 1024x1024]
"""

import argparse
import contextlib
import http.client
import itertools
import json
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

PATIENCE_S = 600
TRANSPARENT = {"background": "transparent"}
CASES = [("jpg", {}), ("png", {}), ("webp", {}), ("png", TRANSPARENT), ("webp", TRANSPARENT)]
SLOW = {"render": {"quality": 100}}


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    parser.add_argument("files", nargs="*", help="models and environments, as for `serve`")
    parser.add_argument("--view", type=json.loads, default={}, help="JSON ({})")
    parser.add_argument("--size", default="1024x1024")
    parser.add_argument("--renders", type=int, default=20, help="new stills for each case (20)")
    parser.add_argument("--hits", type=int, default=500, help="cached ones for each case (500)")
    parser.add_argument("--waiting", type=int, default=32, help="slow stills beside those (32)")
    parser.add_argument("--slow-size", default="4096x4096")
    parser.add_argument("--keep", type=Path, help="a folder for one picture of each case")
    return parser.parse_args()


@contextlib.contextmanager
def started(options):
    """The port of a new server."""
    with tempfile.TemporaryDirectory() as data:
        command = [options.binary, "serve", *options.files, "--data", data, "--listen", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield int(re.findall(r":(\d+)/", server.stdout.readline())[0])
            finally:
                server.terminate()


class Caller:
    """One connection, kept alive as a browser or a CDN keeps it."""

    def __init__(self, port, options):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
        self.options = options
        self.turns = itertools.count(1)

    def new_path(self, kind, patch, size=None):
        """Of a view that nobody has asked for: its light is turned a little further."""
        view = self.options.view | patch
        view["environment"] = view.get("environment", {}) | {"rotation": next(self.turns) / 10}
        query = urlencode({"view": json.dumps(view), "size": size or self.options.size})
        return f"/v1/still.{kind}?{query}"

    def get(self, path):
        self.connection.request("GET", path)
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise SystemExit(f"{path}: {response.status} {body.decode()}")
        return body

    def metric(self, name):
        text = self.get("/metrics").decode()
        return int(re.search(rf"^pathcast_still_{name} (\d+)$", text, re.MULTILINE)[1])

    def time(self, paths, counter):
        """The median and 95th percentile. The server must count each answer under `counter`."""
        before, times_ms = self.metric(counter), []
        for path in paths:
            start_s = time.perf_counter()
            self.get(path)
            times_ms.append(1000 * (time.perf_counter() - start_s))
        if self.metric(counter) - before != len(paths):
            raise SystemExit(f"not every answer counted as {counter}")
        worst = sorted(times_ms)[int(0.95 * len(times_ms))]
        return f"{statistics.median(times_ms):.2f} / {worst:.2f}"


@contextlib.contextmanager
def slow_stills(caller, port, options):
    with contextlib.ExitStack() as stack:
        for _ in range(options.waiting):
            waiter = stack.enter_context(contextlib.closing(Caller(port, options).connection))
            waiter.request("GET", caller.new_path("jpg", SLOW, options.slow_size))
        deadline_s = time.monotonic() + 30
        while caller.metric("callers") < options.waiting / 2 and time.monotonic() < deadline_s:
            time.sleep(0.05)
        yield
        print(f"{caller.metric('callers')} slow stills were waiting at the end.\n")


def main():
    options = parse_options()
    rows, cached = [], []
    with started(options) as port:
        caller = Caller(port, options)
        for kind, patch in CASES:
            cached.append(caller.new_path(kind, patch))
            picture = caller.get(cached[-1])  # also loads the scene and compiles its kernels
            name = f"{'alpha' if patch else 'opaque'}.{kind}"
            if options.keep:
                (options.keep / name).write_bytes(picture)
            new = [caller.new_path(kind, patch) for _ in range(options.renders)]
            rows.append([name, f"{len(picture) / 1000:.0f}", caller.time(new, "misses_total")])
            rows[-1].append(caller.time([cached[-1]] * options.hits, "hits_total"))
        with slow_stills(caller, port, options):
            for row, path in zip(rows, cached, strict=True):
                row.append(caller.time([path] * options.hits, "hits_total"))
    print(f"{options.size}: milliseconds to the last byte, median / 95th percentile\n")
    head = ["Still", "kB", "Rendered", "Cached", "Cached, beside slow stills"]
    for row in head, ["---"] * len(head), *rows:
        print("| " + " | ".join(row) + " |")


if __name__ == "__main__":
    main()
