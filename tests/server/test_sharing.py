"""A picture is paid for once, and a session at rest costs nothing."""

import json
import re
from contextlib import ExitStack

import numpy as np
import pytest
from harness import ENDLESS, SIZE, Server

RENDERED, CACHED = (
    f'pathcast_pictures_total{{source="{name}"}}' for name in ("rendered", "cached")
)
FILMS, SHELVED = (
    f'pathcast_{name}{{device="0"}}' for name in ("film_pixels", "picture_cache_bytes")
)
RESTING = 'pathcast_sessions{state="resting"}'


def device_s(metrics, kind=""):
    return sum(value for key, value in metrics.items() if "device_seconds" in key and kind in key)


def test_sessions_on_one_view_share_a_film_and_part_without_harm(binary, models):
    with Server(binary, models, "--samples", 1 << 20) as server, ExitStack() as stack:
        first, *others = (stack.enter_context(server.connect()) for _ in range(4))
        first.open(ENDLESS)
        samples = first.frame_where(lambda frame: frame["frame"] >= 3)["samples"]
        for other in others:
            other.open(ENDLESS)
            assert other.first()["samples"] >= samples
        assert (server.metrics()[RENDERED], server.metrics()[FILMS]) == (1, SIZE[0] * SIZE[1])

        first.patch({"background": "#000000"})
        others[0].patch({"display": {"exposure": -3}})
        assert first.first().pixels()[0, 0].max() <= 2
        dimmed = others[0].first()
        later = others[1].frame_where(lambda frame: frame["samples"] > dimmed["samples"])
        assert dimmed["samples"] >= samples
        assert later.pixels()[0, 0].min() == 255
        assert later.pixels().mean() > dimmed.pixels().mean() + 2
        assert server.metrics()[RENDERED] == 2


def test_a_finished_view_arrives_final_at_once_and_display_edits_trace_nothing(binary, models):
    with Server(binary, models, "--samples", 8) as server:
        with server.connect() as first:
            first.open()
            finished = first.final()
        before = server.metrics_where(lambda metrics: metrics[SHELVED] > 0)
        assert before[FILMS] == 0
        with server.connect() as second:
            for _ in range(2):  # the second time, not even developed
                before = server.metrics_where(lambda metrics: metrics[SHELVED] > 0)
                second.open({"scene": "sail", "camera": {"fov": 30}})
                assert (second.first()["final"], second.first().jpeg) == (True, finished.jpeg)
            assert device_s(server.metrics()) == device_s(before)
            second.patch({"display": {"exposure": -2}})
            assert second.first()["final"]
            assert second.first().pixels().mean() < finished.pixels().mean() - 2
        assert (server.metrics()[RENDERED], server.metrics()[CACHED]) == (1, 3)


def test_an_exposure_that_hides_all_error_spoils_nobody_elses_picture(server):
    view = {"floor": {"mode": "solid"}, "camera": {"fov": 33}}
    with server.connect() as client:
        client.open({**view, "display": {"exposure": -20}})
        client.final()
        before = server.metrics()[RENDERED]
        client.open(view)
        client.final()
        assert server.metrics()[RENDERED] == before + 1


def test_the_cache_keeps_its_budget_and_an_evicted_picture_is_rendered_again(binary, models):
    options = ["--samples", 1, "--picture-memory", 1]
    with Server(binary, models, *options) as server, ExitStack() as stack:
        oldest, newer = (stack.enter_context(server.connect()) for _ in range(2))
        oldest.open(size=[160, 120], fullSize=True)
        before = oldest.final().pixels()
        for fov in range(40, 46):
            newer.open({"camera": {"fov": fov}}, [160, 120])
            newer.final()
        metrics = server.metrics_where(lambda metrics: metrics[RESTING] == 2)
        assert 0 < metrics[SHELVED] <= 1 << 20
        oldest.patch({"display": {"exposure": 0.01}})
        assert np.abs(oldest.final().pixels() - before).mean() < 1
        assert server.metrics()[RENDERED] == metrics[RENDERED] + 1


@pytest.mark.parametrize("kind", ["options", "variants"])
def test_idle_time_renders_what_is_one_choice_away(binary, tmp_path, sail_gltf, kind):
    model, names = json.loads(sail_gltf), ["red", "green", "blue"]
    colors = dict(zip(names, np.eye(3).tolist(), strict=True))
    if kind == "options":
        choices = {k: {"view": {"materials": {"#0": {"baseColor": v}}}} for k, v in colors.items()}
        (tmp_path / "sail.json").write_text(json.dumps({"options": {"dye": {"choices": choices}}}))
        views = [{"options": {"dye": name}} for name in names]
    else:
        model["materials"] += [
            {"pbrMetallicRoughness": {"baseColorFactor": [*color, 1]}} for color in colors.values()
        ]
        mappings = [{"material": 1 + i, "variants": [i]} for i in range(3)]
        for owner, key, value in (
            (model, "variants", [{"name": name} for name in names]),
            (model["meshes"][0]["primitives"][0], "mappings", mappings),
        ):
            owner["extensions"] = {"KHR_materials_variants": {key: value}}
        views = [{"variant": name} for name in names]
    (tmp_path / "sail.gltf").write_text(json.dumps(model))
    arguments = tmp_path, "--samples", 2, "--prerender", 8
    with Server(binary, *arguments) as server, server.connect() as client:
        client.open(views[0])
        client.final()
        server.metrics_where(lambda metrics: device_s(metrics, "guess") > 0 == metrics[FILMS])
        for view in views[1:]:
            client.patch(view)
            assert client.first()["final"]
        assert server.metrics()[RENDERED] == 1


def test_sessions_at_rest_hold_no_film_and_take_no_device_time(binary, models):
    with Server(binary, models, "--samples", 1) as server, ExitStack() as stack:
        clients = [stack.enter_context(server.connect()) for _ in range(40)]
        for index, client in enumerate(clients):
            client.open({"camera": {"fov": 40 + index % 4}})
            client.final()
        before = server.metrics_where(lambda metrics: metrics[RESTING] == len(clients))
        assert clients[0].is_silent()
        after = server.metrics()
        assert (after[FILMS], device_s(after)) == (0, device_s(before))
        assert after["pathcast_sent_bytes_total"] == before["pathcast_sent_bytes_total"]


def test_a_stalled_client_gives_its_film_back_and_returns_to_the_newest_view(binary, models):
    with Server(binary, models, "--samples", 8) as server, server.connect() as client:
        client.acknowledging = False
        window = client.open()["window"]
        for index in range(3 * window):
            client.patch({"camera": {"fov": 40 + index}}, id=index)
            client.is_silent(0.05)
        server.metrics_where(lambda metrics: metrics[FILMS] == 0 and metrics[RESTING] == 1)
        while not client.is_silent():
            pass
        assert len(client.frames) <= window
        client.acknowledging = True
        client.send(type="ack", frame=len(client.frames))
        assert client.final()["patch"] == 3 * window - 1


def test_metrics_are_in_prometheus_format(server, client):
    response = server.get("/metrics")
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    declared = None
    for line in response.body.decode().splitlines():
        if match := re.fullmatch(r"# TYPE (\w+) (counter|gauge|histogram)", line):
            declared = match[1]
        elif not line.startswith("# HELP "):
            assert re.fullmatch(rf'{declared}\w*(\{{(\w+="[^"]*",?)+\}})? [\d.e+-]+', line)
    metrics = server.metrics()
    buckets = [value for key, value in metrics.items() if "first_frame_seconds_bucket" in key]
    assert buckets == sorted(buckets)
    assert buckets[-1] == metrics["pathcast_first_frame_seconds_count"] >= 1
    assert metrics["process_resident_memory_bytes"] > 1 << 20
