"""A client's token, and when to ask for the next."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from .errors import PathcastError

T = TypeVar("T")
TokenSource = str | Callable[[], str | None] | None

RENEWAL_SHARE = 2 / 3


class Tokens:
    """The server says how long a token lasts, so this machine's clock may be set to anything."""

    def __init__(self, source: TokenSource) -> None:
        self._callback = source if callable(source) else None
        self._token = None if callable(source) else _clean(source)
        self._lock = threading.Lock()
        self._due = self._expiry = -math.inf if self._callback else math.inf

    def current(self) -> str | None:
        """Asks the callback first, if that is due."""
        with self._lock:
            if time.monotonic() >= self._expiry:
                self._ask()
            elif time.monotonic() >= self._due:
                # The old token serves on if the callback fails, or has no other yet.
                self._plan(self._expiry - time.monotonic())
                with suppress(Exception):
                    self._ask()
            return self._token

    def use(self, request: Callable[[str | None], T]) -> T:
        """Makes a request, and again if a new token may help."""
        token = self.current()
        try:
            return request(token)
        except PathcastError as error:
            if error.code != "unauthorized" or not self.refuse(token):
                raise
        return request(self.current())

    def seconds_until_due(self) -> float:
        return max(self._due - time.monotonic(), 0)

    def note(self, token: str | None, expires_in_ms: float | None) -> None:
        """The server has said how long a token has left."""
        with self._lock:
            if self._callback and token == self._token and expires_in_ms is not None:
                self._plan(expires_in_ms / 1000)

    def refuse(self, token: str | None) -> bool:
        """The server has turned a token down. Gives whether there may be another to try."""
        with self._lock:
            if self._callback and token == self._token:
                self._due = self._expiry = -math.inf
            return self._callback is not None

    def _plan(self, left_s: float) -> None:
        now = time.monotonic()
        self._expiry = now + left_s
        self._due = now + max(left_s * RENEWAL_SHARE, min(left_s, 1))

    def _ask(self) -> None:
        assert self._callback
        token = _clean(self._callback())
        if token != self._token or time.monotonic() >= self._expiry:
            self._token, self._due, self._expiry = token, math.inf, math.inf


def _clean(token: str | None) -> str | None:
    """A file or a command's output ends in a newline. An error about a header would quote it."""
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise PathcastError("the token is not a JSON Web Token", "unauthorized")
    return token or None
