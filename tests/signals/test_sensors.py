"""Several sensors, from every layout, on one clock."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import signal

import wekahar
from wekahar.errors import DataError, OptionError

TIMES = np.arange(500) / 50


def acc(times):
    return signal(times)


def hip(times):
    return signal(times, 1.5)[:, ::-1]


def gyro(times):
    return (signal(times, 2) - [1, -3, 9]) / 2


def frame(times, source, prefix="", **more):
    return pd.DataFrame(source(times), columns=[prefix + axis for axis in "xyz"]).assign(
        time=times, **more
    )


def save(path, table):
    path.parent.mkdir(parents=True, exist_ok=True)
    table.to_csv(path, index=False)
    return path


def row_about(column, parts):
    tables = [frame(times, source, **{column: name}) for name, (times, source) in parts.items()]
    return pd.concat(tables).sort_values("time", kind="stable")


def assert_signals(found, sources, samples=500):
    assert [sensor.name for sensor in found.sensors] == list(sources)
    chosen = found.choose("all")
    assert chosen.samples == samples
    for segment in chosen.segments:
        times, values = chosen.load(segment)
        for name, source in sources.items():
            assert np.abs(values[name].T - source(times + segment.epoch))[20:-20].max() < 0.01


@pytest.mark.parametrize(
    ("prefixes", "names"),
    [
        (("a", "g"), ("acc", "gyro")),
        (("wrist_acc_", "wrist_gyr_"), ("acc", "gyro")),
        (("Accelerometer ", "Angular velocity "), ("acc", "gyro")),
        (("back_", "thigh_"), ("back.acc", "thigh.acc")),
        (("acc1_", "acc2_"), ("1.acc", "2.acc")),
    ],
)
def test_side_by_side(prefixes, names):
    other = gyro if "gyro" in names else hip
    table = frame(TIMES, acc, prefixes[0]).merge(frame(TIMES, other, prefixes[1]))
    assert_signals(wekahar.read(table), dict(zip(names, (acc, other), strict=True)))


@pytest.mark.parametrize("late", [0, 0.007])
@pytest.mark.parametrize(
    ("column", "values", "names"),
    [
        ("position", ("wrist", "hip"), ("wrist.acc", "hip.acc")),
        ("Körperteil", ("Hand", "Hüfte"), ("hand.acc", "hüfte.acc")),
        ("node", (1, 2), ("1.acc", "2.acc")),
        ("type", ("ACC", "GYRO"), ("acc", "gyro")),
        ("what", ("LSM6 Accelerometer", "BMI Gyroscope"), ("acc", "gyro")),
    ],
)
def test_row_about(tmp_path, column, values, names, late):
    other = gyro if "gyro" in names else hip
    table = row_about(column, {values[0]: (TIMES, acc), values[1]: (TIMES + late, other)})
    found = wekahar.read(save(tmp_path / "a.csv", table))
    assert_signals(found, dict(zip(names, (acc, other), strict=True)))


@pytest.mark.parametrize(
    "notes",
    [
        np.arange(500) % 4,
        np.where(np.arange(500) // 12 % 2, "left foot", "right foot"),
        np.where(TIMES < 1, "acceleration", "cruise"),
    ],
    ids=["a place in a packet", "the foot on the ground", "a phase"],
)
def test_a_column_of_notes_names_no_sensor(notes):
    assert_signals(wekahar.read(frame(TIMES, acc, notes=notes)), {"acc": acc})


def test_positions_that_are_never_worn_at_once_are_recordings(caplog):
    found = wekahar.read(row_about("position", {"wrist": (TIMES, acc), "hip": (TIMES + 60, acc)}))
    assert_signals(found, {"acc": acc}, 1000)
    assert "wrist, hip never overlap" in caplog.text


@pytest.mark.parametrize("rate", [30, 50, 200])
def test_files_at_their_own_rates(tmp_path, rate):
    def noisy(times):  # A tone that 50 Hz cannot hold must not fold back.
        return gyro(times) + (np.sin(2 * np.pi * 45 * times)[:, None] if rate == 200 else 0)

    save(tmp_path / "ann/walk_acc.csv", frame(TIMES, acc))
    save(tmp_path / "ann/walk_gyro.csv", frame(2.001 + np.arange(12 * rate) / rate, noisy))
    found = wekahar.read(tmp_path, pattern="{subject}/{activity}_{sensor}.csv")
    assert found.choose("acc").samples == 500
    assert_signals(found, {"acc": acc, "gyro": gyro}, 401 if rate == 30 else 400)


def test_each_file_pairs_with_its_own_when_all_clocks_start_at_zero(tmp_path):
    for take in (1, 2):
        save(tmp_path / f"acc_{take}.csv", frame(TIMES, lambda t, k=take: signal(t, k)))
        save(tmp_path / f"gyro_{take}.csv", frame(TIMES, lambda t, k=take: gyro(t) + k))
    found = wekahar.read(tmp_path, sensors="all")
    means = {s.recording: found.load(s)[1]["gyro"].mean() for s in found.segments}
    assert means == pytest.approx({"acc_1.csv": 1, "acc_2.csv": 2})


def test_words_in_paths_name_positions(tmp_path):
    save(tmp_path / "left wrist.csv", frame(TIMES, acc))
    save(tmp_path / "right hip.csv", frame(TIMES, hip))
    assert_signals(wekahar.read(tmp_path), {"left_wrist.acc": acc, "right_hip.acc": hip})


def test_a_bad_gyroscope_value_costs_the_accelerometer_nothing():
    table = frame(TIMES, acc, "acc_").merge(frame(TIMES, gyro, "gyro_"))
    table.loc[200:299, "gyro_y"] = np.nan
    found = wekahar.read(table)
    assert [s.samples for s in found.choose().segments] == [500]
    assert [s.samples for s in found.choose("all").segments] == [201, 201]


@pytest.mark.parametrize("name", ["linear_acc_", "acceleration_"])
def test_linear_acceleration_and_gravity_are_summed(name):
    table = frame(TIMES, gyro, name).merge(frame(TIMES, lambda t: 0 * acc(t), "gravity_"))
    found = wekahar.read(table.assign(gravity_z=9.8))
    assert_signals(found, {"acc": lambda times: gyro(times) + [0, 0, 9.8]})
    assert_signals(found.without_gravity(), {"acc": gyro})
    assert found.origin.gravity and not found.without_gravity().origin.gravity


@pytest.mark.parametrize("spelling", [str, str.upper, str.lower])
def test_a_watch_s_columns_in_any_order_and_case(spelling):
    table = frame(TIMES, gyro, "rotationRate.").merge(frame(TIMES, gyro, "acceleration"))
    table = table.assign(gravityx=0, gravityy=0, gravityz=-1, seconds_elapsed=TIMES)
    found = wekahar.read(table.iloc[:, ::-1].rename(columns=spelling))
    assert_signals(found, {"acc": lambda t: ([0, 0, 1] - gyro(t)) * 9.80665, "gyro": gyro})


@pytest.fixture
def study(tmp_path):
    """Ann wears both sensors, and Bob no gyroscope."""
    save(tmp_path / "ann_acc.csv", frame(TIMES, acc, activity=np.where(TIMES < 4, "a", "b")))
    save(tmp_path / "ann_gyro.csv", frame(TIMES, gyro))
    save(tmp_path / "bob_acc.csv", frame(TIMES, hip, activity="a"))
    return lambda **options: wekahar.read(tmp_path, pattern="{subject}_{sensor}.csv", **options)


def test_the_default_is_the_first_accelerometer_with_a_notice(study, caplog):
    assert study().choose().subjects == ["ann", "bob"]
    assert "using acc alone, and not gyro" in caplog.text
    assert [file.name for file in study(sensors="acc").files] == ["ann_acc.csv", "bob_acc.csv"]
    with pytest.raises(OptionError, match="unknown sensor 'thigh'.*acc, gyro"):
        study(sensors="thigh")


def test_subjects_that_lack_a_sensor_are_named(study, caplog):
    both = study(sensors="all")
    assert both.subjects == ["ann"] and "no gyro: bob" in caplog.text
    assert both.choose() is both
    assert both.choose("acc").digest() == study(sensors="acc").digest()


def test_a_sensor_with_no_labels_takes_the_accelerometer_s(study):
    found = study(sensors="gyro").labelled
    assert [(s.activity, s.samples) for s in found] == [("a", 200), ("b", 300)]


def test_sensors_that_never_overlap_are_named(study, tmp_path):
    save(tmp_path / "ann_gyro.csv", frame(TIMES + 100, gyro))
    with pytest.raises(DataError, match="acc and gyro never overlap"):
        study(sensors="all")


def test_an_activity_is_kept_for_every_sensor(study):
    found = study(only_activities="b", only_subjects="ann", sensors="all")
    [stretch] = found.stretches()
    assert np.allclose(found.load(stretch.whole)[1]["gyro"].T, gyro(TIMES[200:]))


def test_recordings_survive_pickle_from_disk(study, monkeypatch):
    monkeypatch.setattr("wekahar.signals.spool.IN_MEMORY", 0)
    found = study(sensors="all")
    assert pickle.loads(pickle.dumps(found)).digest() == found.digest()


def test_columns_by_sensor():
    array = np.column_stack([hip(TIMES), gyro(TIMES) * 180 / np.pi, acc(TIMES)])
    columns = "arm.acc=7-9,arm.gyro=4+5+6,hip.acc=1-3"
    found = wekahar.read(array, columns=columns, source_rate=50, gyro_units="deg/s")
    assert_signals(found, {"arm.acc": acc, "hip.acc": hip, "arm.gyro": gyro})
    assert [sensor.name for sensor in found.choose("arm").sensors] == ["arm.acc", "arm.gyro"]
    assert [sensor.name for sensor in found.choose("acc").sensors] == ["arm.acc", "hip.acc"]
    with pytest.raises(OptionError, match="takes three"):
        wekahar.read(array, columns="acc=1-4")
