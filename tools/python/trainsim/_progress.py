"""Shows how far the program has got."""

import html
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Listener = Callable[[str, float], object]
Progress = Listener | bool | None


class _Bar:
    """Appears only once the work has taken long enough to wonder about."""

    FIRST_DELAY_S = 0.3
    REDRAW_DELAY_S = 0.1

    def __init__(self) -> None:
        self.due = time.monotonic() + self.FIRST_DELAY_S
        self.is_shown = False

    def __call__(self, task: str, share: float) -> None:
        if time.monotonic() >= self.due:
            self.draw(task, min(max(share, 0.0), 1.0))
            self.is_shown = True
            self.due = time.monotonic() + self.REDRAW_DELAY_S

    def draw(self, task: str, share: float) -> None:
        line = f"[{'#' * int(share * 30):<30}] {share:4.0%} {task}"
        print("\r\x1b[K" + line[: shutil.get_terminal_size().columns - 1], end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class _NotebookBar(_Bar):
    handle: Any = None

    def draw(self, task: str, share: float) -> None:
        from IPython.display import display

        markup = {"text/html": f'<progress value="{share:.3f}"></progress> {share:.0%} {html.escape(task)}'}
        if self.handle is None:
            self.handle = display(markup, raw=True, display_id=True)
        else:
            self.handle.update(markup, raw=True)

    def erase(self) -> None:
        self.handle.update({"text/html": ""}, raw=True)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _is_watched() -> bool:
    # The bars of several threads would overwrite each other.
    is_main = threading.current_thread() is threading.main_thread()
    return is_main and (_is_in_notebook() or (sys.stderr is not None and sys.stderr.isatty()))


@contextmanager
def listening(progress: Progress) -> Iterator[Listener | None]:
    if callable(progress):
        yield progress
    elif progress or (progress is None and _is_watched()):
        bar = _NotebookBar() if _is_in_notebook() else _Bar()
        try:
            yield bar
        finally:
            if bar.is_shown:
                bar.erase()
    else:
        yield None
