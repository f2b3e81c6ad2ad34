"""The commands that size, describe, convert and fit. The package's own help describes their common arguments."""

from collections.abc import Iterable
from typing import Literal, overload

from ._call import call, printed_by
from ._flags import Duration, File, Files, Quantity, Settings, as_flags, one_or_many
from ._inputs import Source, named
from ._progress import Progress
from ._result import Result


def size(
    *,
    tokens: Quantity,
    params: Quantity | None = None,
    model: File | None = None,
    gpus: int | None = None,
    deadline: Duration | None = None,
    gpu: str | None = None,
    mfu: str | None = None,
    goodput: str | None = None,
    set: Settings | None = None,
    output: File | None = None,
    progress: Progress = None,
) -> Result:
    """Make a first estimate from `params` or a `model`, and from `gpus` or a `deadline`.

    `mfu` and `goodput` are shares, such as "40%". `output` writes a scenario to start from.
    """
    return call("size", [], locals())


@overload
def show(scenario: Source, *, set: Settings | None = None, yaml: Literal[False] = False) -> Result: ...
@overload
def show(scenario: Source, *, set: Settings | None = None, yaml: Literal[True]) -> str: ...
def show(scenario: Source, *, set: Settings | None = None, yaml: bool = False) -> Result | str:
    """Give every resolved value, and where it came from. With `yaml`, give the scenario as the text of one file."""
    if yaml:
        return printed_by("show", "--json", "--yaml", *as_flags({"set": set}), sources=[named(scenario)])
    return call("show", [named(scenario)], {"set": set})


def platform(
    platform: Source, *, set: Settings | None = None, output: File | None = None, progress: Progress = None
) -> Result:
    """Give the bill of materials of a platform, or of a scenario's. `output` writes it as SimGrid XML."""
    return call("platform", [platform], locals())


def collective(
    platform: Source,
    *,
    set: Settings | None = None,
    op: str | None = None,
    bytes: Quantity | Iterable[Quantity] | None = None,
    check: File | None = None,
    tolerance: str | None = None,
    nodes: int | None = None,
    gpus_per_node: int | None = None,
    algorithm: str | None = None,
    placement: str | None = None,
    seed: int | None = None,
    progress: Progress = None,
) -> Result:
    """Predict nccl-tests' table for an `op`, such as "all_reduce", at sizes such as [4096, "1GiB"].

    `check` judges a real log instead. One that is too slow raises nothing: the result's `pass_` is False.
    """
    return call("collective", [platform], locals())


def calibrate(
    scenario: Source,
    *,
    output: File,
    set: Settings | None = None,
    nccl_tests: Files | None = None,
    training_log: Files | None = None,
    progress: Progress = None,
) -> Result:
    """Fit a scenario to logs of nccl-tests and of training, and write the fitted one to `output`."""
    return call("calibrate", [named(scenario)], locals())


def import_job(
    *files: Source | Iterable[Source],
    set: Settings | None = None,
    gpu: str | None = None,
    gpus: int | None = None,
    model: File | None = None,
    output: File | None = None,
    progress: Progress = None,
) -> Result:
    """`trainsim import`: make a scenario from a job's log or settings, or a platform from a topology."""
    return call("import", [file for given in files for file in one_or_many(given)], locals())


def export(
    scenario: Source,
    *,
    to: str,
    set: Settings | None = None,
    output: File | None = None,
    base: File | None = None,
    progress: Progress = None,
) -> Result:
    """Write a layout as the settings of "megatron", "torchtitan" or "deepspeed", or a step as "chakra" traces.

    `base` is a file of your own settings, of which only those that differ are changed.
    """
    return call("export", [named(scenario)], locals())
