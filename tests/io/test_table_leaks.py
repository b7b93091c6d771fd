"""Ready tables: columns and rows that give the answer away, folders, and frames."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import blobs

import wekahar
from wekahar.errors import DataError
from wekahar.io import tables
from wekahar.io.pattern import Pattern
from wekahar.io.scenarios import scenarios_for
from wekahar.signals.recordings import Origin
from wekahar.sources import find

ROWS = np.arange(120)
CLASS, PERSON = ROWS // 40, ROWS % 4
RANDOM = np.random.default_rng(0)
NOISE = pd.DataFrame(RANDOM.normal(size=(120, 2)).round(3), columns=["f", "g"]).assign(
    subject=[f"p{each}" for each in PERSON], activity=np.array(["run", "sit", "walk"])[CLASS]
)


def from_frame(frame, **options):
    return tables.from_frame(frame, Origin("frame"), {}, **options)


def read(path, **options):
    with find(Path(path)) as sources:
        return tables.read_tables(sources, Origin("folder"), {}, **options)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("start_time", RANDOM.normal(size=120)),
        ("windowId", RANDOM.normal(size=120)),
        ("target", CLASS),
        ("k", CLASS * 2.5),
        ("k", CLASS == 1),
        ("k", np.array(["fast", "still", "slow"])[CLASS]),
        ("k", PERSON + 100),
        ("k", ROWS * 2.56),
        ("k", ROWS // 4),
        ("k", RANDOM.permutation(120)),
        ("k", 1.7e9 + np.cumsum(RANDOM.random(120))),
        ("k", ROWS // 10),
    ],
)
def test_columns_that_give_the_answer_away_are_left_out(tmp_path, caplog, name, values):
    frame = NOISE.assign(**{name: values})
    frame.to_csv(tmp_path / "a.csv", index=False)
    assert wekahar.read(tmp_path / "a.csv").features == ("f", "g")
    assert f"left out {name} (" in caplog.text
    assert from_frame(frame, keep=name).features == ("f", "g", name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("energy", CLASS * 10 + RANDOM.random(120)),
        ("energy", np.sort(RANDOM.normal(size=120))),
        ("steps", CLASS * RANDOM.integers(10, 12, 120)),
        ("age", PERSON * 7 + 20),
        ("time_to_peak", RANDOM.random(120)),
        ("hand", np.array(["left", "right"])[PERSON % 2]),
    ],
)
def test_honest_features_stay_however_strong(name, values):
    assert from_frame(NOISE.assign(**{name: values})).features == ("f", "g", name)


def test_the_same_rows_under_two_subjects():
    copy = NOISE[PERSON == 1].assign(subject="new", activity="sit")
    with pytest.raises(DataError, match="'new' and 'p1'"):
        from_frame(pd.concat([NOISE, copy]))
    assert len(from_frame(NOISE.assign(f=RANDOM.integers(0, 12, 120), g=0))) == 120


def test_a_yes_or_no_column_that_is_named_like_a_subject(caplog):
    frame = NOISE.drop(columns="subject").assign(patient=ROWS % 2)
    assert from_frame(frame).subject_names == ["0", "1"]
    assert "--keep patient" in caplog.text
    assert from_frame(frame, keep="patient").features == ("f", "g", "patient")


def test_a_frame_goes_back_in():
    table = blobs()
    back = from_frame(table.to_frame().assign(subject=table.subjects))
    assert (back.header, list(back.subjects)) == (table.header, list(table.subjects))
    assert np.array_equal(back.X, table.X)
    assert np.array_equal(back.y, table.y)
    assert from_frame(NOISE.assign(activity=CLASS).set_index("subject")).labels == ("0", "1", "2")
    assert from_frame(NOISE[["f", "g"]]) is None


def test_a_folder_of_tables(tmp_path, caplog):
    for name, rows in NOISE.groupby("subject"):
        rows = rows.drop(columns="subject")
        rows = rows.iloc[:, ::-1] if name == "p2" else rows
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "readme.txt").write_text("Features of four people.")
    table = read(tmp_path, pattern=Pattern("{subject}.csv"))
    expected = NOISE.sort_values("subject", kind="stable")
    assert np.array_equal(table.X, expected[["f", "g"]])
    assert list(table.subjects) == list(expected["subject"])
    (tmp_path / "p1 - Copy.csv").write_bytes((tmp_path / "p1.csv").read_bytes())
    assert len(read(tmp_path)) == 120
    assert "p1 - Copy.csv is p1.csv again" in caplog.text
    NOISE.to_csv(tmp_path / "q.csv", index=False)
    with pytest.raises(DataError, match=r"q.csv have different columns \(subject\)"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("header", "is_table"), [("mean,std,peak", True), ("v1,v2,v3", False), ("1.5,1.5,2", False)]
)
def test_a_class_from_the_path_makes_no_table_of_signals(tmp_path, header, is_table):
    for index, name in enumerate(["run", "sit"]):
        (tmp_path / f"{name}.csv").write_text(f"{header}\n1,2,{index}\n4,5,6\n")
    assert (read(tmp_path, pattern=Pattern("{activity}.csv")) is not None) == is_table


def test_a_folder_of_arff_files_that_declare_their_own_values(tmp_path):
    for subject, values in ((1, "B,A"), (2, "A,C,B")):
        (tmp_path / f"{subject}.arff").write_text(
            f"@relation r\n@attribute ACTIVITY {{{values}}}\n@attribute f real\n"
            f"@attribute class {{{subject}}}\n@data\nA,{subject},{subject}\nB,7,{subject}\n"
        )
    table = read(tmp_path)
    assert (table.labels, list(table.y)) == (("B", "A", "C"), [1, 0, 1, 0])
    assert (list(table.subjects), list(table.X[:, 0])) == (["1", "1", "2", "2"], [1, 7, 2, 7])


def test_a_doubled_comma_in_arff(tmp_path):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute c {p,'q,,r'}\n@data\n"
    (path := tmp_path / "a.arff").write_text(head + "1,2,'q,,r' % ,,\n")
    assert len(wekahar.read(path)) == 1
    path.write_text(head + "1,2,p\n3,,4,p\n")
    with pytest.raises(DataError, match="line 7"):
        wekahar.read(path)


def test_single_quotes_as_weka_writes_them(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "\"f\",\"place\",\"class\"\n1,'at work','walk, slow'\n2,ann's,'it\\'s'\n"
    )
    table = read(path)
    assert table.labels == ("it's", "walk, slow")
    assert table.header.nominal == {"place": ("ann's", "at work")}


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_sheets_and_parquet(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    (NOISE.to_parquet if suffix == "parquet" else NOISE.to_excel)(path, index=False)
    assert np.array_equal(read(path).X, NOISE[["f", "g"]])


def test_a_scenario_on_the_first_row_of_its_block(tmp_path):
    (path := tmp_path / "s.csv").write_bytes(
        "Scenario;Activity\nDraußen;run\n;walk\nHome;sit\n".encode("cp1252")
    )
    found = scenarios_for(["run", "sit", "walk"], Origin("a"), path, "cp1252")
    assert found == {"Draußen": ["run", "walk"], "Home": ["sit"]}


def test_real_tables_lose_no_feature(real):
    table = read(real / "wisdm_v1.1" / "WISDM_ar_v1.1_transformed.arff")
    assert (table.X.shape, len(table.subject_names)) == ((5418, 43), 36)
    table = read(real / "wisdm-dataset" / "arff_files")
    assert (table.X.shape[1], table.subject_names) == (91, ["1600", "1601"])
