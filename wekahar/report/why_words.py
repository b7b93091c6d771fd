"""The sentences of `evaluate --html`. Each states only what was measured."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from wekahar.evaluation.explain import FEWEST_FOR_FEATURES, Clue, Mistake, Outcomes
from wekahar.evaluation.importance import TRAINING_WINDOWS, Importance, Needs, groups_of
from wekahar.features.measures import tilt_between
from wekahar.header import Ints
from wekahar.report.words import joined

FEW_WINDOWS = 50
CLEAR_GAP = 0.03  # between confidence and accuracy
CLEAR_LOSS = 0.02  # of F1. Less can come of training again, whatever is left out.


def pair(tested: Outcomes, true: int, predicted: int) -> str:
    return f"{tested.table.labels[true]} taken for {tested.table.labels[predicted]}"


def commonest(tested: Outcomes, rows: Ints) -> str:
    counts = tested.pairs(rows)
    return f"{pair(tested, *counts.index[0])} ({counts.iloc[0]:,})" if len(counts) else ""


def taken_for(tested: Outcomes, true: int) -> str:
    counts = tested.pairs(tested.table.y == true)
    return f"{tested.table.labels[counts.index[0][1]]} ({counts.iloc[0]:,})" if len(counts) else ""


def what_fails(tested: Outcomes) -> str:
    counts = tested.pairs()
    said = [f"{pair(tested, *codes)} ({count:,})" for codes, count in counts.head(3).items()]
    share = counts.head(3).sum() / counts.sum()
    return f"What fails: {joined(said)}. That is {share:.0%} of the errors."


def who_fails(subjects: pd.DataFrame) -> str:
    worst = subjects.query("errors > 0").head(min(4, len(subjects) // 2))
    said = [f"{each.subject} ({each.accuracy:.3f})" for each in worst.itertuples()]
    errors, windows = (worst[name].sum() / subjects[name].sum() for name in ("errors", "windows"))
    return (
        f"Who fails: accuracy is lowest for {'subjects' if len(said) > 1 else 'subject'} "
        f"{joined(said)}, with {errors:.0%} of the errors in {windows:.0%} of the windows. "
        f"The median of {len(subjects)} subjects is {subjects['accuracy'].median():.3f}."
    )


def heading(tested: Outcomes, case: Mistake) -> str:
    who = f"Subject {case.subject}" if case.subject else "Over all windows"
    what = pair(tested, case.true, case.predicted)
    return f"{who}: {what}, in {len(case.rows):,} of {case.out_of:,} windows."


def reasons(tested: Outcomes, case: Mistake, clue: Clue | None) -> Iterator[str]:
    table, y = tested.table, tested.table.y
    true = table.labels[case.true]
    if case.subject and not len(case.like_true):
        yield f"No other tested subject did {true}."
    elif (count := np.count_nonzero(y == case.true)) < FEW_WINDOWS:
        yield f"{true} is rare here, with {count} windows."
    if case.subject:
        yield from _one_recording(tested, case.subject)
    if clue:
        yield _compared(tested, case, clue)
    elif case.support >= FEWEST_FOR_FEATURES:
        yield f"No one measure sets these windows apart from the usual {true}."
    elif case.support:
        yield "There are too few windows to say why."
    edges, usual = tested.at_edge[case.rows].mean(), tested.at_edge[y == case.true].mean()
    if len(case.rows) >= 5 and edges >= max(0.5, 2 * usual):
        yield f"{edges:.0%} of them start or end a bout, where the label may be early or late."


def _one_recording(tested: Outcomes, subject: str) -> Iterator[str]:
    """Errors that gather in one recording point to that occasion, and not to the person."""
    own = tested.frame[tested.frame["subject"] == subject]
    worst = own.groupby("recording")["wrong"].sum().idxmax()
    there, elsewhere = (
        own["wrong"][rows] for rows in (own["recording"] == worst, own["recording"] != worst)
    )
    # Where a recording holds one activity, this would only say again which activity fails.
    several = own["true"][there.index].nunique() > 1
    if several and there.sum() >= 10 and there.mean() > 4 * elsewhere.mean():
        yield (
            f"The trouble is one recording, {worst}: accuracy is {1 - there.mean():.2f} there, "
            f"and {1 - elsewhere.mean():.2f} in this subject's others."
        )


def _compared(tested: Outcomes, case: Mistake, clue: Clue) -> str:
    true, predicted = (tested.table.labels[code] for code in (case.true, case.predicted))
    measure, usual = clue.measure, "other people's" if case.subject else "the usual"
    digits = ".2f" if measure.is_tilt else ".3g"
    own, of_true, of_predicted = (f"{value:{digits}}" for value in clue.middles)
    figures = f"{measure.name} is {own} {measure.unit}".strip()
    figures += f", against {of_true} in {usual} {true} and {of_predicted} in {predicted}"
    if tested.table.raw and not measure.sensor:
        return (
            "Tilt and amount of movement do not account for it. Of all the features, the most "
            f"telling is in the group {_group(tested, measure.name)}: {figures}."
        )
    if measure.is_tilt:
        a, b = (
            tilt_between(tested.measures, measure.sensor, case.rows, rows)
            for rows in (case.like_true, case.like_predicted)
        )
        angles = f"{a:.0f}° from {usual} {true}, and {b:.0f}° from {predicted}"
        if not clue.like_predicted:
            return f"The device's tilt is unlike both: {angles}. Check how it was worn."
        if b < a:
            return f"The device is tilted as for {predicted}: {angles}. Its {figures}."
        return f"Along one axis, the device is tilted as for {predicted}: {figures}."
    if clue.like_predicted:
        return f"They look like {predicted} in one respect: {figures}."
    return f"They are unlike both activities: {figures}. Check the labels and the device."


def _group(tested: Outcomes, feature: str) -> str:
    return f"“{groups_of(tested.table)[tested.table.features.index(feature)]}”"


def confidence(bins: pd.DataFrame, error: float) -> str:
    """The verdict is on the two averages. Chance alone raises the calibration `error`."""
    windows = bins["windows"].sum()
    sure, right = (bins["windows"] @ bins[name] / windows for name in ("confidence", "accuracy"))
    chance = 2 * np.sqrt(sure * (1 - sure) / windows)  # two standard errors of the accuracy
    if abs(sure - right) > max(CLEAR_GAP, chance):
        verdict = "is too high" if sure > right else "is too low"
    elif abs(sure - right) > CLEAR_GAP:
        verdict = "cannot be judged from so few windows"
    elif error > CLEAR_GAP:
        verdict = "is right on average"
    else:
        verdict = "can be taken at its word"
    return (
        f"Confidence {verdict}: it averages {sure:.3f} for an accuracy of {right:.3f}, and the "
        f"expected calibration error is {error:.3f}."
    )


def what_matters(needs: Needs, whole: pd.Series) -> str:
    lost, alone = needs.without.rsub(whole, axis=0), needs.alone.mean()
    best = (
        f"A plainer training than the one scored above has a macro-F1 of {whole.mean():.3f} with "
        f"every {needs.kind}, and {alone.max():.3f} with the best one alone, “{alone.idxmax()}”."
    )
    part = lost.mean().idxmax()
    if lost[part].max() < CLEAR_LOSS:
        return f"{best} Leaving out any one costs little."
    return (
        f"{best} Leaving out “{part}” costs most: {lost[part].mean():.3f} of macro-F1, and "
        f"{lost[part].max():.3f} of the F1 of {lost[part].idxmax()}."
    )


def method(found: Importance, columns: int) -> str:
    who = "The default classifier" if found.learner.can.people else str(found.learner)
    if found.stand_in:
        who += ", in place of one that is too slow or reads no features,"
    tested = "held-out people" if found.by_subject else "held-out windows, as no subjects are known"
    sample = ""
    if found.columns < columns:
        sample = f" It saw a random {found.columns:,} of the {columns:,} columns."
    return (
        f"{who} was trained again for each column of these grids, and tested on {tested}. Each "
        f"fold trained on up to about {TRAINING_WINDOWS:,} windows, with no augmentation, "
        f"selection, SMOTE or tuning, so the scores differ from the one at the top.{sample} Parts "
        "can stand in for each other, so one that costs nothing to leave out may still do well "
        "alone. A few points can be chance, and more for a rare activity."
    )
