"""A file of filler, or from a stuck sensor, costs its folder nothing."""

import numpy as np
import pandas as pd
import pytest
from support import G, signal

import wekahar
from wekahar.errors import DataError

TIMES = np.arange(6000) / 50
ROWS = np.arange(len(TIMES))
either_way = pytest.mark.parametrize("options", [{}, {"units": "m/s2"}], ids=["guessed", "stated"])


def table(subject, bad=slice(0), value=0.0, unit=1):
    noise = np.random.default_rng(len(subject)).normal(0, 0.1, (len(TIMES), 3))
    values = (signal(TIMES) + noise) / unit
    values[bad] = value
    return pd.DataFrame(values, columns=list("xyz")).assign(
        time=TIMES, subject=subject, activity="walk"
    )


def beside_a_sound_file(folder, bad, **options):
    table("good").to_csv(folder / "good.csv", index=False)
    bad.to_csv(folder / "bad.csv", index=False)
    found = wekahar.read(folder, **options)
    assert found.origin.gravity and found.only(subjects="good").samples == len(TIMES)
    return found


DEAD = {
    "zeros": (table("bad", ROWS), "filler"),
    "zeros and specks": (table("bad", ROWS % 40 > 0, unit=1000), "filler"),
    "stuck near zero": (table("bad", ROWS, 0.0123), "stuck"),
    "stuck at its limit": (table("bad", ROWS, 78.4), "stuck"),
    "sentinels": (table("bad", ROWS, -9999), "sentinel"),
}


@either_way
@pytest.mark.parametrize("name", DEAD)
def test_a_dead_file_is_left_out_of_a_folder(tmp_path, caplog, name, options):
    bad, cause = DEAD[name]
    assert beside_a_sound_file(tmp_path, bad, **options).subjects == ["good"]
    assert "bad.csv" in caplog.text and cause in caplog.text


@either_way
@pytest.mark.parametrize("name", DEAD)
def test_a_dead_subject_is_left_out_of_a_file(caplog, name, options):
    bad, cause = DEAD[name]
    assert wekahar.read(pd.concat([bad, table("good")]), **options).subjects == ["good"]
    assert cause in caplog.text


@pytest.mark.parametrize("files", [1, 2])
@pytest.mark.parametrize("name", DEAD)
def test_dead_files_alone_are_refused_for_what_they_are(tmp_path, name, files):
    bad, cause = DEAD[name]
    for number in range(files):  # With no clock, they could pass for a table of features.
        bad.drop(columns="time").to_csv(tmp_path / f"{number}.csv", index=False)
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path, source_rate=50)


@either_way
@pytest.mark.parametrize(("value", "kept"), [(0, 400), (0.6, 402)], ids=["filler", "stuck"])
def test_the_sound_part_of_a_file_is_kept(tmp_path, value, kept, options):
    bad = table("bad", (ROWS < 1100) | (ROWS >= 1500), value)
    found = beside_a_sound_file(tmp_path, bad, **options)
    assert found.only(subjects="bad").samples == kept


def test_the_sound_part_tells_the_unit(tmp_path):
    found = beside_a_sound_file(tmp_path, table("bad", ROWS >= 400, unit=G)).only(subjects="bad")
    [segment] = found.segments
    assert found.load(segment)[1]["acc"].mean(axis=1) == pytest.approx([1, -3, 9], abs=0.05)


def test_a_dead_sensor_costs_its_neighbour_nothing(caplog):
    both = table("ann", ROWS).rename(columns={axis: f"back_{axis}" for axis in "xyz"})
    found = wekahar.read(both.join(table("ann")[list("xyz")].add_prefix("thigh_")))
    assert [sensor.name for sensor in found.sensors] == ["thigh.acc"]
    assert "left out back.acc" in caplog.text


def test_a_gyroscope_does_not_hide_a_dead_accelerometer():
    turning = table("ann", unit=10)[list("xyz")].add_prefix("gyro_")
    with pytest.raises(DataError, match="filler"):
        wekahar.read(table("ann", ROWS).join(turning))


def test_sound_samples_without_gravity_are_still_not_mixed(tmp_path):
    linear = table("bad")
    linear[list("xyz")] -= [1, -3, 9]
    linear.loc[1000:, list("xyz")] = 0
    with pytest.raises(DataError, match="gravity is removed from bad.csv"):
        beside_a_sound_file(tmp_path, linear, units="m/s2")


def test_one_sentinel_does_not_cost_a_gyroscope_its_file(tmp_path):
    table("ann").to_csv(tmp_path / "acc.csv", index=False)
    table("ann", 7, -9999, unit=10).to_csv(tmp_path / "gyro.csv", index=False)
    assert [sensor.name for sensor in wekahar.read(tmp_path).sensors] == ["acc", "gyro"]


def test_one_value_that_could_be_gravity_is_kept_with_a_notice(tmp_path, caplog):
    assert beside_a_sound_file(tmp_path, table("bad", ROWS, 5.6)).subjects == ["bad", "good"]
    assert "bad.csv: acc never varies" in caplog.text


@pytest.mark.parametrize("bad", [ROWS >= 10, ROWS % 40 > 0], ids=["a moment", "specks"])
def test_a_remnant_gives_no_window(tmp_path, bad):
    found = beside_a_sound_file(tmp_path, table("bad", bad))
    assert set(wekahar.extract(found).subjects) == {"good"}
