"""Installed in a new environment, with only the dependencies that it declares, wekahar runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_exp3_train_and_predict_run_in_an_empty_folder(tmp_path, route):
    source, site, empty = (tmp_path / name for name in ("source", "site", "empty"))
    junk = shutil.ignore_patterns(".*", "results", "arff_out", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, ignore=junk)
    empty.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

    def call(*command):
        subprocess.run(command, cwd=source, env=env, check=True, capture_output=True)

    if route == "wheel":
        call(sys.executable, "-m", "build")  # An sdist, and the wheel from that.
        package = next(source.glob("dist/*.whl"))
    else:
        call("git", "init")
        call("git", "add", ".")
        call(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "commit",
            "-m",
            "All",
        )
        package = f"git+{source.as_uri()}"
    call(sys.executable, "-m", "venv", site)
    call(site / "bin/python", "-m", "pip", "install", "--no-compile", package)
    shutil.rmtree(source)
    for line in (
        "run exp3 --classifier NaiveBayes",
        "train demo --only-subjects p001,p007 -o model",
        "predict model demo --only-subjects p013 -o labels.csv",
    ):
        subprocess.run([site / "bin/wekahar", *line.split()], cwd=empty, env=env, check=True)
    assert "washing hands" in (empty / "labels.csv").read_text()
    assert (empty / "results/exp3/report.html").is_file()
    assert len(list(empty.glob("arff_out/*.arff"))) == 18
