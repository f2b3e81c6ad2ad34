"""Simulates a training run on a GPU cluster: step time, MFU, goodput, power and cost.

    result = trainsim.run("job.yaml", set={"recovery.restart": "3min"})
    result.step.time_s, result["run"]["goodput"]["mean"]

Each command of the `trainsim` program is a function here, and each flag an argument. These are common:

scenario  A path, or a dict that means what the same YAML means. A dict's paths start from the working folder.
set       {"key.path": value} overrides keys.
vary      {"key.path": [values]} tries each value, and several keys make a grid. A range may be text: "1..8".
html      True keeps the report in the result, a path also writes it there, and False does not make it.
jobs      The most cores to use. Results do not depend on it.
progress  A function of (task, share), True for a bar, or False. None shows a bar in a terminal or a notebook.
"""

from ._about import completion, list_names, schema, version
from ._errors import Error, InputError, TrainsimWarning
from ._record import Record
from ._result import Result
from ._server import Server, serve
from ._studies import cluster, compare, plan, run, search, sweep, tune
from ._tools import calibrate, collective, export, import_job, platform, show, size

# Not in __all__, so that `from trainsim import *` leaves the built-in alone.
list = list_names

__all__ = [
    "Error",
    "InputError",
    "Record",
    "Result",
    "Server",
    "TrainsimWarning",
    "calibrate",
    "cluster",
    "collective",
    "compare",
    "completion",
    "export",
    "import_job",
    "list_names",
    "plan",
    "platform",
    "run",
    "schema",
    "search",
    "serve",
    "show",
    "size",
    "sweep",
    "tune",
    "version",
]
