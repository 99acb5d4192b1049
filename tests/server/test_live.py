"""Picks and hotspots in a session, and what a session does when its assets change or it sleeps."""

import json

import numpy as np
import pytest
from harness import ENDLESS, Frame, Server

FRONT = {"camera": {"position": [0.4, 0.4, 3], "target": [0.4, 0.4, 0]}}
BEHIND = {"camera": {"position": [0.4, 0.4, -3]}}


def test_a_pick_sees_the_view_after_the_requests_before_it(server):
    with server.connect() as client:
        assert "open" in client.ask(type="pick", at=[0.5, 0.5])["message"]
        client.open(FRONT)
        client.send(type="pick", id="before", at=[0.5, 0.5])
        client.send(type="patch", view={"nodes": {"sail": {"visible": False}}})
        client.send(type="pick", id="after", at=[0.5, 0.5])
        before, _, after = (client.reply() for _ in range(3))
        assert client.final()["patch"] is None
    assert (before["hit"]["node"], before["hit"]["material"]) == ("sail", "toile écrue")
    assert before["hit"]["position"] == pytest.approx([0.4, 0.4, 0], abs=1e-5)
    assert after == {"type": "picked", "id": "after", "hit": None}


@pytest.mark.parametrize("paused", [False, True])
def test_a_probe_waits_for_a_picture_of_the_requests_before_it(server, paused):
    sky = {"background": "environment", "floor": {"mode": "none"}, "display": {"exposure": -2}}
    with server.connect() as client:
        client.open(FRONT | sky, paused=paused)
        for level in 3 + paused, 5 + paused:
            client.send(type="patch", view={"environment": {"map": "uniform", "intensity": level}})
            client.send(type="probe", id="sky", at=[0.02, 0.02])
            applied, probed = client.reply(), client.reply()
            assert (probed["id"], probed["revision"]) == ("sky", applied["revision"])
            assert probed["probe"]["value"] == pytest.approx([level] * 3, rel=0.01)
        client.socket.send('{"type": "probe", "at": [2, 0]}')
        assert "from 0 to 1" in client.reply()["message"]
        client.patch({"render": {"region": [0.5, 0.5, 1, 1]}})
        assert client.ask(type="probe", at=[0.1, 0.1])["probe"] is None
        client.send(type="patch", view=BEHIND)
        client.send(type="probe", at=[0.5, 0.5])  # and leaves before the answer


def test_each_frame_has_the_hotspots_of_its_own_camera(server):
    hotspots = {"tag": {"position": [0.4, 0.4, 0.2], "normal": [0, 0, 1]}}
    with server.connect() as client:
        client.open(FRONT)
        assert "hotspots" not in client.final().header
        assert not client.patch({"hotspots": hotspots})["restarted"]
        assert client.final()["hotspots"]["tag"]["x"] == pytest.approx(0.5, abs=1e-4)
        for view in BEHIND, FRONT, BEHIND:
            client.patch(view)
            client.first()
        assert "mast" in client.patch({"hotspots": {"tag": {"node": "mast"}}})["message"]
    marked = [frame for frame in client.frames if frame["revision"] > 1]
    for frame in marked:
        assert frame["hotspots"]["tag"]["visible"] == (frame["camera"]["position"][2] > 0)


def painted(sail_gltf, color):
    model = json.loads(sail_gltf)
    model["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [*color, 1]
    return json.dumps(model)


def centre(frame):
    return np.argmax(frame.pixels()[16, 24])


def test_open_views_follow_their_files_and_others_are_left_alone(binary, tmp_path, sail_gltf):
    for name in "ab":
        (tmp_path / f"{name}.gltf").write_text(painted(sail_gltf, (0.8, 0, 0)))
    with (
        Server(binary, tmp_path, "--samples", 2) as server,
        server.connect() as resting,
        server.connect() as paused,
        server.connect() as other,
    ):
        for client, scene in (resting, "a"), (paused, "a"), (other, "b"):
            client.open({"scene": scene, **FRONT})
            assert centre(client.final()) == 0
        paused.send(type="stream", stream={"paused": True})
        (tmp_path / "a.gltf").write_text(painted(sail_gltf, (0, 0, 0.8)))
        assert resting.reply()["type"] == "changed"
        assert centre(resting.final()) == 2
        assert paused.is_silent() and other.is_silent(0)
        paused.send(type="stream", stream={"paused": False})
        assert paused.reply()["type"] == "changed"
        assert paused.final().jpeg == resting.final().jpeg

        (tmp_path / "a.gltf").unlink()
        assert resting.reply()["code"] == "not_found"
        assert resting.patch({"scene": "b"})["type"] == "applied"
        assert centre(resting.final()) == 0


def test_a_paused_session_keeps_no_scene_loaded(binary, tmp_path, sail_gltf):
    (tmp_path / "sail.gltf").write_text(sail_gltf)
    (tmp_path / "mast.gltf").write_text(painted(sail_gltf, (0, 0, 0)))
    with (
        Server(binary, tmp_path, "--samples", 2, "--scene-memory", 1) as server,
        server.connect() as client,
    ):
        server.metrics_where(lambda _: server.get("/readyz").status == 200)  # that loads "mast"
        client.open({"scene": "sail"}, paused=True)
        evictions = server.metrics()["pathcast_scene_evictions_total"]
        with server.connect() as other:
            other.open({"scene": "mast"})
        server.metrics_where(lambda now: now["pathcast_scene_evictions_total"] > evictions)
        loads = server.metrics()["pathcast_scene_loads_total"]
        client.send(type="stream", stream={"paused": False})
        assert isinstance(client.receive(), Frame)
        assert client.final()["revision"] == 1
        assert server.metrics()["pathcast_scene_loads_total"] > loads


def test_a_session_in_the_background_is_a_class_of_its_own(endless_server):
    name = 'pathcast_device_seconds_total{device="0",class="background"}'
    with endless_server.connect() as client:
        client.open(ENDLESS, background=True)
        client.first()
        metrics = endless_server.metrics()
    assert metrics[name] > 0
    assert metrics['pathcast_sessions{state="background"}'] == 1
