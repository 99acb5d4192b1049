"""Requests to a server's HTTP routes."""

import json
from collections.abc import Mapping
from typing import IO, Any
from urllib.parse import urlsplit

import urllib3

from .errors import BusyError, PathcastError, UnreachableError, error_from
from .retries import persist
from .tokens import Tokens, TokenSource
from .views import canonical

Body = Mapping[str, Any] | bytes | IO[bytes]

POOLED_CONNECTIONS = 32


class Http:
    def __init__(
        self, server: str, token: TokenSource, timeout: float | None, patience: float
    ) -> None:
        address = urlsplit(server)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise ValueError(f"a server's address is like http://127.0.0.1:8080, not {server!r}")
        self.root = f"{address.scheme}://{address.netloc}{address.path.rstrip('/')}/"
        self.tokens = Tokens(token)
        self.timeout = timeout
        self.patience = patience
        # One retry, for a kept connection that the server has closed meanwhile. Every route may be
        # repeated safely.
        retries = urllib3.Retry(
            connect=0, read=1, other=0, allowed_methods=None, respect_retry_after_header=False
        )
        self._pool = urllib3.PoolManager(
            maxsize=POOLED_CONNECTIONS, timeout=timeout, retries=retries
        )

    def close(self) -> None:
        self._pool.clear()

    def fetch(self, method: str, path: str, body: Body | None = None) -> bytes:
        def attempt() -> bytes:
            return self.tokens.use(lambda token: self._attempt(method, path, body, token))

        return persist(attempt, self.patience, BusyError)

    def fetch_json(self, method: str, path: str, body: Body | None = None) -> dict[str, Any]:
        reply = _json_object(self.fetch(method, path, body))
        if reply is None:
            raise PathcastError(f"{self.root}{path} gave no JSON: is this a Pathcast server?")
        return reply

    def _attempt(self, method: str, path: str, body: Body | None, token: str | None) -> bytes:
        headers = {} if body is None else {"Content-Type": "application/octet-stream"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if isinstance(body, Mapping):
            body, headers["Content-Type"] = canonical(body).encode(), "application/json"
        elif body is not None and not isinstance(body, bytes):
            # With the length, the server can refuse a file before it has been sent.
            headers["Content-Length"] = str(body.seek(0, 2))
            body.seek(0)
        try:
            response = self._pool.request(method, self.root + path, body=body, headers=headers)
        except urllib3.exceptions.HTTPError as cause:
            reason = getattr(cause, "reason", cause)
            if isinstance(reason, urllib3.exceptions.ReadTimeoutError):
                raise TimeoutError(f"{self.root} was silent for {self.timeout} s") from cause
            raise UnreachableError(f"cannot reach {self.root}: {reason}") from cause
        if response.status >= 300:
            raise refusal(response.status, response.headers, response.data)
        return response.data


def _json_object(body: bytes) -> dict[str, Any] | None:
    try:
        value = json.loads(body)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def refusal(status: int, headers: Mapping[str, str], body: bytes) -> PathcastError:
    """The error of a failed response, which may be a proxy's."""
    delay = headers.get("Retry-After", "")
    retry_after = int(delay) if delay.isdigit() else 1
    reply = _json_object(body)
    if reply and "code" in reply and "message" in reply:
        return error_from(reply, retry_after)
    message = f"the server answered with status {status}"
    if status in (429, 503):
        return BusyError(message, retry_after)
    return UnreachableError(message) if status in (502, 504) else PathcastError(message)
