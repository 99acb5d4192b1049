"""A stand-in for a server, which plays what a test tells it to."""

import json
import struct
import threading
from contextlib import contextmanager

from harness import PATIENCE_S, PROTOCOL
from websockets.sync.server import serve


def vectors(name):
    return json.loads((PROTOCOL / "vectors" / f"{name}.json").read_text("utf-8"))


class Peer:
    """One connection, from the server's side."""

    def __init__(self, socket):
        self.socket = socket
        self.acknowledged = []

    def request(self):
        while (message := json.loads(self.socket.recv(PATIENCE_S)))["type"] == "ack":
            self.acknowledged.append(message["frame"])
        return message

    def send(self, message):
        self.socket.send(json.dumps(message))

    def send_frame(self, header):
        text = json.dumps(header).encode()
        self.socket.send(struct.pack("<I", len(text)) + text + b"\xff\xd8\xff\xd9")

    def listen_until_closed(self):
        self.acknowledged += [json.loads(message)["frame"] for message in self.socket]


@contextmanager
def scripted_server(*scripts, respond=None):
    """Gives its address. Each connection runs the next script, whose failure is the test's."""
    waiting, failures, threads = list(scripts), [], []

    def handle(socket):
        threads.append(threading.current_thread())
        try:
            waiting.pop(0)(Peer(socket))
        except Exception as failure:
            failures.append(failure)

    with serve(handle, "127.0.0.1", 0, process_request=respond) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.socket.getsockname()[1]}"
    for thread in threads:
        thread.join(PATIENCE_S)
    assert (failures, waiting) == ([], [])
