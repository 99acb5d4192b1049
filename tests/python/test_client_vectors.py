"""protocol/vectors, through the installed package."""

import copy
import dataclasses
import json
from base64 import b64decode, b64encode

import pytest
from harness import validator
from scripted import scripted_server, vectors

OPTIONS = vectors("options")


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


@each(vectors("frames")["valid"])
def test_a_frame_is_read(pathcast, case):
    validator("frame").validate(case["header"])
    frame = pathcast.parse_frame(b64decode(case["message"]))
    fields = json.loads(
        json.dumps(dataclasses.asdict(frame), default=lambda b: b64encode(b).decode())
    )
    expected = {"hotspots": {}, **case["header"], "parts": case["parts"]}
    assert fields == {name: expected[name] for name in fields}
    assert frame.whole == case["whole"]


@each(vectors("frames")["malformed"])
def test_a_malformed_frame_is_refused(pathcast, case):
    with pytest.raises(pathcast.PathcastError, match="malformed frame"):
        pathcast.parse_frame(b64decode(case["message"]))


@each(vectors("patches")["cases"])
def test_a_patch_merges(pathcast, case):
    before = copy.deepcopy(case)
    assert pathcast.merge(case["view"], case["patch"]) == case["result"]
    assert case == before


@each(vectors("stills")["cases"])
def test_a_still_has_one_url(pathcast, case):
    client = pathcast.Client(case["server"])
    assert client.still_url(case["view"], case["size"], case["format"]) == case["url"]


@each(OPTIONS["cases"])
def test_rules_exclude_choices(pathcast, case):
    product = pathcast.Product.read(OPTIONS)
    assert product.complete(case["chosen"]) == case["options"]
    assert (product.conflict(case["chosen"]) is None) == case["allowed"]
    assert (case["options"] in product.combinations()) == case["allowed"]
    assert case["excluded"] == {
        group: {choice: rule.reason for choice, rule in rules.items()}
        for group, rules in product.excluded(case["chosen"]).items()
    }


@each(vectors("messages")["cases"])
def test_a_conversation_ends_as_it_should(pathcast, case):
    def play(peer):
        assert peer.request()["type"] == "open"
        for step in case["steps"]:
            if "patch" in step:
                request = peer.request()
                validator("client").validate(request)
                assert request["view"] == step["patch"]
            elif "frame" in step:
                peer.send_frame(step["frame"])
            else:
                if step["message"]["type"] != "weather":  # which stands for an unknown type
                    validator("server").validate(step["message"])
                peer.send(step["message"])
        peer.listen_until_closed()
        assert peer.acknowledged == [s["frame"]["frame"] for s in case["steps"] if "frame" in s]

    def refusal(session, patch):
        try:
            session.patch(patch)
        except pathcast.PathcastError as error:
            return {"error": error.code}

    with (
        scripted_server(play) as address,
        pathcast.Client(address).open({"scene": "sofa"}, (32, 16)) as session,
    ):
        refusals = [refusal(session, step["patch"]) for step in case["steps"] if "patch" in step]
        assert [each or {"frame": session.first().frame} for each in refusals] == case["outcomes"]
        assert session.view == case["view"]
