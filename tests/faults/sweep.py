"""Runs an errand again and again, with another of its calls failing each time."""

import itertools
import re
import time
from collections import Counter

import numpy as np
from errands import PATIENCE_S, Dropped, Errands, Refused, stock
from injection import FAULTS, MANY, FaultyServer

SITE_FRAMES = 5


def differences(told, usual, path=""):
    """In a picture, or in the form of a message: its values change from run to run."""
    if isinstance(usual, np.ndarray):
        if np.shape(told) != usual.shape or np.abs(told - usual).max() > 40:
            yield f"{path} is another picture"
    elif isinstance(usual, dict) and isinstance(told, dict):
        yield from (f"{path}/{key} is missing or new" for key in usual.keys() ^ told.keys())
        for key in usual.keys() & told.keys():
            yield from differences(told[key], usual[key], f"{path}/{key}")
    elif isinstance(usual, list) and isinstance(told, list) and len(told) == len(usual):
        for index, pair in enumerate(zip(told, usual, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif isinstance(usual, list) or form(told) != form(usual):
        yield f"{path} is {told!r}, not like {usual!r}"


def form(value):
    return float if type(value) is int else "empty" if value == "" else type(value)


def contains(whole, part):
    if not isinstance(part, dict):
        return whole == part
    return all(key in whole and contains(whole[key], value) for key, value in part.items())


def eventually(holds, complaint="it did not happen"):
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline, complaint
        time.sleep(0.02)


class Sweep:
    def __init__(self, binary, folder):
        stock(folder / "models")
        self.data = folder / "data"
        options = "--samples", 1, "--scene-memory", 1, "--data", self.data
        self.arguments = binary, folder / "plan", folder / "models", *options
        self.errands = Errands(folder / "models")
        self.usual = {}
        self.start()

    def start(self):
        self.server = self.errands.server = FaultyServer(*self.arguments)

    def stop(self):
        """The sanitizer reports leaks of memory as the server ends."""
        with self.server:
            pass
        assert self.server.plan.objects == 0, "Vulkan objects were left"

    def run(self, errand):
        """Checks all that the client is told against what it is told when nothing fails."""
        if errand not in self.usual:
            self.usual[errand] = list(getattr(self.errands, errand)())
        for told, usual in zip(getattr(self.errands, errand)(), self.usual[errand], strict=True):
            found = list(differences(told, usual))
            assert not found, found

    def run_failing(self, errand, fault):
        try:
            self.run(errand)
        except Refused as refusal:
            assert refusal.code in ("internal", "limit", "busy"), refusal
            assert re.search(fault.words, refusal.message), refusal
            return "refused"
        except Dropped:
            assert fault.kind in (FAULTS["memory"].kind, FAULTS["descriptors"].kind), "no answer"
            return "dropped"
        return "served"

    def wait_until_ready(self):
        eventually(lambda: self.server.get("/readyz").status == 200, "it is not ready")

    def strike(self, errand, fault, **plan):
        """How the errand ended, or None if no call failed. The next client must be served."""
        with self.server.failing(fault, **plan):
            outcome = self.run_failing(errand, fault)
        self.wait_until_ready()
        self.run(errand if errand != "cold" else "cached")
        return outcome if self.server.plan.failed else None

    def prepare(self, errand):
        self.wait_until_ready()
        for _ in range(2):
            self.run(errand)

    def count_calls(self, errand, fault):
        with self.server.failing(fault, skip=MANY) as plan:
            self.run(errand)
        return MANY - plan.skip

    def plans(self, errand, fault, extent, random):
        if extent == "every":
            return ({"skip": skip} for skip in itertools.count())
        if extent == "sites":
            self.server.forget_stacks()
            return itertools.repeat({"only_new": SITE_FRAMES})
        count = self.count_calls(errand, fault)
        assert count > 0, "the errand makes no such call"
        return ({"skip": skip} for skip in random.sample(range(count), min(extent, count)))

    def sweep(self, errand, fault, extent, random):
        """`extent` is "every" call, the first from each of the "sites", or a number at random.
        Returns how often each outcome came, and what went wrong."""
        self.prepare(errand)
        descriptors = self.server.descriptor_count()
        outcomes, findings = Counter(), []
        for plan in self.plans(errand, fault, extent, random):
            try:
                outcome = self.strike(errand, fault, **plan)
            except Exception as cause:
                outcome = "wrong"
                findings.append(f"{plan} at {self.server.where()}: {cause!r}{self.revive()}")
                print(findings[-1], flush=True)
            if outcome:
                outcomes[outcome] += 1
            if isinstance(extent, str) and not self.server.plan.failed:
                break
        eventually(lambda: self.server.descriptor_count() <= descriptors, "descriptors are left")
        return outcomes, findings

    def revive(self):
        """Replaces a server that no longer serves, so that the sweep finds what else is wrong."""
        try:
            self.run("cached")
        except Exception:
            time.sleep(2)  # for the sanitizer's report
            self.server.process.kill()
            lines = self.server.log().splitlines()
            self.start()
            self.wait_until_ready()
            return "\n  " + "\n  ".join([line for line in lines if line[:1] != "{"][:12])
        return ""

    def read_promises(self):
        """All that the server has acknowledged, as it now is."""
        bodies = {path: self.errands.call("GET", path)["body"] for path in self.errands.promises}
        for path, body in bodies.items():
            assert contains(body, self.errands.promises[path]), path
            body.get("state", {}).pop("presence", None)
        return bodies
