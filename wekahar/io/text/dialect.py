"""How a text table is written: its separator, its decimal mark and where its data starts."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from wekahar import limits
from wekahar.errors import DataError
from wekahar.io.reading import NotARecording
from wekahar.sources import not_text
from wekahar.text import NUMBER

HEAD_LINES = 120
_NUMBER = re.compile(NUMBER)
_HEAD = re.compile(rf"(.*\n?){{0,{HEAD_LINES}}}")
_GROUPING = re.compile(r"[ '’.](?=\d{3}\b)")


def kind(cell: str) -> str:
    """n for a number, d for a date or a time of day, t for other text."""
    if _NUMBER.fullmatch(cell):
        return "n"
    if not cell or cell.isalpha():
        return "t"
    plain = unicodedata.normalize("NFKC", cell).strip(" \t()-−;").replace(",", ".")
    if _NUMBER.fullmatch(_GROUPING.sub("", plain)):
        return "n"
    return "d" if re.search(r"\d:\d\d", cell) else "t"


def is_data(cells: list[str], numbers: int = 3) -> bool:
    return len(cells) >= numbers and sum(kind(cell) != "t" for cell in cells[:60]) >= numbers


@dataclass(frozen=True)
class Dialect:
    """`terminated` records end in a semicolon, and may share a line."""

    separator: str
    terminated: bool = False

    def records(self, text: str, name: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
        """The line number and the cells of each record."""
        lines = text.removesuffix("\n").split("\n")
        numbers = range(first_line, first_line + len(lines))
        if self.terminated:
            for number, line in zip(numbers, lines, strict=True):
                for record in line.strip().removesuffix(";").split(";"):
                    yield number, [cell.strip(' "') for cell in record.split(self.separator)]
            return
        if self.separator == " ":
            lines = [line.replace("\t", " ").strip() for line in lines]
        feed = (line + "\n" for line in lines)
        reader, start = csv.reader(feed, delimiter=self.separator, skipinitialspace=True), 0
        try:
            for cells in reader:
                if reader.line_num - start > 2 and sum(c.count(self.separator) for c in cells) > 3:
                    raise csv.Error("a quote is never closed")
                yield numbers[start], [cell.strip() for cell in cells]
                start = reader.line_num
        except csv.Error as error:
            raise DataError(f"{name}, line {numbers[start]}: {error}. Mend that line.") from None


def sniff(block: str, name: str, numbers: int = 3) -> tuple[Dialect, list[tuple[int, list[str]]]]:
    """The dialect under which most of the first lines hold `numbers` numbers, and those lines."""
    head = _HEAD.match(block)
    assert head
    lines = head[0].split("\n")
    if max(map(max(lines, key=len).count, ",;\t")) >= limits.COLUMNS:
        raise DataError(f"{name} has over {limits.COLUMNS:,} columns, which is the limit.")
    if block[:2000].count("\0") > len(block[:2000]) / 5:
        raise not_text(name)
    ended = [
        line.rstrip()[-1] == ";" and line.partition(";")[0].count(",") > 2
        for line in lines
        if line.strip()
    ]
    few = sum(line.count(";") for line in lines) < 2 * len(ended)
    comma = Dialect(",", terminated=few and sum(ended) > len(ended) / 2)

    def score(dialect: Dialect) -> tuple[int, int]:
        sample = lines[:: len(lines) // 12 + 1] + lines[-4:]
        rows = [
            cells
            for line in sample
            if dialect.separator in line
            for _, cells in dialect.records(line, name)
        ]
        data = sum(is_data(cells, numbers) for cells in rows)
        return data, sum(len(cells) > 2 for cells in rows) if not data else 0

    dialects = [Dialect("\t"), Dialect(";"), Dialect("|"), comma]
    scores = [score(dialect) for dialect in dialects]
    # Decimal commas split as separators too, so the comma must win clearly.
    best = next(d for d, s in zip(dialects, scores, strict=True) if _near(s, max(scores)))
    if max(scores)[0] == 0 and score(Dialect(" "))[0]:
        best = Dialect(" ")
    try:
        rows = list(islice(best.records("\n".join(lines), name), HEAD_LINES))
    except DataError as error:
        if score(best)[0]:
            raise
        raise NotARecording(str(error)) from None  # Prose quotes as it likes.
    return best, [(line, cells) for line, cells in rows if any(cells)]


def _near(score: tuple[int, int], best: tuple[int, int]) -> bool:
    return score[0] > best[0] * 0.7 if best[0] else score == best


def under_header(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """The rows that hold anything, less a row of units at their top."""
    rows = [row for row in rows if any(row[1])]
    worded = [all(kind(cell) == "t" and cell != "?" for cell in cells) for _, cells in rows[:2]]
    return rows[1:] if worded == [True, False] else rows


def filled(cells: list[str]) -> int:
    """How many cells a row has, not counting empty ones at its end."""
    return next((j for j in range(len(cells), 0, -1) if cells[j - 1]), 0)
