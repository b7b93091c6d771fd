import base64
import html
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from support import blobs, table_of

import wekahar
from wekahar.evaluation import explain, importance
from wekahar.features.recipe import Recipe
from wekahar.features.table import FeatureTable, describe_rows
from wekahar.header import Header
from wekahar.report import why, why_words
from wekahar.signals.recordings import Origin
from wekahar.signals.windows import Cut

MARKUP = "<b>$sit$</b>"


def postures(leaning):
    """Six people sit tilted by 30°, stand upright and twirl, which only the gyroscope shows.

    Subject p3 sits at `leaning` degrees.
    """
    random = np.random.default_rng(0)
    y, subjects = np.tile(np.repeat([0, 1, 2], 10), 6), np.repeat([f"p{n}" for n in range(6)], 30)
    degrees = np.where(y == 0, np.where(subjects == "p3", leaning, 30), 0)
    angles = np.radians(degrees + random.normal(0, 1, len(y)))
    gravity = 9.8 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    windows = {
        "acc": gravity[..., None] + random.normal(0, 0.05, (len(y), 3, 20)),
        "gyro": random.normal(0, np.where(y == 2, 1, 0.01)[:, None, None], (len(y), 3, 20)),
    }
    recipe, start = Recipe("ulster27", "xyz", Cut(10, 20, 20), ("acc", "gyro")), np.arange(180) % 30
    rows = describe_rows(
        180, subject=subjects, recording=subjects, start=2 * start, end=2 * start + 2
    )
    header = Header(recipe.names(), (MARKUP, "stand", "twirl"))
    X = recipe.compute(windows)
    return FeatureTable(header, X, y, rows, Origin("made-up"), recipe, lambda: [windows])


def page(table, tmp_path, classifier=None, **options):
    result = wekahar.evaluate(table, classifier, jobs=1, folds=3, **options)
    wekahar.explain(result, tmp_path / "why.html")
    return (tmp_path / "why.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_page_names_who_fails_and_why(tmp_path):
    text = page(postures(leaning=0), tmp_path)
    words = html.unescape(text)
    assert f"Subject p3: {MARKUP} taken for stand, in 10 of 10 windows." in words
    assert re.search(r"tilted as for stand: (29|30|31)° from other .*, and [01]° from stand", words)
    assert "0 to 20 s" in words
    assert re.search(r"Leaving out “\w+” costs most", words)
    assert MARKUP not in text and "://" not in text
    drawn = [base64.b64decode(each).decode() for each in re.findall(r'base64,([^"]+)', text)]
    assert any("Usual stand" in each and "gyro (rad/s)" in each for each in drawn)
    assert not any(MARKUP in each for each in drawn)


def test_a_device_worn_another_way_is_told_from_a_lookalike():
    table = postures(leaning=-90)
    tested = explain.Outcomes(
        table, np.where((table.subjects == "p3") & (table.y == 0), 1, table.y)
    )
    (case,) = tested.mistakes()
    clue = tested.clue(case)
    assert (case.subject, clue.like_predicted, clue.measure.is_tilt) == ("p3", False, True)
    assert "p3" not in table.subjects[np.r_[case.like_true, case.like_predicted]]


def test_tilt_is_not_blamed_where_it_is_as_usual():
    table = postures(leaning=30)
    tested = explain.Outcomes(
        table, np.where((table.subjects == "p3") & (table.y == 0), 1, table.y)
    )
    clue = tested.clue(tested.mistakes()[0])
    assert clue is None or not clue.measure.sensor


def test_errors_that_gather_in_one_recording_are_put_down_to_it():
    table = postures(leaning=30)
    again = (table.subjects == "p3") & (np.arange(180) % 2 == 0)
    table = replace(table, rows=table.rows.assign(recording=np.where(again, "bad.csv", "good.csv")))
    tested = explain.Outcomes(table, np.where(again, 1, table.y))
    said = " ".join(why_words.reasons(tested, tested.mistakes()[0], None))
    assert "one recording, bad.csv: accuracy is 0.33 there, and 1.00 in" in said


def test_each_activity_is_found_to_need_its_own_sensor_on_held_out_people():
    table = postures(leaning=30)
    result = wekahar.evaluate(table, cv="windows", folds=2)
    found = importance.importance(result.folds, result.resources)
    sensors = found.needs[0]
    assert found.by_subject and found.whole.min() > 0.95
    assert sensors.without.loc["twirl", "gyro"] < 0.75 < 0.95 < sensors.without.loc[MARKUP, "gyro"]
    assert sensors.without.loc[MARKUP, "acc"] < 0.75 < 0.95 < sensors.without.loc["twirl", "acc"]
    by_hand = wekahar.evaluate(table.select(range(27)), folds=5).predictions
    codes = (by_hand[name].cat.codes for name in ("activity", "predicted"))
    assert list(sensors.alone["acc"]) == pytest.approx(f1_score(*codes, average=None))


def test_calibration_is_scikit_learns():
    random = np.random.default_rng(0)
    confidence = np.append(random.uniform(0.3, 1, 500), 1)
    right = random.random(501) < confidence**2
    bins = explain.calibration(confidence, right)
    assert np.allclose(
        [bins["accuracy"], bins["confidence"]],
        calibration_curve(right, confidence, n_bins=10, strategy="uniform"),
    )


@pytest.mark.slow
def test_a_ready_table_with_no_subjects_and_no_probabilities_has_a_page(tmp_path):
    table = blobs(features=3)
    text = page(replace(table, rows=describe_rows(len(table))), tmp_path, LinearSVC(), cv="windows")
    assert "gives no probabilities" in text and "no subjects are known" in text
    assert "Who fails" not in text


def test_a_faultless_simulated_result_has_a_page_that_says_so(tmp_path):
    y = np.arange(60) % 2
    table = table_of(
        y[:, None] + np.linspace(0, 0.1, 60)[:, None], y, [f"s{n // 10}" for n in range(60)]
    )
    text = page(replace(table, origin=Origin("demo", simulated=True)), tmp_path)
    assert "0 of 60 windows are wrong" in text and "Simulated data" in text


def test_a_name_that_is_no_page_is_refused():
    with pytest.raises(wekahar.WekaharError, match="ends in .html"):
        why.check("data.csv")


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["a", "b"], {"a", "b"}),
        ([f"{word}-{n}" for word in ("tBody", "fBody") for n in range(15)], {"tBody", "fBody"}),
        ([f"f{n}" for n in range(30)], {f"f{n} to f{n + 2}" for n in range(0, 30, 3)}),
    ],
)
def test_a_ready_tables_columns_are_grouped(names, groups):
    table = table_of(np.zeros((2, len(names))), [0, 1])
    table = replace(table, header=Header(tuple(names), table.labels))
    assert set(importance.groups_of(table)) == groups


def test_importance_trains_the_classifier_as_it_was_named_and_not_as_one_fold_tuned_it():
    options = {"tune": "n_neighbors=1,3", "folds": 2, "jobs": 1}
    result = wekahar.evaluate(blobs(features=2), "KNeighborsClassifier", **options)
    found = importance.importance(result.folds, result.resources)
    assert str(found.learner) == "KNeighborsClassifier"


def test_the_page_gives_the_result_s_own_calibration_error(tmp_path):
    result = wekahar.evaluate(blobs(features=2), "GaussianNB", folds=2, jobs=1)
    wekahar.explain(result, tmp_path / "why.html")
    text = (tmp_path / "why.html").read_text(encoding="utf-8")
    assert f"calibration error is {result.calibration_error:.3f}" in text


@pytest.mark.parametrize(
    ("bins", "verdict"),
    [
        ([(0.6, 0.75, 200), (0.98, 0.953, 800)], "Confidence is right on average"),
        ([(0.9, 0.8, 1000)], "Confidence is too high"),
        ([(0.8, 0.9, 1000)], "Confidence is too low"),
        ([(0.8, 0.9, 20)], "Confidence cannot be judged from so few windows"),
    ],
)
def test_the_verdict_on_confidence_follows_the_gap_that_it_quotes(bins, verdict):
    frame = pd.DataFrame(bins, columns=["confidence", "accuracy", "windows"])
    assert why_words.confidence(frame, 0.1).startswith(verdict)


def test_three_windows_give_no_cause():
    table = postures(leaning=0)
    predicted = table.y.copy()
    predicted[np.flatnonzero((table.subjects == "p3") & (table.y == 0))[:3]] = 1
    tested = explain.Outcomes(table, predicted)
    (case,) = tested.mistakes()
    assert tested.clue(case) is None
    assert "too few windows to say why" in " ".join(why_words.reasons(tested, case, None))


def test_a_second_overall_score_comes_with_its_reason():
    scores = pd.DataFrame({"acc": [0.5, 0.7], "gyro": [0.4, 0.6]})
    needs = importance.Needs(kind="sensor", without=scores, alone=scores)
    said = why_words.what_matters(needs, pd.Series([0.8, 0.9]))
    assert re.match(r"A plainer training than the one scored above [^.]* 0\.850", said)
