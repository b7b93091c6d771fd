"""From data of any kind to a table, by the options that the commands share."""

from collections.abc import Mapping
from typing import Any

from wekahar.data import Data, read
from wekahar.errors import OptionError
from wekahar.features.extract import extract
from wekahar.features.table import FeatureTable
from wekahar.io.scenarios import scenario_table
from wekahar.options import Extracting, Grouping, PathLike, Reading, given


def tabled(data: PathLike | Data, options: Mapping[str, Any]) -> FeatureTable:
    grouping: dict[str, Any] = dict(given(Grouping, options))
    if grouping and "scenario" not in grouping:
        raise OptionError("--scenarios and --rest need --scenario NAME.")
    table = extract(read(data, **given(Reading, options)), **given(Extracting, options))
    return scenario_table(table, **grouping) if grouping else table
