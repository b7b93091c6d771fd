import re

import pytest
from support import cli, cli_json, python, study_csv

import wekahar
from wekahar.cli.commands import app
from wekahar.datasets.public import DATASETS
from wekahar.datasets.simulator import SIMULATIONS


def test_importing_and_help_load_nothing_heavy():
    code = (
        "import sys, wekahar.cli.commands; print({'jpype', 'numpy', 'pandas'} & set(sys.modules))"
    )
    assert python(code).strip() == "set()"
    assert "evaluate" in cli("--help").stdout


def test_every_public_name_loads_without_a_jvm():
    code = "import wekahar, jpype; [getattr(wekahar, n) for n in wekahar.__all__]"
    code += "; print(jpype.isJVMStarted())"
    assert python(code).strip() == "False"


@pytest.mark.slow
def test_evaluate_is_the_python_call(study):
    options = ("--window", "2s", "--axes", "xz", "--only-subjects", "p1,p2,p3", "--folds", 3)
    found = cli_json("evaluate", study, "--classifier", "j48", "--select", "cfs", *options)
    table = wekahar.extract(
        wekahar.read(study, only_subjects=["p1", "p2", "p3"]), window="2s", axes="xz"
    )
    assert found == wekahar.evaluate(table, "J48", select="cfs", folds=3).to_dict()
    assert found["windows"] == 3 * 3 * 12


@pytest.mark.slow
def test_arff_with_a_scenario_and_folds(tmp_path):
    cli("arff", "demo", "--scenario", "Cardio", "--folds-to", "folds", "-o", "a.arff", cwd=tmp_path)
    headers = {wekahar.read(path).header.labels for path in tmp_path.rglob("*.arff")}
    assert headers == {("walking", "jogging", "stepping", "negative")}
    assert len(list(tmp_path.glob("folds/*.arff"))) == 10
    assert wekahar.read(tmp_path / "a.arff").origin.simulated


def test_inspect_gives_file_and_line(tmp_path):
    lines = study_csv(tmp_path / "a.csv").read_text().splitlines()
    lines[6] = lines[7] = "p1,run,0.2,,,"
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert "7-8" in cli("inspect", tmp_path).stdout
    found = cli_json("inspect", tmp_path)
    assert (found["samples"], found["skipped"], found["segments"]) == (10_798, 2, 18)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "nowhere"], "no file or folder 'nowhere'"),
        (["run", "exp4"], "unknown experiment"),
        (["arff", "a.csv", "-o", "a.csv"], "is an input"),
        (["arff", "a.subjects.csv", "-o", "a.arff"], "is an input"),
        (["inspect", ".", "--html", "a.csv"], "is an input"),
        (["train", "a.csv", "-o", "a.csv"], "is an input"),
        (["arff", "a.csv", "-o", "a.csv/b.arff"], "not a writable folder"),
        (["predict", "a.csv", "a.csv", "-o", "b.csv"], "as a model"),
    ],
)
def test_a_mistake_is_one_message_and_loses_nothing(tmp_path, arguments, cause):
    before = {
        path: study_csv(path).read_bytes()
        for path in (tmp_path / "a.csv", tmp_path / "a.subjects.csv")
    }
    done = cli(*arguments, status=1, cwd=tmp_path)
    assert done.stderr.startswith("error: ") and done.stderr.count("\n") == 1
    assert cause in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_help_names_every_data_set():
    assert {*SIMULATIONS, *DATASETS} <= set(re.findall(r"[\w-]+", app.info.epilog))
