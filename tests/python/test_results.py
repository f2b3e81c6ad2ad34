"""What can be done with a result."""

import copy
import json
import pickle
import sys
from html.parser import HTMLParser

import pytest

import trainsim


def tags_of(markup):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(markup)
    return tags


def test_keys_are_attributes_at_every_depth(job):
    result = trainsim.run(job)
    assert result.run.goodput.mean == result["run"]["goodput"]["mean"]
    assert result.memory.stages[0].weights_bytes > 0
    assert {"step", "to_pandas"} <= set(dir(result))
    assert "time_s" in dir(result.step)
    assert "step.time_s" in repr(result)
    assert len(repr(result).splitlines()) < 15


def test_a_wrong_name_gets_the_nearest(job):
    step = trainsim.run(job).step
    with pytest.raises(AttributeError, match="Did you mean time_s"):
        _ = step.time
    with pytest.raises(KeyError, match="Did you mean time_s"):
        _ = step["time"]
    assert step.get("time") is None


def test_a_copy_keeps_the_values_and_the_report(job):
    result = trainsim.run(job)
    for other in (pickle.loads(pickle.dumps(result)), copy.copy(result), copy.deepcopy(result)):
        assert (other, other.step.mfu, other.to_html()) == (result, result.step.mfu, result.to_html())
    assert json.loads(json.dumps(result)) == result.to_dict()
    assert type(result.to_dict()["step"]) is dict


def test_a_run_is_one_row_and_its_lists_are_tables(job):
    result = trainsim.run(job, set={"parallelism.pipeline": 2})
    assert list(result.to_pandas()["step.mfu"]) == [result.step.mfu]
    assert len(result.to_pandas("memory.stages")) == 2
    with pytest.raises(ValueError, match=r"It has: .*memory\.stages"):
        result.to_pandas("stages")


def test_only_to_pandas_needs_pandas(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        trainsim.run(job).to_pandas()


def test_the_report_is_in_a_sandbox_and_text_stays_text(job):
    result = trainsim.run({**job, "name": '"></iframe><img src=x><script>'})
    [(tag, attributes)] = tags_of(result._repr_html_())
    assert (tag, attributes["sandbox"], attributes["srcdoc"]) == ("iframe", "allow-scripts", result.to_html())
    assert "img" not in dict(tags_of(attributes["srcdoc"]))


def test_a_result_without_a_report_shows_as_text(job):
    result = trainsim.run(job, html=False)
    assert result._repr_html_() is None
    with pytest.raises(trainsim.Error, match="no report"):
        result.to_html()


def test_a_warning_points_at_the_callers_line(job):
    with pytest.warns(trainsim.TrainsimWarning, match="1 of 2 points failed") as heard:
        result = trainsim.sweep(job, vary={"failures.scale": [1, -1]})
    assert [(str(warning.message), warning.filename) for warning in heard] == [(result.warnings[0], __file__)]
    assert list(result.to_pandas().error.isna()) == [True, False]
