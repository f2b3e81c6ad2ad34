"""What a call can raise, or warn of."""

import inspect
import warnings
from typing import Any


class Error(Exception):
    """The program could not be started, was stopped, or failed."""


class InputError(Error, ValueError):
    """The input is wrong. `file`, `line` and `key` say where, and are None if they are unknown or do not apply.

    Each of `cures` has a `text`, and in `set` the KEY=VALUE settings that may put it right.
    """

    cures: tuple[dict[str, Any], ...] = ()

    def __init__(self, message: str, file: str | None = None, line: int | None = None, key: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.key = key


class TrainsimWarning(UserWarning):
    """A reason to doubt a result. The result's `warnings` has it too."""


def warn(text: str) -> None:
    """Blames the caller's line, however deep in the package this is called."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, TrainsimWarning, stacklevel=level)
