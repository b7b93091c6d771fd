"""Workbooks, Parquet and JSON give what the same table gives as CSV."""

import json
from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import writers

import wekahar
from wekahar.errors import DataError
from wekahar.io import json_logs, sheets

VALUES = np.random.default_rng(0).normal([1.5, -3, 9.2], 0.5, (200, 3)).round(3)
ROWS = [[j / 50, *row] for j, row in enumerate(VALUES.tolist())]
HEADER = ["Time (s)", *(f"Acceleration {axis} (m/s^2)" for axis in "xyz")]
GYRO = ["Time (s)", *(f"Gyroscope {axis} (rad/s)" for axis in "xyz")]
PLAIN = ["time", "x", "y", "z"]


def book(path, **tabs):
    return saved(path, writers.workbook(path.suffix, **tabs))


def saved(path, content):
    path.write_bytes(content)
    return path


def same(path, rate=50, **options):
    data = wekahar.read(path, **options)
    (segment,) = data.segments
    assert pytest.approx(VALUES) == data.load(segment)[1]["acc"].T
    assert data.rate == rate
    return data


@pytest.mark.parametrize("suffix", [".xlsx", ".xls"])
def test_the_recording_is_found_among_sheets_and_under_a_title(tmp_path, suffix):
    tabs = {"About": [["property", "value"], ["phone", "A1"]], "Raw": [["Walk"], [], HEADER, *ROWS]}
    same(book(tmp_path / f"a{suffix}", **tabs))


def test_a_sheet_for_each_sensor(tmp_path):
    path = book(tmp_path / "a.xlsx", Accelerometer=[HEADER, *ROWS], Gyroscope=[GYRO, *ROWS])
    assert [sensor.name for sensor in same(path).sensors] == ["acc", "gyro"]


def test_a_sheets_name_tells_a_gyroscope(tmp_path):
    slow = [[row[0], *(value / 10 for value in row[1:])] for row in ROWS]
    path = book(tmp_path / "a.xlsx", Gyroscope=[PLAIN, *slow], Accelerometer=[PLAIN, *ROWS])
    assert [sensor.name for sensor in same(path, gyro_units="rad/s").sensors] == ["acc", "gyro"]


def test_sheets_of_one_sensor_are_separate_recordings(tmp_path):
    other = writers.table(writers.codes(200) / 26)[1:]
    data = wekahar.read(book(tmp_path / "a.xlsx", One=[HEADER, *ROWS], Two=[HEADER, *other]))
    assert len({segment.recording for segment in data.segments}) == 2
    assert data.samples == 400


def test_date_cells_from_midnight_and_a_diary_in_a_sheet(tmp_path):
    start = datetime(2024, 3, 4)
    rows = [[start + timedelta(seconds=row[0]), *row[1:]] for row in ROWS]
    path = book(tmp_path / "a.xlsx", Data=[PLAIN, *rows])
    assert same(path).segments[0].clock == pd.Timestamp(start).timestamp()
    diary = [["start", "end", "activity"], [start, start + timedelta(seconds=2), 7]]
    data = wekahar.read(path, intervals=book(tmp_path / "diary.xlsx", Diary=diary))
    assert [(s.activity, s.samples) for s in data.labelled] == [("7", 100)]


def test_a_ready_table_in_a_sheet_or_parquet(tmp_path):
    frame = pd.DataFrame({"f1": VALUES[:, 0], "f2": VALUES[:, 1], "activity": ["a", "b"] * 100})
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for name in ("t.parquet", "t.xlsx"):
        assert np.array_equal(wekahar.read(tmp_path / name).X, VALUES[:, :2])


@pytest.mark.parametrize("corner", ["XFD1048576", "Z600000"])
def test_a_stray_cell_is_refused(tmp_path, corner):
    content = openpyxl.Workbook()
    content.active["A1"] = content.active[corner] = 1
    content.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match="12,000,000 cells"):
        wekahar.read(tmp_path / "a.xlsx")


def test_parquet_with_its_time_in_the_index(tmp_path):
    (segment,) = same(saved(tmp_path / "a.parquet", writers.parquet(VALUES))).segments
    assert (segment.activity, segment.utc) == ("walk", True)
    assert segment.clock == pd.Timestamp("2024-03-03 23:00").timestamp()


@pytest.mark.parametrize(("write", "rate"), [(writers.edge_impulse, 62.5), (writers.movesense, 52)])
def test_json_gives_both_sensors(tmp_path, write, rate):
    found = wekahar.inspect(same(saved(tmp_path / "a.json", write(VALUES)), rate)).to_dict()
    assert found["by_sensor"]["gyro"]["mean"] == pytest.approx(
        np.radians(10 * VALUES.mean(0)), 1e-4
    )


def test_a_lost_movesense_packet_stretches_no_sample(tmp_path):
    packets = json.loads(writers.movesense(VALUES))["Meas"]["IMU6"]
    as_the_app_saves = {"data": [{"imu": packet} for packet in packets[:9] + packets[10:]]}
    path = saved(tmp_path / "a.json", json.dumps(as_the_app_saves).encode())
    data = wekahar.read(path)
    times = np.concatenate([data.load(segment)[0] for segment in data.segments])
    assert times == pytest.approx(np.r_[:36, 40:200] / 52, abs=0.002)


def test_other_files_in_a_folder_are_passed_over(tmp_path):
    saved(tmp_path / "a.json", writers.edge_impulse(VALUES))
    (tmp_path / "settings.json").write_text('{"theme": "dark"}')
    (tmp_path / "firmware.bin").write_bytes(bytes(range(256)))
    book(tmp_path / "people.xlsx", People=[["name", "age"], ["ann", 30]])
    (tmp_path / "~$people.xlsx").write_bytes(b"Excel's lock")
    same(tmp_path, 62.5)


def test_a_workbook_that_cannot_be_opened_stops_a_folder(tmp_path):
    saved(tmp_path / "ann.json", writers.edge_impulse(VALUES))
    saved(tmp_path / "bob.xlsx", writers.workbook(".xlsx", Data=[HEADER, *ROWS])[:-200])
    with pytest.raises(DataError, match="cannot read bob.xlsx"):
        wekahar.read(tmp_path)
    same(tmp_path, 62.5, pattern="{subject}.json")


def test_sheets_with_one_header_are_one_table(tmp_path, caplog):
    rows = [["f1", "f2", "activity"], [0.5, 1.5, "a"], [2.5, 0.5, "b"]]
    tabs = {"One": rows[:2], "Notes": [["by", "ann"]], "Two": [["Day two"], *rows[::2]]}
    assert wekahar.read(book(tmp_path / "t.xlsx", **tabs)).X.tolist() == [[0.5, 1.5], [2.5, 0.5]]
    assert "not Notes" in caplog.text
    with pytest.raises(DataError, match="another order"):
        wekahar.read(book(tmp_path / "t.xlsx", One=rows, Two=[row[::-1] for row in rows]))


def test_a_diarys_sheets_are_joined_unless_they_are_peoples(tmp_path):
    path = book(tmp_path / "ann.xlsx", Data=[HEADER, *ROWS])
    first, second = ([["start", "end", "activity"], row] for row in ([0, 1, "a"], [2, 3, "b"]))
    diary = book(tmp_path / "diary.xlsx", Early=first, Late=second)
    assert wekahar.read(path, intervals=diary).activities == ["a", "b"]
    with pytest.raises(DataError, match="Add a subject"):
        wekahar.read(path, intervals=book(diary, Ann=first, Bob=second))


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(json_logs, "MOST_BYTES", 1000)
    monkeypatch.setattr(sheets, "MOST_BYTES", 1000)
    log = saved(tmp_path / "a.json", writers.movesense(VALUES))
    for path in (log, book(tmp_path / "a.xlsx", Data=[HEADER, *ROWS])):
        with pytest.raises(DataError, match="the limit"):
            wekahar.read(path)


@pytest.mark.parametrize(("name", "said"), [("a.agd", "ActiGraph"), ("a.h5", "HDF5")])
def test_a_format_that_is_not_read_is_named(tmp_path, name, said):
    (tmp_path / name).write_bytes(bytes(range(256)))
    with pytest.raises(DataError, match=f"{said}.*not read"):
        wekahar.read(tmp_path / name)
