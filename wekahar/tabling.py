"""From data of any kind to a table, by the options that the commands share."""

from collections.abc import Mapping
from typing import Any

from wekahar.data import load
from wekahar.errors import OptionError
from wekahar.features.extract import extract
from wekahar.features.table import FeatureTable
from wekahar.io.scenarios import scenario_table
from wekahar.keywords import given
from wekahar.options import Extracting, Grouping
from wekahar.signals.sensors import FIRST


def tabled(data: Any, options: Mapping[str, Any], features: str | None = None) -> FeatureTable:
    """Recordings get `features` unless the options name others. A table keeps its own."""
    grouping: dict[str, Any] = dict(given(Grouping, options))
    if grouping and "scenario" not in grouping:
        raise OptionError("--scenarios and --rest need --scenario NAME.")
    found = load(data, {**options, "sensors": options.get("sensors") or FIRST})
    extracting = given(Extracting, options)
    if not isinstance(found, FeatureTable):
        extracting.setdefault("features", features)
    table = extract(found, **extracting)
    if not grouping:
        return table
    return scenario_table(table, **grouping, encoding=options.get("encoding"))
