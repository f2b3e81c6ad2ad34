"""Hands paths and dicts to the program, as its files."""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import IO, Any

from ._errors import InputError
from ._flags import File, Settings, as_path
from ._values import as_yaml

Source = File | Settings


class Inputs:
    """The first dict is the standard input, and others are inherited files, so none needs a name on disk."""

    def __init__(self, sources: Iterable[object], stack: ExitStack) -> None:
        self.words: list[str] = []
        self.stdin: int | IO[bytes] = subprocess.DEVNULL
        self.shared: list[int] = []
        self._labels: dict[str, str] = {}
        sources = list(sources)
        for number, source in enumerate(sources, 1):
            if isinstance(source, Mapping):
                self._add_dict(source, stack)
                self._labels[self.words[-1]] = f"dict {number}: " if len(sources) > 1 else ""
            else:
                self.words.append(as_path(source, "the input (a path or a dict)"))

    def _add_dict(self, source: Settings, stack: ExitStack) -> None:
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        file.write(as_yaml(source).encode(errors="replace"))
        file.seek(0)
        if self.stdin == subprocess.DEVNULL:
            self.stdin = file
            self.words.append("-")
        else:
            self.shared.append(file.fileno())
            self.words.append(f"/dev/fd/{file.fileno()}")

    def reworded(self, message: str) -> str:
        """A dict has no file or line that the user would know."""
        for word, label in self._labels.items():
            message = re.sub(rf"(?<!\S){word}(:1)?: ", label, message)
        return message

    def input_error(self, error: Mapping[str, Any]) -> InputError:
        place = (None, None) if error.get("file") in self._labels else (error.get("file"), error.get("line"))
        wrong = InputError(self.reworded(error["message"]), *place, error.get("key"))
        wrong.cures = tuple(error["cures"])
        return wrong


def named(source: object, name: str = "scenario") -> object:
    """A file's name is the default of its `name`, and a dict has none."""
    if not isinstance(source, Mapping):
        return source
    own = {key: value for key, value in source.items() if str(key).lower() != "name" or value is not None}
    return own if any(str(key).lower() == "name" for key in own) else {"name": name, **own}
