"""The commands that simulate, and make a report. The package's own help describes their common arguments."""

import tempfile
from collections.abc import Iterable, Mapping

from ._call import call
from ._errors import InputError
from ._flags import Duration, File, Quantity, Settings, one_or_many
from ._inputs import Source, named
from ._progress import Progress
from ._result import Result


def run(
    scenario: Source,
    *,
    set: Settings | None = None,
    trace: File | None = None,
    power: File | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Predict step time, MFU, memory, goodput, power and cost.

    `trace` writes one step for Perfetto. `power` writes the power through steps, a checkpoint and a crash, as CSV.
    """
    return call("run", [named(scenario)], locals())


def compare(
    *scenarios: Source | Iterable[Source],
    set: Settings | None = None,
    vary: Settings | None = None,
    best_layouts: bool = False,
    confidence: Quantity | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Say which design is better, by how much, and why.

    Give the designs one by one or in a list. `best_layouts` gives each its own best layout.
    `confidence` is the least odds with which a design must meet `training.deadline`.
    """
    return call("compare", _designs_in(scenarios), locals())


def tune(
    scenario: Source,
    *,
    set: Settings | None = None,
    vary: Settings | None = None,
    restart: Duration | Iterable[Duration] | None = None,
    spares: Quantity | Iterable[Quantity] | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Find the best checkpoint interval, for each `restart` time and number of `spares`, such as [0, 16, "2%"]."""
    return call("tune", [named(scenario)], locals())


def search(
    scenario: Source,
    *,
    set: Settings | None = None,
    top: int | None = None,
    for_: str | None = None,
    output: File | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Find the `top` fastest parallel layouts that fit in memory.

    `for_` tries only what "megatron", "torchtitan" or "deepspeed" can run. `output` writes the fastest as a scenario.
    """
    return call("search", [named(scenario)], locals())


def sweep(
    scenario: Source,
    *,
    vary: Settings,
    set: Settings | None = None,
    output: File | None = None,
    shard: str | None = None,
    slurm: bool = False,
    shards: int | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Run each point of a grid. A point that fails has an `error`, and does not stop the rest.

    With `output`, that folder keeps the points, and the same call resumes. `shard`, such as "2/4", runs a share of
    them, and `slurm` submits a job array of `shards`.
    """
    flags = {**locals(), "html": _for_slurm(scenario, html) if slurm else html}
    if output is not None:
        return call("sweep", [named(scenario)], flags)
    if slurm or shard is not None:
        raise InputError("output: shards meet in a folder. Name one.")
    with tempfile.TemporaryDirectory(prefix="trainsim-", ignore_cleanup_errors=True) as folder:
        result = call("sweep", [named(scenario)], {**flags, "output": folder})
    result["table"] = None
    return result


def cluster(
    cluster: Source,
    *,
    set: Settings | None = None,
    vary: Settings | None = None,
    attempts: File | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Run many jobs on one cluster: waits, fair share, fragmentation and neighbours.

    `attempts` writes each attempt of the first trial, as CSV.
    """
    return call("cluster", [named(cluster, "cluster")], locals())


def plan(
    plan: Source,
    *,
    set: Settings | None = None,
    output: File | None = None,
    shard: str | None = None,
    slurm: bool = False,
    shards: int | None = None,
    html: File | bool = True,
    jobs: int | None = None,
    progress: Progress = None,
) -> Result:
    """Find the cheapest cluster that does some work in time.

    With `output`, that folder gets each design's scenarios, and the same call resumes. `shard`, `slurm` and `shards`
    are as for `sweep`.
    """
    return call("plan", [named(plan, "plan")], {**locals(), "html": _for_slurm(plan, html) if slurm else html})


def _designs_in(scenarios: Iterable[object]) -> list[object]:
    designs = [design for given in scenarios for design in one_or_many(given)]
    return [named(design, f"design {number}") for number, design in enumerate(designs, 1)]


def _for_slurm(source: Source, html: File | bool) -> File | bool:
    """What `html` becomes: a submission has no report."""
    if isinstance(source, Mapping):
        raise InputError("slurm: other machines cannot read a dict. Save it as YAML or JSON, and give its path.")
    return False if html is True else html
