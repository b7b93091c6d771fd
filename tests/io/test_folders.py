"""Folders, names from paths, labels from intervals, and limits."""

import gzip
import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from support import G, signal, study_frame

import wekahar
from wekahar.errors import DataError


def recording(path, rate=50, scale=1, seconds=20, clock=lambda times: times):
    times = np.arange(seconds * rate) / rate
    path.parent.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame(signal(times) / scale, columns=list("xyz"))
    frame.assign(time=clock(times)).to_csv(path, index=False, compression=None)
    return path


def test_rates_and_units_may_differ_in_one_folder(tmp_path):
    recording(tmp_path / "walk_fast_1" / "sub_10.csv")
    recording(tmp_path / "walk_fast_2" / "sub_2.csv", rate=128, scale=G)
    recording(tmp_path / "Sit_1" / "sub_2.csv")
    (tmp_path / "notes.pdf").write_bytes(b"\xff")
    table = wekahar.extract(wekahar.read(tmp_path, pattern="{activity}_{trial}/sub_{subject}.csv"))
    assert (table.labels, table.subject_names) == (("Sit", "walk_fast"), ["2", "10"])
    assert len(table) == 15
    assert np.allclose(table.X[:, :25], table.X[0, :25], rtol=2e-3, atol=0.01)


def test_interleaved_subjects_come_apart(tmp_path):
    frame = study_frame(subjects=3)
    frame.to_csv(tmp_path / "a.csv", index=False)
    frame.sort_values("time", kind="stable").to_csv(tmp_path / "b.csv", index=False)
    a, b = (wekahar.extract(wekahar.read(tmp_path / name)) for name in ("a.csv", "b.csv"))
    assert np.array_equal(a.X, b.X)


def dates(times):
    return pd.Timestamp("2026-03-14 09:30") + pd.to_timedelta(times, "s")


@pytest.mark.parametrize(
    ("clock", "intervals"),
    [
        (lambda t: t, "start,end,activity\n2,10,walk\n12,17,sit\n"),
        (lambda t: t + 500, "Start;End;Label\n502,0;510,0;walk\n512;517;sit\n"),
        (lambda t: t * 1000 + 1.77e12, "start,end,activity\n2,10,walk\n12,17,sit\n"),
        (lambda t: t * 1000, "start,end,activity\n2000,10000,walk\n12000,17000,sit\n"),
        (dates, "from,to,activity\n09:30:02,09:30:10,walk\n09:30:12,09:30:17,sit\n"),
        (
            dates,
            "activity,start,end\nwalk,14.03.2026 09:30:02,14.03.2026 09:30:10\n"
            "sit,14.03.2026 09:30:12,14.03.2026 09:30:17\n",
        ),
    ],
)
def test_intervals_label_their_stretches_and_no_more(tmp_path, clock, intervals):
    recording(tmp_path / "a.csv", clock=clock)
    (labels := tmp_path / "labels.csv").write_text(intervals)
    found = wekahar.read(tmp_path, intervals=labels)
    assert [(s.activity, s.samples) for s in found.labelled] == [("walk", 400), ("sit", 250)]
    assert list(wekahar.extract(found).rows["start"]) == [2, 6, 12]


@pytest.mark.parametrize(
    ("intervals", "cause"),
    [
        ("start,end,activity,recording\n2,10,walk,a\n8,12,sit,a\n", "overlaps"),
        ("start,end,activity\n10,2,walk\n", "line 2"),
        ("start,end,activity\n2,10,walk\n", "which recording"),
        ("start,end,activity,recording\n2,10,walk,c\n", "no interval"),
        ("start,end,activity\n2026-03-14T09:30:02Z,2026-03-14T09:30:09Z,walk\n", "time zone"),
    ],
)
def test_bad_intervals(tmp_path, intervals, cause):
    for name in "ab":
        recording(tmp_path / "data" / f"{name}.csv", clock=dates)
    (labels := tmp_path / "labels.csv").write_text(intervals)
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path / "data", intervals=labels)


RISING = b"".join(b"%.2f,1,1,9%s\n" % (row / 50, b" " * 10_000) for row in range(100))


def zipped(name, content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return packed.getvalue()


def tarred(name):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", lambda: b"1" * 3_000_000, "line of over"),
        ("a.csv", lambda: b"1," * 30_000, "columns"),
        ("a.zip", lambda: zipped("a.csv", b"\n" * 80_000_000), "unpacks to over"),
        ("a.csv.gz", lambda: gzip.compress(b"t,x,y,z\n" + RISING * 80), "unpacks to over"),
        ("a.zip", lambda: zipped("../a.csv", b""), "outside"),
        ("a.tar.gz", lambda: tarred("/a.csv"), "outside"),
        ("a.zip", lambda: zipped("a.csv", b"t,x,y,z\n")[:-9], "damaged"),
        ("a.csv.gz", lambda: gzip.compress(b"t,x,y,z\n" * 99)[:-9], "damaged"),
    ],
)
def test_limits_and_damaged_archives(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content())
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def frame_csv(path, **columns):
    times = np.arange(1000) / 50
    frame = pd.DataFrame(
        {name: value(times) if callable(value) else value for name, value in columns.items()},
        index=range(1000),
    )
    frame.join(pd.DataFrame(signal(times), columns=list("xyz"))).to_csv(path, index=False)
    return path


@pytest.mark.parametrize(
    ("diary", "expected"),
    [
        ("start,end,activity\n23:59,00:00,walk\n00:00:05,00:00:08,sit\n", [500, 150]),
        (
            "date,start,end,activity\n2026-03-14,23:59:52,23:59:56,a\n"
            "2026-03-13,23:59:50,23:59:59,b\n",
            [200],
        ),
        (
            "start date,start time,end date,end time,label\n"
            "14.3.2026,23:59:55,15.3.2026,0:00:01,a\n",
            [300],
        ),
    ],
)
def test_dates_in_a_column_of_their_own(tmp_path, diary, expected):
    stamps = pd.Timestamp("2026-03-14 23:59:50") + pd.to_timedelta(np.arange(1000) * 20, "ms")
    data = frame_csv(tmp_path / "a.csv", date=stamps.date, time=stamps.strftime("%H:%M:%S.%f"))
    (labels := tmp_path / "labels.csv").write_text(diary)
    found = wekahar.read(data, intervals=labels)
    assert [segment.samples for segment in found.labelled] == expected
    assert [list(note.lines) for note in found.notes if note.action == "unused"] == [[3]] * (
        ",b" in diary
    )


def test_a_diary_of_minutes_and_seconds(tmp_path):
    (labels := tmp_path / "labels.csv").write_text("start,end,activity\n0:02,0:10,walk\n")
    assert wekahar.read(recording(tmp_path / "a.csv"), intervals=labels).labelled[0].samples == 400


@pytest.mark.parametrize(
    ("columns", "segments"),
    [
        (
            {
                "timestamp": lambda t: 1_770_000_000 + t // 1,
                "time_delta": lambda t: 20 + np.sin(99 * t),
            },
            [1000],
        ),
        (
            {
                "trial": "Magda",
                "position": ["wrist", "ankle"] * 500,
                "time": lambda t: np.arange(1000) // 2 / 50,
            },
            [500],
        ),
        ({"device": "phone", "sensor": ["acc"] * 600 + ["gyro"] * 400, "time": lambda t: t}, [600]),
        ({"subject": ["ann"] * 700 + ["NA"] * 300, "time": lambda t: t}, [700]),
    ],
)
def test_other_columns_do_not_mislead(tmp_path, columns, segments):
    found = wekahar.read(frame_csv(tmp_path / "a.csv", **columns))
    assert ([segment.samples for segment in found.segments], found.rate) == (segments, 50)


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        (lambda lines: [lines[0], *np.repeat(lines[1:], 2)], 50),
        (
            lambda lines: [
                "Low-pass at 5 Hz",
                "Sample rate: 50 Hz",
                *(x.rpartition(",")[0] for x in lines),
            ],
            50,
        ),
        (lambda lines: [*lines[:500], "z,y,x,time", *lines[500:]], "another order"),
        (lambda lines: [line.rpartition(",")[0] + ",1" for line in lines[1:]], "no clock"),
    ],
    ids=["rows twice", "two rates in the title", "second header", "x, y, z, label"],
)
def test_files_that_look_like_something_else(tmp_path, change, outcome):
    path = recording(tmp_path / "a.csv")
    path.write_text("\n".join(change(path.read_text().splitlines())))
    if outcome == 50:
        assert (wekahar.read(path).samples, wekahar.read(path).rate) == (1000, 50)
    else:
        with pytest.raises(DataError, match=outcome):
            wekahar.read(path)


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("{activity}{subject}.csv", "walk12.csv"),
        ("{user}/{label}", "12/walk.tab"),
        ("{subject}/{activity}", "12/walk.zip"),
        ("{subject}_{activity}_*", "12_walk_acc.csv"),
    ],
)
def test_patterns(tmp_path, pattern, name):
    path = recording(tmp_path / name)
    if name.endswith(".zip"):
        path.write_bytes(zipped("Raw Data.csv", path.read_bytes()))
    if "_acc" in name:
        recording(tmp_path / "12_walk_gyr.csv")
    (tmp_path / "backup.zip").write_bytes(zipped(name, path.read_bytes()))
    assert [(s.subject, s.activity) for s in wekahar.read(tmp_path, pattern=pattern).segments] == [
        ("12", "walk")
    ]
