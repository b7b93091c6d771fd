import re

import arff
import pytest
from support import blobs, weka

import wekahar

TESTER = ("weka.experiment.PairedCorrectedTTester", "-D", "1", "-R", "2", "-F", "3", "-G", "4,5,6")


def test_weka_s_corrected_t_test_reads_our_folds(tmp_path):
    names = ["ZeroR", "NaiveBayes", "IBk -K 3"]
    study = wekahar.run("exp1", blobs(), out=tmp_path, classifier=names)
    said = weka(*TESTER, "-t", tmp_path / "experimenter.arff", "-c", "11")
    for protocol, word, folds in (("held-out", "held-out", 5), ("published", "by window", 10)):
        row = re.search(rf"(?m)^'?{word}'? +\( ?{folds}\)(.*)", said)[1]
        cells = study.results.loc[study.results["protocol"] == protocol, "cell"]
        means = [100 * study.folds.query("cell == @cell")["accuracy"].mean() for cell in cells]
        assert list(map(float, re.findall(r"[\d.]+", row))) == pytest.approx(means, abs=0.006)
        assert row.count("v") == 2  # Both beat ZeroR.


def test_only_cells_with_the_same_folds_are_paired(study, tmp_path):
    options = {"classifier": "ZeroR", "window": ["2s", "4s"], "select": ["none", "cfs"]}
    scenarios = {"{a},'b'\\%": ["run"], "?": ["sit"]}
    wekahar.run("exp3", study, out=tmp_path, protocol="held-out", scenarios=scenarios, **options)
    said = weka(*TESTER, "-t", tmp_path / "experimenter.arff", "-c", "11")
    assert len(re.findall(r"\( ?5\)", said.partition("Key:")[0])) == 4
    rows = arff.loads((tmp_path / "experimenter.arff").read_text("utf-8"))["data"]
    assert len({tuple(row[:6]) for row in rows}) == len(rows) == 2 * 2 * 2 * 5
    assert len({(row[0], row[2], row[7]) for row in rows}) == 2 * 2 * 5
