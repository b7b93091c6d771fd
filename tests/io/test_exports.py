"""One signal, in the layouts, signs and units of people's exports."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import uniform_filter1d
from support import G, signal

import wekahar
from wekahar.errors import WekaharError

TIMES = np.arange(400) / 50
START = pd.Timestamp("2025-05-06 14:15")
EPOCH = START.timestamp()
DOWN = np.tile([1.0, -3, 9], (400, 1)) * G / np.linalg.norm([1, -3, 9])
TURN = signal(TIMES, 1.5) / 4 - [0.25, -0.75, 2.25]  # rad/s


def motion(seed=0):
    """Acceleration without gravity, in m/s²."""
    return signal(TIMES) - [1, -3, 9] + np.random.default_rng(seed).normal(0, 0.1, (400, 3))


LINEAR = motion()
TOTAL = LINEAR + DOWN


def write(path, *columns, above="", header=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.concat(map(pd.DataFrame, columns), axis=1)
    text = frame.to_csv(index=False, header=header.split(",") if header else False)
    path.write_text(above + text, **options)
    return path


def samples(found, name="acc"):
    chosen = found.choose(name)
    return np.hstack([chosen.load(segment)[1][name] for segment in chosen.segments]).T


def close(found, expected, name="acc", within=1e-3):
    np.testing.assert_allclose(samples(found, name), expected, atol=within)


def logger_file(path, values, names="z,y,x"):
    clock = int(EPOCH) * 10**9 + np.arange(400) * 20_000_000
    values = values[:, ::-1] if names == "z,y,x" else values
    return write(path, clock, TIMES, values, header=f"time,seconds_elapsed,{names}")


def logger(folder, platform, standardised=False, seed=0):
    sign = -1 if platform == "ios" and not standardised else 1
    logger_file(folder / "Accelerometer.csv", sign * motion(seed))
    logger_file(folder / "Gravity.csv", sign * DOWN)
    logger_file(folder / "Gyroscope.csv", TURN)
    if platform == "android":
        logger_file(folder / "TotalAcceleration.csv", motion(seed) + DOWN)
    (folder / "Metadata.csv").write_text(
        f"version,platform,standardisation\n3,{platform},{str(standardised).lower()}\n"
    )
    return folder


def wrist_motion(folder, seed=0):
    groups = ("rotationRate", "gravity", "acceleration")
    names = [group + axis for group in groups for axis in "XYZ"]
    names += [f"quaternion{axis}" for axis in "WXYZ"]
    values = np.hstack([TURN, -DOWN / G, -motion(seed) / G, np.tile([1, 0, 0, 0], (400, 1))])
    return logger_file(folder / "WristMotion.csv", values, ",".join(names))


def test_iphones_and_androids_in_one_study(tmp_path):
    phones = [("ios", False), ("ios", True), ("android", False)]
    for seed, phone in enumerate(phones):
        logger(tmp_path / f"p{seed}", *phone, seed)
    found = wekahar.read(tmp_path, pattern="{subject}/*.csv")
    close(found, np.vstack([motion(seed) + DOWN for seed in range(3)]))
    close(found, np.vstack([TURN] * 3), "gyro")


@pytest.mark.parametrize(("as_written", "sign"), [(False, 1), (True, -1)])
def test_an_iphone_also_gives_its_acceleration_without_gravity(tmp_path, as_written, sign):
    found = wekahar.read(logger(tmp_path, "ios")).without_gravity(as_written)
    assert not found.origin.gravity
    close(found, sign * LINEAR)


def test_an_unknown_sign_convention_is_said(tmp_path, caplog):
    (logger(tmp_path, "ios", standardised=True) / "Metadata.csv").unlink()
    close(wekahar.read(tmp_path), TOTAL)
    assert "sign" in caplog.text


def test_a_watch_alone_and_beside_a_phone(tmp_path):
    watch = wekahar.read(wrist_motion(tmp_path, seed=1))
    close(watch, motion(1) + DOWN)
    close(watch, TURN, "gyro")
    both = wekahar.read(logger(tmp_path, "ios"))
    phone, wrist = (sensor.name for sensor in both.sensors if sensor.kind == "acc")
    close(both, TOTAL, phone)
    close(both, motion(1) + DOWN, wrist)


def test_sensorlog_has_apples_signs_and_a_guess_that_is_no_label(tmp_path):
    axes = ",".join(f"accelerometerAcceleration{axis}(G)" for axis in "XYZ")
    header = f"accelerometerTimestamp_sinceReboot(s),{axes},activity(txt),label(N)"
    columns = TIMES + 77, -TOTAL / G, ["automotive"] * 400, [4] * 150 + [5] * 250
    found = wekahar.read(write(tmp_path / "a.csv", *columns, header=header))
    close(found, TOTAL)
    assert found.activities == ["4", "5"]


def test_phyphox_on_ios(tmp_path):
    files = {"Accelerometer": TOTAL, "Linear Accelerometer": LINEAR, "Gyroscope": TURN}
    for name, values in files.items():
        unit = "rad/s" if name == "Gyroscope" else "m/s^2"
        header = "Time (s)," + ",".join(f"{axis} ({unit})" for axis in "XYZ")
        write(tmp_path / f"{name}.csv", TIMES, values, header=header)
    found = wekahar.read(tmp_path)
    assert [sensor.name for sensor in found.sensors] == ["acc", "gyro"]
    close(found, TOTAL)


def stamps(form):
    return list((START + pd.to_timedelta(np.arange(400) * 20, "ms")).strftime(form))


def actigraph(form, day):
    return (
        f"--- Data File Created By ActiGraph wGT3X-BT date format {form} at 50 Hz ---\n"
        f"Start Time 14:15:00\nStart Date {day}\nEpoch Period (hh:mm:ss) 00:00:00\n-----\n"
    )


NAMED = "Accelerometer X,Accelerometer Y,Accelerometer Z"
DATED = {
    "Empatica E4": (
        [(TOTAL / G * 64).round().astype(int)],
        {"above": f"{EPOCH:f}, {EPOCH:f}, {EPOCH:f}\n50.000000, 50.000000, 50.000000\n"},
    ),
    "GENEActiv": (
        [[each[:-3] for each in stamps("%F %T:%f")], TOTAL / G, np.tile([9, 0, 21.5], (400, 1))],
        {"above": "Device Type,GENEActiv\nMeasurement Frequency,50.0 Hz\n" + "\n" * 98},
    ),
    "Axis1": (
        [TOTAL / G],
        {"above": actigraph("M/d/yyyy", "5/6/2025"), "header": "Axis1,Axis2,Axis3"},
    ),
    "month's name": ([TOTAL / G], {"above": actigraph("dd-MMM-yy", "06-May-25"), "header": NAMED}),
    "year first": ([TOTAL / G], {"above": actigraph("yy/MM/dd", "25/05/06"), "header": NAMED}),
    "days": ([(EPOCH + TIMES) / 86_400 + 25_569, TOTAL / G], {"header": "time,x,y,z"}),
    "zone's name": (
        [stamps("%F %T.%f+0000 [Atlantic/Reykjavik]"), TOTAL / G],
        {"header": "time,x,y,z"},
    ),
    "AX6": ([EPOCH + TIMES, TOTAL / G, np.degrees(TURN)], {}),
}


@pytest.mark.parametrize("name", DATED)
def test_exports_with_dates(tmp_path, name):
    columns, options = DATED[name]
    found = wekahar.read(write(tmp_path / "a.csv", *columns, **options))
    close(found, TOTAL, within=0.08)
    assert (found.rate, found.segments[0].dated) == (50, True)
    assert found.segments[0].clock == pytest.approx(EPOCH, abs=0.01)
    if name == "AX6":
        close(found, TURN, "gyro")


@pytest.mark.parametrize(("per_g", "zero"), [(64, None), (16_384, None), (63, 127), (340, 2048)])
def test_integer_codes(tmp_path, per_g, zero):
    codes = (TOTAL / G * per_g + (zero or 0)).round().astype(int)
    path = write(tmp_path / "a.csv", TIMES, codes, header="time,x,y,z")
    with pytest.raises(WekaharError, match="--counts-per-g"):
        wekahar.read(path)
    close(wekahar.read(path, counts_per_g=per_g, zero=zero), TOTAL, within=G / per_g)


@pytest.mark.parametrize(
    ("scale", "options"),
    [(16_384 / G, {"units": "mg"}), (1, {"units": "g"}), (1000 / G, {"counts_per_g": 64})],
)
def test_a_unit_that_makes_gravity_absurd_is_refused(tmp_path, scale, options):
    with pytest.raises(WekaharError, match="gravity"):
        wekahar.read(
            write(tmp_path / "a.csv", TIMES, TOTAL * scale, header="time,x,y,z"), **options
        )


@pytest.mark.parametrize("seed", range(5))
def test_metres_without_gravity_are_never_taken_for_g(tmp_path, seed):
    swaying = uniform_filter1d(np.random.default_rng(seed).normal(size=(400, 3)), 9, axis=0)
    swaying /= np.median(np.linalg.norm(swaying, axis=1))  # Its size is 1, as gravity's is in g.
    path = write(tmp_path / "a.csv", TIMES, swaying, header="time,x,y,z")
    with pytest.raises(WekaharError, match="--units"):
        wekahar.read(path)
    found = wekahar.read(path, units="m/s2")
    assert not found.origin.gravity
    close(found, swaying)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encodings(tmp_path, encoding):
    header = "Zeit (s)," + ",".join(f"ACCELEROMETER {axis} (m/s²)" for axis in "XYZ") + ",label"
    path = write(tmp_path / "a.csv", TIMES, TOTAL, ["gå"] * 400, header=header, encoding=encoding)
    with pytest.raises(WekaharError, match="--encoding"):
        wekahar.read(path)
    found = wekahar.read(path, encoding=encoding)
    close(found, TOTAL)
    assert found.activities == ["gå"]
