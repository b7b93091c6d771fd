"""A confusion matrix with its scores, shown as Weka users know it."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from string import ascii_lowercase
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

from wekahar.header import Ints
from wekahar.learning import metrics
from wekahar.text import printable

WIDTH = 80


@dataclass(frozen=True, repr=False)
class Confusion:
    """Rows are true labels. Labels past the first `activities` are answers such as `unknown`.

    Those are always wrong, and are no class of their own in a mean.
    """

    matrix: Ints
    labels: tuple[str, ...]
    activities: int
    unit: str = "windows"

    @classmethod
    def of(
        cls, true: Any, said: Any, activities: Sequence[str], unit: str = "windows"
    ) -> Confusion:
        """From two columns of labels."""
        labels = tuple(dict.fromkeys([*activities, *sorted(pd.Series(said).unique())]))
        rows, columns = (pd.Index(labels).get_indexer(each) for each in (true, said))
        return cls(metrics.confusion(rows, columns, len(labels)), labels, len(activities), unit)

    @property
    def total(self) -> int:
        return int(self.matrix.sum())

    @property
    def _tally(self) -> Any:
        return metrics.tally(self.matrix)[:, : self.activities]

    @property
    def scores(self) -> dict[str, float]:
        return {name: float(value) for name, value in metrics.scores(self._tally).items()}

    @property
    def per_class(self) -> pd.DataFrame:
        columns = metrics.per_class(self._tally) | {"windows": self._tally[1].astype(int)}
        return pd.DataFrame(columns, index=list(self.labels[: self.activities]))

    def to_dict(self) -> dict[str, Any]:
        shape = {"labels": list(self.labels), "confusion": self.matrix.tolist()}
        return {self.unit: self.total, **self.scores, **shape}

    def summary(self) -> list[str]:
        right, scores = int(np.trace(self.matrix)), self.scores
        lines = [
            f"{f'{how} Classified Instances':<34}{number:>8}{100 * number / self.total:>14.4f} %"
            for how, number in (("Correctly", right), ("Incorrectly", self.total - right))
        ]
        figures = {
            "Kappa statistic": metrics.kappa(self.matrix),
            "Balanced accuracy": scores["balanced_accuracy"],
            "Macro F-measure": scores["macro_f1"],
            "Majority baseline": scores["majority_baseline"],
        }
        lines += [f"{name:<34}{value:>13.4f}" for name, value in figures.items()]
        return [*lines, f"{'Total Number of Instances':<34}{self.total:>8}"]

    def _details(self, letters: list[str]) -> list[str]:
        lines = [f"Precision  Recall  F-Measure  {self.unit.capitalize():>7}  Class"]
        for letter, row in zip(letters, self.per_class.itertuples(), strict=False):
            figures = (row.precision, row.recall, row.f1)
            shown = [f"{each:.3f}" if row.windows else "?" for each in figures]
            start = f"{shown[0]:>9}{shown[1]:>8}{shown[2]:>11}{row.windows:9}  {letter} = "
            name = printable(row.Index)
            lines += wrap(name, WIDTH, initial_indent=start, subsequent_indent=" " * len(start))
        return lines

    def _matrix(self, letters: list[str]) -> list[str]:
        """Columns that do not fit go in a further block. Names are added where they fit."""
        cells = np.vstack([letters, self.matrix.astype(str)])
        widths, lines, start = np.char.str_len(cells).max(axis=0) + 1, [], 0
        while start < len(letters):
            end = start + int(np.searchsorted(np.cumsum(widths[start:]), WIDTH - 5, "right"))
            rows = [
                "".join(map(str.rjust, row[start:end], widths[start:end], strict=True))
                for row in cells
            ]
            room = WIDTH - len(rows[0])
            ends = [f" | {a} = {printable(b)}" for a, b in zip(letters, self.labels, strict=True)]
            if max(map(len, ends)) > room:
                ends = [f" | {letter}" for letter in letters]
            heading = "   <-- classified as" if room >= 20 else ""
            lines += [
                *(row + end for row, end in zip(rows, [heading, *ends], strict=True)),
                "",
            ]
            start = end
        return lines[:-1]

    def text(self, more: Sequence[str] = ()) -> str:
        """Weka's three sections, with `more` lines in the first."""
        names = (
            "".join(each) for size in count(1) for each in product(ascii_lowercase, repeat=size)
        )
        letters = list(islice(names, len(self.labels)))
        sections = {
            "Summary": [*self.summary(), *more],
            "Detailed Accuracy By Class": self._details(letters),
            "Confusion Matrix": self._matrix(letters),
        }
        blocks = (f"=== {name} ===\n\n" + "\n".join(lines) for name, lines in sections.items())
        return "\n\n".join(blocks)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        summary = html.escape("\n".join(self.summary()))
        matrix = pd.DataFrame(self.matrix, list(self.labels), list(self.labels))
        tables = self.per_class.to_html(float_format="{:.3f}".format) + matrix.to_html()
        return f"<pre>{summary}</pre>{tables}"
