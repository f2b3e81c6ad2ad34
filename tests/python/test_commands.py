"""Every command and flag of the program has its function and argument, and each function does its job."""

import inspect
import json
import keyword
import re
import subprocess
import urllib.error
import urllib.request
from datetime import timedelta
from pathlib import Path

import pytest

import trainsim

pytestmark = pytest.mark.filterwarnings("ignore::trainsim.TrainsimWarning")


def printed(*words):
    return subprocess.check_output(["trainsim", *words], text=True)


@pytest.mark.parametrize("command", re.findall(r"^  ([a-z]+) ", printed("--help").split("Subcommands:")[1], re.M))
def test_the_arguments_are_the_flags(command):
    function = getattr(trainsim, "import_job" if command == "import" else command)
    usage = printed(command, "--help")
    flags = {flag.replace("-", "_") for flag in re.findall(r"^  (?:-\w,)?--([a-z-]+)", usage, re.M)}
    parameters = inspect.signature(function).parameters.values()
    named = {parameter.name for parameter in parameters if parameter.kind == parameter.KEYWORD_ONLY}
    of_the_terminal = {"help", "json", "progress", "details"}
    expected = {flag + "_" if keyword.iskeyword(flag) else flag for flag in flags - of_the_terminal}
    assert named - {"progress"} == expected
    assert (len(parameters) > len(named)) == ("Positionals:" in usage)
    assert function.__doc__


@pytest.mark.parametrize("name", [name for name in trainsim.__all__ if name.islower()])
def test_every_flag_argument_reaches_the_program(name, stand_in):
    stand_in("""printf '%s\\n' "$@" >words; echo 'error: refused' >&2; exit 2""")
    function = getattr(trainsim, name)
    parameters = inspect.signature(function).parameters.values()
    named = {p.name: {"k": 1} if p.name in ("set", "vary") else "x" for p in parameters if p.kind == p.KEYWORD_ONLY}
    with pytest.raises(trainsim.InputError, match=r"^refused$"):
        function(*["file"] * (len(parameters) - len(named)), **named)
    given = {word.split("=")[0] for word in Path("words").read_text().split()}
    assert {"--" + argument.rstrip("_").replace("_", "-") for argument in named} <= given


def test_a_star_import_hides_no_built_in():
    names = {}
    exec("from trainsim import *", names)
    assert not names.keys() & names["__builtins__"].keys()


def test_run_gives_the_programs_json_and_writes_its_files(job):
    Path("job.json").write_text(json.dumps(job))
    result = trainsim.run("job.json", trace="step.json", power=Path("power.csv"), html="run.html", jobs=1)
    assert result == json.loads(printed("run", "job.json", "--json"))
    assert Path("run.html").read_text() == result.to_html()
    assert json.loads(Path("step.json").read_text())
    assert Path("power.csv").read_text()


def test_a_sweep_has_a_row_for_each_point_and_leaves_nothing(job, folder):
    result = trainsim.sweep(job, vary={"failures.scale": [1, 100]})
    table = result.to_pandas()
    assert list(table["failures.scale"]) == [1, 100]
    assert table["run.goodput.mean"][0] > table["run.goodput.mean"][1]
    assert result.table is None
    assert not list(folder.iterdir())


def test_a_sweep_resumes_in_its_folder(job):
    grid = {"vary": {"failures.scale": "1..2"}, "output": "grid"}
    assert trainsim.sweep(job, shard="1/2", **grid).ran == 1
    assert trainsim.sweep(job, **grid).resumed == 1


def test_tune_has_a_row_for_each_interval(job):
    result = trainsim.tune(job, restart=["1min", timedelta(minutes=3)])
    assert list(result.to_pandas("results").restart_s) == [60, 180]
    intervals = result.to_pandas()
    assert list(intervals[intervals.restart_s == 180].interval_s) == [p.interval_s for p in result.results[1].curve]


def test_search_has_a_row_for_each_layout(job):
    table = trainsim.search(job, top=2, for_="megatron").to_pandas()
    assert len(table) == 2
    assert table["step.time_s"].is_monotonic_increasing


def test_a_cluster_has_a_row_for_each_variant_and_for_each_of_their_jobs():
    cluster = {
        "platform": {"gpu": "h100-sxm", "nodes": 2},
        "jobs": {"tuning": {"gpus": 8, "duration": "1h", "every": "2h"}},
        "simulation": {"duration": "2d", "replicas": 2},
    }
    result = trainsim.cluster(cluster, vary={"scheduler": ("slurm", "kai")})
    assert list(result.to_pandas()["cluster.scheduler"]) == ["slurm", "kai"]
    jobs = result.to_pandas("results.jobs")
    assert list(jobs["results.name"]) == [variant.name for variant in result.results]
    assert list(jobs["name"]) == ["tuning", "tuning"]


def test_a_plan_has_a_row_for_each_design():
    work = {"model": "llama3-8b", "training": {"sequence_length": 4096, "global_batch": 32, "tokens": 1e9}}
    quotes = {name: {"gpu": "h100-sxm", "nodes": 2, "cost": {"node": usd}} for name, usd in [("a", 3e5), ("b", 2e5)]}
    result = trainsim.plan({"work": {"tuning": work}, "candidates": quotes, "limits": {"deadline": "10d"}})
    assert list(result.to_pandas().candidate) == ["b", "a"]


def test_size_counts_six_flops_a_parameter_and_token():
    assert trainsim.size(params=70e9, tokens="15T", gpus=4096, mfu="40%").flops == pytest.approx(6 * 70e9 * 15e12)


def test_a_bill_adds_up(job):
    result = trainsim.platform(job)
    assert result.to_pandas().usd.sum() == pytest.approx(result.cost.capex_usd)


def test_a_collective_takes_sizes_as_numbers_or_text(job):
    assert list(trainsim.collective(job, op="all_reduce", bytes=[4096, "1GiB"]).to_pandas()["bytes"]) == [4096, 2**30]


def test_a_check_that_fails_is_a_result(own_cluster):
    assert trainsim.collective("llama3-8b.yaml", check="all_reduce.log").pass_
    assert not trainsim.collective("llama3-8b.yaml", check="all_reduce.log", set={"nic.bandwidth": "1600Gbps"}).pass_


def test_calibration_lessens_the_error(own_cluster):
    result = trainsim.calibrate("llama3-8b.yaml", nccl_tests=[Path("all_reduce.log")], output="fitted.yaml")
    assert result.collectives.error_after < result.collectives.error_before


def test_an_export_is_imported_with_the_same_layout(job):
    exported = trainsim.export(job, to="megatron", output="flags.txt")
    assert trainsim.import_job("flags.txt", gpus=16, gpu="h100-sxm").layout == exported.layout


def test_the_program_describes_itself():
    assert "H100" in trainsim.list().to_pandas().set_index("name").description["h100-sxm"]
    assert "$schema" in trainsim.schema()
    assert "complete" in trainsim.completion("bash")
    assert printed("--version").split() == ["trainsim", trainsim.version()]


def test_the_page_is_served_until_it_is_stopped(job):
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with trainsim.serve(job) as server, fetch(server.url) as page:
        assert b"<html" in page.read()
    with pytest.raises(urllib.error.URLError):
        fetch(server.url)
    with pytest.raises(trainsim.InputError, match="port"):
        trainsim.serve(port=70000)
