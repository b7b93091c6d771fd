"""A phone app's zip or folder is one recording, named by the zip or folder."""

import shutil
import zlib

import numpy as np
import pandas as pd
import pytest
from support import G, signal

import wekahar
from wekahar.errors import DataError

TIMES = np.arange(400) / 50
START = 1_746_540_900
STUDY = [(who, what) for who in ("ann", "bob") for what in ("sit", "walk")]
EVENTS = '"event","experiment time","system time","system time text"\n'


def motion(path):
    noise = np.random.default_rng(zlib.crc32(str(path.parts[-3:]).encode())).normal(0, 1, (400, 3))
    return signal(TIMES) + noise / 10


def save(path, header, *columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(np.column_stack(columns), columns=header.split(",")).to_csv(path, index=False)


def sensor_logger(folder):
    total = motion(folder)
    linear, down = total - [1, -3, 9], np.tile([1, -3, 9], (400, 1))
    files = {"TotalAcceleration": total, "Accelerometer": linear, "Gravity": down}
    files |= {"Gyroscope": linear / 4, "AccelerometerUncalibrated": total / G}
    for name, values in files.items():
        header = "time,seconds_elapsed,x,y,z"
        save(folder / f"{name}.csv", header, (START + TIMES) * 1e9, TIMES, values)
    (folder / "Annotation.csv").touch()
    (folder / "Location.csv").write_text("time,seconds_elapsed,latitude\n1,0,59.9\n")
    (folder / "Metadata.csv").write_text(
        "version,recording timezone,platform\n3,America/New_York,android\n"
    )
    return folder


def phyphox(folder, later_events=""):
    for name, unit, scale in (("Accelerometer", "m/s^2", 1), ("Gyroscope", "rad/s", 0.1)):
        header = "Time (s)," + ",".join(f"{axis} ({unit})" for axis in "XYZ")
        save(folder / f"{name}.csv", header, TIMES, motion(folder) * scale)
    (folder / "meta").mkdir()
    (folder / "meta/device.csv").write_text('"property","value"\n"version","1.1"\n')
    (folder / "meta/time.csv").write_text(
        f'{EVENTS}"START",0.0E0,{START}.5,"2025-05-06 16:15:00.500 UTC+02:00"\n{later_events}'
    )
    return folder


def toolbox(path):
    values = motion(path)
    header = "time,gFx,gFy,gFz,wx,wy,wz"
    save(path.with_suffix(".csv"), header, TIMES, values / G, values / 10)


def zipped(folder):
    shutil.make_archive(folder, "zip", folder)
    shutil.rmtree(folder)
    return folder.with_suffix(".zip")


def whose(found):
    return [(segment.subject, segment.activity) for segment in found.segments]


@pytest.mark.parametrize("app", [sensor_logger, phyphox])
@pytest.mark.parametrize(
    ("packed", "pattern"),
    [
        *((packed, "{subject}/{activity}" + end) for packed in (0, 1) for end in ("", ".csv")),
        *((packed, "{subject}/{activity}/*.csv") for packed in (0, 1)),
        (1, "{subject}/{activity}.zip"),
        (1, "{subject}/{activity}/*"),
        (1, "{subject}/{activity}/{sensor}.csv"),
    ],
)
def test_a_study_of_exports(tmp_path, caplog, app, packed, pattern):
    for who, what in STUDY:
        folder = app(tmp_path / who / what)
        if packed:
            zipped(folder)
    found = wekahar.read(tmp_path, pattern=pattern, sensors="all")
    assert whose(found) == STUDY
    assert [sensor.name for sensor in found.sensors] == ["acc", "gyro"]
    assert found.segments[0].recording == ("ann/sit.zip" if packed else "ann/sit")
    assert not caplog.text


def test_apps_may_differ_in_one_study(tmp_path):
    study = tmp_path / "study"
    toolbox(study / "ann/sit")
    zipped(sensor_logger(study / "ann/walk"))
    phyphox(study / "bob/sit")
    sensor_logger(study / "bob/walk/walk")
    zipped(study / "bob/walk")
    options = {"pattern": "{subject}/{activity}.csv", "sensors": "all"}
    assert whose(wekahar.read(study, **options)) == STUDY
    assert whose(wekahar.read(study / "ann", **options)) == STUDY[:2]
    assert whose(wekahar.read(study / "ann/walk.zip", **options)) == STUDY[1:2]
    assert whose(wekahar.read(zipped(study), **options)) == STUDY


def test_a_trial_is_an_export(tmp_path):
    for trial in "12":
        zipped(sensor_logger(tmp_path / "ann/walk" / trial))
    found = wekahar.read(tmp_path, pattern="{subject}/{activity}/{trial}.csv")
    assert whose(found) == [("ann", "walk")] * 2


@pytest.mark.parametrize("stray", [toolbox, lambda path: zipped(phyphox(path))])
def test_a_stray_file_does_not_make_the_study_a_subject(tmp_path, caplog, stray):
    for who, what in STUDY:
        toolbox(tmp_path / who / what)
    stray(tmp_path / "monday")
    assert whose(wekahar.read(tmp_path, pattern="{subject}/{activity}.csv")) == STUDY
    assert "monday" in caplog.text


def test_one_persons_folder_may_hold_other_folders(tmp_path):
    phyphox(tmp_path / "ann/sit")
    found = wekahar.read(tmp_path / "ann", pattern="{subject}/{activity}/*.csv")
    assert whose(found) == [("ann", "sit")]
    toolbox(tmp_path / "ann/old/walk")
    with pytest.raises(DataError, match="old/walk.csv without it"):
        wekahar.read(tmp_path / "ann", pattern="{subject}/{activity}.csv")


def test_an_export_alone_has_its_own_name(tmp_path):
    folder = sensor_logger(tmp_path / "monday")
    assert wekahar.read(folder).segments[0].recording == "monday"
    assert wekahar.read(zipped(folder)).segments[0].recording == "monday.zip"


@pytest.mark.parametrize("name", ["monday", "monday.zip", "Accelerometer.csv"])
def test_a_diary_names_an_export_or_its_file(tmp_path, name):
    (diary := tmp_path / "diary.csv").write_text(f"start,end,activity,file\n0:02,0:06,a,{name}\n")
    found = wekahar.read(zipped(phyphox(tmp_path / "monday")), intervals=diary)
    assert [segment.samples for segment in found.labelled] == [200]


def test_a_spoilt_sensor_is_still_reported(tmp_path, caplog):
    (sensor_logger(tmp_path) / "Gyroscope.csv").write_text("time,seconds_elapsed,x,y,z\n")
    wekahar.read(tmp_path)
    assert "ignored 1 file (Gyroscope.csv" in caplog.text


def test_an_export_beside_its_zip_counts_once(tmp_path):
    shutil.make_archive(tmp_path / "a", "zip", sensor_logger(tmp_path / "a"))
    found = wekahar.read(tmp_path)
    assert [file.name for file in found.files] == ["a/TotalAcceleration.csv", "a/Gyroscope.csv"]


def test_skipped_samples_of_an_export_count_once(tmp_path):
    path = phyphox(tmp_path) / "Accelerometer.csv"
    frame = pd.read_csv(path)
    frame.iloc[100:105, 1:] = -9999
    frame.to_csv(path, index=False)
    quality = wekahar.inspect(wekahar.read(tmp_path)).to_dict()["quality"]
    assert (quality["sentinel"], quality["holes"]) == (pytest.approx(0.1), 0)


def test_a_file_without_gravity_points_to_its_folder(tmp_path, caplog):
    wekahar.read(sensor_logger(tmp_path / "monday") / "Accelerometer.csv")
    assert "Give the folder monday" in caplog.text


@pytest.mark.parametrize(
    ("app", "start", "zone"),
    [(sensor_logger, START, "America/New_York"), (phyphox, START + 0.5, "UTC+02:00")],
)
def test_an_export_tells_its_start_and_its_zone(tmp_path, app, start, zone):
    found = wekahar.read(zipped(app(tmp_path / "monday")), sensors="all")
    (segment,) = found.segments
    assert (segment.dated, segment.utc, found.timezone) == (True, True, zone)
    assert segment.clock == pytest.approx(start, abs=0.001)


@pytest.mark.parametrize(("app", "hour"), [(sensor_logger, "10:00"), (phyphox, "16:00")])
def test_a_summary_is_in_the_export_s_own_zone(tmp_path, study, app, hour):
    labels = wekahar.predict(wekahar.train(study), zipped(app(tmp_path / "monday")))
    assert f"2025-05-06 {hour}" in labels.summary("hour").to_csv().replace("T", " ")


def test_a_paused_recording_gets_no_dates(tmp_path):
    events = f'"PAUSE",4,{START + 4},""\n"START",4,{START + 900},""\n'
    assert not wekahar.read(phyphox(tmp_path, events)).segments[0].dated


def test_a_pattern_that_fits_a_zip_inside_and_out_is_refused(tmp_path):
    for who, day in STUDY:
        zipped(sensor_logger(tmp_path / who / day))
    with pytest.raises(DataError, match=r"'ann'.*'sit'.*\{subject}/\*'.*\{subject}.zip/\*.csv'"):
        wekahar.read(tmp_path, pattern="{subject}/*.csv")
    assert wekahar.read(tmp_path, pattern="{subject}/*").subjects == ["ann", "bob"]
    assert wekahar.read(tmp_path, pattern="{subject}.zip/*.csv").subjects == ["sit", "walk"]
    assert wekahar.read(tmp_path / "ann", pattern="{subject}/*.csv").subjects == ["sit", "walk"]


def diary_of(tmp_path, start, end):
    (diary := tmp_path / "diary.csv").write_text(f"start,end,activity\n{start},{end},a\n")
    return diary


@pytest.mark.parametrize("day", ["", "2025-05-06 "])
@pytest.mark.parametrize(
    ("app", "timezone", "hour", "start"),
    [
        (sensor_logger, None, 10, 2),
        (sensor_logger, "Europe/London", 15, 2),
        (phyphox, None, 16, 1.5),
        (phyphox, "Europe/London", 15, 1.5),
    ],
)
def test_a_diary_is_on_the_phone_s_clock(tmp_path, app, timezone, hour, start, day):
    diary = diary_of(tmp_path, f"{day}{hour}:15:02", f"{day}{hour}:15:06")
    found = wekahar.read(zipped(app(tmp_path / "monday")), intervals=diary, timezone=timezone)
    assert [(round(s.start, 2), s.samples) for s in found.labelled] == [(start, 200)]


def test_a_diary_may_count_from_1970_beside_a_clock_from_zero(tmp_path):
    diary = diary_of(tmp_path, START + 2, START + 6)
    found = wekahar.read(phyphox(tmp_path / "monday"), intervals=diary)
    assert [(round(s.start, 2), s.samples) for s in found.labelled] == [(1.5, 200)]


def test_times_that_fit_the_day_and_the_stopwatch_are_refused(tmp_path):
    folder = phyphox(tmp_path / "monday")
    (folder / "meta/time.csv").write_text(f'{EVENTS}"START",0,1746489603,"00:00:03 UTC+00:00"\n')
    with pytest.raises(DataError, match="time of day or .*since the start"):
        wekahar.read(folder, intervals=diary_of(tmp_path, "0:00:04", "0:00:06"))
