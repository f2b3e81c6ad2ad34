"""Turns a function's arguments into the program's flags."""

import os
from collections.abc import Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._values import as_text, as_yaml, items_of

File = str | os.PathLike[str]
Files = File | Iterable[File]
Settings = Mapping[str, Any]
Quantity = str | float
Duration = str | timedelta

_PATHS = {"attempts", "check", "html", "nccl_tests", "output", "power", "trace", "training_log"}
_REPEATED = {"nccl_tests", "training_log"}
_LISTS = {"bytes", "restart", "spares"}
_SWITCHES = {"best_layouts", "slurm"}


def as_flags(arguments: Mapping[str, object]) -> list[str]:
    words = []
    for name, value in arguments.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if name in _SWITCHES:
            words += [flag] if value else []
        elif value is not None:
            words += [f"{flag}={_checked(text, name)}" for text in _texts_of(name, value)]
    return words


def as_path(value: object, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name}: {type(value).__name__} cannot be used here. Give a path.")
    path = _checked(os.fsdecode(value), name)
    if path.startswith("~/"):
        return str(Path(path).expanduser())
    # The program would take it for a flag, or for its standard input.
    return "./" + path if path.startswith("-") else path


def one_or_many(value: object) -> list[object]:
    items = items_of(value)
    return [value] if items is None else items


def _texts_of(name: str, value: object) -> list[str]:
    if name == "set":
        return [f"{key}={as_yaml(item, key)}" for key, item in _entries(name, value)]
    if name == "vary":
        return [f"{key}={_comma_list(values, key)}" for key, values in _entries(name, value)]
    if name in _PATHS:
        return [as_path(path, name) for path in (one_or_many(value) if name in _REPEATED else [value])]
    if name == "bytes" and not isinstance(value, str):
        value = [size if isinstance(size, str) else as_text(size, name) + "B" for size in one_or_many(value)]
    return [_comma_list(value, name) if name in _LISTS else as_text(value, name)]


def _entries(name: str, value: object) -> Iterable[tuple[str, object]]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) and "=" not in key for key in value):
        example = '["3min", "10min"]' if name == "vary" else '"3min"'
        raise InputError(f'{name}: give a dict of keys, such as {{"recovery.restart": {example}}}.')
    return value.items()


def _comma_list(values: object, key: str) -> str:
    """Text is left as it is, so that it can be a range."""
    text = values if isinstance(values, str) else ",".join(as_yaml(value, key) for value in one_or_many(values))
    if not text:
        raise InputError(f"{key}: has no values. Give at least one.", key=key)
    return text


def _checked(text: str, name: str) -> str:
    # A flag with nothing after its = would swallow the next word.
    if not text or "\0" in text:
        raise InputError(f"{name}: {text!r} cannot be used. Give a value, or leave the argument out.")
    return text
