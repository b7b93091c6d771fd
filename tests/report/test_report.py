import csv
import shutil
import subprocess

import pandas as pd
import pytest
from support import study_csv

import wekahar

WORDS = {"held-out": "held-out", "published": "by window"}
LABELS = ("<b>x</b>", "50%_a", "$x$", "[red]", "=1+1", "*a\\b&c#~^--")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    data = study_csv(folder / "a.csv", activities=LABELS)
    options = {"classifier": ["NaiveBayes", "IBk"], "select": ["none", "cfs"]}
    scenarios = {"=2+2": LABELS[:3], "[bold]<i>$y$": LABELS[3:]}
    wekahar.run(
        "exp3", data, out=folder / "out", arff_to=folder / "arff", scenarios=scenarios, **options
    )
    wekahar.inspect(data).to_html(folder / "inspect.html")
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or pytest.skip("needs Chromium")
    )
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


def opened(browser, path):
    page, requests = browser.new_page(offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) >= 4 and min(widths) > 100
    assert page.locator("b, i, script").count() == 0
    assert all(label in page.inner_text("body") for label in LABELS)
    return page


@pytest.mark.slow
def test_the_page_agrees_with_results_csv(browser, out):
    page, results = opened(browser, out / "report.html"), pd.read_csv(out / "results.csv")
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    header, *rows = page.eval_on_selector_all("#accuracy tr", cells)
    shown = pd.DataFrame(rows, columns=header).replace("", None).ffill()
    shown = shown.set_index(["Scenario", "Selector", "Protocol"])
    assert len(results) == 16
    for cell in results.itertuples():
        row = shown.loc[cell.scenario.removeprefix("'"), cell.selector, WORDS[cell.protocol]]
        assert row[cell.classifier.replace("eB", "e B")] == f"{cell.accuracy:.3f}"
        assert row["Majority"] == f"{cell.majority_baseline:.3f}"
    best = results.query("protocol == 'held-out'").groupby("scenario", sort=False)["accuracy"].max()
    for sentence, score in zip(page.locator("#answer li").all_inner_texts(), best, strict=True):
        assert f"scores {score:.3f} (95% interval" in sentence


def test_the_inspection_page(browser, out):
    assert "21,600 samples" in opened(browser, out.parent / "inspect.html").inner_text("body")


def test_labels_stay_text_in_the_terminal_and_in_a_spreadsheet(out):
    assert "[bold]<i>$y$" in str(wekahar.load_study(out))
    for path in out.parent.glob("*/**/*.csv"):
        with path.open(encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]


def test_labels_come_back_the_same(out):
    assert set(wekahar.load_study(out).predictions["activity"]) == {*LABELS, "negative"}
    assert wekahar.read(out.parent / "arff/exp3-bold-i-y.arff").labels == (*LABELS[3:], "negative")


def test_every_held_out_prediction_has_its_subject_and_time(out):
    study = wekahar.load_study(out)
    right = (
        study.predictions.eval("activity == predicted").groupby(study.predictions["cell"]).mean()
    )
    assert right.tolist() == pytest.approx(
        study.results.query("protocol == 'held-out'")["accuracy"].tolist()
    )
    assert not study.predictions.duplicated(["cell", "subject", "start"]).any()


def pdf_text(*paths):
    return "".join(subprocess.check_output(["pdftotext", path, "-"], text=True) for path in paths)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler")
def test_labels_stay_text_in_figures(out):
    text = pdf_text(*out.glob("figures/*.pdf"))
    assert all(label in text for label in LABELS)


@pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX"
)
def test_the_latex_compiles(out, tmp_path):
    body = "\\clearpage\n".join(path.read_text() for path in out.glob("tables/*.tex"))
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "a.tex").write_text(preamble + body + r"\end{document}")
    subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True, capture_output=True
    )
    assert all(
        label in pdf_text(tmp_path / "a.pdf") for label in ("<b>x</b>", "50%", "[red]", "=1+1")
    )
