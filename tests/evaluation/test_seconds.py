"""The score of every labelled second, and the gain from adapting."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from support import ACTIVITIES, signal, weka

import wekahar
from wekahar.errors import WekaharError
from wekahar.evaluation import gain


def free_living(subjects=5, rate=20):
    """Bouts of 3 to 15 s in no order, some unlabelled. Every `hop` is shorter than a window."""
    random, frames = np.random.default_rng(0), []
    for subject in range(subjects):
        kinds = np.cumsum(random.integers(1, 5, 30)) % 5
        codes = np.repeat(kinds, rate * np.where(kinds == 3, 3, random.integers(3, 16, 30)))
        times = np.arange(len(codes)) / rate
        xyz = signal(times, 0.8 + 0.4 * codes, 1 + codes[:, None] / 2)
        frame = pd.DataFrame(xyz + random.normal(0, 1, xyz.shape), columns=list("xyz"))
        names = np.array([*ACTIVITIES, "hop", ""])[codes]
        frames.append(frame.assign(subject=f"p{subject}", time=times, activity=names))
    return pd.concat(frames, ignore_index=True)


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    free_living().to_csv(path := tmp_path_factory.mktemp("life") / "life.csv", index=False)
    return path


@pytest.mark.slow
@pytest.mark.parametrize("classifier", [None, "NaiveBayes"])
@pytest.mark.parametrize("decoding", [{}, {"smooth": "5s"}])
def test_what_is_scored_is_what_predict_gives(life, classifier, decoding):
    options = {"overlap": 0.75, "continuous": True}
    result = wekahar.evaluate(life, classifier, test_subjects="p4", **options, **decoding)
    model = wekahar.train(life, classifier, only_subjects="p0,p1,p2,p3", **options)
    bouts = wekahar.predict(model, life, only_subjects="p4", **decoding).bouts
    truth = free_living().query("subject == 'p4' and time % 1 == 0.5")
    said = pd.Series(
        [bouts.query(f"start <= {t} <= end")["activity"].iloc[-1] for t in truth["time"]],
        truth.index,
    )
    labelled, found = truth["activity"] != "", result.to_dict()["continuous"]
    true = truth["activity"][labelled]
    assert found["seconds"] == len(true)
    assert found["accuracy"] == pytest.approx(np.mean(said[labelled] == true))
    assert found["macro_f1"] == pytest.approx(
        f1_score(true, said[labelled], labels=true.unique(), average="macro")
    )
    for name, column in (("true_bouts", truth["activity"]), ("bouts", said.where(labelled, ""))):
        assert found[name] == np.count_nonzero((column != column.shift()) & labelled)
    assert found["time"]["run"]["error"] == sum(said[labelled] == "run") - sum(true == "run")
    assert str(result).index("Every Labelled Second") < str(result).index("Summary")


@pytest.mark.slow
def test_the_default_model_learns_bouts_shorter_than_a_window(life):
    result = wekahar.evaluate(life, overlap=0.75)
    assert result.continuous.confusion.per_class["recall"]["hop"] > 0.6
    assert "hop" not in wekahar.evaluate(life, overlap=0.75, continuous=False).labels


@pytest.mark.slow
def test_a_named_classifier_keeps_its_training_rows_and_its_window_score(life):
    first, second = (wekahar.evaluate(life, "SVC", continuous=each) for each in (None, False))
    assert first.predictions.equals(second.predictions)
    assert first.continuous.confusion.per_class["recall"]["hop"] == 0
    assert second.continuous is None


@pytest.mark.slow
def test_separate_bouts_get_no_such_score():
    assert wekahar.evaluate("demo", "ZeroR").continuous is None
    for options in ({"continuous": True}, {"smooth": "12s"}):
        with pytest.raises(WekaharError, match="inside unbroken recordings"):
            wekahar.evaluate("demo", "ZeroR", **options)


def test_no_window_that_is_scored_shares_a_sample_with_one_adapted_on():
    starts = np.r_[0:20:2, 22:40:2]
    rows = pd.DataFrame({"recording": "r", "start": starts, "end": starts + 4})
    shown, clear = gain._parted(rows, (starts > 20).astype(int), 8)
    assert list(starts[shown]) == [0, 2, 4, 22, 24, 26]
    assert list(starts[clear]) == [8, 10, 12, 14, 16, 18, 30, 32, 34, 36, 38]


def test_adapting_gains_on_simulated_people():
    found = wekahar.evaluate("demo", adapt="12s", features="ulster27").to_dict()["adapted"]
    assert found["windows"] == 1098 - 30 * 3 * 3
    assert found["macro_f1"] > found["baseline_macro_f1"] + 0.01


def test_a_named_classifier_also_labels_the_windows_that_bridge_a_hole():
    whole = free_living()
    holed = whole[~(whole["time"] % 50).between(20.01, 20.79)]
    result = wekahar.evaluate(holed, "GaussianNB").continuous
    assert len(result.rows) == len(whole.query("activity != '' and time % 1 == 0.5"))
    assert result.confusion.scores["accuracy"] > 0.5


@pytest.mark.parametrize("classifier", [None, "GaussianNB"])
def test_a_subject_whose_bouts_are_all_brief_has_every_second_scored(classifier, caplog):
    frame, options = free_living(subjects=4), {"features": "ulster27", "jobs": 1}
    brief = frame["subject"] == "p1"
    frame.loc[brief, "activity"] = np.where(frame["time"][brief] // 3 % 2, "run", "sit")
    rows = wekahar.evaluate(frame, classifier, **options).continuous.rows
    assert len(rows) == len(frame.query("activity != '' and time % 1 == 0.5"))
    assert "no bout of p1" in caplog.text
    one = wekahar.evaluate(frame, classifier, test_subjects="p0", **options).continuous.rows
    assert list(one["predicted"]) == list(rows.query("subject == 'p0'")["predicted"])


def test_an_activity_that_no_window_trained_on_is_exported(tmp_path):
    frame = free_living(subjects=3)
    frame.loc[frame["time"].between(40.1, 40.6), "activity"] = "wink"
    model = wekahar.train(frame, features="ulster27")
    assert len(model.linear.classes) == len(model.card.labels) - 1
    arff = wekahar.export_model(model, tmp_path / "m.model", frame)
    scheme = "weka.classifiers.functions.Logistic"
    output = weka(scheme, "-l", tmp_path / "m.model", "-T", arff, "-p", "0")
    alone = wekahar.predict(model, frame, smooth="none", unknown=0, as_worn=True).windows
    assert re.findall(r"(?m)^ +\d+ +\S+ +\d+:(\w+)", output) == list(alone["activity"])


def test_a_pickled_result_says_that_it_has_no_table(life):
    result = pickle.loads(pickle.dumps(wekahar.evaluate(life, "GaussianNB", continuous=False)))
    with pytest.raises(WekaharError, match="pickle"):
        len(result.table)


def test_an_experiment_decodes_as_evaluate_does(life, tmp_path):
    (tmp_path / "e.toml").write_text('classifier = "NaiveBayes"\ncontinuous = true\nsmooth = "20s"')
    found = wekahar.run(tmp_path / "e.toml", life).continuous["bouts"].item()
    for smooth, same in (("20s", True), (None, False)):
        result = wekahar.evaluate(life, "NaiveBayes", continuous=True, smooth=smooth)
        assert (result.continuous.bouts("predicted") == found) == same


@pytest.mark.slow
def test_a_file_s_reading_keys_do_not_refuse_data_that_is_already_read(life, tmp_path):
    (tmp_path / "e.toml").write_text('classifier = "ZeroR"\nunits = "m/s2"\ndate-order = "dmy"')
    assert list(wekahar.run(tmp_path / "e.toml", wekahar.read(life)).results["status"]) == ["ok"]


def test_labelled_time_that_was_cut_out_is_given_beside_the_score():
    frame = free_living(subjects=3)
    frame.loc[frame["time"].between(99, 131), "activity"] = "sit"
    frame.loc[frame["time"].between(140, 170), "activity"] = ""
    for subject, start, end in (("p0", 100, 129.99), ("p1", 110, 119.99), ("p0", 150, 160)):
        frame.loc[
            (frame["subject"] == subject) & frame["time"].between(start, end), list("xyz")
        ] = 0
    for options, seconds in (({}, 40), ({"test_subjects": "p1"}, 10)):
        result = wekahar.evaluate(frame, "GaussianNB", jobs=1, **options)
        assert result.to_dict()["continuous"]["cut_seconds"] == seconds
        assert re.search(rf"Seconds cut out, and not scored +{seconds}\n", str(result))
