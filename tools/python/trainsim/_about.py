"""The commands that describe the program itself."""

import json
from typing import Any

from ._call import call, printed_by
from ._result import Result


def list_names() -> Result:
    """`trainsim list`: give the built-in names of GPUs, models and the rest."""
    return call("list", [], {})


def schema(kind: str = "scenario") -> dict[str, Any]:
    """Give the JSON Schema of a "scenario", a "plan" or a "cluster" file."""
    return dict(json.loads(printed_by("schema", kind)))


def completion(shell: str = "bash") -> str:
    """Give the script that completes the program's commands in "bash", "zsh" or "fish"."""
    return printed_by("completion", shell)


def version() -> str:
    """Give the version of the program that this package starts."""
    return printed_by("--version").split()[-1]
