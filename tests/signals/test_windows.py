import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import table_of

import wekahar
from wekahar.errors import DataError, OptionError
from wekahar.signals import windows
from wekahar.signals.recordings import Origin, Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.spool import Spool


def numbered(pieces, rate=20):
    """Segments of (subject, activity, samples), whose x is the segment's number and y the row's."""
    spool, segments, start = Spool(), [], 0
    for index, (subject, activity, size) in enumerate(pieces):
        rows = np.stack(
            [
                (start + np.arange(size)) / rate,
                np.full(size, index),
                np.arange(size),
                np.zeros(size),
            ]
        )
        place, first = (spool.put(rows),), start / rate
        segments.append(
            Segment("r", subject, activity, first, (size - 1) / rate, rate, place, first)
        )
        start += size
    return Recordings(Origin("made-up", rate=rate), segments, spool)


@given(
    st.lists(st.integers(1, 300), max_size=6),
    st.integers(2, 60),
    st.sampled_from([0, 0.25, 0.5, 0.9]),
    st.integers(0, 20),
    st.integers(60, 2000),
)
def test_windows_stay_inside_their_trimmed_segment(
    monkeypatch, sizes, length, overlap, trim, block
):
    monkeypatch.setattr(windows, "BLOCK_SAMPLES", block)
    pieces = [("1", f"a{index}", size) for index, size in enumerate([*sizes, 100])]
    table = wekahar.extract(
        numbered(pieces), window=f"{length}samples", overlap=overlap, trim=f"{trim}samples"
    )
    step = max(1, int(length * (1 - overlap) + 1e-9))
    expected = [
        (index, index, first, first + length - 1)
        for index, (_, _, size) in enumerate(pieces)
        for first in range(trim, size - trim - length + 1, step)
    ]
    frame = table.to_frame()
    assert (
        list(frame[["min_x", "max_x", "min_y", "max_y"]].itertuples(index=False, name=None))
        == expected
    )
    assert list(frame["activity"]) == [f"a{index}" for index, *_ in expected]


@pytest.mark.parametrize(
    ("window", "rate", "samples"),
    [
        ("4s", 51.2, 204),
        ("2.56s", 50, 128),
        ("4s", 49.996, 200),
        ("500ms", 20, 10),
        ("204", 9, 204),
    ],
)
def test_seconds_round_down_to_samples(window, rate, samples):
    assert windows.Cut.of(rate, window, 0, 0).length == samples


def test_the_feature_study_s_published_windows():
    pieces = [("1", "a", 400_030), ("2", "b", 404_328), ("3", "a", 281_002)]
    table = wekahar.extract(
        numbered(pieces), window=100, overlap=0.5, borders="ignore", apart=["3"]
    )
    assert (np.sum(table.subjects != "3"), np.sum(table.subjects == "3")) == (16_086, 5_619)
    across = table.X[:, table.features.index("range_x")] > 0
    assert list(table.y[across]) == [0, 1]  # 80 rows of a, then 70 of b


def test_a_published_window_never_starts_at_rows_less_its_length():
    assert (
        len(wekahar.extract(numbered([("1", "a", 200)]), window=100, overlap=0.5, borders="ignore"))
        == 2
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"window": "60s"}, "longer than every segment"),
        ({"window": 10**11}, "longer than every segment"),
        ({"window": "soon"}, "--window"),
        ({"window": "1samples"}, "under 2 samples"),
        ({"overlap": 1}, "--overlap"),
        ({"rate": float("nan")}, "--rate"),
        ({"axes": "xw"}, "--axes"),
        ({"features": "ulster"}, "Did you mean ulster27"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises((DataError, OptionError), match=cause):
        wekahar.extract(numbered([("1", "a", 200)]), **options)


@pytest.mark.parametrize(
    ("rest", "labels", "y"),
    [
        ("negative", ("negative", "a", "negative_2"), [1, 2, 0, 2]),
        ("drop", ("negative", "a"), [1, 0]),
        ("binary", ("Pair", "negative"), [0, 1, 0, 1]),
    ],
)
def test_scenarios(tmp_path, rest, labels, y):
    table = table_of(np.eye(4), range(4), labels=("a", "b", "negative", "d"))
    (tmp_path / "s.toml").write_text('Pair = ["negative", "A"]')
    (tmp_path / "s.csv").write_text("Groups\nScenario;Activity\nPair;negative\n\npair; A\n")
    for name in ("s.toml", "s.csv"):
        found = wekahar.scenario_table(table, "pair", scenarios=tmp_path / name, rest=rest)
        assert (found.labels, list(found.y)) == (labels, y)


@pytest.mark.parametrize(
    ("option", "count", "rate"), [("window", 4, 50), ("window", "10", 20), ("trim", 2, 50)]
)
def test_a_bare_count_that_looks_like_seconds_is_refused(option, count, rate):
    with pytest.raises(OptionError, match=f"--{option} {count} .*Write {count}s.* {count}samples"):
        wekahar.extract(numbered([("1", "a", 900)]), rate=rate, **{option: count})


@pytest.mark.parametrize(
    ("options", "length", "trim"),
    [
        ({"window": "4samples", "trim": "2 samples", "rate": 50}, 4, 2),
        ({"window": 16, "trim": 0, "rate": 100}, 16, 0),
        ({"window": 10, "rate": 5}, 10, 0),
    ],
)
def test_a_few_samples_can_be_asked_for(options, length, trim):
    cut = wekahar.extract(numbered([("1", "a", 900)]), **options).recipe.cut
    assert (cut.length, cut.trim) == (length, trim)
