"""An object of the program's JSON."""

import difflib
import keyword
from typing import Any


class Record(dict[str, Any]):
    """A dict whose keys are attributes too. A key that is a keyword takes an underscore: `check.pass_`."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        key = name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
        if key not in self:
            raise AttributeError(self._advice(key))
        return self[key]

    def __missing__(self, key: object) -> Any:
        raise KeyError(self._advice(str(key)))

    def __dir__(self) -> list[str]:
        names = (key + "_" if keyword.iskeyword(key) else key for key in self if key.isidentifier())
        return sorted({*super().__dir__(), *names})

    def _advice(self, wrong: str) -> str:
        nearest = difflib.get_close_matches(wrong, list(self), n=1)
        guess = f" Did you mean {nearest[0]}?" if nearest else ""
        return f"there is no {wrong} here.{guess} The keys are: {', '.join(self) or 'none'}."
