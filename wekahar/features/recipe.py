"""Everything that decides a table's columns, and computing them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from wekahar.errors import OptionError, listing
from wekahar.features import own, sets
from wekahar.features.columns import Columns, FeatureSet, keep_axes
from wekahar.features.sets import FEATURE_SETS, Features
from wekahar.header import Floats
from wekahar.signals.sensors import Windows
from wekahar.signals.windows import Cut


def parse_axes(axes: str) -> str:
    letters = axes.lower().replace(",", "").replace(" ", "")
    if not letters or set(letters) - set("xyz") or len(set(letters)) < len(letters):
        raise OptionError(f"--axes is '{axes}'. Give some of x, y and z, such as yz.")
    return "".join(sorted(letters))


@dataclass(frozen=True)
class Recipe:
    """`features` is plain text, such as "motion,peaks": names, and never a path or any code.

    `functions` holds those of the named sets that are the user's own.
    """

    features: str
    axes: str
    cut: Cut
    sensors: tuple[str, ...] = ("acc",)
    functions: tuple[FeatureSet, ...] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        known = [*FEATURE_SETS, *(each.name for each in self.functions)]
        if missing := [name for name in self.set_names if name not in known]:
            raise OptionError(
                f"the features {listing(missing)} are not wekahar's own, and a model holds no "
                f"code. Pass --features FILE.py:{missing[0][:80]}, or in Python features=FUNCTION."
            )

    @classmethod
    def of(
        cls, features: Features, axes: str, cut: Cut, sensors: Sequence[str] = ("acc",)
    ) -> Recipe:
        """From the options as a user gives them. This runs any FILE.py that `features` names."""
        names = ",".join(sets.set_names(features))
        return cls(names, parse_axes(axes), cut, tuple(sensors), sets.own_sets(features))

    @classmethod
    def restored(
        cls,
        stored: str,
        axes: str,
        cut: Cut,
        sensors: Sequence[str] = ("acc",),
        features: Features | None = None,
        fingerprint: Sequence[float | None] = (),
    ) -> Recipe:
        """From a stored `features` and `fingerprint`, and the functions that the user now gives."""
        functions: tuple[FeatureSet, ...] = ()
        if features is not None:
            if other := [n for n in sets.set_names(features) if n not in stored.split(",")]:
                raise OptionError(f"the model's features are {stored}, not {listing(other)}.")
            functions = sets.own_sets(features)
        recipe = cls(stored, axes, cut, tuple(sensors), functions)
        then, now = (np.array(each, float) for each in (fingerprint, recipe.fingerprint()))
        if len(then) and not own.agree(now, then):
            raise OptionError(
                f"{listing(each.name for each in functions)} no longer gives the values that the "
                "model was trained on. Use the function as it was, or train again."
            )
        return recipe

    @property
    def set_names(self) -> tuple[str, ...]:
        return tuple(self.features.split(","))

    @property
    def dtype(self) -> np.dtype[Any]:
        """Single precision if every set computes in it, which halves a wide table."""
        return np.result_type(np.float32, *{columns.values.dtype for columns in self._layout})

    def names(self) -> tuple[str, ...]:
        return self._names

    def groups(self) -> list[tuple[tuple[str, ...], str]]:
        """For each column, the sensors that it reads and the group that its set puts it in."""
        return [(each.sensors, each.group) for each in self._layout for _ in each.names]

    def fingerprint(self) -> list[float | None]:
        """What the user's functions give on made-up windows, by which to tell a changed one."""
        values = [
            self._trials[each.name][0].values for each in self._sets if each in self.functions
        ]
        return [None if np.isnan(v) else float(v) for each in values for v in each.ravel()]

    def compute(self, windows: Windows) -> Floats:
        """Features of shape (n, columns), from each sensor's windows of shape (n, 3, samples)."""
        chosen, values = self.masked(windows), []
        for each in self._sets:
            found = list(each.describe(chosen, self.cut.rate, self.axes))
            if each in self.functions and found[0].names != self._trials[each.name][0].names:
                raise OptionError(
                    f"the feature function {each.name} gives different columns from call to "
                    "call. Give the same names, in the same order, whatever the windows."
                )
            values += [columns.values for columns in found]
        return np.concatenate(values, axis=1, dtype=self.dtype)

    def masked(self, windows: Windows) -> Windows:
        """This recipe's sensors alone, with zeros for an axis that is left out."""
        chosen = {name: np.asarray(windows[name], float) for name in self.sensors}
        if self.axes == "xyz":
            return chosen
        kept = np.array([[axis in self.axes] for axis in "xyz"])
        return {name: np.where(kept, each, 0.0) for name, each in chosen.items()}

    def keep_axes(self, windows: Floats) -> Floats:
        return keep_axes(windows, self.axes)

    @property
    def _sets(self) -> list[FeatureSet]:
        known = FEATURE_SETS | {each.name: each for each in self.functions}
        return [known[name] for name in self.set_names]

    @cached_property
    def _trials(self) -> dict[str, list[Columns]]:
        """Each set's columns for made-up windows. Only a user's function needs the true length."""
        found = {}
        for each in self._sets:
            if each in self.functions:
                windows = self.masked(own.trial_windows(self.sensors, self.cut.length))
                found[each.name] = own.tried(each, windows, self.cut.rate, self.axes)
            else:
                windows = self.masked(own.trial_windows(self.sensors, 16))
                found[each.name] = list(each.describe(windows, 50, self.axes))
        return found

    @cached_property
    def _layout(self) -> list[Columns]:
        return [columns for found in self._trials.values() for columns in found]

    @cached_property
    def _names(self) -> tuple[str, ...]:
        """Where two of our sets share a name, the later one's columns start with its own name."""
        names: list[str] = []
        ours: set[str] = set()
        for set_name, found in self._trials.items():
            new = [name for columns in found for name in columns.names]
            if set_name in FEATURE_SETS:
                if not ours.isdisjoint(new):
                    new = [f"{set_name}_{name}" for name in new]
                ours.update(new)
            names += new
        if clashing := [name for name, count in Counter(names).items() if count > 1]:
            raise OptionError(
                f"the features {self.features} have more than one column called "
                f"{listing(clashing, 5)}. Rename yours."
            )
        return tuple(names)
