"""Starts the program so that it, and the workers that it forks, never outlive the caller."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from ._errors import Error
from ._program import find_program

Stream = int | IO[bytes]

# The program has a process group of its own, so that one signal ends all of it. This shell stays in Python's
# group, to end it where no exception can: on Ctrl-C when another thread made the call, and when Python is killed.
_GUARD = """trap 'kill -s KILL -- "-$1"' EXIT; trap exit INT HUP TERM PIPE; echo ready; read -r _"""


@contextmanager
def running(
    words: Sequence[str], *, stdin: Stream, stdout: Stream, stderr: Stream, shared: Sequence[int] = ()
) -> Iterator["subprocess.Popen[bytes]"]:
    """`shared` are the file descriptors that the program inherits."""
    program = find_program()
    with ExitStack() as stack:
        try:
            process = subprocess.Popen(
                [program, *words], stdin=stdin, stdout=stdout, stderr=stderr, pass_fds=shared, start_new_session=True
            )
        except OSError as error:
            raise Error(f"{program} cannot be started: {error.strerror}.") from error
        stack.enter_context(process)
        stack.callback(_end_group, process)
        guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, "trainsim-guard", str(process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        stack.enter_context(guard)
        stack.callback(guard.kill)
        # A Ctrl-C that comes before its traps are set ends the guard alone.
        if guard.stdout is None or not guard.stdout.readline():
            raise Error("trainsim was interrupted as it started.")
        yield process


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    # Once the program has been waited for, its number may be another's.
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def failure(status: int, said: str) -> Error:
    """For a program that ended without describing its error in JSON."""
    if status < 0:
        return Error(f"trainsim was ended by signal {-status} ({signal.strsignal(-status)}). {said}".strip())
    if "error while loading shared libraries" in said:
        return Error(f"{said}\nInstall the libraries that the program was built with, or build the package here.")
    return Error(said or f"trainsim ended with status {status}, and gave no result.")
