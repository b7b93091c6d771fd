"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import re
import zipfile
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import G, signal

import wekahar
from wekahar import sources
from wekahar.errors import DataError

TIMES = np.arange(1200) / 50
XYZ = signal(TIMES).round(6)
START = datetime(2026, 3, 14, 9, 30)
LAYOUTS = {
    "plain": ("subject,activity,time,x,y,z", "{who},{what},{t},{0},{1},{2}", 1),
    "in g": (
        "Timestamp,AccZ (g),AccY (g),AccX (g),Label,User ID",
        "{t},{2},{1},{0},{what},{who}",
        G,
    ),
    "with a gyroscope": (
        "participant,t,gyro_x,gyro_y,gyro_z,accel_x,accel_y,accel_z,class",
        "{who},{t},0.1,0.2,0.3,{0},{1},{2},{what}",
        1,
    ),
}


def dated(form, start=START):
    return lambda t: (start + timedelta(seconds=t)).strftime(form)


def text(layout="plain", clock="{:.2f}".format):
    header, row, scale = LAYOUTS[layout]
    rows = [
        row.format(*xyz / scale, t=clock(t), who="p1", what="walk" if t < 12 else "sit")
        for t, xyz in zip(TIMES, XYZ, strict=True)
    ]
    return "\n".join([header, *rows]) + "\n"


def assert_clean(path, **options):
    found = wekahar.read(path, **options)
    assert (found.subjects, found.activities, found.rate) == (["p1"], ["sit", "walk"], 50)
    assert [(s.activity, s.samples) for s in found.segments] == [("walk", 600), ("sit", 600)]
    assert not [note for note in found.notes if note.action == "skipped"]
    table = wekahar.extract(found)
    assert np.allclose(
        table.over_windows(lambda w: w["acc"]), XYZ.reshape(6, 200, 3).transpose(0, 2, 1)
    )


def in_header(change):
    return lambda clean: change(clean.partition("\n")[0]) + "\n" + clean.partition("\n")[2]


def quoted(clean):
    return re.sub(r"[^,\n]+", r'"\g<0>"', clean)


FORMS = {
    "clean": str,
    "semicolons and decimal commas": lambda c: c.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda c: quoted(c).replace(".", ","),
    "tabs": lambda c: c.replace(",", "\t"),
    "bars": lambda c: c.replace(",", "|"),
    "byte-order mark": lambda c: "\ufeff" + c,
    "CRLF": lambda c: c.replace("\n", "\r\n"),
    "CR": lambda c: c.replace("\n", "\r"),
    "title rows": lambda c: "My study, week 2\n\nExported,2026,3,14\n" + c,
    "sep line": lambda c: "sep=;\n" + c.replace(",", ";"),
    "blank rows": lambda c: c.replace("\n", "\n\n", 40) + "\n ,,,\n",
    "upper-case header": in_header(str.upper),
    "spaces": lambda c: c.replace(",", " , "),
    "spaces before quotes": lambda c: quoted(c).replace(",", ", "),
    "label spellings": lambda c: c.replace("walk", " Walk", 30).replace("p1", "P1 ", 7),
    "trailing separator": lambda c: c.replace("\n", ",\n"),
    "no last line end": str.rstrip,
    "typographic minus": lambda c: c.replace("-", "−"),
}
CLOCKS = {
    "milliseconds": lambda t: round(t * 1000),
    "epoch seconds": lambda t: f"{1.77e9 + t:.3f}",
    "epoch milliseconds": lambda t: 1772616600000 + round(t * 1000),
    "microseconds": lambda t: round(t * 1e6) + 5,
    "nanoseconds": lambda t: 1772616600 * 10**9 + round(t * 1e9),
    "ISO": dated("%Y-%m-%dT%H:%M:%S.%f"),
    "ISO with a zone": dated("%Y-%m-%dT%H:%M:%S.%f+01:00"),
    "day first": dated("%d/%m/%Y %H:%M:%S.%f"),
    "month first": dated("%m/%d/%Y %I:%M:%S.%f %p"),
    "one ambiguous day": dated("03/04/2026 %H:%M:%S.%f"),
    "month name over midnight": dated("%d %b %Y %H:%M:%S.%f", datetime(2026, 3, 4, 23, 59, 55)),
    "time of day over midnight": dated("%H:%M:%S.%f", datetime(2026, 3, 4, 23, 59, 55)),
    "ambiguous, over midnight": dated("%m/%d/%Y %H:%M:%S.%f", datetime(2026, 3, 4, 23, 59, 55)),
    "whole seconds": dated("%Y-%m-%d %H:%M:%S", START + timedelta(seconds=0.38)),
    "tenths": lambda t: int(t * 10 + 1e-6) / 10,
    "jitter": lambda t: f"{100 + t + 0.006 * np.sin(t * 7919):.4f}",
    "jitter that runs backwards": lambda t: f"{100 + t + 0.013 * np.sin(t * 7919):.4f}",
    "drift": lambda t: f"{t * 1.0005:.5f}",
    "restart": lambda t: f"{t % 8:.2f}" if t < 12 else f"{t - 12:.2f}",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms(tmp_path, layout, form):
    (path := tmp_path / "a.csv").write_bytes(FORMS[form](text(layout)).encode())
    assert_clean(path)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("clock", [name for name in CLOCKS if name != "restart"])
def test_clocks(tmp_path, layout, clock):
    (path := tmp_path / "a.csv").write_text(text(layout, CLOCKS[clock]))
    assert_clean(path)


@pytest.mark.parametrize("size", [3, 12, 25, 50])
@pytest.mark.parametrize("hurry", [0.05, 0.4, 2])
def test_samples_stamped_as_they_arrive_in_bursts(tmp_path, size, hurry):
    def arrival(t):
        burst, place = divmod(round(t * 50), size)
        return 1772616600000 + burst * size * 20 + place * hurry + 3 * np.sin(burst * 79)

    for spell in ("{:.3f}".format, round, lambda ms: f"{ms / 1000:.6f}"):
        (path := tmp_path / "a.csv").write_text(text(clock=lambda t, f=spell: f(arrival(t))))
        assert_clean(path)


@pytest.mark.parametrize(
    "times",
    [
        np.r_[np.arange(900) / 400, 2.25 + np.arange(300) / 10],
        np.arange(1200) / 50 + np.arange(1200) // 40 * 0.5,
    ],
    ids=["a change of rate", "lost packets"],
)
def test_other_uneven_clocks_are_not_taken_for_bursts(tmp_path, times):
    lines = text(clock=lambda t: times[round(t * 50)]).replace("time", "time (s)", 1)
    (path := tmp_path / "a.csv").write_text(lines)
    found = wekahar.read(path)
    assert np.allclose(np.concatenate([found.load(s)[0] for s in found.segments]), times)


def test_a_restart_ends_a_segment_and_time_runs_on(tmp_path):
    (path := tmp_path / "a.csv").write_text(text(clock=CLOCKS["restart"]))
    segments = wekahar.read(path).segments
    assert [segment.samples for segment in segments] == [400, 200, 600]
    assert segments[0].start + segments[0].duration < segments[1].start < segments[2].start


def test_days_that_could_be_months_need_an_option(tmp_path):
    clock = dated("%d/%m/%Y %H:%M:%S.%f", datetime(2026, 3, 4, 9))
    (path := tmp_path / "a.csv").write_text(text(clock=lambda t: clock(t + 86_400 * (t >= 12))))
    with pytest.raises(DataError, match="04/03/2026.*--date-order"):
        wekahar.read(path)
    assert wekahar.read(path, date_order="dmy").segments[1].start == 86_412
    assert wekahar.read(path, date_order="mdy").segments[1].start == 30 * 86_400 + 12


def test_rows_out_of_order_are_put_back(tmp_path):
    lines = text().splitlines()
    lines[50], lines[51] = lines[51], lines[50]
    (path := tmp_path / "a.csv").write_text("\n".join(lines))
    assert_clean(path)
    path.write_text("\n".join([lines[0], *reversed(lines[1:])]))
    assert_clean(path)


def test_archives_read_as_they_are(tmp_path):
    (packed := tmp_path / "a.csv.gz").write_bytes(gzip.compress(text().encode()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(packed, "study/A.CSV.gz")
        archive.writestr("__MACOSX/study/._a.csv", b"\xff\xfe")
    assert_clean(packed)
    assert_clean(tmp_path / "a.zip")


@given(
    st.lists(st.sampled_from(["blank rows", "CRLF", "tabs", "title rows"]), unique=True),
    st.integers(20_000, 60_000),
)
def test_block_size_changes_nothing(tmp_path, monkeypatch, forms, size):
    monkeypatch.setattr(sources, "BLOCK_CHARACTERS", size)
    content = text()
    for form in sorted(forms, key=lambda form: form in ("tabs", "CRLF")):
        content = FORMS[form](content)
    (path := tmp_path / "a.csv").write_bytes(content.encode())
    assert_clean(path)


@given(
    st.sets(st.integers(2, 1201), max_size=12),
    st.sampled_from(["", "NaN", "inf", "#REF!", "1e300"]),
)
def test_each_bad_record_is_skipped_with_its_line(tmp_path, bad, value):
    lines = text().splitlines()
    for line in bad:
        lines[line - 1] = lines[line - 1].rpartition(",")[0] + "," + value
    (path := tmp_path / "a.csv").write_text("\n".join(lines) + "\n")
    found = wekahar.read(path)
    assert found.samples == 1200 - len(bad)
    assert {line for note in found.notes for line in note.lines} == bad


@given(st.integers(0, 3000), st.integers(0, 40), st.text(',;\t"\n .:-0a', max_size=6))
def test_damage_gives_a_result_or_a_message(tmp_path, start, length, insert):
    clean = text()[:3000]
    (path := tmp_path / "a.csv").write_text(clean[:start] + insert + clean[start + length :])
    try:
        assert wekahar.read(path).samples <= clean.count("\n") + 2
    except DataError as error:
        assert "a.csv" in str(error)


@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        (text(clock=lambda t: round(t * 50)), "--time-unit", {"source_rate": 50}),
        (text(clock=dated("%Y-%m-%d %H:%M")), "--source-rate", {"source_rate": 50}),
        (text().replace(",time,", ",n,"), "no time column", {"columns": "time=n"}),
        (text().replace("time", "time (ms)"), "--time-unit s", {"time_unit": "s"}),
        (text().replace(",x,y,z", ",a,b,c"), "--columns", {"columns": "x=a,y=b,z=c"}),
    ],
    ids=["index", "minutes", "unnamed time", "wrong unit", "unnamed axes"],
)
def test_an_ambiguous_file_names_the_option_that_mends_it(tmp_path, content, cause, remedy):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(DataError, match=cause):
        wekahar.read(path)
    assert_clean(path, **remedy)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"time,x,y,z\n", "no samples"),
        (text().encode("utf-16"), "not UTF-8"),
        (text().encode("utf-16-le"), "not UTF-8"),
        (text().replace("walk", "vélo").encode("latin-1"), "not UTF-8"),
        (np.random.default_rng(0).bytes(5000), "not UTF-8"),
        (text().replace(".", ",").encode(), "decimal mark"),
        (text().replace("walk", '"walk', 1).encode(), "quote"),
        (b"time (s),x,y,z\n" + b"0.1,nan,inf,1\n" * 50, "no usable samples"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(DataError, match=f"a.csv.*{cause}"):
        wekahar.read(path)
