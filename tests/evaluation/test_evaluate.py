from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.neighbors import KNeighborsClassifier
from support import Witness, blobs, study_frame, table_of

import wekahar
from wekahar.errors import WekaharError
from wekahar.evaluation import cache
from wekahar.evaluation.splits import split


@pytest.mark.parametrize("cv", ["subjects", "loso", "split"])
def test_no_subject_is_on_both_sides(cv):
    table = blobs()
    parts = split(table, cv)
    assert len(parts) == {"subjects": 5, "loso": 10, "split": 1}[cv]
    for train, test in parts:
        assert sorted([*train, *test]) == list(range(150))
        assert not set(table.subjects[train]) & set(table.subjects[test])


@pytest.mark.slow
def test_noise_stays_at_chance():
    """Selecting or levelling before the split would lift these well above a half."""
    random = np.random.default_rng(1)
    table = table_of(
        random.normal(size=(120, 400)), np.arange(120) % 4 == 0, np.repeat(list("abcdefghij"), 12)
    )
    for options in ({"select": "cfs"}, {"select": "consistency"}, {}):
        result = wekahar.evaluate(table, "NaiveBayes", smote=True, standardise=True, **options)
        assert result.balanced_accuracy < 0.6


@pytest.mark.slow
def test_test_subjects_reach_no_scaling_selection_or_smote():
    table = blobs()
    tested = table.subjects == "s3"
    changed = replace(table, X=np.where(tested[:, None], 1e3 * table.y[:, None], table.X))
    steps = {"select": "cfs", "smote": True, "standardise": True, "jobs": 1}
    seen = [
        wekahar.evaluate(data, Witness(), test_subjects=who, **steps).predictions["confidence"][0]
        for who in ("s3", "s4")
        for data in (table, changed)
    ]
    assert seen[0] == seen[1]
    assert seen[2] != seen[3]


@pytest.mark.parametrize("classifier", ["IBk", "J48", "KNeighborsClassifier n_neighbors=1"])
def test_a_fold_that_lacks_a_class_keeps_the_right_labels(classifier):
    y = np.r_[[0] * 4, [1, 2] * 12]
    table = table_of(y[:, None], y, np.repeat(list("abcdefg"), 4))
    confusion = wekahar.evaluate(table, classifier, cv="loso").confusion
    assert confusion.tolist() == [[0, 4, 0], [0, 12, 0], [0, 0, 12]]


def test_the_default_classifier_copes_with_two_classes_absent_from_a_fold():
    y = np.r_[0, 0, 3, 3, [1, 2] * 12]
    table = table_of(y[:, None], y, np.repeat(list("abcdefg"), 4))
    confusion = wekahar.evaluate(table, cv="loso").confusion
    assert confusion.tolist() == [[0, 2, 0, 0], [0, 12, 0, 0], [0, 0, 12, 0], [0, 0, 2, 0]]


@pytest.mark.slow
def test_results_are_the_same_for_any_jobs():
    options = {"select": "cfs", "smote": True, "cache": False}
    first, *others = (
        wekahar.evaluate(blobs(), "mlp -N 40", jobs=jobs, **options) for jobs in (None, 1, 3)
    )
    for other in others:
        assert other.predictions.equals(first.predictions)
        assert other.selected_by_fold == first.selected_by_fold


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_scores_are_scikit_learn_s():
    table = blobs(classes=5)
    table = table.take((table.y != 1) | (table.subjects != "s0"))
    result = wekahar.evaluate(table, KNeighborsClassifier(1), test_subjects="s0")
    true, said = result.predictions["activity"], result.predictions["predicted"]
    assert result.accuracy == pytest.approx(metrics.accuracy_score(true, said))
    assert result.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(true, said))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(true, said, average="macro"))
    assert f"{metrics.cohen_kappa_score(true, said):.4f}" in str(result)


def test_the_summary_fits_80_columns_and_a_notebook():
    labels = tuple(f"<b>activity {n}</b> with a name that runs on and on and on" for n in range(18))
    table = blobs(20_000, classes=18)
    result = wekahar.evaluate(
        replace(table, header=replace(table.header, labels=labels)), "NaiveBayes"
    )
    assert max(map(len, str(result).splitlines())) <= 80
    assert "&lt;b&gt;" in result._repr_html_()
    assert "<b>" not in result._repr_html_()


@pytest.mark.slow
def test_constant_data_scores_the_majority(tmp_path):
    study_frame().assign(x=0, y=0, z=9.8).to_csv(tmp_path / "a.csv", index=False)
    for classifier in ("J48", "SMO", None):
        result = wekahar.evaluate(tmp_path / "a.csv", classifier, select="consistency", smote=True)
        assert result.accuracy == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (blobs(), {"classifier": "J49"}, "unknown classifier 'J49'"),
        (blobs(), {"classifier": "J48 -X"}, "-X"),
        (blobs(), {"classifier": "SVC C=-1"}, "'C' parameter"),
        (blobs(), {"classifier": "SVC D=1"}, "'D'"),
        (blobs(), {"select": "best"}, "unknown selector"),
        (blobs(), {"folds": 11}, "10 subjects cannot fill 11 folds"),
        (blobs(), {"test_subjects": "s77"}, "unknown subject"),
        (blobs(), {"jobs": 0}, "--jobs"),
        (table_of([[1], [2]], [0, 1]), {}, "--subject.*--cv windows"),
        (table_of([[1], [2]], [0, 1], "ann"), {}, "one subject"),
        (table_of([[1], [2]], [0, 0], ["ann", "bob"]), {}, "one class"),
    ],
)
def test_bad_input_is_refused_before_any_training(fresh_cache, table, options, cause):
    with pytest.raises(WekaharError, match=cause):
        wekahar.evaluate(table, **options)
    assert not list(fresh_cache.iterdir())


@pytest.mark.slow
def test_the_cache_misses_on_any_change(fresh_cache, monkeypatch):
    def new_entries(table, classifier="J48", **options):
        before = len(list(fresh_cache.iterdir()))
        wekahar.evaluate(table, classifier, cv="split", **options)
        return len(list(fresh_cache.iterdir())) - before

    table = blobs()
    assert [new_entries(table), new_entries(blobs())] == [1, 0]
    assert new_entries(replace(table, X=np.nextafter(table.X, 9))) == 1  # as new feature code would
    assert new_entries(replace(table, y=np.roll(table.y, 1))) == 1
    assert new_entries(table, "J48 -M 9") == new_entries(table, standardise=True) == 1
    assert [new_entries(table, smote=True, seed=seed) for seed in (1, 2)] == [2, 2]
    assert [new_entries(table, "mlp -N 5", fast=fast) for fast in (False, True)] == [1, 1]
    assert [new_entries(table, "SGDClassifier", seed=seed) for seed in (1, 2)] == [1, 1]
    assert new_entries(table, "IBk", cache=False) == new_entries(table, KNeighborsClassifier()) == 0
    versions = cache.addons.versions()
    libraries = cache._python_versions() | {"numba": "0", "torch": "0"}
    monkeypatch.setattr(cache, "_python_versions", lambda: libraries)
    monkeypatch.setattr("wekahar.learning.learners._version", libraries.get)
    assert [new_entries(table, "mlp -N 5", fast=fast) for fast in (False, True)] == [0, 1]
    monkeypatch.setattr(cache.addons, "versions", lambda: versions | {"Weka": "3.9.8"})
    assert new_entries(table) == 1


def test_a_damaged_cache_gives_the_right_result(fresh_cache):
    expected = wekahar.evaluate(blobs(), "J48").predictions
    a, b, c, d, _ = fresh_cache.iterdir()
    a.write_bytes(b.read_bytes())
    b.write_bytes(b.read_bytes()[:200])
    c.write_bytes(bytes(byte ^ (300 < index < 500) for index, byte in enumerate(c.read_bytes())))
    d.write_bytes(b"")
    assert wekahar.evaluate(blobs(), "J48").predictions.equals(expected)


@pytest.mark.parametrize("options", [{"cv": "loso"}, {"cv": "split"}, {"test_subjects": "s1"}])
def test_a_number_of_folds_that_cannot_apply_is_said(options, caplog):
    split(blobs(), folds=3, **options)
    assert "--folds 3 has no effect" in caplog.text


def test_under_five_people_get_a_fold_each():
    table = blobs().only(subjects="s0,s1,s2")
    assert sorted(set(table.subjects[test]).pop() for _, test in split(table)) == ["s0", "s1", "s2"]


@pytest.mark.parametrize(
    ("features", "classifier", "said"),
    [("ulster27", None, True), ("ulster27", "GaussianNB", False), ("motion", None, False)],
)
def test_the_default_model_says_when_a_table_is_not_of_its_features(
    study, caplog, features, classifier, said
):
    table = wekahar.extract(wekahar.read(study), features=features)
    wekahar.evaluate(table, classifier, folds=2, jobs=1)
    assert ("is made for motion" in caplog.text) == said


def test_the_default_model_keeps_its_score_on_hapt(real):
    basic = "WALKING,WALKING_UPSTAIRS,WALKING_DOWNSTAIRS,SITTING,STANDING,LAYING"
    options = {"only_activities": basic, "window": "2.56s", "overlap": 0.5, "sensors": "all"}
    assert wekahar.evaluate(real / "hapt", **options).macro_f1 == pytest.approx(0.986, abs=0.002)
