"""What a command returns."""

import html
import json
import sys
import textwrap
import zlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ._errors import Error
from ._record import Record
from ._tables import flattened, rows_of

if TYPE_CHECKING:
    import pandas

_HEADLINE_KEYS = (
    *("name", "layout", "step.time_s", "step.mfu", "memory.fits", "run.goodput.mean", "cost.run_usd"),
    *("verdict.summary", "summary", "reason", "pass", "points", "failed", "gpus", "days", "output"),
)


class Result(Record):
    """A command's JSON, by attribute or by key: `result.step.time_s`, `result["run"]["goodput"]["mean"]`."""

    __slots__ = ("_command", "_page_body", "_page_script")

    def __init__(self, values: Mapping[str, Any], command: str, page: str | None = None) -> None:
        super().__init__(values)
        self._command = command
        # Few of a thousand results are looked at. So a page is kept packed, and all share one chart library.
        body, tag, script = (page or "").rpartition("<script>")
        self._page_body = zlib.compress(body.encode(), level=1)
        self._page_script = sys.intern(tag + script)

    def to_dict(self) -> dict[str, Any]:
        """A copy made of plain dicts and lists."""
        return dict(json.loads(json.dumps(self)))

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """A row for each point, design, layout, interval or size, with columns such as `step.time_s`.

        `table` names another list of the result, such as "memory.stages" or "results.jobs".
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas() needs pandas. Install it with `pip install pandas`.") from error
        return pandas.DataFrame(rows_of(self.to_dict(), self._command, table))

    def to_html(self) -> str:
        """The report, as one page that works offline."""
        if not self._page_script:
            raise Error("this result has no report. Only functions that take `html` make one, unless it is False.")
        return zlib.decompress(self._page_body).decode() + self._page_script

    def _repr_html_(self) -> str | None:
        if not self._page_script:
            return None
        # The sandbox lets the charts draw, and keeps the page and the notebook away from each other.
        return (
            f'<iframe sandbox="allow-scripts" title="trainsim {self._command}" '
            'style="width: 100%; height: 40rem; border: 0; resize: vertical; background: white" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe>'
        )

    def __repr__(self) -> str:
        values = flattened(self)
        headlines = (key for key in _HEADLINE_KEYS if isinstance(values.get(key), str | int | float))
        lines = [f"{key}: {_brief(values[key])}" for key in headlines]
        keys = (f"{key}[{len(value)}]" if isinstance(value, list) else key for key, value in self.items())
        lines.append("keys: " + ", ".join(keys))
        wrapped = (textwrap.fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in lines)
        return "\n".join([f"<trainsim {self._command}", *wrapped]) + ">"

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (dict(self), self._command, self.to_html() if self._page_script else None)


def _brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)
