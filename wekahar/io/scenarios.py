"""Scenarios: groups of activities, each told from all the rest in a table of its own."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekahar.errors import DataError, notice, unknown
from wekahar.features.table import FeatureTable
from wekahar.io.typed import Row, typed_rows
from wekahar.options import PathLike
from wekahar.signals.recordings import Origin
from wekahar.sources import file_source
from wekahar.text import distinct, match_key, pick, tidy

Scenarios = PathLike | Mapping[str, Sequence[object]] | None
RESTS = ("negative", "drop", "binary")


def _read(path: Path, encoding: str | None) -> dict[str, list[str]]:
    """TOML of `name = [activities]`, or a table with the columns scenario and activity."""
    if path.suffix.lower() == ".toml":
        try:
            content = tomllib.loads(file_source(path).read())
        except tomllib.TOMLDecodeError as error:
            raise DataError(f"{path} is not valid TOML: {error}.") from None
        groups = content.get("scenarios", content)
    else:
        groups = _from_rows(path.name, typed_rows(file_source(path, encoding=encoding)))
    lists = isinstance(groups, dict) and all(isinstance(each, list) for each in groups.values())
    if not groups or not lists:
        raise DataError(
            f'{path} holds no scenarios. Write TOML lines like Meals = ["soup", "pasta"], '
            "or a CSV with the columns scenario and activity."
        )
    return dict(groups)


def _from_rows(name: str, rows: list[Row]) -> dict[str, list[str]]:
    """A scenario's name may stand on the first of its rows only."""
    groups: dict[str, list[str]] = {}
    spelt: dict[str, str] = {}
    header: list[str] = []
    scenario = ""
    for line, cells in rows:
        keys = list(map(match_key, cells))
        if {"scenario", "activity"} <= set(keys):
            header = keys
        elif header:
            row = dict(zip(header, map(tidy, cells), strict=False))
            scenario = row.get("scenario") or scenario
            if not (scenario and row.get("activity")):
                raise DataError(f"{name}, line {line}: give both a scenario and an activity.")
            scenario = spelt.setdefault(match_key(scenario), scenario)
            groups.setdefault(scenario, []).append(row["activity"])
    return groups


def scenarios_for(
    activities: Sequence[str], origin: Origin, given: Scenarios = None, encoding: str | None = None
) -> dict[str, list[str]]:
    """Each scenario's share of these activities: as given, else the data set's, else one each."""
    groups = origin.scenarios
    if given is not None:
        wanted = given if isinstance(given, Mapping) else _read(Path(given), encoding)
        known = list(dict.fromkeys([*activities, *origin.labels]))
        groups = {name: pick("activity", members, known) for name, members in wanted.items()}
    elif not groups:
        notice("no --scenarios file was given, so each activity is its own scenario.")
        groups = {label: [label] for label in activities}
    present = {
        name: [label for label in dict.fromkeys(members) if label in activities]
        for name, members in groups.items()
    }
    if not any(present.values()):
        raise DataError(f"no scenario has any activity of {origin.name}.")
    return {name: members for name, members in present.items() if members}


def transform(table: FeatureTable, name: str, members: Sequence[str], rest: str) -> FeatureTable:
    """The scenario's table. Where the other activities stay, they are the last class."""
    if rest not in RESTS:
        raise unknown("rest", rest, RESTS)
    if rest == "drop":
        return table.relabel(members)
    kept = [name] if rest == "binary" else list(members)
    labels = tuple(distinct([*kept, "negative"]))
    result = table.relabel(members, labels[-1])
    if rest == "negative":
        return result
    y = (result.y == len(members)).astype(np.int64)
    return replace(result, header=replace(result.header, labels=labels), y=y)


def scenario_table(
    table: FeatureTable,
    scenario: str,
    *,
    scenarios: Scenarios = None,
    rest: str = "negative",
    encoding: str | None = None,
) -> FeatureTable:
    """One scenario's table, by name.

    >>> import wekahar
    >>> table = wekahar.extract(wekahar.read("demo"))
    >>> moving = {"Moving": ["walking", "jogging"]}
    >>> sorted(wekahar.scenario_table(table, "Moving", scenarios=moving, rest="drop").labels)
    ['jogging', 'walking']
    """
    groups = scenarios_for(table.labels, table.origin, scenarios, encoding)
    name = pick("scenario", [scenario], list(groups))[0]
    if isinstance(scenarios, str | Path):
        paths = (*table.origin.paths, Path(scenarios))
        table = replace(table, origin=replace(table.origin, paths=paths))
    return transform(table, name, groups[name], rest)
