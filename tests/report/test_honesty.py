"""What a report says, and that it says what it leaves out."""

import numpy as np
import pytest
from support import blobs, table_of

import wekahar
from wekahar.report import details, drawing, figures, gallery, latex, selections
from wekahar.report.table import Table

NEIGHBOURS = [f"IBk -K {k}" for k in (90, 80, 70, 60, 50, 45, 40, 35, 1)]


@pytest.fixture(scope="module")
def sweep(study):
    """Nine lines, of which the last is the best."""
    options = {"classifier": NEIGHBOURS, "window": ["4s", "6s"], "cv": "split"}
    return wekahar.run("exp1", study, protocol="held-out", **options)


def drawn(view):
    with drawing.style():
        sections = {name: gallery.pictures(view, name) for name in gallery.SECTIONS}
        left_out = gallery.left_out(view)
    return {picture.name: picture for own in sections.values() for picture in own}, left_out


def plotted(picture, axis):
    lines = [line for panel in picture.figure.axes for line in panel.lines]
    return sorted(value for line in lines for value in line.get_data()[axis])


@pytest.mark.slow
def test_a_sweep_draws_every_line(sweep):
    pictures, left_out = drawn(sweep.view)
    assert plotted(pictures["sweep-window"], 1) == sorted(sweep.results["accuracy"])
    assert "drawn for 1 of 18 cells" in left_out[0]
    assert "best 8 of 18 cells" in sweep.tables["Scores"][-1].note


def test_a_cut_keeps_the_winner_and_says_so(sweep, monkeypatch):
    monkeypatch.setattr(figures, "MOST_ROWS", 3)
    monkeypatch.setattr(figures, "MOST_PANELS", 1)
    monkeypatch.setattr(gallery, "MOST_CLASSES", 2)
    (pictures, left_out), best = drawn(sweep.view), sweep.results["accuracy"].max()
    assert "15 lowest rows are left out" in pictures["protocols"].caption
    assert "best 1 of 2 panels" in pictures["sweep-window"].caption
    assert best == plotted(pictures["protocols"], 0)[-1] == plotted(pictures["sweep-window"], 1)[-1]
    assert "over 2 classes" in left_out[0]


def test_cuts_of_scenarios_selections_and_features_are_said(study, monkeypatch):
    monkeypatch.setattr(gallery, "MOST_GROUPS", 2)
    monkeypatch.setattr(details, "MOST_SELECTIONS", 1)
    monkeypatch.setattr(selections, "MOST_FEATURES", 5)
    found = wekahar.run("exp3", study, classifier="NaiveBayes", select="cfs", protocol="held-out")
    pictures, left_out = drawn(found.view)
    assert "leave out walk" in left_out[0]
    assert "first 1 of 3 selections" in pictures["features"].caption
    chosen = found.tables["Selected features"][1]
    assert len(chosen.rows) == 6 and "5 most chosen of 27" in chosen.note


def test_few_people_get_no_interval(sweep):
    assert "95%" not in str(sweep)
    assert "under 5 test subjects has no interval" in str(sweep)


def test_every_heading_names_the_features_window_and_augmentation(sweep):
    named = "ulster27; 4s or 6s windows; no augmentation"
    assert {table.setting for tables in sweep.tables.values() for table in tables} == {named, ""}
    assert all(t.name.startswith("paper") for t in sum(sweep.tables.values(), []) if not t.setting)
    assert all("ulster27; " in picture.caption for picture in drawn(sweep.view)[0].values())


@pytest.mark.slow
@pytest.mark.parametrize("in_memory", [False, True])
def test_overlap_split_by_window_is_said_to_share_samples(study, in_memory):
    def said(overlap, protocol):
        data, options = study, {"overlap": overlap}
        if in_memory:
            data, options = wekahar.extract(wekahar.read(study), overlap=overlap), {}
        text = str(wekahar.run("exp1", data, classifier="NaiveBayes", protocol=protocol, **options))
        return "share samples" in " ".join(text.split())

    assert said(0.5, "published")
    assert not said(0.5, "held-out") and not said(0, "published")


def test_the_headline_gives_a_scenario_s_own_windows_and_no_figure_of_the_paper_s():
    study = wekahar.run("exp3", classifier="NaiveBayes", select="cfs", scenario="Self-care")
    text, best = " ".join(str(study).split()), study.results.iloc[0]
    assert f"scores {best['accuracy']:.3f} (95%" in text
    assert f"{best['scenario_accuracy']:.3f} on its own windows" in text
    assert "0.879" not in text and "from Ulster, and ours from simulated data" in text
    assert any("0.879" in row for table in study.tables["The paper"] for row in table.rows)
    assert "published" not in text


def test_the_paper_s_figures_stand_beside_a_comparable_run(tmp_path):
    (tmp_path / "p.csv").write_text("table,data,dataset,metric,value\nT,demo,demo,accuracy,0.4321")
    (tmp_path / "e.toml").write_text('classifier = "NaiveBayes"\npaper-figures = "p.csv"')
    assert "0.4321" in str(wekahar.run(tmp_path / "e.toml"))
    assert "0.4321" not in str(wekahar.run(tmp_path / "e.toml", window="8s"))


def test_a_failed_study_still_has_a_report(tmp_path):
    study = wekahar.run("exp1", blobs(), classifier="VotedPerceptron", out=tmp_path)
    assert len(study.failed) == 2
    assert "no cell finished" in str(wekahar.load_study(tmp_path))


def test_many_features_keep_their_table():
    X = np.random.default_rng(0).normal(size=(60, 130))
    table = table_of(X, X[:, 129] > 0, [f"s{row % 6}" for row in range(60)])
    found = wekahar.run("exp2", table, classifier="NaiveBayes", select="cfs", protocol="held-out")
    assert ["130 f129", "5"] in found.tables["Selected features"][1].rows


def test_latex_has_a_label_a_bold_best_and_no_constant_column():
    rows = [["a", "held-out", "0.9", "0.5"], ["b", "held-out", "0.7", "0.5"]]
    header = ["Axes", "Protocol", "Naive Bayes", "Majority"]
    text = latex.render(Table("t", "Accuracy", header, rows, 2, best=frozenset({(0, 2)})), "t")
    assert r"\label{tab:t}" in text
    assert "Axes & Naive Bayes \\\\\n\\midrule\na & \\textbf{0.9} \\\\\nb & 0.7" in text
    assert "In every row, Protocol: held-out; Majority: 0.5." in text


def test_latex_too_large_for_a_page_goes_on_and_loses_nothing():
    rows = [[f"r{i}", *(f"<{i}.{j}>" for j in range(20))] for i in range(120)]
    text = latex.render(Table("t", "Big", ["Row", *map(str, range(20))], rows), "t")
    assert text.count(r"\begin{table}") == 9
    assert all(text.count(latex.escaped(cell)) == 1 for row in rows for cell in row[1:])
