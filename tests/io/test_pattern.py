"""--pattern never chooses who is who."""

import re
from pathlib import Path

import pytest

from wekahar.errors import DataError, OptionError
from wekahar.io import sites
from wekahar.io.pattern import Pattern
from wekahar.sources import Source


def assign(pattern, *names):
    return Pattern(pattern).assign(Source(name, Path("/data", name), None) for name in names)


def roles(pattern, *names):
    found = assign(pattern, *names)
    people = [(name, each.get("subject")) for name, each in found.items()]
    subjects = sites.subjects(people, found)
    return [(subjects.get(person), found[person[0]].get("activity")) for person in people]


@pytest.mark.parametrize(
    ("pattern", "names", "expected"),
    [
        (
            "{activity}/Acc-*-{subject}.txt",
            ["Walk/Acc-03-14-walk-f1.txt", "Pour/Acc-03-15-pour_water-m1.txt"],
            [("f1", "Walk"), ("m1", "Pour")],
        ),
        (
            "{subject}-{activity}-*.csv",
            ["A-bench-heavy-rpe8_2024-03.csv", "B-squat-heavy_2024-03.csv"],
            [("A", "bench"), ("B", "squat")],
        ),
        (
            "{subject}{activity}.csv",
            ["S01walk.csv", "S02walk.csv"],
            [("S01", "walk"), ("S02", "walk")],
        ),
    ],
)
def test_a_refusal_shows_both_splits_and_a_pattern_that_works(pattern, names, expected):
    with pytest.raises(DataError, match="as .*subject '.* or as .*subject '") as refusal:
        assign(pattern, *names)
    assert roles(re.search("--pattern '(.*)' gives", str(refusal.value))[1], *names) == expected


def test_paths_that_split_one_way_settle_the_others(caplog):
    names = "ann_sit.csv", "ann_stairs_up.csv", "bob_lee_sit.csv"
    expected = [("ann", "sit"), ("ann", "stairs_up"), ("bob_lee", "sit")]
    assert roles("{subject}_{activity}.csv", *names) == expected
    assert "Took subject 'ann' and activity 'stairs_up'" in caplog.text
    with pytest.raises(DataError, match="who is who"):
        assign("{subject}_{activity}.csv", "ann_sit.csv", "ann_lee_sit.csv")


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("{subject:2words}_{activity}", "ann_lee_stairs_up.csv", ("ann_lee", "stairs_up")),
        ("{subject:longest}_{activity}", "ann_van_lee_sit.cwa", ("ann_van_lee", "sit")),
        ("*_{subject:digits}_{activity}", "a_b_07_stairs_up.csv", ("07", "stairs_up")),
        ("{activity:letters}{subject}.csv", "walk12b.csv", ("12b", "walk")),
        ("{activity}_{trial}/{subject}.csv", "walk_fast_1/2.csv", ("2", "walk_fast")),
        ("{subject}/{subject}_{activity}", "a_b/a_b_sit.csv.gz", ("a_b", "sit")),
        ("{activity}.*", "wave.a1b2c3.json", (None, "wave")),
    ],
)
def test_shapes(pattern, name, expected):
    assert roles(pattern, name) == [expected]


def test_sensors_and_positions_of_one_recording():
    names = "1/acc_csv.zip/acc_sit_chest.csv", "1/gyr_csv.zip/gyr_sit_forearm.csv"
    first, second = assign("{subject}/*/{sensor}_{activity}_{position}.csv", *names).values()
    assert (second["sensor"], second["position"]) == ("gyr", "forearm")
    assert first["recording"] == second["recording"]


@pytest.mark.parametrize("pattern", ["{subject}/{activity}.csv", "*/{subject}/{activity}.csv"])
def test_one_name_at_two_sites_is_said(caplog, pattern):
    assert roles(pattern, "oslo/1/sit.csv", "rome/1/sit.csv") == [("1", "sit")] * 2
    assert "the subject 1 has files in the folders oslo, rome" in caplog.text


def test_sites_part_their_subjects_and_days_do_not(caplog):
    names = "a/1/sit.csv", "b/1/sit.csv"
    assert roles("{day}/{subject}/{activity}.csv", *names) == [("1", "sit")] * 2
    assert roles("{subject}/*/{activity}.csv", "1/a/sit.csv", "1/b/sit.csv") == [("1", "sit")] * 2
    assert not caplog.text
    assert roles("{site}/{subject}/{activity}.csv", *names) == [("a/1", "sit"), ("b/1", "sit")]


@pytest.mark.parametrize("pattern", ["{subjcet}.csv", "{subject:wrd}.csv", "*.csv"])
def test_bad_patterns(pattern):
    with pytest.raises(OptionError):
        Pattern(pattern)
