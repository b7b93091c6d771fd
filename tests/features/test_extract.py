import numpy as np
import pandas as pd
import pytest
from support import study_frame

import wekahar
from wekahar.features.extract import tabulate


@pytest.fixture(scope="module")
def recordings(study):
    return wekahar.read(study).only(subjects="p1,p2")


@pytest.mark.parametrize(
    ("first", "second"),
    [({"features": "motion"}, {"axes": "yz"}), ({"axes": "yz"}, {"features": "wisdm112"})],
)
def test_extracting_again_changes_only_what_is_given(recordings, first, second):
    twice = wekahar.extract(wekahar.extract(recordings, window="2s", **first), **second)
    once = wekahar.extract(recordings, window="2s", **first, **second)
    assert (twice.recipe, twice.features) == (once.recipe, once.features)
    assert np.allclose(twice.X, once.X, atol=1e-5)


def test_a_misspelt_option_is_named(recordings):
    with pytest.raises(wekahar.WekaharError, match="Did you mean window"):
        wekahar.extract(recordings, windows="2s")


def test_windows_over_unbroken_stretches_are_labelled_by_the_hook(recordings):
    recipe = wekahar.extract(recordings, window="10s").recipe
    stretches = [stretch.whole for stretch in recordings.stretches()]
    table = tabulate(
        recordings, stretches, recipe, ["early"], lambda _, centres: np.where(centres < 20, 0, -1)
    )
    assert table.y.tolist() == [0, 0, -1, -1, -1, -1, -1] * 2
    assert table.rows["segment"].tolist() == [0] * 7 + [1] * 7
    assert np.array_equal(table.over_windows(recipe.compute), table.X)


def test_windows_can_be_dropped_before_they_are_described(recordings):
    whole = wekahar.extract(recordings, window="4s")
    for before in (30, 0):
        table = tabulate(
            recordings,
            recordings.labelled,
            whole.recipe,
            ["any"],
            lambda owners, _: 0 * owners,
            keep=lambda _, starts, before=before: starts < before,
        )
        assert np.array_equal(table.X, whole.X[whole.rows["start"] < before])
        assert sum(len(block["acc"]) for block in table.raw()) == len(table)


def test_a_table_knows_its_recordings_while_it_has_their_labels(recordings):
    table = wekahar.extract(recordings, window="4s")
    assert table.take([1]).select([0]).recordings.subjects == ["p1", "p2"]
    narrowed = table.only(subjects="p2", activities="sit,run").recordings
    assert (narrowed.subjects, narrowed.activities) == (["p2"], ["run", "sit"])
    assert table.relabel(["sit"], "other").recordings is None


@pytest.mark.parametrize("features", ["ulster27", "motion"])
def test_a_frame_has_the_subjects_and_can_go_back_in(recordings, tmp_path, features):
    table = wekahar.extract(recordings, features=features)
    frame = table.to_frame()
    assert list(frame.columns) == [*table.features, "subject", "activity"]
    frame.to_csv(tmp_path / "table.csv", index=False)
    for back in map(wekahar.read, (frame, tmp_path / "table.csv")):
        assert list(back.subjects) == list(table.subjects)
        assert back.features == table.features and np.array_equal(back.X, table.X)


def test_a_tables_sensors_can_be_chosen_again_and_are_otherwise_kept():
    worn = wekahar.read("demo", sensors="all", only_activities="walking")
    both = wekahar.extract(worn)
    gyro = wekahar.extract(both, sensors="gyro")
    assert gyro.features == both.features[27:] and np.array_equal(gyro.X, both.X[:, 27:])
    assert wekahar.extract(gyro, axes="yz").recipe.sensors == ("gyro",)
    assert wekahar.extract(both, sensors="acc").features[0] == "mean_x"
    with pytest.raises(wekahar.WekaharError, match="unknown sensor 'mag'"):
        wekahar.extract(both, sensors="mag")


def test_a_lost_activity_does_not_hide_a_lost_subject(caplog):
    frame = study_frame(subjects=3)
    frame.loc[frame["time"] < 2, "activity"] = "jump"
    brief = study_frame(subjects=1, activities=["run"], seconds=3, seed=1).assign(subject="q7")
    assert "q7" not in wekahar.extract(wekahar.read(pd.concat([frame, brief]))).subject_names
    assert "no segment of jump" in caplog.text
    assert "q7" in caplog.text
