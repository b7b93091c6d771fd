"""Results and experiment files of every released format still open. They come from `demo`."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import wekahar
from wekahar.studies.run import report

STORED = Path(__file__).parents[1] / "stored"
FOLDERS = sorted(path.name for path in STORED.glob("results-*"))


@pytest.mark.parametrize("name", FOLDERS)
def test_stored_results_open_whole(name, tmp_path):
    wekahar.load_study(STORED / name).save(tmp_path)
    for table in (STORED / name).glob("*.csv"):
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / table.name), pd.read_csv(table))
    before, after = (json.loads((f / "run.json").read_text()) for f in (STORED / name, tmp_path))
    assert after["format"] == 2
    assert all(after[key] == before[key] for key in before.keys() - {"format", "files", "seal"})
    assert "A stored experiment" in (tmp_path / "report.html").read_text("utf-8")
    assert str(wekahar.load_study(tmp_path)) == str(wekahar.load_study(STORED / name))


def test_a_report_leaves_format_1_as_it_is(tmp_path):
    folder = shutil.copytree(STORED / "results-1", tmp_path / "old")
    report(folder)
    assert json.loads((folder / "run.json").read_text())["format"] == 1
    assert (folder / "results.csv").read_bytes() == (STORED / "results-1/results.csv").read_bytes()
    assert "0.851" in (folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("table", ["results", "counts", "classes", "predictions", "selections"])
def test_format_1_cut_short_is_refused(table, tmp_path):
    path = shutil.copytree(STORED / "results-1", tmp_path / "old") / f"{table}.csv"
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[: len(lines) * 2 // 3]))
    with pytest.raises(wekahar.WekaharError, match=f"{table}.csv is damaged or cut short"):
        wekahar.load_study(path.parent)


@pytest.mark.parametrize(
    ("file", "folder"),
    [("experiment-1.toml", "results-1"), ("results-2/experiment.toml", "results-2")],
)
def test_a_stored_experiment_gives_its_stored_results(file, folder):
    again, before = wekahar.run(STORED / file).results, wekahar.load_study(STORED / folder).results
    columns = [name for name in before if name != "data"]
    pd.testing.assert_frame_equal(again[columns], before[columns], check_dtype=False)
