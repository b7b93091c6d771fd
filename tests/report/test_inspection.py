"""`inspect` on a recording with each kind of fault, and what becomes of those samples."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import writers
from support import study_frame

import wekahar
from wekahar.errors import DataError
from wekahar.report import signals
from wekahar.report.traces import traces
from wekahar.signals.sensors import GRAVITY

RATE = 50


def walk(seconds=100):
    time = np.arange(seconds * RATE) / RATE
    swing = 2 * np.sin(2 * np.pi * 1.7 * time[:, None] + [0, 1, 2])
    values = np.random.default_rng(0).normal([1, -3, 9] + swing, 0.05).round(4)
    return pd.DataFrame(values, columns=list("xyz")).assign(time=time, activity="walk")


def quality(data, **options):
    found = wekahar.inspect(data, **options).to_dict()["quality"]
    return {kind: seconds for kind, seconds in found.items() if seconds}


def faulty():
    frame, xyz = walk(), list("xyz")
    frame.loc[500:999, xyz] = 0
    frame.loc[1500:1899, xyz] = frame.loc[1499, xyz].to_numpy(float)
    frame.loc[2150:2649, "y"] = -3
    frame.loc[3000:3004, xyz] = -9999
    frame.loc[3500:3524, "x"] = 2 * GRAVITY
    return frame.drop(range(4500, 4520))


def test_a_sound_recording_has_no_fault():
    assert quality(walk()) == {}
    assert "no fault found" in repr(wekahar.inspect(walk()))


def test_each_fault_has_its_seconds(tmp_path):
    faulty().to_csv(tmp_path / "a.csv", index=False)
    expected = {"filler": 10, "stuck": 8, "dead_axis": 10, "sentinel": 0.1, "clipping": 0.5}
    assert quality(tmp_path / "a.csv") == pytest.approx(expected | {"holes": 0.4}, abs=0.021)
    assert quality(faulty()) == quality(tmp_path / "a.csv")


def test_invented_samples_are_in_no_window():
    table = wekahar.extract(wekahar.read(faulty()), window="1s", overlap=0.9)
    windows = np.concatenate([block["acc"] for block in table.raw()])
    assert len(windows) > 700
    assert np.abs(windows).max() < 30
    assert np.diff(windows).any(axis=1).all()


def test_no_window_bridges_a_long_hole(caplog):
    frame = walk(20).drop([*range(120, 160), *range(500, 520)])
    table = wekahar.extract(wekahar.read(frame), window="1s")
    assert table.rows["start"].tolist() == [0, 1, *range(4, 20)]
    assert "hole" in caplog.text
    with pytest.raises(DataError, match="hole"):
        wekahar.extract(wekahar.read(frame), window="19s")


def test_a_hole_in_a_second_sensor_counts_only_if_it_is_chosen():
    frame = with_gyroscope(walk(20))
    frame.loc[120:159, "gyro_x (deg/s)"] = -9999
    data = wekahar.read(frame)
    assert quality(data) == {"sentinel": 0.8}
    assert len(wekahar.extract(data, window="1s")) == 20
    assert len(wekahar.extract(data, window="1s", sensors="all")) == 18


def test_idle_sleep_in_actigraphs_own_file_and_in_its_export(tmp_path):
    codes = writers.codes(1500, reach=8)
    (tmp_path / "a.gt3x").write_bytes(writers.gt3x(codes, asleep=range(20, 60)))
    assert quality(tmp_path / "a.gt3x") == {"idle": 40}
    codes[500:] = codes[499]
    banner = "--- Data File Created By ActiGraph GT3X+ date format M/d/yyyy at 25 Hz ---\n"
    frame = pd.DataFrame(codes / 256, columns=[f"Accelerometer {axis}" for axis in "XYZ"])
    (tmp_path / "a.csv").write_text(banner + frame.to_csv(index=False))
    assert quality(tmp_path / "a.csv") == pytest.approx({"idle": 40}, abs=0.05)


def test_a_coarse_sensor_at_rest_keeps_its_windows():
    frame = walk()
    frame[list("xyz")] = (frame[list("xyz")] / GRAVITY * 64).round() / 64
    frame.loc[1000:3999, list("xyz")] = [0, 0, 1]
    assert quality(frame) == pytest.approx({"flat": 60}, abs=0.05)
    assert len(wekahar.extract(wekahar.read(frame), window="1s")) == 100


def with_gyroscope(frame):
    frame = frame.rename(columns=lambda name: f"acc_{name}" if name in "xyz" else name)
    for axis, mean in zip("xyz", (10, 20, 30), strict=True):
        frame[f"gyro_{axis} (deg/s)"] = mean + np.sin(np.arange(len(frame)))
    return frame


def test_sensors_in_separate_files_are_drawn_on_one_clock(tmp_path):
    frame = with_gyroscope(walk(20))
    frame.filter(regex="time|acc").to_csv(tmp_path / "acc.csv", index=False)
    frame.filter(regex="time|gyro")[500:].to_csv(tmp_path / "gyro.csv", index=False)
    (picture,) = traces(wekahar.inspect(tmp_path)._surveys)
    extents = [panel.dataLim.intervalx for panel in picture.figure.axes]
    assert np.ravel(extents) == pytest.approx([0, 20, 10, 20], abs=0.1)


def test_every_sensor_is_listed_and_drawn(tmp_path):
    frame = with_gyroscope(faulty())
    inspection = wekahar.inspect(frame)
    found = inspection.to_dict()
    assert found["sensors"] == ["acc", "gyro"]
    assert found["by_sensor"]["gyro"]["mean"] == pytest.approx(np.radians([10, 20, 30]), abs=1e-3)
    assert found["samples"] == 5000 - 500 - 400 - 5 - 20
    inspection.to_html(tmp_path / "a.html", window="2s")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert all(words in page for words in ("acc: mean power", "gyro: mean power", "a dead axis"))
    assert wekahar.inspect(frame, sensors="gyro").to_dict()["sensors"] == ["gyro"]


def test_a_table_is_drawn_from_the_windows_that_it_carries(tmp_path):
    table = wekahar.extract(wekahar.read(with_gyroscope(walk(20))), sensors="all")
    (block,) = table.raw()
    as_uci_har = replace(table, raw=lambda: iter([block | {"linear": block["acc"]}]))
    wekahar.inspect(as_uci_har).to_html(tmp_path / "a.html")
    assert "gyro: mean power" in (tmp_path / "a.html").read_text("utf-8")


def test_a_recording_shorter_than_a_window_is_still_drawn(tmp_path):
    wekahar.inspect(walk(2)).to_html(tmp_path / "a.html")
    assert "from start to end" in (tmp_path / "a.html").read_text("utf-8")


def test_the_drawn_windows_are_few_and_evenly_spread():
    sample = signals._Sample(["walk"])
    for block in np.array_split(np.arange(3000.0), 17):
        sample.add("walk", np.tile(block[:, None, None], (1, 3, 2)))
    assert sample.counts == {"walk": 3000}
    assert sample.windows()["walk"][:, 0, 0].tolist() == list(range(0, 3000, 8))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["hapt", "wisdm-dataset", "har70plus", "lendt-thigh/raw"])
def test_public_data_loses_nothing_to_false_alarms(real, name):
    assert not quality(real / name).keys() & {"filler", "idle", "stuck", "sentinel", "dead_axis"}


def test_the_drawn_recordings_are_of_several_people_and_activities(tmp_path):
    for (subject, activity), rows in study_frame(seconds=8).groupby(["subject", "activity"]):
        rows[["time", *"xyz"]].to_csv(tmp_path / f"{subject}-{activity}.csv", index=False)

    def captions():
        found = wekahar.inspect(tmp_path, pattern="{subject}-{activity}.csv")
        return [picture.caption for picture in traces(found._surveys)]

    clean = captions()
    assert [each.split(".")[0] for each in clean] == ["p1-run", "p2-sit", "p3-walk", "p4-run"]
    assert "faults" not in " ".join(clean)
    faulty().drop(columns="activity").to_csv(tmp_path / "p6-walk.csv", index=False)
    first = captions()[0]
    assert first.startswith("p6-walk") and "faults" in first
