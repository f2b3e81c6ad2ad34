"""The `trainsim` command, and `python -m trainsim`."""

import os
import signal
import sys

from ._errors import Error
from ._program import LAUNCHED_MARK, find_program


def main() -> None:
    try:
        program = str(find_program())
    except Error as error:
        sys.exit(f"error: {error}")
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    launched = os.pathsep.join([os.environ.get(LAUNCHED_MARK, ""), program])
    os.execve(program, [program, *sys.argv[1:]], {**os.environ, LAUNCHED_MARK: launched})


if __name__ == "__main__":
    main()
