"""What each released format stored still opens whole. The files come from simulated data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekahar

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("name", ["model-1", "model-2-default", "model-2-weka"])
def test_a_stored_model_gives_the_labels_that_it_gave(name):
    expected = pd.read_csv(STORED / f"{name}.csv")
    found = wekahar.predict(STORED / f"{name}.wekahar", "demo", only_subjects="p003")
    assert list(found.windows["activity"]) == list(expected["activity"])
    assert list(found.windows["confidence"]) == pytest.approx(expected["confidence"], abs=2e-4)


def test_the_format_2_models_have_every_part_of_the_format():
    default, weka = (
        wekahar.load_model(STORED / f"model-2-{name}.wekahar") for name in ("default", "weka")
    )
    assert default.card.sensors == ["acc", "gyro"]
    assert default.card.bout_seconds and default.card.rarity
    assert len(default.linear.held_out)
    assert set(weka.arrays) == {"weka", "offsets", "divisors"}


def test_a_format_1_model_gains_non_wear():
    times = np.arange(61 * 60 * 26) / 26
    table = np.random.default_rng(0).normal([0, 0, 9.81], 0.03, (len(times), 3))
    frame = pd.DataFrame(table, columns=list("xyz")).assign(time=times)
    assert list(wekahar.predict(STORED / "model-1.wekahar", frame).totals.index) == ["non-wear"]
