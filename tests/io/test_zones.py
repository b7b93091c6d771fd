"""Zones in a recording's times, against pandas."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from wekahar.errors import DataError, OptionError
from wekahar.io.text.dates import Dates


def seconds(*cells, timezone=None):
    return Dates("a.csv", None, timezone=timezone).seconds(pa.array(cells))


@pytest.mark.parametrize(
    ("text", "timezone", "utc"),
    [
        ("09:00:00.0 EDT", None, "13:00"),
        ("09:00:00 CDT", None, "14:00"),
        ("09:00:00.000+0100 [Europe/London]", None, "08:00"),
        ("09:00:00 [Europe/Oslo]", None, "07:00"),
        ("09:00 GMT+2", None, "07:00"),
        ("09:00:00-03:30", None, "12:30"),
        ("09:00:00 IST", "Asia/Kolkata", "03:30"),
        ("09:00:00 IST", "Europe/Dublin", "08:00"),
        ("9:00 pm", "+01:00", "20:00"),
        ("09:00:00Z", "Europe/Oslo", "09:00"),
    ],
)
def test_zones(text, timezone, utc):
    expected = pd.Timestamp(f"2026-07-01 {utc}Z").timestamp()
    assert seconds(f"2026-07-01 {text}", timezone=timezone) == [expected]


@pytest.mark.parametrize("start", ["2026-03-28 23:00Z", "2026-10-24 23:00Z"])
@pytest.mark.parametrize("follows", [True, False], ids=["a phone", "a logger"])
def test_time_runs_on_while_the_clocks_change(start, follows):
    true = pd.date_range(start, periods=300, freq="min")
    local = true.tz_convert("Europe/Oslo")
    wall = local.tz_localize(None) if follows else true.tz_localize(None) + local[0].utcoffset()
    dates = Dates("a.csv", None, timezone="Europe/Oslo")
    blocks = [dates.seconds(pa.array(part)) for part in np.array_split(list(map(str, wall)), 5)]
    assert list(np.concatenate(blocks)) == [each.timestamp() for each in true]


def test_rows_with_and_without_a_zone():
    cells = "2026-07-01 09:00:00+02:00", "2026-07-01 09:00:01"
    with pytest.raises(DataError, match="09:00:01.*--timezone"):
        seconds(*cells)
    assert np.diff(seconds(*cells, timezone="Europe/Oslo")) == [1]
    with pytest.raises(OptionError, match="unknown time zone"):
        seconds(*cells, timezone="Europe/Olso")
