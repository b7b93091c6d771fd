"""A cell's settings in the words that a report shows."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

TITLES = {
    "macro_f1": "Macro F1",
    "scenario_accuracy": "Accuracy on the scenario's own windows",
    "first_features": "Features used",
    "rate": "Rate (Hz)",
    "smote": "SMOTE",
    "cv": "Split",
}
_FORMS = {"rate": "{} Hz", "first_features": "{} features"}
_BARE = ("classifier", "selector", "scenario", "sensors", "features", "window", "axes", "cv")
_BLANKS = {"first_features": "all", "overlap": "0", "trim": "0", "tune": "none"}


def title(key: str) -> str:
    return TITLES.get(key, capital(key.replace("_", " ")))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(names: Iterable[str], last: str = "and") -> str:
    """The names, each once: `a, b and c`."""
    *most, final = list(dict.fromkeys(names)) or [""]
    return f"{', '.join(most)} {last} {final}" if most else final


def short(key: str, value: str) -> str:
    """A setting's value, as a table or a figure shows it."""
    if key == "classifier":
        return value.replace("MultilayerPerceptron", "MLP")
    return value or _BLANKS.get(key, "")


def describe(cell: Any, keys: list[str]) -> str:
    """A cell in a few words: `SMO, cfs`."""
    words = []
    for key in sorted(keys or ["classifier"], key=lambda key: key != "classifier"):
        value = short(key, cell[key])
        if value and (len(keys) == 1 or key not in ("selector", "tune") or value != "none"):
            form = _FORMS.get(key, "{}" if key in _BARE else f"{title(key).lower()} {{}}")
            words.append(form.format(value))
    return ", ".join(words)


def length(text: str) -> str:
    """A window or a trim, which is in samples unless it has a unit."""
    return f"{text} samples" if text.isdigit() else text


def setting(cells: pd.DataFrame) -> str:
    """The features, windows and augmentation of these cells, for a heading."""
    cells = cells[cells["status"] == "ok"]
    if cells.empty:
        return ""
    words = [joined(cells["features"].replace("", "ready features"), "or")]
    sensors = set(cells.get("sensors", ())) - {"", "acc"}
    if sensors and cells["sensors"].nunique() == 1:
        words[0] += f" of {sensors.pop()}"
    if windows := [
        each + "-sample" if each.isdigit() else each for each in cells["window"] if each
    ]:
        words.append(f"{joined(windows, 'or')} windows")
    augmented = cells["augment"] == "yes"
    if augmented.all():
        words.append("augmented")
    else:
        words.append("some augmented" if augmented.any() else "no augmentation")
    return "; ".join(words)


def shares_samples(cells: pd.DataFrame) -> pd.Series:
    """Which cells test on windows that overlap those that they trained on."""
    return (cells["cv"] == "windows") & ~cells["overlap"].isin(["", "0"])


def split(cell: Any) -> str:
    """How a cell's folds were drawn."""
    if cell["cv"] == "loso":
        how = "each subject left out in turn"
    elif cell["folds"] == "1":
        how = "one split by subject"
    else:
        how = f"{cell['folds']} folds by {'window' if cell['cv'] == 'windows' else 'subject'}"
    steps = []
    if cell["fit_on"] == "table" and cell["smote"] == "yes":
        steps.append("SMOTE")
    if cell["fit_on"] == "table" and cell["selector"] != "none":
        steps.append("selection")
    if steps:
        how += f" after {joined(steps)} on all rows"
    if cell["borders"] == "ignore":
        how += " with windows across borders"
    return how
