"""A results folder: nothing of the user's is lost, damage is named, and nothing is done twice."""

import json
import shutil

import pandas as pd
import pytest
from support import blobs, study_csv

import wekahar
from wekahar.errors import WekaharError
from wekahar.studies import engine
from wekahar.studies.run import report

OPTIONS = {"classifier": "NaiveBayes", "select": "cfs", "protocol": "held-out"}


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    wekahar.run("exp2", study, out=folder, **OPTIONS)
    return folder


@pytest.fixture
def out(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "out")


@pytest.fixture
def no_training(monkeypatch):
    monkeypatch.setattr(engine.Engine, "run", lambda self: pytest.fail("the work began"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_a_report_keeps_a_column_that_the_user_added(out, tmp_path):
    for name in ("results", "classes"):
        path = out / f"{name}.csv"
        pd.read_csv(path).assign(remark="mine").to_csv(path, index=False)
    edited = (out / "results.csv").read_bytes()
    (out / "report.html").unlink()
    report(out).save(tmp_path / "copy")
    assert (out / "results.csv").read_bytes() == edited
    assert (out / "report.html").is_file()
    assert set(pd.read_csv(tmp_path / "copy/classes.csv")["remark"]) == {"mine"}


@pytest.mark.parametrize("name", ["results.csv", "report.html", "experiment.toml", "methods.txt"])
def test_a_rerun_stops_before_it_would_lose_an_edit(out, study, no_training, name):
    with (out / name).open("a") as file:
        file.write("\n")
    before = contents(out)
    with pytest.raises(WekaharError, match=f"{name} would be replaced"):
        wekahar.run("exp2", study, out=out, **OPTIONS)
    assert contents(out) == before


def test_an_edit_to_run_json_survives_a_report_and_stops_a_rerun(out, study, no_training):
    run = json.loads((out / "run.json").read_text())
    (out / "run.json").write_text(json.dumps(run | {"title": "My own title"}))
    report(out)
    assert "My own title" in (out / "report.html").read_text("utf-8")
    with pytest.raises(WekaharError, match="run.json would be replaced"):
        wekahar.run("exp2", study, out=out, **OPTIONS)


def test_an_edited_table_stays_and_is_named(out, study, caplog):
    (out / "tables/accuracy.tex").write_text("mine")
    wekahar.run("exp1", study, out=out, classifier="NaiveBayes", protocol="held-out")
    assert (out / "tables/accuracy.tex").read_text() == "mine"
    assert "your own tables/accuracy.tex stayed" in caplog.text


@pytest.mark.parametrize(
    "table", ["results", "predictions", "counts", "classes", "folds", "selections", "paper"]
)
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.7])
def test_a_table_cut_short_is_refused(out, table, share):
    content = (out / f"{table}.csv").read_bytes()
    (out / f"{table}.csv").write_bytes(content[: int(share * len(content))])
    before = contents(out)
    with pytest.raises(WekaharError, match=f"{table}.csv is damaged or cut short"):
        report(out)
    assert contents(out) == before


@pytest.mark.parametrize("text", ["", "[]", "{", '{"format": "2"}', '{"format": 2, "files": {}}'])
def test_a_damaged_run_json_is_named(out, text):
    (out / "run.json").write_text(text)
    with pytest.raises(WekaharError, match="run.json is damaged"):
        report(out)


def test_no_fact_of_run_json_can_go_missing_with_a_traceback(out):
    whole = json.loads((out / "run.json").read_text())
    broken = [whole | {key: 7.5} for key in whole]
    broken += [whole | {"data": whole["data"] | {key: None}} for key in whole["data"]]
    refused = 0
    for run in broken:
        (out / "run.json").write_text(json.dumps(run))
        try:
            study = wekahar.load_study(out)
        except WekaharError:
            refused += 1
        else:
            assert str(study) and study._facts()
    assert refused >= 18


@pytest.mark.parametrize(
    ("table", "old", "new"),
    [("counts", '"windows"', '"n"'), ("counts", ",6\n", ",six\n"), ("results", '"ok"', '"fine"')],
)
def test_a_damaged_table_is_named(out, table, old, new):
    path = out / f"{table}.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(WekaharError, match=f"{table}.csv is damaged"):
        wekahar.load_study(out)


@pytest.mark.parametrize("name", ["report.html", "experimenter.arff", "run.json", "folds.csv"])
def test_each_output_is_checked_before_the_work(study, tmp_path, no_training, name):
    (tmp_path / name).mkdir()
    with pytest.raises(WekaharError, match="is a folder"):
        wekahar.run("exp2", study, out=tmp_path, **OPTIONS)


@pytest.mark.parametrize("name", ["out/figures", "arff/exp2.arff", "arff/exp2.subjects.csv"])
def test_a_file_of_the_user_s_stops_the_run_before_the_work(study, tmp_path, no_training, name):
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text("mine")
    with pytest.raises(WekaharError, match=name.rpartition("/")[2]):
        wekahar.run("exp2", study, out=tmp_path / "out", arff_to=tmp_path / "arff", **OPTIONS)


def test_a_finished_run_is_not_done_again(out, saved, study, no_training):
    before = {path: path.stat().st_mtime_ns for path in contents(out)}
    assert str(wekahar.run("exp2", study, out=out, **OPTIONS)) == str(wekahar.load_study(saved))
    assert before == {path: path.stat().st_mtime_ns for path in contents(out)}


@pytest.mark.parametrize("change", ["data", "option", "no cache", "deleted", "arff"])
def test_any_change_runs_it_again(out, study, tmp_path, no_training, change):
    options = {"option": {"seed": 2}, "no cache": {"cache": False}, "arff": {"arff_to": tmp_path}}
    if change == "deleted":
        (out / "figures/protocols.pdf").unlink()
    if change == "data":  # at the same path, and back as it was for the other tests
        study_csv(study, seed=1)
    try:
        with pytest.raises(pytest.fail.Exception, match="the work began"):
            wekahar.run("exp2", study, out=out, **OPTIONS, **options.get(change, {}))
    finally:
        study_csv(study)


@pytest.mark.slow
def test_a_table_whose_subjects_changed_is_run_again(tmp_path):
    frame = blobs().to_frame()
    for subjects in (frame["subject"], frame["subject"].to_numpy()[::-1] + "x"):
        frame.assign(subject=subjects).to_csv(tmp_path / "a.csv", index=False)
        found = wekahar.run("exp2", tmp_path / "a.csv", out=tmp_path / "out", **OPTIONS)
        assert set(found.predictions["subject"]) == set(subjects)
