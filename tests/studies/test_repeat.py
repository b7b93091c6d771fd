"""A run's keys come from the declared options, and its folder says exactly how to repeat it."""

import inspect
import shlex

import pandas as pd
import pytest
from support import study_csv, study_frame
from typer.testing import CliRunner

import wekahar
from wekahar.cli.commands import app
from wekahar.errors import WekaharError
from wekahar.keywords import declared
from wekahar.options import Splitting, Training
from wekahar.studies.experiment import load
from wekahar.studies.tidy import GRID

TEXT = """classifier = "NaiveBayes"
smote = true
[published]
folds = 2
[[part]]
window = "2s"
folds = 2
[[part]]
select = "cfs"
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study_csv(tmp_path / "my data.csv")
    (tmp_path / "e.toml").write_text(TEXT)
    return tmp_path


def command(line):
    done = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
    assert done.exit_code == 0, done.output


def same(first, second):
    pd.testing.assert_frame_equal(first.results, second.results, check_dtype=False)


def spread(windows, rate):
    return {"spread": windows["acc"].std(axis=-1).sum(axis=-1)}


@pytest.mark.slow
def test_the_recorded_command_and_file_repeat_a_run_from_the_command_line(here, monkeypatch):
    flags = "--data 'my data.csv' --no-smote --folds 3 --only-activities run,sit --first-features 9"
    command(f"wekahar run e.toml {flags} --classifier 'J48 -M 3' --classifier ZeroR --out a")
    first = wekahar.load_study("a")
    assert set(first.results["smote"]) == {"no"}
    assert first.results.groupby("protocol")["folds"].agg(set).tolist() == [{"3"}, {"2"}]
    command(first.run["command"] + " --out b")
    same(first, wekahar.load_study("b"))
    monkeypatch.chdir(here / "a")
    same(first, wekahar.run("experiment.toml"))


def test_the_file_repeats_a_run_from_python(here, monkeypatch):
    options = {"smote": False, "window": ["2s", 100], "scenarios": {'Ü, "x"': ["run", "sit"]}}
    first = wekahar.run("exp3", "my data.csv", out="a", classifier="J48", select="none", **options)
    assert first.run["command"] == "wekahar run experiment.toml"
    monkeypatch.chdir(here / "a")
    written = (here / "a/experiment.toml").read_bytes()
    same(first, wekahar.run("experiment.toml", out=".", cache=False))
    assert (here / "a/experiment.toml").read_bytes() == written


def test_flags_say_what_was_turned_off(here):
    options = {"smote": False, "no_cache": True, "selector": "cfs", "only_subjects": ["p1", "p2"]}
    run = wekahar.run("e.toml", "my data.csv", protocol="held-out", folds=2, **options).run
    flags = "--protocol held-out --folds 2 --no-smote --no-cache --select cfs --only-subjects p1,p2"
    assert run["command"] == f"wekahar run e.toml --data 'my data.csv' {flags}"


def test_data_and_functions_from_python_are_asked_for_again(here):
    frame, features = (
        study_frame(),
        [["ulster27", lambda windows, rate: spread(windows, rate)]],
    )
    options = {"classifier": "J48", "protocol": "held-out", "features": features}
    first = wekahar.run("exp1", frame, out="a", **options)
    assert "data=data, features=features" in first.run["command"]
    with pytest.raises(WekaharError, match="features came from Python"):
        wekahar.run("a/experiment.toml", frame)
    with pytest.raises(WekaharError, match="data came from Python"):
        wekahar.run("a/experiment.toml", features=features)
    same(first, wekahar.run("a/experiment.toml", frame, features=features))


def test_a_file_of_features_is_found_again_and_needs_trust(here):
    (here / "mine.py").write_text(inspect.getsource(spread))
    options = {
        "classifier": "J48",
        "protocol": "held-out",
        "features": ["mine.py:spread", "ulster27"],
    }
    first = wekahar.run("exp1", "my data.csv", out="a", **options)
    assert list(first.results["features"]) == ["spread", "ulster27"]
    assert first.run["repeat"] == "wekahar run experiment.toml --trust"
    same(first, wekahar.run("a/experiment.toml", trust=True))


def test_every_option_is_a_keyword_and_every_grid_key_a_column():
    options, parameters = declared(Training) | declared(Splitting), inspect.signature(wekahar.run)
    assert options.keys() <= parameters.parameters.keys()
    assert "**" not in str(parameters)
    assert {name for name, option in options.items() if option.grid} - set(GRID) == {"select"}
    with pytest.raises(WekaharError, match="Did you mean window"):
        wekahar.run("exp1", windw="2s")


def test_the_older_spellings_hold_in_files(here):
    (here / "e.toml").write_text('no-cache = true\nselector = "cfs"\nonly_subjects = 7')
    settings = load("e.toml", {}).settings
    assert (settings["cache"], settings["select"], settings["only_subjects"]) == (
        False,
        ["cfs"],
        "7",
    )


@pytest.mark.parametrize(
    ("text", "protocols"),
    [
        ("", {"held-out"}),
        ("[published]", {"held-out", "published"}),
        ("[[part]]\npublished = { folds = 3 }", {"held-out", "published"}),
        ('protocol = "published"', {"published"}),
    ],
)
def test_the_published_protocol_runs_only_if_asked_for(here, text, protocols):
    (here / "e.toml").write_text(text)
    assert {cell["protocol"] for cell in load("e.toml", {}).cells()} == protocols
