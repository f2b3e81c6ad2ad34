"""Lays a result out in rows."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

Row = dict[str, Any]

# What tells apart the items of an outer list, in the rows of an inner one.
_IDENTIFYING_KEYS = ("name", "restart_s", "spares")
_MAIN_TABLES = ("results.curve", "results", "bill", "settings", "fitted")


def rows_of(result: Row, command: str, table: str | None) -> list[Row]:
    if command == "list" and table is None:
        return _built_in_names(result)
    if command == "sweep" and "results" in result:
        result = {**result, "results": [_with_inputs(point, result["keys"]) for point in result["results"]]}
    tables = list(dict.fromkeys(_tables_in(result)))
    if table is None:
        table = next((name for name in _MAIN_TABLES if name in tables), None)
    elif table not in tables:
        raise ValueError(f"this result has no table {table!r}. It has: {', '.join(tables) or 'none'}.")
    rows = [flattened(result)] if table is None else _rows_at(result, table.split("."), {})
    return [{key: value for key, value in row.items() if key != "schema"} for row in rows]


def flattened(values: Mapping[str, Any], prefix: str = "") -> Row:
    """Nested keys are joined with dots. Lists of objects are tables of their own, and are left out."""
    row: Row = {}
    for key, value in values.items():
        if isinstance(value, dict):
            row |= flattened(value, f"{prefix}{key}.")
        elif not (value and _could_be_table(value)):
            row[prefix + key] = value
    return row


def _could_be_table(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _tables_in(values: Row, prefix: str = "") -> Iterator[str]:
    for key, value in values.items():
        if isinstance(value, dict):
            yield from _tables_in(value, f"{prefix}{key}.")
        elif _could_be_table(value) and key not in ("warnings", "remarks", "notes"):
            yield prefix + key
            for item in value:
                yield from _tables_in(item, f"{prefix}{key}.")


def _rows_at(values: Row, path: list[str], outer: Mapping[tuple[str, str], object]) -> Iterator[Row]:
    """`outer` has the identifying values of the items that hold these, by their list and key."""
    found = values.get(path[0])
    if isinstance(found, dict):
        yield from _rows_at(found, path[1:], outer)
        return
    for item in found or ():
        if len(path) > 1:
            own = {(path[0], key): item[key] for key in _IDENTIFYING_KEYS if item.get(key, "") != ""}
            yield from _rows_at(item, path[1:], {**outer, **own})
        else:
            labels = {f"{table}.{key}" if key in item else key: value for (table, key), value in outer.items()}
            yield labels | flattened(item)


def _with_inputs(point: Row, keys: list[str]) -> Row:
    inputs = {key: _typed(text) for key, text in zip(keys, point["inputs"], strict=True)}
    return inputs | {key: value for key, value in point.items() if key != "inputs" and key not in inputs}


def _typed(text: str) -> object:
    """Numbers become numbers again. Maps and lists stay text, so that rows can be grouped by them."""
    try:
        return text if text.startswith(("{", "[")) else json.loads(text)
    except ValueError:
        return text


def _built_in_names(result: Row) -> list[Row]:
    descriptions = result.get("descriptions", {})
    return [
        {"kind": kind, "name": name, "description": descriptions.get(kind, {}).get(name)}
        for kind, names in result.items()
        if isinstance(names, list) and kind not in ("warnings", "remarks", "notes")
        for name in names
    ]
