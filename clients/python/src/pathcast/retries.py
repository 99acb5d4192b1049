"""Waiting for a server that is busy or away."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from .errors import BusyError, PathcastError

T = TypeVar("T")

FIRST_DELAY_S = 0.1
LONGEST_DELAY_S = 2


def persist(attempt: Callable[[], T], patience: float, *passing: type[PathcastError]) -> T:
    """Repeats an attempt that fails in a passing way, unless that would outlast `patience`."""
    deadline = time.monotonic() + patience
    backoff = FIRST_DELAY_S
    while True:
        try:
            return attempt()
        except passing as error:
            least = error.retry_after if isinstance(error, BusyError) else backoff
            # At random, so that those turned away together do not return together.
            delay = least * random.uniform(1, 2)
            if time.monotonic() + delay > deadline:
                raise
        time.sleep(delay)
        backoff = min(2 * backoff, LONGEST_DELAY_S)
