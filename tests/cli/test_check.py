"""`pathcast check`, and the schemas and the manual of product files and libraries."""

import json
import re
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from PIL import Image
from referencing import Registry, Resource

ROOT = Path(__file__).resolve().parents[2]
MANUAL = (ROOT / "docs/products.md").read_text()
EXAMPLES = [json.loads(text) for text in re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)]


def schema_text(kind):
    return (ROOT / f"protocol/{kind}.schema.json").read_text()


def is_valid(kind, document):
    view = Resource.from_contents(json.loads(schema_text("view")))
    registry = Registry().with_resource("view.schema.json", view)
    return Draft202012Validator(json.loads(schema_text(kind)), registry=registry).is_valid(document)


@pytest.mark.parametrize("kind", ["product", "library"])
def test_the_published_schema_is_current_and_the_manual_has_its_keys(cli, kind):
    assert cli("schema", kind).stdout == schema_text(kind), f"run: pathcast schema {kind}"
    Draft202012Validator.check_schema(json.loads(schema_text(kind)))
    keys = set(re.findall(r'"([\w$]+)":\s+{\s+"description":\s+"', schema_text(kind)))
    assert len(keys) > 8
    assert [key for key in keys if not re.search(f'[`"]{re.escape(key)}[`"]', MANUAL)] == []


def test_the_manuals_examples_pass(cli, sail_gltf):
    sofa = json.loads(sail_gltf)
    sofa["materials"] = [{"name": "cloth"}, {"name": "metal"}]
    sofa["nodes"] = [{"name": "seat", "mesh": 0}, {"name": "legs", "mesh": 0}]
    sofa["scenes"] = [{"nodes": [0, 1]}]
    for name in ["pile", "linen"]:
        Image.new("RGB", (2, 2)).save(f"{name}.png")
    (library,) = (example for example in EXAMPLES if "materials" in example)
    assert is_valid("library", library)
    Path("fabrics.library.json").write_text(json.dumps(library))
    products = [example for example in EXAMPLES if example is not library]
    for number, example in enumerate(products):
        product = {"options": products[0]["options"], **example}
        assert is_valid("product", product)
        Path(f"sofa{number}.gltf").write_text(json.dumps(sofa))
        Path(f"sofa{number}.json").write_text(json.dumps(product))
    assert cli("check", ".").stdout == (
        f"libraries: 1 checked, 0 broken\nproducts: {len(products)} checked, 0 broken\n"
        "no product file: sail\n"
    )


def test_the_built_in_products_fit_the_schema():
    paths = list(ROOT.glob("server/catalog/products/*.json"))
    assert paths
    assert all(is_valid("product", json.loads(path.read_text())) for path in paths)


def choice(**keys):
    return {"options": {"a": {"choices": {"b": keys}}}}


CASES = [
    ("product", {"$schema": "product.schema.json", "editable": [], "rules": []}, True),
    ("product", choice(swatch=False, data=[1], view={"background": None}), True),
    ("product", choice(swatch={"material": {"from": "plain", "ior": 0}}), True),
    ("product", choice(swatch={}), False),
    ("product", choice(swatch={"url": "a", "material": "b/c"}), False),
    ("product", choice(swatch="#12345"), False),
    ("product", choice(view={"scene": "sail"}), False),
    ("product", choice(view={"camera": {"fov": 0}}), False),
    ("product", {"cameras": {"a": {"label": "A", "fov": 20, "azimuth": -360}}}, True),
    ("product", {"cameras": {"a": {"fov": 200}}}, False),
    ("product", {"cameras": {"": {}}}, False),
    ("product", {"cameraLimits": {"polar": [0, 181]}}, False),
    ("product", {"cameraLimits": {"target": {"min": [0, 0, 0]}}}, False),
    ("product", {"hotspots": {"a": {"node": "sail", "text": ""}}}, True),
    ("product", {"hotspots": {"a": {"node": "sail", "title": ""}}}, False),
    ("product", {"editable": [["materials", "toile écrue"], "camera.fov"]}, True),
    ("product", {"editable": [[]]}, False),
    ("library", {"materials": {"a": {"swatch": {"url": "a"}, "metallic": 1}}}, True),
    ("library", {"materials": {"a": {"swatch": {"material": "a"}}}}, False),
    ("library", {"materials": {"a/b": {}}}, False),
    ("library", {"options": {"a": {"choices": {"b": {}}, "materials": "c"}}}, False),
]


def test_the_schemas_and_the_parser_agree_and_every_broken_file_is_named(cli, sail_gltf):
    for number, (kind, document, valid) in enumerate(CASES):
        assert is_valid(kind, document) == valid, document
        Path(f"case{number}.gltf").write_text(sail_gltf)
        suffix = ".library.json" if kind == "library" else ".json"
        Path(f"case{number}{suffix}").write_text(json.dumps(document))
    errors = cli("check", ".", status=1).stderr
    broken = sorted(int(number) for number in re.findall(r"error: .*?case(\d+)", errors))
    assert broken == [number for number, (*_, valid) in enumerate(CASES) if not valid]


def test_a_file_is_read_as_windows_saves_it_or_refused_with_the_cause(cli):
    product = {"options": {"é": {"materials": "toile écrue", "choices": {"a": {"material": {}}}}}}
    text = json.dumps(product, indent="\t", ensure_ascii=False)
    Path("sail.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert "products: 1 checked, 0 broken" in cli("check", "sail.gltf").stdout
    for encoding in ["cp1252", "utf-16"]:
        Path("sail.json").write_text(text, encoding=encoding)
        errors = cli("check", "sail.gltf", status=1).stderr
        assert re.search(r"sail\.json: invalid JSON at line \d+, column \d+: not UTF-8", errors)
