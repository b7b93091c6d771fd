"""No output replaces data, and each is checked before the work starts."""

import shutil

import pytest
from typer.testing import CliRunner

import wekahar
from wekahar.cli.commands import app
from wekahar.errors import WekaharError
from wekahar.io import formats
from wekahar.outputs import check_outputs


def call(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False).output


@pytest.fixture(scope="module")
def model(study):
    return wekahar.train(study)


@pytest.fixture(autouse=True)
def folder(study, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    shutil.copy(study, "data/study.csv")
    shutil.copy(study, "tuesday.csv")
    for name in ("notes.md", "own.arff", "photo.png"):
        (tmp_path / "data" / name).write_text("Mine.")
    (tmp_path / "broken.csv").write_text("Reading this would fail in another way.")
    model.save("m")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict m data -o tuesday.csv", "would be replaced"),
        ("predict m broken.csv -o tuesday.csv", "would be replaced"),
        ("predict m data -o data/notes.md", "would be replaced"),
        ("predict m data -o a.csv --summary data/study.csv", "would be replaced"),
        ("predict m data -o a.csv --timeline data/photo.png", "would be replaced"),
        ("predict m data -o a.png --timeline ./a.png", "two outputs"),
        ("predict m data -o a.csv --timeline tuesday.csv/a.png", "not a writable folder"),
        ("predict m data -o a.csv --summary b.csv --by week", "unknown --by"),
        ("predict m data -o m", "is an input"),
        ("predict m broken.csv -o a.xlsx", "would hold CSV"),
        ("predict m - -o a.parquet", "would hold CSV"),
        ("predict m data -o a.csv --summary b.xlsx", "would hold CSV"),
        ("predict m data -o a.csv --clock", "needs dates"),
        ("train broken.csv -o tuesday.csv", "would be replaced"),
        ("adapt m data -o m", "is an input"),
        ("arff data -o data/own.arff", "would be replaced"),
        ("arff broken.csv -o a.arff --folds-to tuesday.csv", "not a writable folder"),
        ("arff data --cv loso", "--folds-to"),
        ("export m data -o tuesday.csv", "would be replaced"),
    ],
)
def test_nothing_is_lost_or_half_written(tmp_path, line, cause):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    with pytest.raises(WekaharError, match=cause):
        call(line)
    assert files() == before


@pytest.mark.parametrize(
    "line",
    [
        "predict m data -o data/a.csv --summary data/b.csv --timeline data/c.pdf",
        "train data -o data/m.zip",
        "arff data -o data/a.arff",
    ],
)
def test_an_earlier_output_is_replaced(line):
    assert "Wrote" in call(line)
    assert "Wrote" in call(line)


def test_python_does_not_overwrite_a_recording_either(model):
    with pytest.raises(WekaharError, match="would be replaced"):
        wekahar.predict(model, "data").to_csv("tuesday.csv")


def test_labels_that_the_model_does_not_know_are_counted(tmp_path):
    text = (tmp_path / "tuesday.csv").read_text()
    (tmp_path / "tuesday.csv").write_text(text.replace("walk", "wlk").replace("sit", "rest"))
    said = call("predict m tuesday.csv -o a.csv")
    assert "on 36 of 108 labelled windows" in said
    assert "rest (36), wlk (36)" in said
    assert "accuracy is 0.333" in said
    assert "=== Confusion Matrix ===" in said
    assert "108 of 108" in call("predict m tuesday.csv -o a.csv --rename wlk=walk,rest=sit")


def test_a_file_of_any_known_format_is_data(tmp_path):
    for suffix in [*formats.SUFFIXES, *formats.NOT_READ]:
        (path := tmp_path / f"mine{suffix}").write_text("Mine.")
        with pytest.raises(WekaharError, match="would be replaced"):
            check_outputs([path])


def test_an_input_under_the_home_folder_is_guarded(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(WekaharError, match="would be replaced"):
        check_outputs(["data/notes.md"], ["~/data"])
