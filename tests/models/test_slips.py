"""A new user's slips with a model get a message that names the true cause."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from support import study_frame

import wekahar
from wekahar.errors import WekaharError

NEW, XYZ = study_frame(subjects=1, seed=5)[["time", "x", "y", "z"]], ["x", "y", "z"]


@pytest.fixture(scope="module")
def model(study):
    return wekahar.train(study, features="ulster27")


def starting(start):
    return NEW.assign(time=pd.Timestamp(start) + pd.to_timedelta(NEW["time"], "s"))


def test_times_of_day_give_hours_but_no_dates(model, tmp_path, caplog):
    frame = starting("2026-03-04 23:59:50")
    frame.assign(time=frame["time"].dt.strftime("%H:%M:%S.%f")).to_csv(
        tmp_path / "night.csv", index=False
    )
    labels = wekahar.predict(model, tmp_path / "night.csv")
    hours, days = labels.summary("hour"), labels.summary("day")
    assert list(hours["hour"]) == ["day 1 23:00", "day 2 00:00"]
    assert (list(days["day"]), days["wear"][0], hours["wear"][0]) == (["day 1", "day 2"], 10, 10)
    wekahar.draw_timeline(labels, tmp_path / "night.svg")
    assert ">23:59:54<" in (tmp_path / "night.svg").read_text()
    assert "count from the first sample" not in caplog.text
    with pytest.raises(WekaharError, match="night.csv.*times of day are not enough"):
        labels.to_csv(tmp_path / "a.csv", clock=True)


def test_hours_with_no_clock_are_said_to_count_from_the_start(model, caplog):
    assert list(wekahar.predict(model, NEW).summary("hour")["hour"]) == ["hour 1"]
    assert "count from the first sample" in caplog.text


@pytest.mark.parametrize(
    ("start", "timezone", "said"),
    [
        ("2026-03-04T09:00Z", None, True),
        ("2026-03-04T09:00Z", "Europe/Oslo", False),
        ("2026-03-04T09:00", None, False),
    ],
)
def test_days_in_utc_are_said_to_be(model, caplog, start, timezone, said):
    wekahar.predict(model, starting(start), timezone=timezone).summary("day")
    assert ("are in UTC. Pass --timezone" in caplog.text) == said


def test_a_page_or_picture_needs_the_whole_result(model, tmp_path):
    labels = wekahar.predict(model, NEW)
    with pytest.raises(WekaharError, match="result of predict.*DataFrame"):
        wekahar.draw_timeline(labels.bouts, tmp_path / "a.png")
    with pytest.raises(WekaharError, match="result of evaluate.*Labels"):
        wekahar.explain(labels, tmp_path / "a.html")


def test_data_in_the_model_s_place_is_not_called_a_damaged_model(model, tmp_path):
    NEW.to_csv(tmp_path / "monday.csv")
    with zipfile.ZipFile(tmp_path / "monday.zip", "w") as archive:
        archive.write(tmp_path / "monday.csv", "monday.csv")
    for data in (tmp_path / "monday.zip", tmp_path / "monday.csv", tmp_path, NEW):
        with pytest.raises(WekaharError, match="model first, then the data"):
            wekahar.predict(data, model)


@pytest.mark.parametrize("ticks", [1e3, 1e6, 1e9])
def test_a_stream_s_times_must_be_seconds(model, ticks):
    with pytest.raises(WekaharError, match="must be seconds"):
        wekahar.Stream(model).push(NEW["time"] * ticks, NEW[XYZ])


def test_adapt_says_how_to_give_labels(model):
    with pytest.raises(WekaharError, match="--pattern.*--intervals"):
        wekahar.adapt(model, NEW)


def test_one_file_of_a_logger_s_several_is_pointed_to_its_folder(tmp_path):
    frame = study_frame(subjects=2)
    turning = np.random.default_rng(0).normal(size=(3, len(frame)))
    frame = frame.assign(gyro_x=turning[0], gyro_y=turning[1], gyro_z=turning[2])
    both = wekahar.train(frame, sensors="all", features="ulster27", gyro_units="rad/s")
    NEW.to_csv(tmp_path / "Accelerometer.csv", index=False)
    with pytest.raises(WekaharError, match="needs acc, gyro.*give their folder"):
        wekahar.predict(both, tmp_path / "Accelerometer.csv")
    with pytest.raises(WekaharError, match=r"has acc\.$"):
        wekahar.predict(both, tmp_path)


@pytest.mark.parametrize("name", ["a.xlsx", "a.JSON", "a.tsv", "a.csv.gz", "a.arff", "a.png"])
def test_csv_is_not_written_under_another_format_s_name(model, tmp_path, name):
    labels = wekahar.predict(model, NEW)
    for write in (labels.to_csv, labels.summary_to_csv):
        with pytest.raises(WekaharError, match="would hold CSV"):
            write(tmp_path / name)


@pytest.mark.parametrize("span", ["9000", "9000samples"])
def test_a_span_is_never_in_samples(model, span):
    with pytest.raises(WekaharError, match="with its unit"):
        wekahar.predict(model, NEW, smooth=span)
