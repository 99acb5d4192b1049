"""HTTP requests with bodies, and what every failure must look like."""

import io
import json
from urllib.parse import quote

from harness import validator
from PIL import Image

CODES = {
    400: "invalid",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "invalid",
    413: "limit",
    500: "internal",
    503: "busy",
}


def send(server, method, path, body=None, headers=None):
    """The response, with its `body` read. A dict goes as JSON, and a list as chunks."""
    connection = server.http()
    body = json.dumps(body).encode() if isinstance(body, dict) else body
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def query(view, size="48x32"):
    return f"view={quote(json.dumps(view))}&size={size}"


def still_path(view, kind="png", size="48x32"):
    return f"/v1/still.{kind}?{query(view, size)}"


def expect_error(response, status, cause):
    error = json.loads(response.body)
    validator("server").validate(error)
    assert (response.status, error["code"]) == (status, CODES[status]), error
    assert response.headers["Content-Type"] == "application/json"
    assert cause in error["message"], error


def picture_file(color="red", size=(6, 4), kind="PNG", **options):
    file = io.BytesIO()
    Image.new("RGB", size, color).save(file, kind, **options)
    return file.getvalue()


# By the folder under /v1.
OPERATOR_ASSETS = {
    "luts": b"LUT_1D_SIZE 2\n1 1 1\n0 0 0\n",
    "environments": b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\x80\x40\x20\x81" * 8,
    "images": picture_file(),
    "products": b'{"title": "Sail"}',
    "libraries": b'{"materials": {"blue": {"baseColor": "#0000ff"}}}',
}
