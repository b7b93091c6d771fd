"""Diaries as people keep them: converted where that is certain, and otherwise refused by line."""

import pandas as pd
import pytest

from wekahar.errors import DataError
from wekahar.io.diaries import read_diary
from wekahar.io.placing import Timeline
from wekahar.sources import file_source

HEADER = "start,end,activity\n"
OSLO = "Europe/Oslo"


def dated(start="2026-07-01 09:00", minutes=10, subject="ann", name="a.csv", **more):
    first = pd.Timestamp(start).timestamp()
    return Timeline(name, subject, first, first + 60 * minutes, 1, True, "Z" in start, **more)


PLAIN = Timeline("a.csv", "ann", 0, 600, rate=50)


@pytest.fixture
def labels(tmp_path):
    """The first recording's labels, in minutes since its start."""

    def place(text, *lines, **options):
        (tmp_path / "diary.csv").write_text(text)
        diary = read_diary(file_source(tmp_path / "diary.csv"), **options)
        spans, *_ = [diary.label(line) for line in lines]
        diary.finish()
        starts, ends = ((each - lines[0].first) / 60 for each in (spans.starts, spans.ends))
        return list(zip(starts.round(3), ends.round(3), spans.activities, strict=True))

    return place


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("label,label_start,label_end\nsit,60,120\n", PLAIN),
        ("Behavior;Start (s);Stop (s)\nsit;60,0;120,0\n", PLAIN),
        ("onset\tduration\ttrial_type\n60\t60\tsit\n", PLAIN),
        ("start,end,activity\nmin,min,\n1,2,sit\n", PLAIN),
        ("start_sample,end_sample,doing\n3000,6000,sit\n", PLAIN),
        ("ID,from,to,task\n1,1:00,1:30,sit\n2,1:30,2:00,sit\n", PLAIN),
        ("Name,from,to,task\nbob,0:00,1:00,run\nann,1:00,2:00,sit\n", PLAIN),
        ("start,duration (min),activity\n09:01,1,sit\n", dated()),
        ("start,duration,activity\n09:01,0:01:00,sit\n", dated()),
        (HEADER + "2026-07-01 09:01,09:02,sit\n", dated()),
        ("date,start,end,activity\n2026-07-01,08:00,08:01,run\n,09:01,09:02,sit\n", dated()),
        (HEADER + "2026-07-01 04:01 CDT,2026-07-01 05:02 EDT,sit\n", dated("2026-07-01 09:00Z")),
        ("start,end,activity,tz\n11:01,11:02,sit,Europe/Oslo\n", dated("2026-07-01 09:00Z")),
        (HEADER + "1782896460000,1782896520000,sit\n", dated("2026-07-01 09:00Z")),
        (HEADER + "46204.37569444,46204.37638889,sit\n", dated()),
        ("start;end;activity\n60,0;120,00;sit\n1.200,5;1.300;run\n", PLAIN),
        ("date," + HEADER + "46203,9:03,9:04,run\n46204,9:01,9:02,sit\n", dated()),
        (HEADER + "00:00,00:01,sit\n", dated("2026-07-01 23:59", 30 * 40)),
    ],
)
def test_forms(labels, text, line):
    assert labels(text, line) == [(1, 2, "sit")]


def test_a_subject_on_the_first_row_of_a_block(labels):
    text = "subject," + HEADER + "ann,09:00,09:01,walk\n,09:01,09:02,run\nbob,09:02,09:03,sit\n"
    assert labels(text, dated(), dated(subject="bob")) == [(0, 1, "walk"), (1, 2, "run")]
    assert labels(text, dated(subject="bob"), dated()) == [(2, 3, "sit")]
    assert labels(text, dated(subject="", name="Bob/acc.csv")) == [(2, 3, "sit")]


@pytest.mark.parametrize(
    ("rows", "line", "line_number"),
    [
        ("2026-07-01 11:01,2026-07-01 11:02,sit", dated("2026-07-01 09:00Z"), 2),
        ("11:01,11:02,sit", dated("2026-07-01 09:00Z"), 2),
        ("2026-07-01T07:01Z,2026-07-01T07:02Z,sit", dated(), 2),
        ("1782889260,1782889320,sit", dated(), 2),
        ("2026-07-01 09:01Z,2026-07-01 11:02,sit", dated("2026-07-01 09:00Z"), 2),
        (
            "2026-07-01 08:00Z,2026-07-01 08:01Z,run\n2026-07-01 11:01,2026-07-01 11:02,sit",
            dated("2026-07-01 09:00Z"),
            3,
        ),
    ],
)
def test_a_missing_zone_needs_timezone(labels, rows, line, line_number):
    with pytest.raises(DataError, match=f"line {line_number}: .*--timezone"):
        labels(HEADER + rows, line)
    assert labels(HEADER + rows, line, timezone=OSLO) == [(1, 2, "sit")]


def test_the_hour_that_repeats(labels):
    night, day = dated("2026-10-25 00:00Z", 120), "2026-10-25 "
    twice = f"{HEADER}{day}02:10,{day}02:20,sit"
    with pytest.raises(DataError, match="line 2: the clocks went back"):
        labels(twice, night, timezone=OSLO)
    assert labels(twice, dated("2026-10-25 01:00Z", 60), timezone=OSLO) == [(10, 20, "sit")]
    assert labels(f"{HEADER}{day}02:50,{day}02:10,sit", night, timezone=OSLO) == [(50, 70, "sit")]
    assert labels(f"{HEADER}{day}02:10 CET,{day}02:20 CET,sit", night) == [(70, 80, "sit")]
    first = dated("2026-10-25 02:00").first
    with pytest.raises(DataError, match="line 2: the clocks went back"):
        labels(twice, dated("2026-10-25 02:00", 60, stretches=[(first, first + 3599)] * 2))


@pytest.mark.parametrize(
    ("text", "lines", "cause"),
    [
        (HEADER + "09:01,09:02,sit", [dated(minutes=1500)], "line 2: .*several days"),
        (
            HEADER + "09:01,09:02,sit",
            [dated(), dated("2026-07-02 09:00", name="b.csv")],
            "line 2: .*several days",
        ),
        ("day," + HEADER + "1,09:01,09:02,sit\n2,09:03,09:04,run", [dated()], "Write their dates"),
        (HEADER + "2026-07-01 9:01,9:02,a\n9:03,9:04,b", [dated()], "line 3: .*needs its date"),
        (HEADER + "2026-07-01 09:01 CST,2026-07-01 09:02 CST,a", [dated()], "line 2: CST"),
        (
            HEADER + "2026-03-29 02:10 Europe/Oslo,03:30 CEST,a",
            [dated("2026-03-29 00:00Z")],
            "no such",
        ),
        (HEADER + "01/07/2026 09:01,01/07/2026 09:02,sit", [dated()], "--date-order"),
        ("subject," + HEADER + "ann,1,2,a\nann,2,3,b\n,3,4,c", [PLAIN], "line 4: the subject"),
        ("subject," + HEADER + ",1,2,a\nann,2,3,b", [PLAIN], "line 2: the subject"),
        ("wearer," + HEADER + "ann,1,2,a\nbob,2,3,b", [PLAIN], "'wearer'"),
        ("start frame,end frame,activity\n1,2,a", [PLAIN], "frames"),
        (HEADER + "1,5,a\n4,8,b", [PLAIN], "line 3: .*overlaps .*line 2"),
        (HEADER + "1,5,a\n6,,b", [PLAIN], "line 3"),
        ("time,activity\n1,a", [PLAIN], "It has: time, activity"),
    ],
)
def test_refusals(labels, text, lines, cause):
    with pytest.raises(DataError, match=cause):
        labels(text, *lines)
