"""A cell means what the same options mean to `evaluate`, and records what it did."""

import numpy as np
import pytest
from support import blobs, study_frame

import wekahar
from wekahar.studies import engine


@pytest.fixture
def plain(tmp_path):
    (tmp_path / "e.toml").write_text("")
    return tmp_path / "e.toml"


def test_each_classifier_gets_its_preset(plain, study):
    found = wekahar.run(plain, study, classifier=["default", "J48"], window="2s")
    cells = found.results[["classifier", "features", "augment", "continuous"]].to_numpy().tolist()
    assert cells == [["default", "motion", "yes", "yes"], ["J48", "ulster27", "no", "no"]]
    same = [{}, {"classifier": "J48", "continuous": False}]
    for options, (_, rows) in zip(same, found.predictions.groupby("cell"), strict=True):
        expected = wekahar.evaluate(study, window="2s", **options).predictions
        assert list(rows["confidence"]) == list(expected["confidence"])


@pytest.mark.slow
def test_each_fold_s_tuning_is_recorded(plain, tmp_path):
    plain.write_text(
        '[[part]]\nclassifier = "IBk"\ntune = ["K=1,11"]\n[[part]]\nclassifier = "J48"'
    )
    wekahar.run(plain, blobs(), out=tmp_path / "out")
    found, expected = (
        wekahar.load_study(tmp_path / "out"),
        wekahar.evaluate(blobs(), "IBk", tune="K=1,11"),
    )
    assert list(found.results["tune"]) == ["K=1,11", ""]
    assert list(found.folds["tuned"]) == [f"K={fold['K']}" for fold in expected.tuned] + [""] * 5
    assert found.results["accuracy"][0] == expected.accuracy
    assert "K=11 (" in str(found)


def test_every_second_is_scored_on_request(study, tmp_path):
    wekahar.run("exp1", study, classifier="NaiveBayes", continuous=True, out=tmp_path)
    found = wekahar.load_study(tmp_path)
    expected = wekahar.evaluate(study, "NaiveBayes", continuous=True).to_dict()["continuous"]
    (row,) = found.continuous.to_dict("records")
    assert row == pytest.approx({key: expected.get(key, 1) for key in row})
    assert list(found.results["continuous"]) == ["yes", "no"]
    assert f"its macro F1 is {row['macro_f1']:.3f}" in " ".join(str(found).split())


def test_each_scheme_s_full_options_and_the_methods_are_saved(study, tmp_path):
    names = ["J48 -M 3", "SVC C=2"]
    options = {"classifier": names, "select": "cfs", "overlap": 0.5, "protocol": "held-out"}
    schemes = wekahar.run("exp2", study, out=tmp_path, **options).run["schemes"]
    assert schemes["J48 -M 3"] == "J48 -C 0.25 -M 3"
    assert "C=2" in schemes["SVC C=2"] and "kernel='rbf'" in schemes["SVC C=2"]
    assert "BestFirst -D 1 -N 5" in schemes["cfs"]
    methods = (tmp_path / "methods.txt").read_text("utf-8")
    facts = (
        "6 subjects",
        "25 Hz",
        "4s with 50% overlap",
        "ulster27",
        "5 folds by subject",
        "Weka 3.9",
    )
    assert all(fact in methods for fact in (*facts, "Hall, M. A. (1998)"))


def test_a_long_run_says_its_plan_first(plain, monkeypatch, caplog):
    wekahar.run(plain, blobs(), classifier="J48")
    assert "the plan" not in caplog.text
    monkeypatch.setattr(engine, "LONG_SECONDS", 0)
    wekahar.run(plain, blobs(), classifier=["J48", "IBk"], cache=False)
    assert "the plan: cells 2 (held-out), folds 10, tasks left 10; about" in caplog.text


def test_each_compares_sensors_positions_kinds_and_all():
    frame, random = study_frame(), np.random.default_rng(1)
    frame = frame.rename(columns={axis: f"thigh_acc_{axis}" for axis in "xyz"})
    for name in (f"back_{kind}_{axis}" for kind in ("acc", "gyro") for axis in "xyz"):
        frame[name] = random.normal(9.8 if name == "back_acc_z" else 0, 1, len(frame))
    found = wekahar.run("sensors", frame, classifier="NaiveBayes", gyro_units="rad/s")
    scores = {frozenset(row.sensors.split(",")): row.macro_f1 for row in found.results.itertuples()}
    thigh, back, gyro = ({name} for name in ("thigh.acc", "back.acc", "back.gyro"))
    assert list(found.results["status"]) == ["ok"] * 6
    assert {*scores} == {
        *map(frozenset, (thigh, back, gyro, back | gyro, thigh | back, thigh | back | gyro))
    }
    assert scores[frozenset(thigh)] > 0.8 > 0.6 > scores[frozenset(back | gyro)]


def test_with_one_sensor_each_and_all_are_one_cell(study):
    found = wekahar.run("sensors", study, classifier="NaiveBayes", sensors=["each", "all"])
    assert list(found.results["sensors"]) == ["acc"]


def test_two_functions_of_one_name_are_refused(plain, study):
    with pytest.raises(wekahar.WekaharError, match="two feature functions are called lambda"):
        wekahar.run(plain, study, features=[lambda w, rate: {}, lambda w, rate: {}])


def test_sensors_never_worn_together_are_compared_alone(tmp_path):
    for place, (position, start) in enumerate({"hip": 0, "wrist": 5000}.items()):
        frame = study_frame(seed=place)
        frame.assign(time=frame["time"] + start).to_csv(tmp_path / f"{position}.csv", index=False)
    found = wekahar.run("sensors", tmp_path, classifier="NaiveBayes", pattern="{position}.csv")
    assert list(found.results["status"]) == ["ok", "ok", "skipped"]
    assert "never overlap" in found.results["reason"][2]
