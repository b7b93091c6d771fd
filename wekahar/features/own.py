"""Features of the user's own: `f(windows, rate) -> {column: values}`, checked at every call."""

import re
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd

from wekahar.errors import OptionError, listing, unknown
from wekahar.features.columns import Columns, FeatureSet
from wekahar.header import Floats
from wekahar.signals.sensors import GRAVITY, Sensor, Windows

_MODULE = "wekahar_own_features"


def split(text: str) -> tuple[str, str]:
    """The file and the name of FILE.py:NAME."""
    file, _, name = text.rpartition(":")
    return file, name


def name_of(source: str | Callable[..., Any]) -> str:
    if isinstance(source, str):
        file, name = split(source)
        if not name.isidentifier():
            raise OptionError(f"--features {source} names no function. Give {file}:NAME.")
        return name
    function = getattr(source, "func", source)  # of a functools.partial
    return re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))


def feature_set(source: str | Callable[..., Any]) -> FeatureSet:
    name = name_of(source)
    function = _load(Path(split(source)[0]), name) if isinstance(source, str) else source
    return FeatureSet(name, _Checked(name, function))


def _load(path: Path, name: str) -> Any:
    """Run the file afresh, with no cached bytecode, so that an edit always takes effect."""
    path = path.expanduser()
    if not path.is_file():
        raise OptionError(f"--features names {path}, and there is no such file.")
    try:
        found = runpy.run_path(str(path), run_name=_MODULE)
    except (Exception, SystemExit) as error:
        raise OptionError(f"{path} failed as it loaded: {_told(error, str(path))}") from error
    if not callable(found.get(name)):
        defined = [key for key, each in found.items() if getattr(each, "__module__", "") == _MODULE]
        raise unknown(f"function of {path}:", name, defined)
    return found[name]


def _told(error: BaseException, file: str | None) -> str:
    """The error, and the last line of the user's file that it passed through."""
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    where = f" (line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"


@dataclass(frozen=True)
class _Checked:
    name: str
    function: Callable[..., Any]

    def __reduce__(self) -> tuple[Any, ...]:
        """Plain pickle cannot name a lambda, or a function from a file that is no module."""
        return _unpickled, (self.name, cloudpickle.dumps(self.function))

    def __call__(self, windows: Windows, rate: float, axes: str) -> Iterator[Columns]:
        count = len(next(iter(windows.values())))
        try:
            # Copies, since a function may well change its input in place.
            found = self.function({name: each.copy() for name, each in windows.items()}, rate)
        except Exception as error:
            file = getattr(getattr(self.function, "__code__", None), "co_filename", None)
            raise self._error(
                f"failed: {_told(error, file)}. It is called as {self.name}(windows, rate), where "
                f"windows maps {listing(windows)} to an array of shape (n, 3, samples)."
            ) from error
        if not isinstance(found, Mapping | pd.DataFrame) or not len(found.keys()):
            gave = "no columns" if isinstance(found, Mapping) else type(found).__name__
            raise self._error(f"returned {gave}. Return a dict of column names and their values.")
        values = [self._column(name, each, count) for name, each in found.items()]
        yield Columns(tuple(windows), self.name, list(found.keys()), np.stack(values, axis=1))

    def _column(self, name: object, values: Any, count: int) -> Floats:
        if not isinstance(name, str) or not name:
            raise self._error(f"named a column {name!r}. Name each column with text.")
        try:
            column = np.asarray(values).astype(float, casting="same_kind")
        except TypeError, ValueError:
            raise self._error(f"gave {name} values that are not real numbers.") from None
        if column.shape != (count,):
            raise self._error(
                f"gave {name} the shape {column.shape} for {count} windows. "
                "Give one number for each window."
            )
        if np.isinf(column).any():
            raise self._error(
                f"gave infinity in {name}, as dividing by zero does on a still window. "
                "Give a finite number, or NaN for a missing value."
            )
        return column

    def _error(self, message: str) -> OptionError:
        return OptionError(f"the feature function {self.name} {message}")


def _unpickled(name: str, pickled: bytes) -> _Checked:
    return _Checked(name, cloudpickle.loads(pickled))


def trial_windows(sensors: Sequence[str], samples: int) -> Windows:
    """Four made-up windows that move, and are the same on every machine."""
    steps = np.arange(1, 4 * 3 * samples + 1).reshape(4, 3, samples)
    sizes = np.array([0.5, 1, 2, 4])[:, None, None]
    windows = {}
    for index, name in enumerate(sensors):
        windows[name] = sizes * (np.sin(0.23 * steps + index) + np.sin(steps**1.5) / 2)
        if Sensor.named(name).kind == "acc":
            windows[name] += GRAVITY * np.array([[0.36], [-0.48], [0.8]])
    return windows


def tried(features: FeatureSet, windows: Windows, rate: float, axes: str) -> list[Columns]:
    """The columns of some trial windows, once it is seen that each is described on its own."""
    (whole,) = features.describe(windows, rate, axes)
    (some,) = features.describe({name: each[:2] for name, each in windows.items()}, rate, axes)
    if some.names != whole.names or not agree(some.values, whole.values[:2]):
        raise OptionError(
            f"the feature function {features.name} describes a window differently beside other "
            "windows, so test rows would reach training rows. Reduce along the last axis, and use "
            "no random numbers."
        )
    return [whole]


def agree(first: Any, second: Any) -> bool:
    same_shape = np.shape(first) == np.shape(second)
    return same_shape and np.allclose(first, second, rtol=1e-4, atol=1e-5, equal_nan=True)
