import io
import subprocess
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import WEKAHAR, G, cli, study_frame

import wekahar
from wekahar.errors import WekaharError

NEW, XYZ = study_frame(subjects=1, seconds=20, seed=5), ["x", "y", "z"]
COLUMNS = ["start", "end", "activity", "confidence"]


@pytest.fixture(scope="module")
def model(study):
    return wekahar.train(study)


@settings(max_examples=12)
@given(st.lists(st.integers(0, 1500), max_size=8), st.sampled_from([1, 0.6]), st.booleans())
def test_a_stream_gets_the_file_s_labels_however_it_is_pushed(model, cuts, period, gap):
    frame = NEW.assign(time=NEW["time"] * period + 30 * gap * (NEW["time"] > 25))
    expected = wekahar.predict(model, frame, smooth="none", as_worn=True, overlap=0.5).windows
    stream, pieces = wekahar.Stream(model, overlap=0.5), np.split(np.arange(1500), sorted(cuts))
    parts = [stream.push(frame["time"].iloc[rows], frame[XYZ].iloc[rows]) for rows in pieces]
    found = pd.concat([*parts, stream.close()], ignore_index=True)
    pd.testing.assert_frame_equal(found, expected[COLUMNS], atol=2e-4)


def test_a_label_comes_with_its_window_s_last_sample(model):
    stream = wekahar.Stream(model)
    counts = [len(stream.push(row[0], row[1:])) for row in NEW[["time", *XYZ]].to_numpy()[:300]]
    assert list(np.flatnonzero(counts)) == [99, 199, 299]


def test_memory_stays_flat_and_a_still_hour_becomes_non_wear(model):
    stream, random, sizes, last = wekahar.Stream(model), np.random.default_rng(0), [], []
    tracemalloc.start()
    for minute in range(0, 70, 2):
        times = 60 * minute + np.arange(3000) / 25
        rows = stream.push(times, random.normal([0, 0, G], 0.02, (3000, 3)))
        last.append(rows["activity"].iloc[0] == "non-wear")
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert last == [False] * 30 + [True] * 5
    assert sizes[-1] - sizes[5] < 300_000  # Those samples take 2.8 MB.


def test_what_a_stream_refuses(model):
    with pytest.raises(WekaharError, match="a stream has none"):
        wekahar.Stream(model, smooth="12s")
    with pytest.raises(WekaharError, match="5 Hz, under half"):
        wekahar.Stream(model).push(NEW["time"][::5], NEW[XYZ][::5])


@pytest.mark.slow
def test_standard_input_is_labelled_before_it_ends(model, tmp_path):
    model.save(tmp_path / "m")
    times = pd.Timestamp("2026-03-14 09:00") + pd.to_timedelta(NEW["time"], "s")
    (NEW[XYZ] / G).assign(time=times).to_csv(
        tmp_path / "a.csv", index=False, date_format="%F %T.%f"
    )
    alone = ["--smooth", "none", "--as-worn", "--clock"]
    expected = cli("predict", tmp_path / "m", tmp_path / "a.csv", "-o", "-", *alone).stdout
    lines = (tmp_path / "a.csv").read_text().splitlines(keepends=True)
    command = [*WEKAHAR, "predict", tmp_path / "m", "-", "-o", "-", "--clock"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as live:
        live.stdin.writelines(lines[:101])
        live.stdin.flush()
        first = live.stdout.readline() + live.stdout.readline()
        rest = live.communicate("".join(lines[101:]))[0]
    assert first + rest == expected.replace('"a.csv"', '"standard input"')


def test_dates_serve_as_times_and_an_empty_push_gives_no_rows(model):
    dates = pd.Timestamp("2026-03-14 09:00Z") + pd.to_timedelta(NEW["time"], "s")
    stream = wekahar.Stream(model)
    assert stream.push([], []).empty
    pd.testing.assert_frame_equal(
        stream.push(dates, NEW[XYZ]), wekahar.Stream(model).push(NEW["time"], NEW[XYZ]), atol=2e-4
    )


@pytest.mark.parametrize(
    ("times", "samples", "cause"),
    [
        (NEW["time"], NEW[XYZ] / G, "multiply by 9.81"),
        (NEW["time"], NEW[XYZ] / G * 1000, "m/s²"),
        ([0, 1], np.ones((3, 2)), r"shape \(3, 2\).*must be \(2, 3\)"),
        (["noon"], [[0, 0, G]], "numbers"),
    ],
)
def test_samples_that_cannot_be_right_are_refused(model, times, samples, cause):
    with pytest.raises(WekaharError, match=cause):
        wekahar.Stream(model).push(times, samples)


@pytest.mark.parametrize(("step", "off"), [(0.001, 5), (0.08, 0)])
def test_a_fine_sensor_that_sticks_is_non_wear_but_a_coarse_one_may_rest(model, step, off):
    values = (NEW[XYZ].to_numpy() / step).round() * step
    values[400:1000] = values[400]
    rows = wekahar.Stream(model).push(NEW["time"], values)
    assert np.count_nonzero(rows["activity"] == "non-wear") == off


def test_a_pipe_takes_a_position_as_a_file_does_and_ignores_no_option(model):
    other = NEW.assign(**{f"leg_acc_{axis}": NEW[axis] for axis in XYZ})
    text = other.rename(columns={axis: f"arm_acc_{axis}" for axis in XYZ}).assign(arm_acc_x=9)

    def read(**options):
        lines = io.BytesIO(text.to_csv(index=False).encode())
        return pd.concat(wekahar.Stream(model).read(lines, options))

    assert list(read(sensors="leg")["activity"].unique()) == ["run", "sit", "walk"]
    with pytest.raises(WekaharError, match="--only-activities"):
        read(only_activities="run")


def test_one_sensor_on_a_pipe_never_stands_for_two_positions():
    frame = study_frame(subjects=2)
    both = frame.assign(**{f"back_acc_{axis}": frame[axis].to_numpy()[::-1] for axis in XYZ})
    both = both.rename(columns={axis: f"thigh_acc_{axis}" for axis in XYZ})
    stream = wekahar.Stream(wekahar.train(both, sensors="all", features="ulster27"))
    with pytest.raises(WekaharError, match="no thigh.acc"):
        list(stream.read(io.BytesIO(NEW.to_csv(index=False).encode()), {}))


def test_a_pipe_with_a_coarse_clock_takes_the_source_rate(model):
    frame, options = (
        NEW[XYZ].assign(time=NEW["time"] // 2 * 2),
        {"source_rate": 25, "time_unit": "s"},
    )
    lines = io.BytesIO(frame.to_csv(index=False).encode())
    found = pd.concat(wekahar.Stream(model).read(lines, options), ignore_index=True)
    expected = wekahar.predict(model, frame, smooth="none", as_worn=True, **options).windows
    pd.testing.assert_frame_equal(found[COLUMNS], expected[COLUMNS], atol=2e-4)
