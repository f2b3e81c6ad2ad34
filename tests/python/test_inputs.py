"""A value means the same in a dict, in `set`, in `vary` and in a YAML file."""

import copy
import datetime
import json
import pickle
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy
import pytest
import yaml

import trainsim

pytestmark = pytest.mark.filterwarnings("ignore::trainsim.TrainsimWarning")

AWKWARD_TEXTS = [
    "naïve 訓練 😀",
    'a "b, c',
    "a, b",
    "[a",
    "a}, {b",
    "a: b #c",
    "null",
    "~",
    "1..3",
    "024",
    "-a",
    "a\\n",
]


def settings(scenario, **arguments):
    return {row.key: row.value for row in trainsim.show(scenario, **arguments).settings}


def with_key(scenario, key, value):
    changed = section = copy.deepcopy(scenario)
    *sections, last = key.split(".")
    for name in sections:
        section = section.setdefault(name, {})
    section[last] = value
    return changed


@pytest.mark.parametrize(
    ("key", "value", "written"),
    [
        ("failures.scale", numpy.float32(0.1), "0.1"),
        ("failures.scale", numpy.array(2.5), "2.5"),
        ("failures.scale", Fraction(1, 4), "0.25"),
        ("failures.scale", Decimal("1.5"), "1.5"),
        ("platform.nodes", numpy.int64(4), "4"),
        ("parallelism.tensor", None, "null"),
        ("simulation.fold", False, "false"),
        ("simulation.fold", numpy.bool_(False), "false"),
        ("recovery.restart", datetime.timedelta(minutes=3), "180s"),
        ("training.start", datetime.date(2027, 3, 1), "2027-03-01"),
        ("recovery", {"restart": "3min", "detect": "20s"}, "{restart: 3min, detect: 20s}"),
        ("platform.fabric.oversubscription", "2:1", '"2:1"'),
        *[("name", text, json.dumps(text, ensure_ascii=False)) for text in AWKWARD_TEXTS],
    ],
)
def test_a_value_means_what_its_yaml_means(job, key, value, written):
    Path("scenario.yaml").write_text(yaml.safe_dump(with_key(job, key, "HERE")).replace("HERE", written))
    expected = settings("scenario.yaml")
    assert expected != settings(job)
    assert settings(with_key(job, key, value)) == expected
    assert settings(job, set={key: value}) == expected


def test_a_float_may_have_an_exponent_or_be_whole(job):
    floats = {"failures.scale": 1e-5, "platform.nodes": 4.0, "training.tokens": 15e9}
    texts = {"failures.scale": "0.00001", "platform.nodes": "4", "training.tokens": "15B"}
    assert trainsim.run(job, set=floats) == trainsim.run(job, set=texts)


def test_a_tuple_is_a_list(job):
    phases = [{"training": {"steps": 100, "global_batch": 16}}, {"training": {"steps": 50}}]
    job["training"] = {"sequence_length": 4096, "global_batch": 32, "phases": phases}
    expected = trainsim.run(job)
    assert len(expected.phases) == 2
    assert trainsim.run(with_key(job, "training.phases", tuple(phases))) == expected
    assert trainsim.run(job, set={"training.phases": tuple(phases)}) == expected
    varied = trainsim.sweep(job, vary={"training.phases": [phases, phases[:1]]}).results
    assert [point["run.wall_time_s.mean"] == expected.run.wall_time_s.mean for point in varied] == [True, False]


def test_each_item_of_vary_is_one_point(job):
    assert list(trainsim.sweep(job, vary={"name": AWKWARD_TEXTS}).to_pandas()["name"]) == AWKWARD_TEXTS


def test_vary_takes_maps_and_arrays(job):
    recoveries = [{"restart": "3min", "detect": "20s"}, None]
    points = trainsim.sweep(job, vary={"recovery": recoveries, "failures.scale": numpy.array([50.0])}).results
    alone = [trainsim.run(job, set={"recovery": recovery, "failures.scale": 50}) for recovery in recoveries]
    assert [point["run.goodput.mean"] for point in points] == [result.run.goodput.mean for result in alone]


def test_a_path_may_start_with_a_hyphen(job):
    for name in ("-", "--help"):
        Path(name).write_text(json.dumps(job))
        assert trainsim.run(Path(name), html="-report.html").gpus.total == 16
    assert Path("-report.html").exists()


def test_the_paths_of_every_dict_start_from_the_working_folder(job):
    Path("large.json").write_text(json.dumps({"gpu": "h100-sxm", "nodes": 4}))
    Path("file.json").write_text(json.dumps(job))
    large = {**job, "platform": Path("large.json")}
    before = copy.deepcopy(large)
    designs = trainsim.compare([large, "file.json"], {**large, "name": "mine"}).to_pandas()
    assert list(designs["name"]) == ["design 1", "file", "mine"]
    assert list(designs["gpus.total"]) == [32, 16, 32]
    assert large == before


def test_a_platform_may_be_a_dict():
    assert trainsim.platform({"gpu": "h100-sxm", "nodes": 4}).gpus == 32


def test_a_scenario_that_is_written_from_a_dict_runs(job):
    fastest = trainsim.search(job, top=1, output="fastest.yaml").results[0]
    assert trainsim.run("fastest.yaml").step.time_s == fastest.step.time_s


def test_a_dict_can_be_saved_as_yaml(job):
    Path("job.yaml").write_text(trainsim.show(job, set={"platform.nodes": 4}, yaml=True))
    assert trainsim.run("job.yaml").step == trainsim.run(job, set={"platform.nodes": 4}).step


def test_an_error_names_its_file_line_and_key():
    Path("job.yaml").write_text("model: llama3-8b\nplatform:\n  gpu: h100-sxm\n  nodes: many\n")
    with pytest.raises(ValueError, match="many") as raised:
        trainsim.run("job.yaml")
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value))):
        assert isinstance(error, trainsim.InputError)
        assert (error.message, error.file, error.line, error.key) == (str(error), "job.yaml", 4, "platform.nodes")


def test_an_error_in_a_dict_has_a_key_and_no_file(job):
    wrong = with_key(job, "platform.nodes", "many")
    with pytest.raises(trainsim.InputError, match=r"^platform\.nodes: ") as raised:
        trainsim.run(wrong)
    assert (raised.value.file, raised.value.line, raised.value.key) == (None, None, "platform.nodes")
    with pytest.raises(trainsim.InputError, match=r"dict 2: platform\.nodes: "):
        trainsim.compare(job, wrong)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"set": {"failures.scale": float("nan")}}, "not a number"),
        ({"set": {"recovery": {"restart": object()}}}, "recovery.restart: object"),
        ({"set": ["failures.scale=2"]}, "give a dict"),
        ({"vary": {"failures.scale": []}}, "no values"),
        ({"output": ""}, "output"),
        ({"output": 3}, "Give a path"),
        ({"shard": "1/2"}, "folder"),
        ({"slurm": True, "output": "grid"}, "cannot read a dict"),
    ],
)
def test_wrong_arguments_are_input_errors(job, arguments, message):
    with pytest.raises(trainsim.InputError, match=message):
        trainsim.sweep(job, **{"vary": {"recovery.detect": ["1min"]}, **arguments})


def test_a_dict_that_holds_itself_is_refused(job):
    job["base"] = job
    with pytest.raises(trainsim.InputError, match="holds itself"):
        trainsim.run(job)
