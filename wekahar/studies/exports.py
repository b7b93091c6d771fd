"""A run's tables as ARFF, for the Explorer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wekahar import arff, files, outputs
from wekahar.errors import listing, notice
from wekahar.features.table import sidecar
from wekahar.studies.builder import SHAPING, Cell
from wekahar.studies.experiment import ORDER
from wekahar.studies.tidy import grid_values
from wekahar.text import distinct, slug

_TABLE_KEYS = [key for key in ORDER if key in SHAPING and key not in ("borders", "scenario")]


@dataclass(frozen=True)
class PlannedFile:
    """A cell's table: whole, or as its selector reduced it on all rows."""

    path: Path
    cell: Cell
    reduced: bool


def planned(
    name: str, cells: Sequence[Cell], folder: Path, inputs: Sequence[Path]
) -> list[PlannedFile]:
    """Each file to write, once it is known that it can be written and replaces only our own."""
    usable = [cell for cell in cells if cell.table and cell.settings["axes"] != "pca"]
    values = pd.DataFrame(map(grid_values, usable), columns=[*_TABLE_KEYS, "scenario"])
    keys = [key for key in _TABLE_KEYS if values[key].nunique() > 1]
    found: dict[tuple[str, ...], tuple[Cell, bool]] = {}
    for cell, words in zip(usable, values[[*keys, "scenario"]].to_numpy(), strict=True):
        found.setdefault((name, *words), (cell, False))
        if cell.settings["fit_on"] == "table" and cell.settings["select"] != "none":
            found.setdefault((name, *words, cell.settings["select"]), (cell, True))
    stems = distinct("-".join(slug(word) for word in words if word) for words in found)
    exports = [
        PlannedFile(folder / f"{stem}.arff", *what)
        for stem, what in zip(stems, found.values(), strict=True)
    ]
    for export in exports:
        assert export.cell.table
        arff.check(export.cell.table.header)
        outputs.check_outputs([export.path, sidecar(export.path)], inputs)
        if export.path.exists() and not sidecar(export.path).exists():  # Ours come in pairs.
            raise outputs.in_the_way(export.path)
    return exports


def write(name: str, exports: Sequence[PlannedFile], folder: Path) -> dict[str, str]:
    """Write the files, and return the SHA-256 of each by its name."""
    with files.staged(folder) as stage:
        for export in exports:
            table, remark, cell = export.cell.table, "", export.cell
            assert table
            if export.reduced:
                prepared = cell.folds[0].prepared
                if not (prepared and isinstance(prepared.outcome, dict)):  # The selector failed.
                    continue
                table = table.select(cell.folds[0].columns)
                remark = (
                    f"Reduced by {cell.settings['select']} on all rows, "
                    "so a score on this file is optimistic."
                )
            table.write_arff(stage / export.path.name, folder, remark)
        digests = {path.name: files.digest(path) for path in sorted(stage.iterdir())}
    earlier = folder.glob(f"{slug(name)}-*.arff")
    if stale := sorted(path.name for path in earlier if path.name not in digests):
        notice(f"in {folder}, {listing(stale, 2)} came from an earlier run.")
    return digests
