"""The load generator runs, and its link is what it says."""

import asyncio
import re
import subprocess
import sys
import time
from pathlib import Path

from load.shaper import Link, shaped


def test_every_kind_of_scenario_prints_its_figures(binary, tmp_path, sail_gltf):
    model = tmp_path / "sail.gltf"
    model.write_text(sail_gltf)
    command = [sys.executable, Path(__file__).with_name("load"), binary, model, "--small"]
    command += ["--only", "room", "drag", "rest", "phone", "--time-scale", "0.2", "--resters", "4"]
    command += ["--size", "48x32", "--phone-size", "33x48", "--judged", "1", "--processes", "2"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    figures = dict(re.findall(r"^  (.+): +(.+)$", done.stdout, re.MULTILINE))
    assert figures["sent meanwhile, pings apart"] == "0 messages, 0 bytes"
    assert figures["members"] == "4" and "inf" not in figures["any edit to a member's frame"]
    # These two are the phone's, which came last.
    assert float(re.search(r"median ([\d.]+)", figures["patch to its own frame"])[1]) > 60
    assert 20 < float(figures["PSNR while dragging"].split()[1]) < 70


def test_a_shaped_link_delays_by_its_round_trip_and_by_its_rate():
    link = Link(bits_per_s=8e6, round_trip_s=0.1)

    async def answer(reader, writer):
        while line := await reader.readline():
            writer.write(bytes(int(line)))
        writer.close()

    async def measure():
        times_s = []
        async with (
            await asyncio.start_server(answer, "127.0.0.1", 0) as source,
            shaped(source.sockets[0].getsockname()[1], link) as port,
        ):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            for size, link.bits_per_s in (1, 8e6), (200_000, 8e6), (50_000, 8e5):
                start_s = time.monotonic()
                writer.write(b"%d\n" % size)
                await reader.readexactly(size)
                times_s.append(time.monotonic() - start_s)
            writer.close()
        return times_s

    for time_s, least_s in zip(asyncio.run(measure()), (0.1, 0.3, 0.6), strict=True):
        assert least_s <= time_s < least_s + 0.25
