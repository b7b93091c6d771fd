"""The manual's examples run, on made-up phone exports, and its links lead somewhere."""

import doctest
import os
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from support import python, study_frame

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PHYPHOX = ["Time (s)", *(f"Acceleration {axis} (m/s^2)" for axis in "xyz")]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def commands(page):
    """Lines that start with make need the public data sets, or are the tests themselves."""
    return [
        line
        for text in blocks(page, "sh")
        for line in text.splitlines()
        if line.startswith("wekahar")
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda p: p.name
)
def test_examples(page, tmp_path):
    run_examples(page, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["commands", "experiments", "python", "walkthrough"])
def test_the_examples_of_release_0_1(name, tmp_path):
    shown = subprocess.run(
        ["git", "show", f"53f0f41:docs/{name}.md"], cwd=ROOT, capture_output=True
    )
    if shown.returncode:
        pytest.skip("this copy has no history")
    (page := tmp_path / "page.md").write_bytes(shown.stdout)
    run_examples(page, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(ROOT.glob("wekahar/**/*.py")) if ">>> " in path.read_text("utf-8")],
    ids=lambda path: path.stem,
)
def test_docstrings(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def run_examples(page, tmp_path):
    frame, columns = study_frame(), ["time", "x", "y", "z"]
    for (subject, activity), rows in frame.groupby(["subject", "activity"]):
        (folder := tmp_path / "study" / subject).mkdir(parents=True, exist_ok=True)
        rows[columns].to_csv(folder / f"{activity}.csv", header=PHYPHOX, index=False)
    study_frame(subjects=1, seed=9)[columns].to_csv(tmp_path / "monday.csv", index=False)
    for text in blocks(page, "toml")[:1]:
        (tmp_path / "mine.toml").write_text(text)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands(page):
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    if code := "\n".join(blocks(page, "python")):
        assert python(code, cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert not re.findall(r"@[A-Z]+@", page.read_text())
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings
            ]
