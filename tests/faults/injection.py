"""pathcast-faulty, and the plan that says which of its calls fail. See inject.h."""

import ctypes
import errno
import json
import mmap
import os
import resource
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

from harness import Server

MANY = 1 << 30


class Plan(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_uint32),
        ("kind_after_loss", ctypes.c_uint32),
        ("cause", ctypes.c_int32),
        ("only_new", ctypes.c_uint32),
        ("skip", ctypes.c_int32),
        ("count", ctypes.c_int32),
        ("failed", ctypes.c_uint32),
        ("objects", ctypes.c_int32),
        ("frames", ctypes.c_uint32 * 10),
        ("counted_stacks", ctypes.c_uint64 * (1 << 16)),
    )


@dataclass(frozen=True)
class Fault:
    kind: int
    cause: int
    words: str  # a pattern that its error messages match
    count: int = 1
    after_loss: bool = False  # it strikes while the device is being replaced


NO_MEMORY = "memory|Resource temporarily unavailable"
NO_SPACE = "No space left|disk is full|disk full"
FAULTS = {
    "memory": Fault(1, 0, NO_MEMORY),
    "all-memory": Fault(1, 0, NO_MEMORY, MANY),
    "vulkan": Fault(2, -1, "out of memory"),
    "vulkan-device": Fault(2, -2, "out of device memory", 2),  # a block is tried twice
    "loss": Fault(3, 0, "device was lost"),
    "hang": Fault(4, 0, "device was lost"),
    "memory-after-loss": Fault(1, 0, NO_MEMORY, after_loss=True),
    "vulkan-after-loss": Fault(2, -1, "out of memory", after_loss=True),
    "space": Fault(5, errno.ENOSPC, NO_SPACE),
    "all-space": Fault(5, errno.ENOSPC, NO_SPACE, MANY),
    "io": Fault(5, errno.EIO, "Input/output error|disk full|disk failing"),
    "descriptors": Fault(6, 0, "Too many open files|file descriptors"),
    "device-memory": Fault(7, -2, "out of device memory", MANY),
}


class FaultyServer(Server):
    """Its plan is a file, which may outlast it."""

    def __init__(self, binary, plan_path, *arguments):
        self.binary = f"{binary}-faulty"
        with open(plan_path, "a+b") as file:
            file.truncate(ctypes.sizeof(Plan))
            self.plan = Plan.from_buffer(mmap.mmap(file.fileno(), 0))
        self.plan.kind = self.plan.objects = 0
        with mock.patch.dict(os.environ, PATHCAST_FAULTS=str(plan_path)):
            super().__init__(self.binary, *arguments)

    @contextmanager
    def failing(self, fault, skip=0, only_new=0):
        plan = self.plan
        plan.cause, plan.skip, plan.count, plan.only_new = fault.cause, skip, fault.count, only_new
        plan.failed = 0
        setattr(plan, "kind_after_loss" if fault.after_loss else "kind", fault.kind)
        try:
            yield plan
        finally:
            plan.kind_after_loss = plan.kind = 0

    def forget_stacks(self):
        ctypes.memset(self.plan.counted_stacks, 0, ctypes.sizeof(self.plan.counted_stacks))

    def where(self):
        """The lines of code under which the first call failed."""
        addresses = [hex(frame - 1) for frame in self.plan.frames[1:] if frame]
        command = ["addr2line", "-s", "-i", "-e", self.binary, *addresses]
        lines = subprocess.run(command, capture_output=True, text=True, input="").stdout
        return " < ".join(line.split()[0] for line in lines.splitlines())

    def descriptor_count(self):
        return len(os.listdir(f"/proc/{self.process.pid}/fd"))

    @contextmanager
    def few_descriptors(self):
        process = self.process.pid
        limit = max(map(int, os.listdir(f"/proc/{process}/fd"))) + 20
        usual = resource.prlimit(process, resource.RLIMIT_NOFILE)
        resource.prlimit(process, resource.RLIMIT_NOFILE, (limit, usual[1]))
        try:
            yield
        finally:
            resource.prlimit(process, resource.RLIMIT_NOFILE, usual)

    def events(self):
        """The name of each. Every line must be one."""
        return [json.loads(line)["event"] for line in self.log().splitlines()]
