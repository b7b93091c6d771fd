"""Scenarios: groups of activities, each told from all the rest in a table of its own."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekahar.errors import DataError, notice, unknown
from wekahar.features.table import FeatureTable
from wekahar.io.text.dialect import sniff
from wekahar.options import PathLike
from wekahar.signals.recordings import Origin
from wekahar.sources import file_source
from wekahar.text import distinct, match_key, pick, tidy

Scenarios = PathLike | Mapping[str, Sequence[object]] | None
RESTS = ("negative", "drop", "binary")


def _read(path: Path) -> dict[str, list[str]]:
    """TOML of `name = [activities]`, or CSV with the columns scenario and activity."""
    source = file_source(path)
    text, groups = source.read(), dict[str, list[str]]()
    if source.suffix == ".toml":
        try:
            content = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise DataError(f"{path} is not valid TOML: {error}.") from None
        groups = content.get("scenarios", content)
    else:
        dialect, _ = sniff(text, source.name, numbers=0)
        rows = iter([cells for _, cells in dialect.records(text, source.name) if any(cells)])
        wanted = {"scenario", "activity"}
        header = next((row for row in rows if wanted <= set(map(match_key, row))), [])
        names: dict[str, str] = {}
        for cells in rows:
            row = dict(zip(map(match_key, header), map(tidy, cells + [""] * 9), strict=False))
            name = names.setdefault(match_key(row["scenario"]), row["scenario"])
            groups.setdefault(name, []).append(row["activity"])
    lists = isinstance(groups, dict) and all(isinstance(each, list) for each in groups.values())
    if not groups or not lists:
        raise DataError(
            f'{path} holds no scenarios. Write TOML lines like Meals = ["soup", "pasta"], '
            "or a CSV with the columns scenario and activity."
        )
    return groups


def scenarios_for(
    activities: Sequence[str], origin: Origin, given: Scenarios = None
) -> dict[str, list[str]]:
    """Each scenario's share of these activities: as given, else the data set's, else one each."""
    groups = origin.scenarios
    if given is not None:
        wanted = given if isinstance(given, Mapping) else _read(Path(given))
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
    table: FeatureTable, scenario: str, *, scenarios: Scenarios = None, rest: str = "negative"
) -> FeatureTable:
    """One scenario's table, by name."""
    groups = scenarios_for(table.labels, table.origin, scenarios)
    name = pick("scenario", [scenario], list(groups))[0]
    if isinstance(scenarios, str | Path):
        paths = (*table.origin.paths, Path(scenarios))
        table = replace(table, origin=replace(table.origin, paths=paths))
    return transform(table, name, groups[name], rest)
