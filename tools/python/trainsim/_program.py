"""Finds the `trainsim` program."""

import os
from pathlib import Path

from ._errors import Error

CARRIED = Path(__file__).absolute().parent / "bin" / "trainsim"
# Names what the console script started. A shim, such as pyenv's, can lead from there back to the script.
LAUNCHED_MARK = "TRAINSIM_LAUNCHED"


def find_program() -> Path:
    if CARRIED.is_file():
        return CARRIED
    already_tried = os.environ.get(LAUNCHED_MARK, "").split(os.pathsep)
    for folder in os.get_exec_path():
        candidate = Path(folder, "trainsim").absolute()
        is_runnable = os.access(candidate, os.X_OK) and candidate.is_file()
        if is_runnable and str(candidate) not in already_tried and not _is_console_script(candidate):
            return candidate
    raise Error("this package carries no program, and trainsim is not on the PATH. Install the wheel, or add it there.")


def _is_console_script(path: Path) -> bool:
    if not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(4096)
    return start.startswith(b"#!") and b"trainsim.__main__" in start
