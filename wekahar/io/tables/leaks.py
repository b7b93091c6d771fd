"""What in a ready table gives the answer away, found by content."""

import re
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from wekahar.errors import DataError, listing
from wekahar.header import Floats, Ints
from wekahar.io.tables.parts import Column
from wekahar.io.text.columns import words

LEAST_ROWS = 20  # In fewer, an honest feature may look like a leak by chance.
LEAST_SHARED = 5  # rows, before two subjects are taken for copies
_BODY = r"\b(age|height|weight|mass|bmi|sex|gender)\b"


def reason_to_leave_out(name: str, column: Column, y: Ints, people: Ints) -> str | None:
    """Why this column is no feature, if it is not. A measurement varies within some class."""
    values = column.values
    if len(values) < LEAST_ROWS or not np.isfinite(values).all():
        return None
    levels = np.unique(values)
    if len(levels) < 2:
        return None
    coded = column.names is not None or bool((levels % 1 == 0).all())
    if _follows(values, y) and len(values) >= 3 * (y.max() + 1):
        return "the class under another coding"
    personal = coded and len(levels) == people.max() + 1 > 2 and not re.search(_BODY, words(name))
    if personal and _follows(values, people):
        return "the subject under another coding"
    if column.names is None and _counts(values, levels, people):
        return "a counter or a clock"
    runs = np.count_nonzero(np.diff(values)) + 1
    if coded and runs == len(levels) <= len(values) / 4 and _numbers_bouts(column, levels, y):
        return "the number of a bout"
    return None


def _follows(values: Floats | Ints, groups: Ints) -> bool:
    """Whether each group has one value only."""
    seen = np.empty(groups.max() + 1)
    seen[groups] = values
    return bool((seen[groups] == values).all())


def _counts(values: Floats, levels: Floats, people: Ints) -> bool:
    """Whether it rises in even steps: down the table, within each subject, or once sorted."""
    orders = [values, values[np.argsort(people, kind="stable")]]
    if len(levels) == len(values):
        orders.append(levels)
    for ordered in orders:
        steps = np.diff(ordered)
        if np.mean(steps > 0) >= 0.8:
            usual = np.median(steps)
            if np.mean(np.abs(steps - usual) <= 0.02 * usual) >= 0.7:
                return True
            if ordered is not levels and levels[0] > 1e9:  # time since 1970
                return True
    return False


def _numbers_bouts(column: Column, levels: Floats, y: Ints) -> bool:
    """Whether its values, each one run of rows, are names or 1, 2, 3 …, and each has one class."""
    numbering = column.names is not None or bool((np.diff(levels) == 1).all())
    return numbering and _follows(y, np.searchsorted(levels, column.values))


def check_copies(name: str, X: Floats, subjects: list[str]) -> None:
    """Refuse rows that two subjects share, where that cannot be chance."""
    frame = pd.DataFrame(X[:, np.linspace(0, X.shape[1] - 1, min(X.shape[1], 60)).astype(int)])
    frame = frame.loc[:, frame.nunique() > 10]
    if frame.empty or len(set(subjects) - {""}) < 2:
        return
    keys = pd.util.hash_pandas_object(frame, index=False)
    rows = pd.DataFrame({"key": keys, "subject": subjects}).drop_duplicates()
    rows = rows[rows["subject"] != ""]
    again = rows[rows["key"].duplicated(keep=False)]
    if again.empty:
        return
    once = frame[~keys.duplicated()]
    shares = once.apply(lambda c: c.groupby(c, dropna=False).transform("size") / len(once))
    telling = keys[once.index][shares.prod(axis=1) * len(once) < 0.2]
    owners = again[again["key"].isin(telling)].groupby("key")["subject"].agg(sorted)
    # A row that many subjects have is a device at rest, or a filler.
    pairs = Counter(pair for each in owners if len(each) <= 4 for pair in combinations(each, 2))
    sizes = rows["subject"].value_counts()
    copies = [
        f"'{a}' and '{b}' ({count:,} rows)"
        for (a, b), count in sorted(pairs.items())
        if count >= max(LEAST_SHARED, min(sizes[a], sizes[b]) / 10)
    ]
    if copies:
        raise DataError(
            f"{name} has the same rows under two subjects, so a score by subject would be too "
            f"high: {listing(copies, 10)}. Remove one of each pair."
        )
