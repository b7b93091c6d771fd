"""Splits: which rows each fold trains on, and which it tests."""

import math
import warnings

import numpy as np
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, StratifiedGroupKFold

from wekahar.bridge.instances import cross_validation
from wekahar.errors import DataError, OptionError, listing, notice, unknown
from wekahar.features.table import FeatureTable
from wekahar.header import Ints
from wekahar.options import Names
from wekahar.text import pick

Split = list[tuple[Ints, Ints]]
SPLITS = ("subjects", "loso", "split", "windows")


class OneClass(DataError):
    """There is nothing to tell apart. A grid skips such a cell."""


def check_classes(table: FeatureTable) -> None:
    present = [table.labels[code] for code in np.unique(table.y)]
    if len(present) < 2:
        raise OneClass(
            f"this table of {table.origin.name} has one class only ({listing(present) or 'none'}). "
            "A classifier needs two or more."
        )


def choose_test_subjects(subjects: list[str], given: Names, official: tuple[str, ...]) -> list[str]:
    """Those given, else the data set's own test subjects, else the last quarter."""
    if given is not None:
        return pick("subject", given, subjects)
    return [name for name in subjects if name in official] or subjects[
        -math.ceil(len(subjects) / 4) :
    ]


def split(
    table: FeatureTable,
    cv: str = "subjects",
    *,
    folds: int | None = None,
    test_subjects: Names = None,
    seed: int = 1,
) -> Split:
    """Row indices of each fold. Naming `test_subjects` makes one fold of them."""
    if cv not in SPLITS:
        raise unknown("--cv", cv, SPLITS)
    if folds is not None and folds < 2:
        raise OptionError(f"--folds is {folds}. Give 2 or more.")
    if not 0 <= seed < 2**31:
        raise OptionError(f"--seed is {seed}. Give a whole number from 0 to {2**31 - 1}.")
    if test_subjects is not None and cv in ("loso", "windows"):
        raise OptionError(f"--test-subjects and --cv {cv} are two different splits. Give one.")
    if folds is not None and (cv in ("loso", "split") or test_subjects is not None):
        # No error, since an experiment's folds may meet another split from its grid or a flag.
        why = f"--cv {cv}" if test_subjects is None else "--test-subjects"
        notice(f"--folds {folds} has no effect, since {why} decides the folds.")
    check_classes(table)
    if cv == "windows":
        if len(table) < (folds or 10):
            raise DataError(f"{len(table)} windows cannot fill {folds or 10} folds. Lower --folds.")
        return cross_validation(table.y, len(table.labels), folds or 10, seed)
    names = _subjects(table)
    if cv == "split" or test_subjects is not None:
        chosen = choose_test_subjects(names, test_subjects, table.origin.test_subjects)
        test = np.isin(table.subjects, chosen)
        if test.all() or not test.any():
            raise OptionError("--test-subjects must leave subjects both to train on and to test.")
        return [(np.flatnonzero(~test), np.flatnonzero(test))]
    position = {name: index for index, name in enumerate(names)}
    groups = np.array([position[name] for name in table.subjects])
    if cv == "loso":
        return list(LeaveOneGroupOut().split(table.y, groups=groups))
    return by_subject(table.y, groups, folds or min(5, len(names)), seed)


def _subjects(table: FeatureTable) -> list[str]:
    names, unknown_rows = table.subject_names, np.count_nonzero(table.subjects == "")
    if unknown_rows:
        which = f"{unknown_rows:,} windows of {table.origin.name} have" if names else None
        raise DataError(
            f"{which or f'{table.origin.name} has'} no subject, so people cannot be held out. Name "
            "the subjects with --subject or --pattern, or split by window with --cv windows "
            "(in an experiment, --protocol published)."
        )
    if len(names) < 2:
        raise DataError(
            f"{table.origin.name} has one subject only ({names[0]}), so nobody can be held out. "
            "Add subjects, or split by window with --cv windows."
        )
    return names


def by_subject(y: Ints, groups: Ints, folds: int, seed: int) -> Split:
    people = groups.max() + 1
    if people < folds:
        raise DataError(
            f"{people} subjects cannot fill {folds} folds. Pass --folds {people}, or --cv loso."
        )
    if np.bincount(y).max() >= folds:
        with warnings.catch_warnings(action="ignore"):  # about classes smaller than the folds
            splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
            found = list(splitter.split(y, y, groups))
        if all(len(test) for _, test in found):
            return found
    return list(GroupKFold(folds, shuffle=True, random_state=seed).split(y, y, groups))
