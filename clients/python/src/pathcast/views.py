"""The view document: patching it, and writing it as text."""

import json
import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

View = Mapping[str, Any]
Size = tuple[int, int]


def merge(view: View, patch: View) -> dict[str, Any]:
    """A copy of `view` with a JSON Merge Patch (RFC 7386) applied: None removes a field."""
    result = dict(view)
    for name, value in patch.items():
        if value is None:
            result.pop(name, None)
        elif isinstance(value, Mapping):
            before = result.get(name)
            result[name] = merge(before if isinstance(before, Mapping) else {}, value)
        else:
            result[name] = value
    return result


def canonical(value: object) -> str:
    """JSON as RFC 8785 has it, so equal views are equal text. Takes NumPy's values too."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        if not all(isinstance(name, str) for name in value):
            raise TypeError(f"a view's keys are strings, unlike one of {list(value)}")
        names = sorted(value, key=lambda name: name.encode("utf-16-be"))
        return "{" + ",".join(f"{canonical(name)}:{canonical(value[name])}" for name in names) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(canonical, value)) + "]"
    if isinstance(value, float):
        return _number(value)
    return json.dumps(value, ensure_ascii=False)


def _number(value: float) -> str:
    if not math.isfinite(value):
        raise ValueError(f"a view cannot hold {value}")
    if value == 0:
        return "0"
    # ECMAScript has the same shortest digits as repr, but turns to exponents elsewhere.
    digits = Decimal(repr(value))
    text = format(digits, "f" if 1e-6 <= abs(value) < 1e21 else "e")
    return text.removesuffix(".0")
