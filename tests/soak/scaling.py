"""Compares what each kind of request costs a server at a usual size and at ten times that.

In tests/bench, scaling.py does the same for files, and view_costs.py for views.
"""

import argparse
import contextlib
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from calls import send, still_path
from harness import SIZE, UPGRADE, Server
from rooms import model
from test_limits import dial, head, numbered, operator, visitor

MOST_RATIO = 15  # "about ten", with room for a logarithm and for a busy machine's noise
LEAST_WORK_S, ROUNDS = 0.1, 3


def work_s(pid):
    return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid gives


def fresh():
    """So that no cache has the answer."""
    return 0.1 + int.from_bytes(os.urandom(3)) / (1 << 25)


class Inputs:
    """Each method of USUAL gives the server one input of a size."""

    def __init__(self, server):
        self.server = server

    def call(self, method, path, body=None, status=200):
        response = send(self.server, method, path, body, operator(self.server))
        assert response.status == status, response.body

    def patch(self, view, wanted="applied"):
        with self.server.connect(additional_headers=operator(self.server)) as client:
            client.open(paused=True)
            client.socket.send(json.dumps({"type": "patch", "view": view}))
            while (reply := json.loads(client.socket.recv()))["type"] == "progress":
                pass
            assert reply["type"] == wanted, reply

    def unknown_keys_in_a_patch(self, count):
        self.patch({"camera": numbered(count, 0)}, "error")

    def letters_of_an_unknown_name(self, count):
        self.patch({"materials": {"x" * count: {}}}, "error")

    def headers(self, count):
        assert self.server.get("/healthz", numbered(count, "x")).status == 200

    def lights_in_a_link(self, count):
        view = {"lights": numbered(count, {"intensity": fresh()})}
        self.call("POST", "/v1/links", {"view": view})

    def pixels_of_a_still(self, count):
        view = {"camera": {"fov": 100 * fresh()}}
        self.call("GET", still_path(view, "jpg", f"{count // 64}x64"))

    def choices_of_a_product(self, count):
        choices = numbered(count, {"view": {"materials": {"cloth": {"roughness": fresh()}}}})
        self.call("PUT", "/v1/scenes/product", model())
        self.call("PUT", "/v1/products/product", {"options": {"cloth": {"choices": choices}}})

    def connections(self, count):
        with contextlib.ExitStack() as stack:
            for _ in range(count):
                assert dial(stack, self.server, head("GET", "/healthz")).recv(4096)

    def sessions(self, count):
        upgrade = head("GET", "/v1/stream", visitor(self.server, "192.0.2.1") | UPGRADE)
        message = json.dumps({"type": "open", "size": SIZE, "stream": {"paused": True}}).encode()
        with contextlib.ExitStack() as stack:
            for _ in range(count):
                session = dial(stack, self.server, upgrade)
                assert session.recv(4096).startswith(b"HTTP/1.1 101")
                session.sendall(bytes([0x81, 0x80 | len(message), 0, 0, 0, 0]) + message)
                assert b'"error"' not in session.recv(4096)


USUAL = {
    Inputs.unknown_keys_in_a_patch: 1500,
    Inputs.letters_of_an_unknown_name: 100,
    Inputs.headers: 9,
    Inputs.lights_in_a_link: 100,
    Inputs.pixels_of_a_still: 64 * 64,
    Inputs.choices_of_a_product: 400,
    Inputs.connections: 400,
    Inputs.sessions: 100,
}


def cost_s(inputs, give, size):
    """The least of a few rounds, each long enough to measure."""
    pid, costs_s = inputs.server.process.pid, []
    for _ in range(ROUNDS):
        start_s, count = work_s(pid), 0
        while work_s(pid) - start_s < LEAST_WORK_S:
            give(inputs, size)
            count += 1
        time.sleep(0.05)  # for what it does after answering
        costs_s.append((work_s(pid) - start_s) / count)
    return min(costs_s)


def compare(inputs, give):
    give(inputs, USUAL[give])  # compiles, and starts threads
    usual_s, large_s = (cost_s(inputs, give, USUAL[give] * times) for times in (1, 10))
    name = give.__name__.replace("_", " ").capitalize()
    print(
        f"| {name} | {USUAL[give]:,} | {1000 * usual_s:.2f} | {1000 * large_s:.2f} "
        f"| {large_s / usual_s:.1f} |",
        flush=True,
    )
    return large_s / usual_s <= MOST_RATIO


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("names", nargs="*", help="of inputs, such as sessions (all)")
    options = parser.parse_args()
    chosen = [give for give in USUAL if give.__name__ in (options.names or [give.__name__])]
    if len(chosen) < len(options.names):
        parser.error("the inputs are " + ", ".join(give.__name__ for give in USUAL))
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    print("| Input | Usual | CPU ms | At ten times | Ratio |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sail.gltf").write_bytes(model())
        flags = "--data", folder / "data", "--samples", 4, "--prerender", 0, "--proxy", "127.0.0.1"
        with Server(options.binary, folder / "sail.gltf", *flags, "--cache-size", 0) as server:
            passes = [compare(Inputs(server), give) for give in chosen]
    print("Passed" if all(passes) else f"A ratio is over {MOST_RATIO}")
    return not all(passes)


if __name__ == "__main__":
    sys.exit(main())
