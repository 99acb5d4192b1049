"""protocol/openapi.json against the running server, both ways."""

import json
import re
from collections import Counter

import pytest
from calls import OPERATOR_ASSETS, picture_file, query, send
from harness import PROTOCOL, REGISTRY, UPGRADE, Server, bearer, token
from jsonschema import Draft202012Validator
from referencing.jsonschema import DRAFT202012

SPEC = json.loads((PROTOCOL / "openapi.json").read_text())
OPERATIONS = {
    (method.upper(), path): operation
    for path, operations in SPEC["paths"].items()
    for method, operation in operations.items()
}
SHOPPER = bearer(token(scenes=["sail"]))
PRODUCT = {
    "title": "Sail",
    "description": "One triangle.",
    "options": {
        "cloth": {
            "choices": {
                "red": {"swatch": "#ff0000", "data": {"sku": 1}},
                "plain": {},
            }
        },
        "rig": {"choices": {"tall": {}, "short": {}}},
    },
    "rules": [{"exclude": {"cloth": ["plain"], "rig": ["short"]}, "reason": "It tears."}],
    "cameras": {"front": {"position": [0.4, 0.4, 3], "target": [0.4, 0.4, 0]}},
    "cameraLimits": {"polar": [10, 100], "target": {"min": [0, 0, 0], "max": [1, 1, 1]}},
    "hotspots": {"tip": {"label": "Tip", "position": [0.3, 1, 0], "normal": [0, 0, 1]}},
    "personalise": {"logo": {"label": "Logo", "path": "materials.#0.baseColorTexture"}},
}


def closed(schema):
    """The same, but refusing the fields that it does not describe."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    is_object = schema.get("type") == "object" and "properties" in schema
    extra = {"additionalProperties": False} if is_object else {}
    return {key: closed(value) for key, value in schema.items()} | extra


STRICT_REGISTRY = REGISTRY.with_resource("openapi.json", DRAFT202012.create_resource(closed(SPEC)))


def followed(item):
    if "$ref" not in item:
        return item
    _, _, section, name = item["$ref"].split("/")
    return SPEC["components"][section][name]


def validate(value, media):
    schema = {"$ref": "openapi.json" + media["schema"]["$ref"]}
    Draft202012Validator(schema, registry=STRICT_REGISTRY).validate(value)


class Checker:
    """Sends requests, checks each answer against its description, and counts what it has seen."""

    def __init__(self, server):
        self.server = server
        self.seen = Counter()

    def __call__(self, status, method, template, name="", rest="", body=None, headers=None):
        operation = OPERATIONS[method, template]
        path = re.sub("{.*}", name, template) + (f"?{rest}" if rest else "")
        response = send(self.server, method, path, body, headers)
        assert response.status == status, (method, path, response.body)
        if status < 400:
            self.check_request(operation, rest, body)
        key = str(status) if str(status) in operation["responses"] else "default"
        self.check_answer(followed(operation["responses"][key]), response)
        self.seen[method, template, key] += 1
        return response

    def check_request(self, operation, rest, body):
        names = {followed(each)["name"] for each in operation.get("parameters", [])}
        assert set(re.findall(r"(?:^|&)(\w+)=", rest)) <= names
        assert (body is not None) == ("requestBody" in operation)
        if isinstance(body, dict):
            validate(body, followed(operation["requestBody"])["content"]["application/json"])

    def check_answer(self, described, response):
        for name, header in described.get("headers", {}).items():
            assert name in response.headers or not header.get("required"), name
        assert bool(response.body) == ("content" in described)
        if response.body:
            media = described["content"][response.headers.get_content_type()]
            if "schema" in media:
                validate(json.loads(response.body), media)

    def revalidate(self, template, **where):
        tag = self(200, "GET", template, **where).headers["ETag"]
        self(304, "GET", template, **where, headers={"If-None-Match": tag})

    def overflow(self, method, template, **where):
        self(413, method, template, **where, headers={"Content-Length": str(2**40)})


def manage(check, sail_gltf):
    files = OPERATOR_ASSETS | {"scenes": sail_gltf.encode()}
    for kind, file in files.items():
        template, name = f"/v1/{kind}/{{name}}", "sail" if kind == "products" else "spare"
        check(200, "PUT", template, name, body=file)
        check(400, "PUT", template, name, body=b"{nonsense")
        check.overflow("PUT", template, name=name)
        for method in "PUT", "DELETE":
            check(403, method, template, name, headers=SHOPPER)
        check(204, "DELETE", template, name)
        check(404, "DELETE", template, "nothing")
    for status, view in (200, {}), (400, {"camera": 1}), (404, {"scene": "x"}):
        check(status, "POST", "/v1/export.glb", body={"view": view})


def share(check):
    link = json.loads(check(200, "POST", "/v1/links", body={"view": {}}).body)["id"]
    check(400, "POST", "/v1/links", body={})
    check(404, "POST", "/v1/links", body={"view": {"scene": "nothing"}})
    check.overflow("POST", "/v1/links")
    for status, template in (200, "/v1/links/{id}"), (302, "/s/{id}"):
        check(status, "GET", template, link)
        check(404, "GET", template, "no.such")
    check(200, "POST", "/v1/uploads", body=picture_file())
    check(400, "POST", "/v1/uploads", body=b"nonsense")
    check.overflow("POST", "/v1/uploads")
    return link


def take_stock(check):
    link = json.loads(check(200, "POST", "/v1/links", body={"view": {"floor": {}}}).body)["id"]
    picture = json.loads(check(200, "POST", "/v1/uploads", body=picture_file()).body)["image"]
    with check.server.connect() as client:
        client.open(paused=True)
        session = json.loads(check(200, "GET", "/v1/sessions").body)["sessions"][-1]["id"]
        for template in "/v1/links", "/v1/uploads":
            check(200, "GET", template, rest="count=1")
            check(400, "GET", template, rest="count=0")
        for template, name in {
            "links/{id}": link,
            "uploads/{name}": picture,
            "sessions/{id}": session,
        }.items():
            check(204, "DELETE", f"/v1/{template}", name)
            check(404, "DELETE", f"/v1/{template}", "0")
    check(200, "POST", "/v1/sweep")


def meet(check):
    room = json.loads(check(200, "POST", "/v1/rooms", body={"name": "Rigging"}).body)["id"]
    check(400, "POST", "/v1/rooms", body={"name": ""})
    check(404, "POST", "/v1/rooms", body={"view": {"scene": "nothing"}})
    check.overflow("POST", "/v1/rooms")
    check(200, "GET", "/v1/rooms")
    check(403, "GET", "/v1/rooms", headers=SHOPPER)
    check(400, "POST", "/v1/rooms/{id}/invitations", room, body={"role": "guest"})
    check(400, "GET", "/v1/rooms/{id}/history", room, "before=now")
    check(400, "GET", "/v1/rooms/{id}/notes.html", room, "size=1")
    for status, method, end, body in [
        (200, "POST", "/invitations", {"role": "viewer"}),
        (200, "GET", "/history", None),
        (200, "GET", "/notes.html", None),
        (200, "GET", "", None),
        (204, "DELETE", "", None),
    ]:
        template = "/v1/rooms/{id}" + end
        check(403, method, template, room, body=body, headers={"Pathcast-Member": "nobody"})
        check(404, method, template, room + "0", body=body)
        check(status, method, template, room, body=body)


def look(check, link):
    for template in [f"/v1/still.{kind}" for kind in ("jpg", "png", "webp", "exr", "json")] + [
        "/v1/pick"
    ]:
        at = "at=0.5,0.5" if template == "/v1/pick" else ""
        cases = (200, {}, 8), (400, {"camera": 1}, 8), (404, {"scene": "x"}, 8), (413, {}, 9999)
        for status, view, side in cases:
            check(status, "GET", template, rest=f"{query(view, f'{side}x8')}&{at}")
            check(status, "POST", template, rest=at, body={"view": view, "size": [side, 8]})
        if "304" in OPERATIONS["GET", template]["responses"]:
            check.revalidate(template, rest=f"link={link}&size=8x8")
    assert json.loads(check(200, "GET", "/v1/pick", rest="at=0,0").body) == {"hit": None}


def browse(check):
    for template in "/healthz", "/metrics", "/v1/access", "/v1/scenes", "/v1/schema":
        check(200, "GET", template)
    check(200, "GET", "/v1/scenes/{name}", "sail")
    check(200, "GET", "/v1/scenes/{name}", "sail", headers=SHOPPER)
    check(200, "GET", "/v1/access", headers=SHOPPER)
    check(200, "GET", "/v1/pick", rest="at=0.5,0.5", headers=SHOPPER)
    check(404, "GET", "/v1/scenes/{name}", "nothing")
    check(101, "GET", "/v1/stream", headers=UPGRADE)
    check(400, "GET", "/v1/stream")
    check.revalidate("/")
    check.revalidate("/lookdev")
    check.revalidate("/pathcast.js")
    check.revalidate("/{file}", name="icon.svg")
    check(404, "GET", "/{file}", "nothing")


@pytest.fixture(scope="module")
def own_server(binary, models, tmp_path_factory):
    with Server(
        binary, models, "--samples", 4, "--data", tmp_path_factory.mktemp("data")
    ) as server:
        yield server


def test_the_routes_are_those_described(own_server):
    table = (PROTOCOL.parent / "server/net/routes.c").read_text()
    assert sorted(re.findall(r'{"([A-Z]+)", "([^"]+)"', table)) == sorted(OPERATIONS)
    for template, operations in SPEC["paths"].items():
        path = re.sub("{.*}", "icon.svg", template)
        methods = {method.upper() for method in operations} | {"OPTIONS"}
        methods |= {"HEAD"} if "GET" in methods else set()
        assert set(send(own_server, "OPTIONS", path).headers["Allow"].split(", ")) == methods
        for other in {"GET", "POST", "PUT", "DELETE", "PATCH"} - methods:
            assert send(own_server, other, path).status == 405


def test_every_described_answer_comes_and_is_valid(own_server, binary, models, sail_gltf):
    check = Checker(own_server)
    check(200, "GET", "/v1/scenes/{name}", "sail")
    manage(check, sail_gltf)
    check(200, "PUT", "/v1/products/{name}", "sail", body=json.dumps(PRODUCT).encode())
    look(check, share(check))
    take_stock(check)
    meet(check)
    browse(check)
    check(200, "GET", "/readyz")
    with Server(binary, models / "wrecked.gltf") as check.server:
        check(503, "GET", "/readyz")
        for method, template in OPERATIONS:
            if template in ("/healthz", "/readyz", "/pathcast.js"):
                continue
            check(400, method, template, "x", headers={"Host": ""})
            check(403, method, template, "x", headers={"Host": "other.example"})
    described = {(*key, status) for key, each in OPERATIONS.items() for status in each["responses"]}
    missing = described - set(check.seen)
    assert {status for *_, status in missing} <= {"default"}, missing
