"""Runs one command to its end, and reads what it prints."""

import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ._errors import Error, InputError, warn
from ._flags import as_flags, as_path
from ._inputs import Inputs
from ._process import failure, running
from ._progress import Listener, listening
from ._record import Record
from ._result import Result

_WRONG_INPUT = 2
_SOURCES = {"scenario", "scenarios", "cluster", "plan", "platform", "files"}


def call(command: str, sources: Iterable[object], arguments: Mapping[str, Any]) -> Result:
    """`arguments` are the caller's locals. Each of its keyword-only ones is the flag of that name."""
    flags = {name: value for name, value in arguments.items() if name not in _SOURCES}
    html = flags.pop("html", False)
    progress = flags.pop("progress", False)
    with ExitStack() as stack:
        inputs = Inputs(sources, stack)
        if html is True:
            html = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="trainsim-")), "report.html")
        page = None if html is False or html is None else as_path(html, "html")
        listener = stack.enter_context(listening(progress))
        words = [command, "--json", *(["--progress"] if listener else []), *as_flags({**flags, "html": page})]
        status, printed, said = _converse([*words, *inputs.words], inputs, listener)
        answer = _parsed(printed)
        # A check that fails has status 1, and is a result all the same.
        if not answer or "error" in answer or status not in (0, 1):
            raise error_of(status, printed, said, inputs)
        answer["warnings"] = [inputs.reworded(text) for text in answer.get("warnings", [])]
        for remark in answer.get("remarks", []):
            remark["text"] = inputs.reworded(remark["text"])
        report = page and Path(page).read_text(encoding="utf-8", errors="replace")
    return Result(answer, command, report)


def printed_by(*words: str, sources: Iterable[object] = ()) -> str:
    """For the commands that print something other than a result."""
    with ExitStack() as stack:
        inputs = Inputs(sources, stack)
        status, printed, said = _converse([*words, *inputs.words], inputs, None)
    if status != 0:
        raise error_of(status, printed, said, inputs)
    return printed


def error_of(status: int, printed: str, said: str, inputs: Inputs) -> Error:
    if error := _parsed(printed).get("error"):
        return inputs.input_error(error) if error["kind"] == "input" else Error(error["message"])
    said = said.strip().removeprefix("error: ")
    return InputError(inputs.reworded(said)) if status == _WRONG_INPUT else failure(status, said)


def _converse(words: Sequence[str], inputs: Inputs, listener: Listener | None) -> tuple[int, str, str]:
    """Returns the exit status, the standard output, and what else was said beside progress and warnings."""
    said = []
    # With the result in a file there is one pipe to read, so callbacks run in the caller's own thread.
    with (
        tempfile.TemporaryFile() as printed,
        running(words, stdin=inputs.stdin, stdout=printed, stderr=subprocess.PIPE, shared=inputs.shared) as process,
    ):
        for line in (raw.decode(errors="replace").rstrip() for raw in process.stderr or ()):
            if line.startswith("warning: "):
                warn(inputs.reworded(line.removeprefix("warning: ")))
            elif listener and (progress := _parsed(line).get("progress")):
                listener(progress.task, float(progress.share))
            else:
                said.append(line)
        status = process.wait()
        printed.seek(0)
        return status, printed.read().decode(errors="replace"), "\n".join(said)


def _parsed(text: str) -> Record:
    """Empty unless the text is a JSON object."""
    try:
        value = json.loads(text, object_hook=Record)
    except ValueError:
        return Record()
    return value if isinstance(value, Record) else Record()
