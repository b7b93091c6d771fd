"""Files in which a column says which sensor, position or site each row is from."""

import io

import numpy as np
import pandas as pd
import pytest

import wekahar
from wekahar.errors import DataError
from wekahar.io.pipe import Pushes

UPRIGHT, LYING, TURNING, FIELD = [1, -3, 9], [9, 1, -3], [0.1, 0.2, -0.3], [20, -5, 40]
ANDROID = {1: UPRIGHT, 2: FIELD, 4: TURNING, 5: [9, 0, 0], 9: UPRIGHT, 11: [0.5, 0.5, 0.6]}
EPOCH = 1.7e9


def rows(mean=UPRIGHT, start=0.0, seconds=10, **more):
    times = start + np.arange(seconds * 50) / 50
    random = np.random.default_rng(list(repr((mean, start, more)).encode()))
    values = random.normal(mean, 0.1, (len(times), 3)).round(4)
    return pd.DataFrame(values, columns=list("xyz")).assign(time=times, **more)


def long(column, means, in_turn=False, **more):
    table = pd.concat(rows(mean, **{column: value}, **more) for value, mean in means.items())
    return table.sort_values("time", kind="stable") if in_turn else table


def assert_means(found, wanted):
    chosen = found.choose("all")
    [segment] = chosen.segments
    means = {name: values.mean(axis=1) for name, values in chosen.load(segment)[1].items()}
    assert segment.samples == 500
    assert means == {name: pytest.approx(mean, abs=0.05) for name, mean in wanted.items()}


def names(found):
    return [sensor.name for sensor in found.sensors]


@pytest.fixture(params=["frame", "file in small blocks"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr("wekahar.sources.BLOCK_CHARACTERS", 9000)

    def from_file(table, **options):
        table.to_csv(tmp_path / "a.csv", index=False)
        return wekahar.read(tmp_path / "a.csv", **options)

    return wekahar.read if request.param == "frame" else from_file


@pytest.mark.parametrize("in_turn", [False, True])
@pytest.mark.parametrize("column", ["sensor", "sensorType", "type"])
def test_android_s_codes_name_kinds(read, column, in_turn, caplog):
    found = read(long(column, ANDROID, in_turn))
    assert_means(found, {"acc": UPRIGHT, "gyro": TURNING, "mag": FIELD})
    assert "Android's sensor types" in caplog.text and "another sensor (5)" in caplog.text


def test_android_s_gravity_and_linear_acceleration_are_summed(read):
    found = read(long("sensor", {10: TURNING, 9: UPRIGHT}, in_turn=True))
    assert_means(found, {"acc": np.add(UPRIGHT, TURNING)})


def test_android_s_gravity_is_no_second_accelerometer(read):
    assert_means(read(long("sensor_type", {9: LYING, 1: UPRIGHT}, True)), {"acc": UPRIGHT})


def test_android_s_codes_beside_names(read):
    table = long("sensor_type", {1: UPRIGHT, 4: TURNING}, in_turn=True)
    table["sensor_name"] = table.sensor_type.map({1: "BMI Accelerometer", 4: "BMI Gyroscope"})
    assert_means(read(table), {"acc": UPRIGHT, "gyro": TURNING})


def test_android_s_codes_on_a_pipe():
    text = long("sensor", {1: UPRIGHT, 4: TURNING}, in_turn=True).to_csv(index=False)
    pushes = Pushes(io.BytesIO(text.encode()), {}, ["acc", "gyro"])
    turns = np.hstack([samples["gyro"] for _, samples in pushes])
    assert turns.mean(axis=1) == pytest.approx(TURNING, abs=0.05)


@pytest.mark.parametrize("column", ["sensor", "sensor_type"])
@pytest.mark.parametrize("other", [2, 3, 4])
def test_numbered_accelerometers_stay_so(read, column, other):
    found = read(long(column, {1: UPRIGHT, other: LYING}, in_turn=True))
    assert_means(found, {"1.acc": UPRIGHT, f"{other}.acc": LYING})


def test_an_option_says_that_numbers_are_devices(read):
    table = long("sensor", {1: UPRIGHT, 4: TURNING}, in_turn=True)
    assert names(read(table, columns="position=sensor", units="m/s2")) == ["1.acc", "4.acc"]


def test_blocks_over_the_same_dates_are_sensors(read):
    found = read(long("unit", {"K7": UPRIGHT, "M2": LYING}, start=EPOCH))
    assert_means(found, {"k7.acc": UPRIGHT, "m2.acc": LYING})


def test_blocks_within_each_activity_are_sensors(read):
    bouts = {"sit": EPOCH, "walk": EPOCH + 10}
    means = {"a": UPRIGHT, "b": LYING}
    found = read(pd.concat(long("unit", means, activity=a, start=t) for a, t in bouts.items()))
    assert names(found) == ["a.acc", "b.acc"] and found.samples == 1000


def test_blocks_over_the_same_seconds_could_be_either(read):
    table = long("unit", {"a": UPRIGHT, "b": LYING})
    with pytest.raises(DataError, match="a, b.*position=unit.*trial=unit"):
        read(table)
    assert_means(read(table, columns="position=unit"), {"a.acc": UPRIGHT, "b.acc": LYING})
    assert read(table, columns="trial=unit").samples == 1000


def test_blocks_of_other_lengths_are_recordings_with_a_notice(read, caplog):
    found = read(pd.concat([rows(pace="slow"), rows(seconds=7, pace="fast")]))
    assert (names(found), found.samples) == (["acc"], 850)
    assert "position=pace" in caplog.text


@pytest.mark.parametrize(
    "parts",
    [
        [rows(pace="slow"), rows(start=10, pace="fast")],
        [rows(pace="slow", activity="walk"), rows(pace="fast", activity="run")],
        [rows(pace="slow", subject="ann"), rows(pace="fast", subject="bob")],
        [rows(rep=1), rows(rep=2)],
    ],
    ids=["one after another", "two activities", "two subjects", "repetitions"],
)
def test_blocks_that_were_not_at_once_are_recordings(read, parts, caplog):
    found = read(pd.concat(parts))
    assert (names(found), found.samples, caplog.text) == (["acc"], 1000, "")


@pytest.mark.parametrize("column", ["site", "Wear site", "sensor_site", "place"])
def test_a_site_on_the_body_is_a_position(read, column, caplog):
    at = {name: {column: name, "subject": 1} for name in ("wrist", "hip")}
    apart = read(pd.concat([rows(**at["wrist"]), rows(LYING, start=10, **at["hip"])]))
    assert "wrist, hip never overlap" in caplog.text
    assert [segment.position for segment in apart.segments] == ["wrist", "hip"]


def test_one_name_at_two_sites_could_be_one_person_or_two(read):
    table = long("site", {"oslo": UPRIGHT, "rome": LYING}, subject=1, start=EPOCH)
    with pytest.raises(DataError, match="subject 1.*oslo, rome.*site=site.*position=site"):
        read(table)
    assert read(table, columns="site=site").subjects == ["oslo/1", "rome/1"]
    assert names(read(table, columns="position=site")) == ["oslo.acc", "rome.acc"]
    assert read(table, columns="trial=site").subjects == ["1"]


def test_sites_in_separate_files(tmp_path):
    for number, site in enumerate(("oslo", "rome")):
        rows(site=site).to_csv(tmp_path / f"ann_{number}.csv", index=False)
    with pytest.raises(DataError, match="subject ann.*oslo, rome"):
        wekahar.read(tmp_path, pattern="{subject}_*.csv")
    found = wekahar.read(tmp_path, pattern="{subject}_*.csv", columns="site=site")
    assert found.subjects == ["oslo/ann", "rome/ann"]


def test_sites_with_names_of_their_own_need_nothing(read, caplog):
    found = read(pd.concat([rows(site="oslo", subject=1), rows(site="rome", subject=2)]))
    assert (found.subjects, caplog.text) == (["1", "2"], "")


def test_a_ready_table_says_that_a_name_is_at_two_sites(caplog):
    table = pd.DataFrame({"mean_a": [0.1, 0.7, 0.3, 0.4], "activity": list("abab"), "subject": 7})
    wekahar.read(table.assign(site=["oslo", "oslo", "rome", "rome"]))
    assert "the subject 7 is at the sites oslo, rome" in caplog.text
