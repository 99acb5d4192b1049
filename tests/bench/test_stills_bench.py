import re
import subprocess
import sys
from pathlib import Path


def test_the_benchmark_of_stills_times_every_case(binary, sail_gltf, tmp_path):
    (tmp_path / "sail.gltf").write_text(sail_gltf)
    command = [sys.executable, Path(__file__).with_name("stills.py"), binary, tmp_path]
    command += ["--size", "16x16", "--renders", "1", "--hits", "3", "--waiting", "2"]
    command += ["--slow-size", "128x128", "--view", '{"render": {"quality": 20}}']
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len(re.findall(r"^\| \w+\.\w+ \| \d+( \| [\d.]+ / [\d.]+){3} \|$", report, re.M)) == 5
