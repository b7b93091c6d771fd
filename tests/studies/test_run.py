import json

import numpy as np
import pandas as pd
import pytest
from support import blobs, cli, python, study_csv, study_frame

import wekahar
from wekahar.errors import WekaharError
from wekahar.studies.experiment import built_in

QUICK = {"classifier": ["NaiveBayes", "J48"]}


@pytest.mark.slow
@pytest.mark.parametrize("name", built_in())
def test_every_experiment_runs_and_reports(name, study, tmp_path):
    found = wekahar.run(name, study, out=tmp_path, **QUICK)
    results = pd.read_csv(tmp_path / "results.csv")
    assert set(results["status"]) == {"ok"}
    assert results["accuracy"].mean() > 0.6
    assert ("published" in set(results["protocol"])) == (name not in ("uci-models", "sensors"))
    assert str(wekahar.load_study(tmp_path)) == str(found)


@pytest.mark.slow
def test_exp3_on_the_command_line(tmp_path):
    options = ("--classifier", "NaiveBayes", "--scenario", "sport", "--select", "cfs")
    said = cli("run", "exp3", *options, cwd=tmp_path).stdout
    assert "Simulated data" in said
    assert max(map(len, said.splitlines())) <= 80
    run = json.loads((tmp_path / "results/exp3/run.json").read_text())
    assert {"Weka", "Java", "SMOTE", "ConsistencySubsetEval"} <= run["versions"].keys()
    assert (run["seed"], run["data"]["sha256"]) == (1, wekahar.read("demo").digest())
    for path in [*tmp_path.glob("results/**/*.*"), *tmp_path.glob("arff_out/*")]:
        assert (
            path.suffix == ".pdf"
            or "simulated" in path.read_text().lower()
            or path.stem in ("curves", "continuous")  # empty
            or path.stem.startswith("paper")
        )
    whole, reduced = (
        wekahar.read(tmp_path / f"arff_out/exp3-sport{end}.arff") for end in ("", "-cfs")
    )
    assert whole.labels == ("pass", "bounce", "catch", "negative")
    assert set(reduced.features) < set(whole.features)
    held_out, published = pd.read_csv(tmp_path / "results/exp3/results.csv").to_dict("records")
    assert published["accuracy"] == wekahar.evaluate(reduced, "NaiveBayes", cv="windows").accuracy
    confusion = wekahar.evaluate(whole, "NaiveBayes", select="cfs").confusion
    assert held_out["accuracy"] == pytest.approx(np.trace(confusion) / confusion.sum())
    assert held_out["scenario_accuracy"] == pytest.approx(
        np.trace(confusion[:3]) / confusion[:3].sum()
    )
    assert held_out["majority_baseline"] == pytest.approx(np.mean(whole.y == 3))


def test_classifiers_share_each_fold_s_selection(fresh_cache, study):
    wekahar.run("exp2", study, select="cfs", protocol="held-out", **QUICK)
    assert len(list(fresh_cache.iterdir())) == 5 + 2 * 5


def test_only_the_published_protocol_tests_on_smote_s_rows():
    results = wekahar.run("exp1", blobs(), smote=True, classifier="IBk").results
    assert list(results["windows"]) == [150, 3 * np.bincount(blobs().y).max()]


def test_pca_chooses_its_axes_on_the_training_subjects(tmp_path):
    frame = study_frame()
    frame["x"] = 1 + (frame["x"] - 1) * np.where(frame["subject"] == "p6", 40, 0.01)
    frame.to_csv(tmp_path / "a.csv", index=False)
    options = {"axes": "pca", "test_subjects": "p6", "units": "m/s2", "classifier": "J48"}
    chosen = wekahar.run("axes", tmp_path / "a.csv", **options).selections.query("chosen == 1")
    assert chosen.groupby("cell")["feature"].sum().tolist() == ["yz", "xy"]


@pytest.mark.parametrize("rest", ["negative", "binary"])
def test_a_scenario_that_loses_an_activity_is_flagged(tmp_path, rest):
    frame = study_frame()
    (tmp_path / "s.toml").write_text('Moving = ["walk", "run"]\nStill = ["sit"]')
    study = wekahar.run(
        "exp3",
        frame[(frame["activity"] != "run") | (frame["time"] < 7)],
        scenarios=tmp_path / "s.toml",
        window="10s",
        rest=rest,
        classifier="ZeroR",
        select="none",
        protocol="held-out",
    )
    assert list(study.results["lost_classes"]) == ["run", ""]


@pytest.mark.slow
def test_a_sweep_flags_lost_classes_and_skips_what_it_cannot_cut(tmp_path):
    frame = study_frame()
    frame[(frame["activity"] != "run") | (frame["time"] < 7)].to_csv(
        tmp_path / "a.csv", index=False
    )
    (tmp_path / "e.toml").write_text(
        'data = "a.csv"\nwindow = ["2s", "10s", "60s"]\nclassifier = "J48"'
    )
    study = wekahar.run(tmp_path / "e.toml", protocol="held-out", out=tmp_path / "out")
    assert list(study.results["lost_classes"]) == ["", "run", ""]
    assert list(study.results["status"]) == ["ok", "ok", "skipped"]
    assert "lose run" in str(study)


@pytest.mark.slow
def test_networks_give_loss_curves(study, tmp_path):
    pytest.importorskip("torch")
    names = [f"{kind}Network epochs=8" for kind in ("First", "Revised", "Conv")]
    found = wekahar.run("uci-models", study, out=tmp_path, classifier=names, select="none", seed=1)
    assert found.curves.groupby("cell").size().tolist() == [8, 8, 8]
    assert (tmp_path / "figures/loss.pdf").is_file()


def test_without_torch_the_other_models_still_run(study, monkeypatch):
    monkeypatch.setattr("wekahar.learning.learners.find_spec", lambda name: None)
    found = wekahar.run("uci-models", study, classifier=["SVC", "RevisedNetwork"], select="none")
    assert set(zip(found.results["classifier"], found.results["status"], strict=True)) == {
        ("SVC", "ok"),
        ("RevisedNetwork", "skipped"),
    }
    assert "'.[deep]'" in str(found)


@pytest.mark.slow
def test_one_failing_cell_leaves_the_others(study, tmp_path):
    options = ("--classifier", "J48", "--classifier", "VotedPerceptron", "--out", tmp_path)
    done = cli("run", "exp1", "--data", study, *options, status=1)
    assert "Cannot handle multi-valued nominal class" in done.stderr
    assert list(pd.read_csv(tmp_path / "results.csv")["status"]) == ["ok", "failed"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('clasifier = "J48"', "clasifier.*Did you mean classifier"),
        ("[published]\nfold = 3", "Did you mean folds"),
        ("[[part]]\nwindw = 3", "Did you mean window"),
        ('folds = "many"', "folds is 'many'"),
        ("classifier = []", "classifier"),
        ("classifier = J48", "not valid TOML"),
        ('classifier = ["J48", "J49"]', "J49"),
        ('cv = "windows"', "published protocol alone"),
        ('borders = "ignore"', "published protocol alone"),
        ('window = "9min"', "longer than every segment"),
        ("window = 4.0", "like 4s"),
        ('scenarios = "s.csv"', "need a scenario"),
        ("folds = 7", "6 subjects cannot fill 7 folds"),
        ('scenario = "gym"', "unknown scenario"),
        (f"seed = {list(range(300))}\nwindow = {list(range(300))}", "limit of 10,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_experiment_is_refused_before_any_training(fresh_cache, study, tmp_path, text, cause):
    (tmp_path / "e.toml").write_text(text)
    with pytest.raises(WekaharError, match=cause):
        wekahar.run(tmp_path / "e.toml", study, out=tmp_path / "out")
    assert not list(fresh_cache.iterdir())
    assert not (tmp_path / "out").exists()


def test_a_study_says_what_its_data_lacks():
    with pytest.raises(WekaharError, match="raw recordings"):
        wekahar.run("axes", blobs())


@pytest.mark.slow
def test_a_new_run_removes_only_what_the_last_one_wrote(tmp_path):
    data, out = study_csv(tmp_path / "a.csv"), tmp_path / "out"
    wekahar.run("exp2", data, out=out, select="cfs", classifier="J48")
    (out / "tables/mine.csv").write_text("mine")
    (out / "tables/chosen-held-out.tex").write_text("edited")
    wekahar.run("exp1", data, out=out, classifier="J48")
    assert sorted(path.name for path in out.glob("tables/[cm][hi]*")) == [
        "chosen-held-out.tex",
        "mine.csv",
    ]


def test_a_run_replaces_no_file_of_the_user_s(study, tmp_path):
    (tmp_path / "classes.csv").write_text("mine")
    (tmp_path / "a.subjects.csv").write_text("mine")
    with pytest.raises(WekaharError, match="classes.csv would be replaced"):
        wekahar.run("exp1", study, out=tmp_path, classifier="J48")
    with pytest.raises(WekaharError, match="a.subjects.csv would be replaced"):
        blobs().to_arff(tmp_path / "a.arff")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ('cv = ["subjects", "split", "loso"]', 1),
        ('scenario = "each"\nrest = ["negative", "drop", "binary"]', 9),
        ('[[part]]\nname = "A"\n[[part]]\nname = "A"\nfirst-features = 2', 1),
        ('protocol = "published"\nselect = ["none", "cfs"]\nseed = [1, 2]', 1),
        ('[held-out]\nclassifier = "ZeroR"', 1),
    ],
)
def test_any_grid_gets_a_report(study, tmp_path, text, answers):
    (tmp_path / "e.toml").write_text(f'classifier = "NaiveBayes"\n{text}')
    found = wekahar.run(tmp_path / "e.toml", study, out=tmp_path / "out")
    assert len(found.view.groups) == answers
    table = "".join(cell for row in found.tables["Scores"][0].rows for cell in row)
    assert all(f"{score:.4f}" in table for score in found.view.cells["accuracy"].dropna())
    assert "ZeroR" not in text or "overstates" not in str(found)


def test_uci_har_gives_the_published_figures(real):
    names = ["SVC", "DecisionTreeClassifier random_state=0", "SMO", "J48"]
    study = wekahar.run(
        "uci-models", real / "UCI HAR Dataset", classifier=names, select="none", seed=1
    )
    assert list((100 * study.results["accuracy"]).round(2)) == [95.05, 85.95, 96.13, 83.07]


@pytest.mark.slow
def test_exp3_prints_a_page():
    """Five quick classifiers, with names as wide as the paper's, fill the same table."""
    names = ["REPTree", "NaiveBayes", "IBk", "J48", "OneR"]
    lines = str(wekahar.run("exp3", classifier=names, select=["none", "cfs"])).splitlines()
    assert len(lines) <= 75 and max(map(len, lines)) <= 80
    assert lines[1].startswith("Data: demo (simulated); 30 subjects")


@pytest.mark.slow
def test_idle_workers_draw_the_figures_that_the_caller_would(tmp_path):
    python(
        """
import sys, wekahar
study = wekahar.run("exp2", classifier="IBk", select="cfs", jobs=2, cache=False, out="theirs")
assert "matplotlib" not in sys.modules
import matplotlib
study.save("ours")
assert "matplotlib.figure" in sys.modules
""",
        cwd=tmp_path,
    )
    drawn = sorted(path.name for path in tmp_path.glob("ours/figures/*"))
    assert {"protocols.pdf", "features.pdf", "subjects.pdf"} < set(drawn)
    for name in ("report.html", *(f"figures/{name}" for name in drawn)):
        assert (tmp_path / "theirs" / name).read_bytes() == (tmp_path / "ours" / name).read_bytes()
