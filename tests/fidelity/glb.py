"""Reads .glb files, and runs the Khronos validator on them. Standard library only."""

import json
import struct
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VALIDATE = """
const { validateBytes } = require("gltf-validator");
const read = (path) => new Uint8Array(require("fs").readFileSync(path));
Promise.all(process.argv.slice(1).map((path) => validateBytes(read(path), { maxIssues: 0 })))
    .then((reports) => console.log(JSON.stringify(reports.map((each) => each.issues.messages))));
"""
ERROR, WARNING = 0, 1


class Glb:
    def __init__(self, data):
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.buffer = data[28 + length :]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.buffer[view["byteOffset"] :][: view["byteLength"]]

    def images(self):
        return [self.view(image["bufferView"]) for image in self.json.get("images", [])]

    def named(self, kind, name):
        return [item for item in self.json.get(kind, []) if item.get("name") == name]


def validate(paths):
    """For each file, the validator's messages, which have a `severity`, `code` and `pointer`."""
    command = ["node", "-e", VALIDATE, *(str(Path(path).resolve()) for path in paths)]
    return json.loads(subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)
