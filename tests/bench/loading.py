"""Times a new server's first 160x90 frame of large models, built and then cached.

build/venv/bin/python tests/bench/loading.py build/pathcast [CASE...]
"""

import argparse
import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

import large_models

sys.path.append(str(Path(__file__).parents[1] / "server"))
from harness import Server

CASES = {
    "tiny": (large_models.write_plain, 1000),
    "1M": (large_models.write_plain, 10**6),
    "1M-textured": (large_models.write_textured, 10**6),
    "10M": (large_models.write_plain, 10**7),
    "10k-instances": (large_models.write_instanced, 10**4),
    "100k-instances": (large_models.write_instanced, 10**5),
}


def usage(process):
    """Its CPU seconds so far, with its parsers', and its own peak resident MB."""
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if str(process.pid) in (path.parent.name, fields[1]):
                ticks += sum(map(int, fields[11:15]))
    peak_kib = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return ticks / os.sysconf("SC_CLK_TCK"), int(peak_kib) * 1024 / 1e6


def first_frame(binary, model, data):
    """Seconds from starting the process to having the frame, then its `usage`."""
    start = time.perf_counter()
    with Server(binary, model, "--data", data) as server, server.connect() as client:
        client.open(size=[160, 90])
        client.first()
        return time.perf_counter() - start, *usage(server.process)


def later_frame(binary, small, model, data):
    """Seconds from asking a server that has shown the small model, so has its kernels."""
    arguments = [small, model, "--data", data, "--samples", 1]
    with Server(binary, *arguments) as server, server.connect() as client:
        client.open(size=[160, 90])
        client.final()
        start = time.perf_counter()
        client.open({"scene": model.stem}, [160, 90])
        client.first()
        return time.perf_counter() - start


def measure(binary, name, runs):
    """The cells of a row. The cached runs come between the others, to share the machine's load."""
    write, size = CASES[name]
    built, cached, later = [], [], []
    with tempfile.TemporaryDirectory() as folder:
        small, model = Path(folder, "small.glb"), Path(folder, "model.glb")
        write(small, 1000)  # needs the same kernels, which the driver then has compiled
        first_frame(binary, small, folder)
        write(model, size)
        for _ in range(runs):
            with tempfile.TemporaryDirectory() as data:
                built.append(first_frame(binary, model, data))
                cached.append(first_frame(binary, model, data))
                entry_bytes = sum(file.stat().st_size for file in Path(data).glob("*/*"))
            with tempfile.TemporaryDirectory() as data:
                later.append([later_frame(binary, small, model, data) for _ in range(2)])
        cells = [name, f"{model.stat().st_size / 1e6:.0f}"]
    for wall_s, cpu_s, peak_mb in min(built), min(cached):
        cells += [f"{wall_s:.2f}", f"{cpu_s:.2f}", f"{peak_mb:.0f}"]
    warm = [f"{min(times):.2f}" for times in zip(*later, strict=True)]
    return [*cells, f"{entry_bytes / 1e6:.0f}", *warm, f"{os.getloadavg()[0]:.1f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)} (default: all)")
    parser.add_argument("--runs", type=int, default=3, help="the quickest is reported (default: 3)")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"unknown case {unknown.pop()}; there are {', '.join(CASES)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    figures = "CPU s | Peak MB"
    cold = f"Built, s | {figures} | Cached, s | {figures}"
    print(f"| Model | File MB | {cold} | Cache MB | Warm, built | Warm, cached | Load |")
    print("|---" + "|---:" * 11 + "|")
    for name in arguments.cases or CASES:
        print("|", " | ".join(measure(arguments.binary, name, arguments.runs)), "|", flush=True)


if __name__ == "__main__":
    main()
