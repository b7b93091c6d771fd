"""ARFF out and in again through real Weka, and ready tables as DATA."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import blobs, table_of

import wekahar
from wekahar.errors import DataError

AWKWARD = st.text("ab ,'\"\\%{}?@=$<é机\t\n\x01-", max_size=5)
ARFF = """% a comment
@RELATION r
@attribute who {ann, bob}
@attribute size numeric % in cm
@attribute hand {left, right}
@attribute note string
@attribute kind {z, a}
@data
ann, 1.5, right, 'x', a
bob, ?, ?, 'y', z
{1 2, 3 'z'}
bob, 3, left, 'y', ?
"""


@settings(max_examples=150)
@given(
    st.lists(AWKWARD, min_size=1, max_size=3, unique=True),
    AWKWARD,
    st.lists(st.floats(allow_infinity=False), min_size=3, max_size=3),
)
def test_anything_comes_back_unchanged_or_is_refused_by_name(tmp_path, labels, name, values):
    table = table_of(np.tile(values, (len(labels), 1)), range(len(labels)), labels, labels)
    table = replace(table, header=replace(table.header, features=(f"n{name}", "g", "h")))
    try:
        table.to_arff(tmp_path / "a.arff")
    except DataError as error:
        assert any(repr(text) in str(error) for text in (*labels, f"n{name}"))
        return
    back = wekahar.read(tmp_path / "a.arff")
    assert back.header == table.header
    assert list(back.subjects) == labels
    assert np.array_equal(back.X, table.X, equal_nan=True)


def test_the_subject_is_beside_the_arff_and_never_in_it(tmp_path, study):
    table = wekahar.extract(wekahar.read(study))
    table.to_arff(path := tmp_path / "a.arff")
    assert path.read_text().count("@ATTRIBUTE") == 28
    assert "p1" not in path.read_text()
    assert wekahar.read(path).rows.astype(object).equals(table.rows.astype(object))
    path.write_text(path.read_text().rstrip().rpartition("\n")[0])
    with pytest.raises(DataError, match="a.subjects.csv does not match"):
        wekahar.read(path)


def test_arff_as_weka_reads_it(tmp_path):
    (path := tmp_path / "a.arff.gz").write_bytes(gzip.compress(ARFF.encode()))
    with pytest.raises(DataError, match="note .* string.*--ignore note"):
        wekahar.read(path)
    table = wekahar.read(path, subject="who", ignore="note")
    assert (table.labels, list(table.y), list(table.subjects)) == (
        ("z", "a"),
        [1, 0, 0],
        ["ann", "bob", "ann"],
    )
    assert np.array_equal(table.X, [[1.5, 1], [np.nan, np.nan], [2, 0]], equal_nan=True)
    assert table.header.nominal == {"hand": ("left", "right")}


@pytest.mark.parametrize(
    "change", [str, lambda text: "Title\n\n" + text.replace(",", ";").replace(".", ",")]
)
def test_a_csv_of_features(tmp_path, change):
    text = "id,Subject,mean_x,mean_y,mean_z,hand,Activity\n"
    text += "1,1,1.5,2,3,left,sit\n2,2,?,5,6,right,Sit \n"
    (path := tmp_path / "a.csv").write_text(
        change(text + "3,2,7,8,9,left,run\n4,2,7,8,9,left,sit\n")
    )
    table = wekahar.read(path)
    assert (table.features, table.labels) == (
        ("mean_x", "mean_y", "mean_z", "hand"),
        ("run", "sit"),
    )
    assert np.array_equal(table.X[:2], [[1.5, 2, 3, 0], [np.nan, 5, 6, 1]], equal_nan=True)
    assert list(table.subjects) == ["1", "2", "2", "2"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "f,g,label\n1,2,a\n3,oops,b\n5,6,a\n", "line 3 has 'oops'"),
        ("a.csv", "f,g,label\n1,2,a\n3,inf,b\n5,6,a\n", "line 3 has 'inf'"),
        ("a.csv", "f,g,label\n1,2,a\n5,6,a\n3,4\n", "line 4"),
        ("a.arff", "", "Weka cannot read a.arff"),
        ("a.arff", ARFF[:-9], "Weka cannot read a.arff"),
        ("a.arff", "@relation r\n@attribute f real\n@attribute c real\n@data\n1,2\n", "is numeric"),
        (
            "a.arff",
            "@relation r\n@attribute f real\n@attribute c {a}\n@data\nInfinity,a\n",
            "infinity",
        ),
    ],
)
def test_bad_tables(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(DataError, match=cause):
        wekahar.read(tmp_path / name)


def test_a_ready_table_has_no_windows_to_cut():
    with pytest.raises(wekahar.WekaharError, match="only for raw recordings"):
        wekahar.extract(blobs(), window="2s")
