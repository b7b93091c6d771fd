"""The same options mean the same model, in evaluate, train and exported folds."""

import copy
import pickle

import numpy as np
import pytest
from support import Witness, study_frame

import wekahar
from wekahar.errors import WekaharError


@pytest.fixture(scope="module")
def bouts(tmp_path_factory):
    """Each activity is a recording of its own."""
    frame, path = study_frame(seconds=16), tmp_path_factory.mktemp("bouts") / "bouts.csv"
    frame.assign(time=frame["time"] + frame["time"] // 16 * 60).to_csv(path, index=False)
    return wekahar.read(path)


@pytest.mark.parametrize(
    ("classifier", "options", "features", "augment"),
    [
        (None, {}, "motion", True),
        ("default ridge=0.1", {"seed": 3, "standardise": True}, "motion", True),
        (None, {"features": "ulster27"}, "ulster27", False),
        ("Logistic", {"standardise": True, "select": "cfs"}, "ulster27", False),
        ("NaiveBayes", {"augment": True, "window": "2s"}, "ulster27", True),
    ],
)
def test_a_fold_is_the_model_that_train_builds(bouts, classifier, options, features, augment):
    scored = wekahar.evaluate(bouts, classifier, test_subjects="p6", **options)
    model = wekahar.train(bouts, classifier, only_subjects="p1,p2,p3,p4,p5", **options)
    assert (model.card.features, model.card.training["augment"]) == (features, augment)
    windows = scored.table.over_windows(lambda block: block["acc"])
    assert model.predict_proba(windows) == pytest.approx(scored.probabilities, abs=1e-5)
    for heading in (scored.title, repr(model)):
        assert features in heading and "s windows" in heading
        assert ("with augmentation" in heading) == augment


@pytest.mark.slow
@pytest.mark.parametrize(
    "copied", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_a_copy_of_a_table_gives_the_same_model(study, copied):
    table = wekahar.extract(wekahar.read(study), features="motion", window="5s")
    first, second = (wekahar.evaluate(each, folds=2) for each in (table, copied(table)))
    assert first.title == second.title
    assert (first.probabilities == second.probabilities).all()


def test_augmentation_stays_out_of_test_folds(bouts):
    class Counter(Witness):
        def predict_proba(self, X):
            return np.full((len(X), 1), len(X) / 1000)

    table = wekahar.extract(bouts)
    tested = wekahar.evaluate(table, Counter(), test_subjects="p6", augment=True).predictions
    assert list(tested["confidence"]) == [0.012] * 12


@pytest.mark.parametrize("steps", [{"augment": True}, {"augment": True, "continuous": True}])
def test_no_added_row_comes_from_a_test_subject(tmp_path, steps):
    frame, seen = study_frame(seconds=10), []
    for who, shift in (("p3", 0), ("p3", 1), ("p4", 0), ("p4", 1)):
        moved = frame.assign(x=frame["x"] + shift * (frame["subject"] == "p3"))
        moved.to_csv(tmp_path / "a.csv", index=False)
        result = wekahar.evaluate(tmp_path / "a.csv", Witness(), test_subjects=who, **steps)
        seen.append(result.predictions["confidence"][0])
    assert seen[0] == seen[1]
    assert seen[2] != seen[3]


def test_exported_folds_hold_the_rows_that_evaluate_trains_on(bouts, tmp_path):
    table = wekahar.extract(bouts, features="motion")

    def sizes(*classifier):
        pair = wekahar.export_folds(table, tmp_path, *classifier, test_subjects="p6")[0]
        return [path.read_text().partition("@DATA\n")[2].count("\n") for path in pair]

    assert sizes() == [180, 12]
    assert sizes("J48") == [60, 12]


def test_a_split_by_window_says_when_samples_are_shared(bouts):
    plain, overlapping = (
        wekahar.evaluate(bouts, "ZeroR", cv="windows", overlap=share).title for share in (0, 0.5)
    )
    assert "samples" not in plain
    assert "same samples" in overlapping


def test_missing_values_are_named_by_their_column(tmp_path):
    rows = [f"s{n % 6},{n},,{n % 7},{'ab'[n % 5 // 3]}" for n in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(["subject,f,empty,g,activity", *rows]))
    with pytest.raises(WekaharError, match="SVC cannot take missing values.* empty"):
        wekahar.evaluate(tmp_path / "a.csv", "SVC")
