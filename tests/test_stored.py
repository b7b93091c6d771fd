"""What each released format stored still opens whole. The files come from simulated data."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import wekahar

STORED = Path(__file__).with_name("stored")


def test_a_format_1_model_gives_the_labels_that_it_gave():
    expected = pd.read_csv(STORED / "model-1.csv")
    found = wekahar.predict(STORED / "model-1.wekahar", wekahar.read("demo").only(subjects="p003"))
    assert list(found.windows["activity"]) == list(expected["activity"])
    assert list(found.windows["confidence"]) == pytest.approx(expected["confidence"], abs=2e-4)


def test_format_1_results_open_whole(tmp_path):
    wekahar.load_study(shutil.copytree(STORED / "results-1", tmp_path / "old")).save(tmp_path)
    for table in (STORED / "results-1").glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / table.name), pd.read_csv(table))
    assert "A stored experiment" in (tmp_path / "report.html").read_text("utf-8")


def test_a_stored_experiment_gives_its_stored_results():
    again = wekahar.run(STORED / "experiment-1.toml").results
    before = pd.read_csv(STORED / "results-1/results.csv")
    assert list(again["accuracy"]) == pytest.approx(before["accuracy"])
