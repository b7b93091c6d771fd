"""What each released format stored still opens whole. The files come from simulated data."""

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
