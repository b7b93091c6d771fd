"""The outcome of one evaluation, shown as Weka users know it."""

import html
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from string import ascii_lowercase
from textwrap import fill, wrap
from typing import Any

import numpy as np
import pandas as pd

from wekahar.evaluation.plan import Fold
from wekahar.header import Ints
from wekahar.learning import metrics
from wekahar.signals.recordings import SIMULATED
from wekahar.text import printable

WIDTH = 80


def predictions(folds: Sequence[Fold]) -> pd.DataFrame:
    """A row for each tested window: who and when, its true and its predicted label."""
    table, rows = folds[0].table, np.concatenate([fold.test for fold in folds])
    results = [fold.fitted.result for fold in folds]
    predicted = np.concatenate([result["predicted"] for result in results])
    frame = table.rows.iloc[rows].assign(
        fold=np.repeat(np.arange(1, len(folds) + 1), [len(fold.test) for fold in folds]),
        activity=pd.Categorical.from_codes(table.y[rows], table.labels),
        predicted=pd.Categorical.from_codes(predicted, table.labels),
        confidence=np.concatenate([result["confidence"] for result in results]).round(4),
    )
    return frame.iloc[np.argsort(rows)].reset_index(drop=True)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Scores are fractions, pooled over the folds. `confusion` has true labels in its rows."""

    title: str
    simulated: bool
    predictions: pd.DataFrame
    selected_by_fold: list[list[str]]

    @property
    def labels(self) -> list[str]:
        return list(self.predictions["activity"].cat.categories)

    @property
    def confusion(self) -> Ints:
        true, predicted = (self.predictions[name].cat.codes for name in ("activity", "predicted"))
        return metrics.confusion(true, predicted.to_numpy(), len(self.labels))

    @property
    def scores(self) -> dict[str, float]:
        return {k: float(v) for k, v in metrics.scores(metrics.tally(self.confusion)).items()}

    @property
    def windows(self) -> int:
        return len(self.predictions)

    @property
    def accuracy(self) -> float:
        return self.scores["accuracy"]

    @property
    def balanced_accuracy(self) -> float:
        return self.scores["balanced_accuracy"]

    @property
    def macro_f1(self) -> float:
        return self.scores["macro_f1"]

    @property
    def selected(self) -> dict[str, int]:
        """How many folds chose each feature. Empty without a selector."""
        return dict(Counter(name for fold in self.selected_by_fold for name in fold).most_common())

    @property
    def per_class(self) -> pd.DataFrame:
        counts = metrics.tally(self.confusion)
        columns = metrics.per_class(counts) | {"windows": counts[1].astype(int)}
        return pd.DataFrame(columns, index=self.labels)

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "simulated": SIMULATED if self.simulated else False,
            "windows": self.windows,
            **self.scores,
            "labels": self.labels,
            "confusion": self.confusion.tolist(),
            "selected": self.selected,
            "selected_by_fold": self.selected_by_fold,
        }

    def _opening(self) -> list[str]:
        return [printable(self.title), *([SIMULATED] if self.simulated else [])]

    def _summary(self) -> list[str]:
        right, scores = int(np.trace(self.confusion)), self.scores
        lines = [
            f"{f'{how} Classified Instances':<34}{number:>8}{100 * number / self.windows:>14.4f} %"
            for how, number in (("Correctly", right), ("Incorrectly", self.windows - right))
        ]
        figures = {
            "Kappa statistic": metrics.kappa(self.confusion),
            "Balanced accuracy": scores["balanced_accuracy"],
            "Macro F-measure": scores["macro_f1"],
            "Majority baseline": scores["majority_baseline"],
        }
        lines += [f"{name:<34}{value:>13.4f}" for name, value in figures.items()]
        lines.append(f"{'Total Number of Instances':<34}{self.windows:>8}")
        if self.selected_by_fold:
            chosen = ", ".join(f"{printable(name)} ({n})" for name, n in self.selected.items())
            lines += ["", fill(f"Selected, with the number of folds: {chosen or 'none'}", WIDTH)]
        return lines

    def _details(self, letters: list[str]) -> list[str]:
        lines = ["Precision  Recall  F-Measure  Windows  Class"]
        for letter, row in zip(letters, self.per_class.itertuples(), strict=True):
            start = (
                f"{row.precision:9.3f}{row.recall:8.3f}{row.f1:11.3f}{row.windows:9}  {letter} = "
            )
            name = printable(row.Index)
            lines += wrap(name, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))
        return lines

    def _matrix(self, letters: list[str]) -> list[str]:
        """Columns that do not fit go in a further block. Names are added where they fit."""
        cells = np.vstack([letters, self.confusion.astype(str)])
        widths, lines, start = np.char.str_len(cells).max(axis=0) + 1, [], 0
        while start < len(letters):
            end = start + int(np.searchsorted(np.cumsum(widths[start:]), WIDTH - 5, "right"))
            rows = ["".join(map(str.rjust, row[start:end], widths[start:end])) for row in cells]
            room = WIDTH - len(rows[0])
            ends = [f" | {a} = {printable(b)}" for a, b in zip(letters, self.labels, strict=True)]
            if max(map(len, ends)) > room:
                ends = [f" | {letter}" for letter in letters]
            lines += [*map(str.__add__, rows, ["   <-- classified as" * (room >= 20), *ends]), ""]
            start = end
        return lines[:-1]

    def __repr__(self) -> str:
        names = (
            "".join(each) for size in count(1) for each in product(ascii_lowercase, repeat=size)
        )
        letters = list(islice(names, len(self.labels)))
        sections = {
            "Summary": self._summary(),
            "Detailed Accuracy By Class": self._details(letters),
            "Confusion Matrix": self._matrix(letters),
        }
        blocks = [fill(line, WIDTH) for line in self._opening()]
        blocks += [f"=== {name} ===\n\n" + "\n".join(lines) for name, lines in sections.items()]
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        opening = "".join(f"<p>{html.escape(line)}</p>" for line in self._opening())
        summary = html.escape("\n".join(self._summary()))
        matrix = pd.DataFrame(self.confusion, self.labels, self.labels)
        tables = self.per_class.to_html(float_format="{:.3f}".format) + matrix.to_html()
        body = f"{opening}<pre>{summary}</pre>{tables}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
