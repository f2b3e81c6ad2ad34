"""Writes Python's values as the YAML that means the same, in a file or on the command line."""

import datetime
import enum
import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction

from ._errors import InputError

_DEEPEST = 64
# Text that neither YAML nor the command line's lists would take for anything else.
_PLAIN = re.compile(r"(?:[\w$./]|[-+]\d)(?:[\w$%./+ -]|:\d)*(?<! )")
_NULL_RANGE_OR_THOUSANDS = re.compile(r"null|\d.*\.\..*|0\d\d", re.IGNORECASE)
# The command line's lists count quotes and brackets even within quotes.
_ESCAPED = re.compile(r'["\\\[\]{}\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]')


def as_yaml(value: object, key: str = "", depth: int = 0) -> str:
    """One line. `key` is the value's place, for errors."""
    if depth > _DEEPEST:
        raise InputError(f"{key[:60]}...: holds itself, or is nested too deeply. Write the value out.")
    if value is None:
        return "null"
    if isinstance(value, Mapping):
        entries = (
            f"{as_yaml(name, key)}: {as_yaml(item, f'{key}.{name}' if key else str(name), depth + 1)}"
            for name, item in value.items()
        )
        return "{" + ", ".join(entries) + "}"
    if (items := items_of(value)) is not None:
        return "[" + ", ".join(as_yaml(item, key, depth + 1) for item in items) + "]"
    text = as_text(value, key)
    if _PLAIN.fullmatch(text) and not (isinstance(value, str) and _NULL_RANGE_OR_THOUSANDS.fullmatch(text)):
        return text
    return '"' + _ESCAPED.sub(lambda letter: f"\\u{ord(letter[0]):04x}", text) + '"'


def items_of(value: object) -> list[object] | None:
    """None unless the value stands for a list, as a tuple, a range or an array does."""
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return None
    return list(value)


def as_text(value: object, key: str) -> str:
    """A single value, without quotes."""
    if isinstance(value, enum.Enum):
        return as_text(value.value, key)
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.15g}s"
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | Decimal):
        return str(value)
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Integral):
        # By way of text, since NumPy's float32(0.1) would otherwise become 0.10000000149.
        return _float_text(float(value if isinstance(value, Fraction) else str(value)))
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        return as_text(value.item(), key)
    raise InputError(
        f"{key}: {type(value).__name__} cannot be used here. Give text, a number or a path.", key=key or None
    )


def _float_text(number: float) -> str:
    return repr(number) if math.isfinite(number) else repr(number).replace("inf", ".inf").replace("nan", ".nan")
