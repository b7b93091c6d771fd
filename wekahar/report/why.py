"""`evaluate --html`: one page on who and what a classifier gets wrong, and why."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from wekahar.errors import DataError, OptionError
from wekahar.evaluation.explain import Outcomes, calibration
from wekahar.evaluation.importance import importance
from wekahar.evaluation.result import Evaluation
from wekahar.files import staged_file
from wekahar.learning import metrics
from wekahar.options import PathLike
from wekahar.outputs import check_outputs
from wekahar.report import page, why_pictures, why_words
from wekahar.report.drawing import Picture, mark_simulated, style
from wekahar.report.page import Section
from wekahar.report.table import Table, number
from wekahar.signals.recordings import SIMULATED

MOST_DRAWN = 40  # subjects in one picture. The tables list them all.
OPEN_ROWS = 10


def check(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse a name that the page could not, or should not, be written under."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise OptionError(f"the page cannot be called {path}. Give a name that ends in .html.")
    check_outputs([path], inputs)


def explain(evaluation: Evaluation, path: PathLike) -> None:
    """Write an HTML page on who and what the result of `evaluate` gets wrong, and why.

    This trains the classifier again, without each sensor and group of features in turn.

    >>> import tempfile, wekahar
    >>> result = wekahar.evaluate("demo", "NaiveBayes", only_activities="walking,jogging")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     wekahar.explain(result, f"{folder}/why.html")
    """
    if not isinstance(evaluation, Evaluation):
        raise DataError(
            f"explain takes the whole result of evaluate, not a {type(evaluation).__name__}."
        )
    if not evaluation.folds:
        raise DataError("a pickled or copied result has no windows to explain. Evaluate again.")
    inputs = evaluation.folds[0].table.origin.paths
    check(path, inputs)
    with style():
        text = _Page(evaluation).render()
    with staged_file(path, inputs) as scratch:
        scratch.write_text(text, encoding="utf-8")


class _Page:
    """Each section adds its finding to `answers`, which open the page."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.tested = evaluation, Outcomes.of(evaluation.folds)
        self.answers: list[str] = []

    def render(self) -> str:
        result, errors = self.evaluation, int(self.tested.wrong.sum())
        sections = [
            self.confusions(),
            self.people(),
            self.mistakes(),
            self.confidence(),
            self.needs(),
        ]
        return page.render(
            f"Why it fails: {self.tested.table.origin.name}",
            sections,
            warning=SIMULATED if result.simulated else "",
            about=result.title,
            lead=f"Accuracy is {result.accuracy:.3f} and macro-F1 {result.macro_f1:.3f}: "
            f"{errors:,} of {result.windows:,} windows are wrong.",
            answers=self.answers,
        )

    def image(self, figure: Figure, caption: str) -> tuple[str, str]:
        if self.evaluation.simulated:
            mark_simulated(figure)
        return caption, Picture("", caption, figure).address()

    def confusions(self) -> Section:
        tested, labels = self.tested, list(self.tested.table.labels)
        matrix = metrics.confusion(tested.table.y, tested.predicted, len(labels))
        totals = matrix.sum(axis=1)
        counts = pd.DataFrame(matrix, labels, labels)
        figure = why_pictures.counts(counts, totals[:, None], "Blues", "Predicted", "True")
        if tested.wrong.any():
            self.answers.append(why_words.what_fails(tested))
        scores = self.evaluation.per_class.query("windows > 0").sort_values("f1", kind="stable")
        rows = [
            [
                each.Index,
                why_words.taken_for(tested, labels.index(each.Index)),
                f"{each.windows:,}",
                *map(number, (each.precision, each.recall, each.f1)),
            ]
            for each in scores.itertuples()
        ]
        header = ["Activity", "Most often taken for", "Windows", "Precision", "Recall", "F1"]
        table = Table("activities", "Activities, worst first", header, rows, stubs=2)
        image = self.image(figure, "Windows. The shade is the share of the row.")
        return Section("What is confused", [table], [image], most_rows=2 * OPEN_ROWS)

    def people(self) -> Section:
        tested, tables, images = self.tested, [], []
        if len(tested.table.subject_names) > 1:
            subjects = tested.by("subject")
            if tested.wrong.any():
                self.answers.append(why_words.who_fails(subjects))
                images.append(self._errors_by_subject(subjects))
            rows = [[each.subject, *self._cells(each)] for each in subjects.itertuples()]
            tables += _ranked("subjects", ["Subject"], [], rows)
        if tested.frame["start"].notna().all():
            recordings = tested.by("recording", "subject").query("errors > 0")
            recordings = recordings.sort_values("errors", ascending=False, kind="stable")
            rows = [
                [
                    each.recording,
                    each.subject,
                    *self._cells(each),
                    "{:,.0f} to {:,.0f} s".format(*tested.longest_run(each.rows)),
                ]
                for each in recordings.itertuples()
            ]
            tables += _ranked("recordings", ["Recording", "Subject"], ["Longest wrong run"], rows)
        return Section("Who fails", tables, images, most_rows=OPEN_ROWS)

    def _cells(self, each: pd.Series) -> list[str]:
        figures = f"{each.windows:,}", f"{each.errors:,}", number(each.accuracy)
        return [why_words.commonest(self.tested, each.rows), *figures]

    def _errors_by_subject(self, subjects: pd.DataFrame) -> tuple[str, str]:
        frame, labels = self.tested.frame, self.tested.table.labels
        cells, names = frame.groupby(["true", "subject"])["wrong"], subjects["subject"][:MOST_DRAWN]
        errors, totals = (each.unstack(fill_value=0)[names] for each in (cells.sum(), cells.size()))
        errors.index = pd.Index([labels[code] for code in errors.index])
        figure = why_pictures.counts(errors, totals.to_numpy(), "Reds", "Subject, worst first", "")
        caption = (
            "Wrong windows. The shade is their share of that subject's windows of the activity, "
            "and grey means that the subject did not do it."
        )
        if len(subjects) > MOST_DRAWN:
            caption += f" These are the worst {MOST_DRAWN} of {len(subjects)} subjects."
        return self.image(figure, caption)

    def mistakes(self) -> Section:
        tested, images = self.tested, []
        for case in tested.mistakes():
            clue, heading = tested.clue(case), why_words.heading(tested, case)
            reasons = " ".join(why_words.reasons(tested, case, clue))
            self.answers.append(f"{heading} {reasons}")
            if clue or tested.table.raw:
                images.append(
                    self.image(why_pictures.mistake(tested, case, clue, heading), reasons)
                )
        note = (
            "Each signal is the most typical window of its kind. The usual ones are other "
            "people's, labelled right where any were. The measure is the one in which the wrong "
            "windows are least like their own activity: a likely cause, not a proven one."
        )
        if not tested.table.raw:
            note = "This is a table of ready features, so there are no signals to draw."
        return Section("Typical mistakes", images=images, notes=[note] if images else [])

    def confidence(self) -> Section:
        if (error := self.evaluation.calibration_error) is None:
            return Section("Calibration", notes=["This classifier gives no probabilities."])
        sure = self.evaluation.predictions["confidence"].to_numpy(float)
        bins = calibration(sure, ~self.tested.wrong)
        self.answers.append(why_words.confidence(bins, error))
        caption = (
            "How often a label is right, by its confidence, with the number of windows. Below the "
            "dotted line, the classifier is too sure."
        )
        return Section("Calibration", images=[self.image(why_pictures.reliability(bins), caption)])

    def needs(self) -> Section:
        found, images = importance(self.evaluation.folds, self.evaluation.resources), []
        for needs in found.needs:
            self.answers.append(why_words.what_matters(needs, found.whole))
            lost = f"Points of F1 that each activity loses when one {needs.kind} is left out."
            alone = f"Each activity's F1 from one {needs.kind} alone, in the plainer training."
            images.append(self.image(why_pictures.losses(needs, found.whole), lost))
            images.append(self.image(why_pictures.alone(needs, found.whole), alone))
        notes = [why_words.method(found, len(self.tested.table.features))] if images else []
        return Section("What each activity needs", images=images, notes=notes)


def _ranked(name: str, first: list[str], last: list[str], rows: list[list[str]]) -> list[Table]:
    """The worst rows in the open, and all of them folded away if there are more."""
    header = [*first, "Commonest mistake", "Windows", "Errors", "Accuracy", *last]
    whole = Table(name, f"The {name}, worst first", header, rows, stubs=len(first) + 1)
    if len(rows) <= OPEN_ROWS:
        return [whole] if rows else []
    worst = replace(whole, name=f"worst-{name}", title=f"The worst {name}", rows=rows[:6])
    return [worst, replace(whole, title=f"The whole list of {name}")]
