"""Layouts, frames and diaries as researchers bring them, beyond the usual exports."""

import numpy as np
import pandas as pd
import pytest
from support import signal

import wekahar
from wekahar.errors import DataError

MEANS = {"upright": [1, -3, 9], "lying": [9, 1, -3], "turning": [0, 0, 0]}


def frame(pose="upright", names="{}", start=0.0, seconds=10, rate=50, **more):
    times = start + np.arange(seconds * rate) / rate
    noise = np.random.default_rng(list(repr((pose, start, more)).encode())).normal
    values = signal(times) - MEANS["upright"] + MEANS[pose] + noise(0, 0.05, (len(times), 3))
    columns = [names.format(axis) for axis in "xyz"]
    return pd.DataFrame(values, columns=columns).assign(time=times, **more)


def poses(data):
    """Which pose each sensor shows, and how many samples they share."""
    found = wekahar.read(data, sensors="all")
    [segment] = found.segments
    return segment.samples, {
        name: next(pose for pose, mean in MEANS.items() if np.allclose(rows.mean(1), mean, 0, 0.2))
        for name, rows in found.load(segment)[1].items()
    }


def saved(folder, files):
    for name, table in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(folder / name, index=False)
    return folder


@pytest.mark.parametrize(
    "sensors",
    [
        {"1.acc": "a{}1", "2.acc": "a{}2", "1.gyro": "g{}1", "2.gyro": "g{}2"},
        {"1.acc": "{}1", "2.acc": "{}2"},
        {"hip.acc": "hip_a{}", "ankle.acc": "ankle_a{}", "ankle.gyro": "ankle_g{}"},
        {"hip.acc": "hip_acc_{}", "hip.gyro": "hip_gyro_{}", "ankle.gyro": "ankle_gyro_{}"},
        {"hip.acc": "hip_acc_{}", "ankle.gyro": "ankle_gyro_{}"},
        {"acc": "hip_a{}", "gyro": "hip_g{}"},
    ],
)
def test_no_sensor_side_by_side_is_dropped(sensors):
    wanted = {name: "turning" if "gyro" in name else "upright" for name in sensors}
    tables = [frame(wanted[name], names).set_index("time") for name, names in sensors.items()]
    assert poses(pd.concat(tables, axis=1)) == (500, wanted)


def test_numbered_axes_with_no_clock_are_features():
    names = [f"{axis}{number}" for axis in "XYZ" for number in range(3)]
    table = pd.DataFrame(np.random.default_rng(0).random((4, 9)), columns=names)
    assert wekahar.read(table.assign(label=list("abab"))).X.shape == (4, 9)


@pytest.mark.parametrize("as_file", [False, True])
@pytest.mark.parametrize("order", ["late", "packets", "blocks"])
def test_a_second_sensor_is_found_however_its_rows_come(tmp_path, order, as_file):
    one, other = ("wrist", "hip") if order == "blocks" else ("a", "b")
    start = 4.0 if order == "late" else 0.0
    table = pd.concat([frame(wo=one), frame("lying", start=start, wo=other)])
    if order == "late":
        table = table.sort_values("time", kind="stable")
    if order == "packets":
        table = table.iloc[np.argsort(table.index // 70, kind="stable")]
    found = poses(saved(tmp_path, {"a.csv": table}) if as_file else table)
    samples = 301 if order == "late" else 500
    assert found == (samples, {f"{one}.acc": "upright", f"{other}.acc": "lying"})


def test_conditions_that_each_restart_the_clock_are_no_sensors():
    table = pd.concat([frame(start=n / 1000, pace=pace) for n, pace in enumerate("ababab")])
    found = wekahar.read(table)
    assert [sensor.name for sensor in found.sensors] == ["acc"] and found.samples == 3000


def test_a_late_flicker_and_a_change_of_posture_are_no_sensors():
    table = frame(seconds=20, guess="still")
    table.loc[500:510:2, "guess"] = "moving"
    table["pose"] = table.index // 150 % 2
    table[list("xyz")] = table[list("xyz")] / 100 + np.eye(3)[table.pose] * 9.8
    assert [sensor.name for sensor in wekahar.read(table).sensors] == ["acc"]


def test_kinds_by_their_initials():
    table = pd.concat([frame(type="A"), frame("turning", type="G")]).sort_index(kind="stable")
    assert poses(table) == (500, {"acc": "upright", "gyro": "turning"})


def test_a_gyroscope_s_file_takes_its_accelerometer_s_subject(tmp_path):
    saved(tmp_path, {"acc.csv": frame(subject="ann"), "gyro.csv": frame("turning")})
    assert poses(tmp_path) == (500, {"acc": "upright", "gyro": "turning"})


def test_positions_in_paths_are_not_pooled_silently(tmp_path, caplog):
    saved(tmp_path, {"ann/hip.csv": frame(), "bob/wrist.csv": frame("lying")})
    wekahar.read(tmp_path, pattern="{subject}/*.csv")
    assert "hip, wrist never overlap" in caplog.text


def test_sheets_named_for_positions(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame().to_excel(book, sheet_name="Left wrist", index=False)
        frame("lying").to_excel(book, sheet_name="Hip acc", index=False)
    assert poses(tmp_path) == (500, {"left_wrist.acc": "upright", "hip.acc": "lying"})


def features(subject):
    values = np.random.default_rng(len(subject)).random((4, 2))
    table = pd.DataFrame(values, columns=["mean_a", "mean_b"])
    return table.assign(subject=1, activity=list("abab"))


@pytest.mark.parametrize("make", [features, lambda site: frame(subject=1, place=site)])
def test_sites_with_subjects_in_a_column(tmp_path, caplog, make):
    saved(tmp_path, {"oslo/all.csv": make("oslo"), "paris/all.csv": make("paris")})
    assert set(wekahar.read(tmp_path).subjects) == {"1"}
    assert "the subject 1 has files in the folders oslo, paris" in caplog.text
    assert set(wekahar.read(tmp_path, pattern="{site}/*.csv").subjects) == {"oslo/1", "paris/1"}


def test_a_subject_s_own_folders_and_named_ones_are_no_sites(tmp_path, caplog):
    for names, pattern in (("p1/mon p1/tue", None), ("sit walk", "{activity}/*.csv")):
        files = {f"{name}/a.csv": frame(subject=1, place=name) for name in names.split()}
        wekahar.read(saved(tmp_path / names[0], files), pattern=pattern)
    assert "has files in the folders" not in caplog.text


@pytest.mark.parametrize("names", [("label", "class"), ("gt", "activity_name")])
def test_tables_and_recordings_take_the_same_class_column(names):
    both = dict(zip(names, ("first", "second"), strict=True))
    table = features("a").drop(columns="activity").assign(**both)
    assert list(wekahar.read(table).labels) == wekahar.read(frame(**both)).activities


def dated(start="2026-07-21 09:00", seconds=300, zone=None):
    table = frame(seconds=seconds, rate=5)
    return table.assign(time=pd.Timestamp(start, tz=zone) + pd.to_timedelta(table.time, unit="s"))


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.rename(columns={"time": "when"}),
        lambda table: table.assign(n=1).set_index(["n", "time"]).rename_axis(["n", None]),
        lambda table: table.assign(spectrum=1j, rare=pd.arrays.SparseArray(table.x)),
        lambda table: table.assign(x=pd.arrays.SparseArray(table.x)),
    ],
)
def test_frames_of_other_types(change):
    assert wekahar.read(change(dated())).digest() == wekahar.read(dated()).digest()


@pytest.mark.parametrize("data", [frame().x, [frame(), frame()], None])
def test_what_is_no_data_is_named(data):
    with pytest.raises(DataError, match="a path, a data frame"):
        wekahar.read(data)


def test_extract_asks_for_what_read_gives():
    with pytest.raises(DataError, match=r"wekahar\.read"):
        wekahar.extract(frame(activity="a"))


def labelled(recording, rows, header="start,end,activity", **options):
    diary = pd.DataFrame([row.split(",") for row in rows], columns=header.split(","))
    found = wekahar.read(recording, intervals=diary, **options)
    return [(round(each.start), each.activity) for each in found.labelled]


def test_a_zone_in_a_diary_s_header():
    recording, header = dated("2026-07-21 11:00", zone="Europe/Oslo"), "start (UTC),end,activity"
    found = labelled(recording, ["09:01,09:02,sit"], header, timezone="Europe/Oslo")
    assert found == [(60, "sit")]


def test_a_zone_in_a_recording_s_header():
    recording = dated().rename(columns={"time": "timestamp_utc"})
    assert labelled(recording, ["11:01,11:02,sit"], timezone="Europe/Oslo") == [(60, "sit")]


def test_times_of_day_with_a_point_are_not_taken_for_seconds():
    with pytest.raises(DataError, match="line 2.*09:01"):
        labelled(dated(), ["09.01,09.04,sit"])
    assert labelled(dated(), ["9.00,19.00,sit"], "start (s),end (s),activity") == [(9, "sit")]


def test_a_blank_date_after_midnight_is_not_the_day_before():
    rows = ["2026-07-21,23:59,00:01,walk", ",00:01,00:02,sit"]
    with pytest.raises(DataError, match="line 3.*date"):
        labelled(dated("2026-07-21 23:58"), rows, "date,start,end,activity")


@pytest.mark.parametrize(("counts", "advised"), [(1000, True), (4096, False), (64, False)])
def test_mg_is_advised_only_where_it_works(counts, advised):
    codes = (frame()[list("xyz")] / 9.81 * counts).round()
    with pytest.raises(DataError, match="--counts-per-g") as refusal:
        wekahar.read(codes, source_rate=50)
    assert ("--units mg" in str(refusal.value)) == advised


def test_a_file_whose_every_sensor_has_one_sample_or_none(tmp_path):
    table = pd.concat([frame(subject=name)[:1] for name in "ab"])
    with pytest.raises(DataError, match="no usable samples"):
        wekahar.read(table, time_unit="s")


def test_prose_with_a_long_quotation_does_not_stop_a_folder(tmp_path):
    prose = 'Please cite:\n"On walking, sitting,\nlying, standing,\nand running, a study\n'
    (tmp_path / "readme.txt").write_text(prose)
    assert wekahar.read(saved(tmp_path, {"a.csv": frame()})).samples == 500
