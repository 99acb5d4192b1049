"""The server under load: its process, its metrics, and converged pictures from its binary."""

import contextlib
import http.client
import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

STOP_PATIENCE_S = 20


@dataclass
class Server:
    port: int
    patience_s: float

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, body):
        headers = {"Content-Type": "application/json"}
        return json.loads(self.request("POST", path, json.dumps(body), headers))

    def request(self, method, path, *body_and_headers):
        with contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=self.patience_s)
        ) as connection:
            connection.request(method, path, *body_and_headers)
            response = connection.getresponse()
            text = response.read().decode()
        if response.status != 200:
            raise RuntimeError(f"{path}: {text}")
        return text

    def metrics(self):
        """By name, labels included."""
        rows = (line.rsplit(" ", 1) for line in self.get("/metrics").splitlines() if line)
        return {row[0]: float(row[1]) for row in rows if not row[0].startswith("#")}


def total(metrics, name, label=""):
    values = [v for key, v in metrics.items() if key.split("{")[0] == name and label in key]
    if not values:
        raise RuntimeError(f"/metrics has no {name} {label}")
    return sum(values)


@contextlib.contextmanager
def serving(options, *arguments):
    """A new server on a free port of loopback, with an empty disk cache."""
    with tempfile.TemporaryDirectory() as data:
        command = [options.binary, "serve", "--listen", "127.0.0.1:0", "--data", data]
        command += [*options.models, *map(str, arguments)]
        command += ["--samples", str(options.samples)] if options.samples else []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                address = re.search(r":(\d+)/$", process.stdout.readline())
                if not address:
                    raise RuntimeError("the server did not start")
                yield Server(int(address[1]), options.patience)
            finally:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_PATIENCE_S)
                process.kill()
        if process.returncode != 0:
            raise RuntimeError(f"the server ended with status {process.returncode}")


def converged(options, shots):
    """A lossless picture for each (view, size)."""

    def render(shot):
        view, (width, height) = shot
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "picture.png")
            command = [options.binary, "render", *options.models, "--cache-size", "0", "-o", path]
            command += ["--view", json.dumps(view | {"render": {"quality": 100}})]
            command += ["--size", f"{width}x{height}", "--samples", str(options.reference_samples)]
            done = subprocess.run(command, capture_output=True, text=True, timeout=options.patience)
            if done.returncode != 0:
                raise RuntimeError(f"no converged picture: {done.stderr}")
            return Image.open(path).convert("RGB")

    with ThreadPoolExecutor(min(options.processes, 4)) as pool:
        return list(pool.map(render, shots))
