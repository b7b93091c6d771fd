"""How to repeat a run: its settings as an experiment file, its command, and its fingerprint."""

import hashlib
import inspect
import json
import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from wekahar import files
from wekahar.data import Data
from wekahar.errors import OptionError
from wekahar.evaluation import cache
from wekahar.features import sets
from wekahar.signals.recordings import Recordings
from wekahar.studies import keys
from wekahar.studies.experiment import PATHS, Experiment, with_code_in
from wekahar.studies.keys import OPTIONS, SIDES, Settings, dashed
from wekahar.text import printable

FILE = "experiment.toml"
FROM_PYTHON = "<given in Python>"  # stands for data or a function that no file holds


def _function(function: Any) -> str:
    """FILE.py:NAME, if loading that would give this function and not run the user's script."""
    module, name = inspect.getmodule(function), getattr(function, "__name__", "")
    file = getattr(module, "__file__", None)
    if module and file and module.__name__ != "__main__" and getattr(module, name, 0) is function:
        return f"{os.path.abspath(file)}:{name}"
    return FROM_PYTHON


def _plain(key: str, value: Any) -> Any:
    """One value as a file holds it, meaning the same from any folder."""
    if key == "features":
        names = [_function(each) if callable(each) else each for each in sets.parts(value)]
        value = with_code_in(Path.cwd(), names[0] if len(names) == 1 else tuple(names))
    if key in PATHS and isinstance(value, str) and os.path.exists(os.path.expanduser(value)):
        return os.path.abspath(os.path.expanduser(value))
    return list(value) if isinstance(value, tuple) else value


def recorded(settings: Settings) -> Settings:
    """The keys of the file that repeats a run."""
    found: Settings = {}
    for key, value in settings.items():
        if key in SIDES:
            found[dashed(key)] = recorded(value)
        elif key == "part":
            found[key] = [recorded(part) for part in value]
        elif OPTIONS[key].grid:
            values = [_plain(key, each) for each in value]
            single = len(values) == 1 and not isinstance(values[0], list)
            found[dashed(key)] = values[0] if single else values
        elif key not in keys.OF_THE_MACHINE:
            found[dashed(key)] = _plain(key, value)
    return found


def as_toml(run: Mapping[str, Any]) -> str:
    """The experiment file of a run, with every override written in."""
    opening = f"# To repeat the run, in this folder: {run['repeat']}\n"
    name = printable(run["data"]["name"]).replace("\n", " ")
    opening += f"# The data was {name}, with the SHA-256 {run['data']['sha256']}.\n"
    return f"{opening}\n{tomli_w.dumps(run['settings'])}"


def _missing(settings: Any, key: str) -> bool:
    """Whether a recorded key, in any layer, stands for something that was given in Python."""
    if isinstance(settings, list):
        return any(_missing(each, key) for each in settings)
    if not isinstance(settings, dict):
        return False
    return FROM_PYTHON in str(settings.get(key)) or _missing(list(settings.values()), key)


def check_complete(experiment: Experiment, has_data: bool) -> None:
    for key in ["features"] if has_data else ["features", "data"]:
        if _missing(experiment.settings, key):
            raise OptionError(
                f"{experiment.path} repeats a run whose {key} came from Python. "
                f"Give the same again, with {key}= or --{key}."
            )


def from_file(experiment: Experiment, settings: Settings) -> str:
    """The command that repeats a run from the file of these recorded settings."""
    keywords = [f"{key}={key}" for key in ("data", "features") if _missing(settings, key)]
    trust = experiment.needs_trust
    if keywords:
        keywords += ["trust=True"] if trust else []
        return f'wekahar.run("{FILE}", {", ".join(keywords)})'
    return f"wekahar run {FILE} --trust" if trust else f"wekahar run {FILE}"


def _words(key: str, value: Any) -> list[str] | None:
    """An override as flags, or None if no flag can give it."""
    if key not in OPTIONS or isinstance(value, dict):
        return None
    option = OPTIONS[key]
    if option.grid and not option.repeatable:
        if len(value) > 1:
            return None
        value = value[0]
    for each in keys.listed(value):
        joined = isinstance(value, tuple) and not option.repeatable
        if each in ("own", ()) or callable(each) or (joined and "," in each):
            return None
    return option.words(value)


def command(experiment: Experiment) -> str | None:
    """The command line that gives this experiment with its overrides, if there is one."""
    words = ["wekahar", "run", experiment.name if experiment.built_in else str(experiment.path)]
    for key, value in experiment.overrides.items():
        if value == FROM_PYTHON or (more := _words(key, value)) is None:
            return None
        words += more
    return shlex.join(words)


def _layout(data: Data) -> str:
    """What the data's own digest leaves out: whose each row is, and where it came from."""
    if isinstance(data, Recordings):
        rows = [(each.recording, each.start, each.rate) for each in data.segments]
        return repr((data.origin, data.sensors, rows))
    signals = [
        each.tobytes() for block in (data.raw() if data.raw else ()) for each in block.values()
    ]
    return cache.key(repr(data.origin), data.rows.to_csv(), *signals)


def fingerprint(experiment: Experiment, settings: Settings, data: Data, digest: str) -> str:
    """A digest of all that decides a run's files, unless it names code or files of the user's."""
    package = Path(__file__).parents[1]
    code = sorted([*package.rglob("*.py"), *package.rglob("*.html")])
    shipped = sorted(experiment.path.parent.glob("*.csv")) if experiment.built_in else []
    digests = [files.digest(path) for path in (*code, *shipped, *experiment.named_files)]
    everything = [experiment.name, settings, digest, _layout(data), digests, cache.versions()]
    return hashlib.sha256(json.dumps(everything).encode()).hexdigest()
