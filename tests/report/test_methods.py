"""The paragraph of methods claims only what ran."""

import pytest

import wekahar
from wekahar.report import methods


def said(study, tmp_path, *lines):
    (tmp_path / "e.toml").write_text("\n".join(["folds = 2", "jobs = 1", *lines]))
    return methods.paragraph(wekahar.run(tmp_path / "e.toml", study).view)


@pytest.mark.parametrize(("classifier", "fast"), [("GaussianNB", False), ("mlp -N 2", True)])
def test_the_compiled_loop_is_named_only_if_it_ran(study, tmp_path, classifier, fast):
    pytest.importorskip("numba")
    text = said(study, tmp_path, f'classifier = "{classifier}"', "fast = true")
    assert ("compiled loop" in text) == fast


@pytest.mark.parametrize(
    ("line", "borders", "smoothing"),
    [
        ("", True, "after learnt smoothing"),
        ('trim = "1s"', False, "after learnt smoothing"),
        ('smooth = "none"', True, "with no smoothing"),
        ('smooth = "12s"', True, "after averaging probabilities over 12s"),
    ],
)
def test_borders_and_smoothing_are_as_they_ran(study, tmp_path, line, borders, smoothing):
    text = said(study, tmp_path, 'classifier = "GaussianNB"', "continuous = true", line)
    assert ("cross a change of label" in text) == borders
    assert smoothing in text
