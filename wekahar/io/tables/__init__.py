"""Tables of ready features: ARFF, text, sheets or a data frame; one file, or a folder of them."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from wekahar import csvs
from wekahar.errors import DataError, listing, notice
from wekahar.features.table import FeatureTable, sidecar
from wekahar.io import devices, sheets
from wekahar.io.formats import PARQUET, TEXT, WORKBOOK
from wekahar.io.pattern import Pattern, strays
from wekahar.io.tables.assembly import Assembly
from wekahar.io.tables.parts import Cells, TablePart, arff_part, frame_part, text_header, text_part
from wekahar.io.tables.roles import Roles
from wekahar.io.text.cells import numbers
from wekahar.io.text.columns import words
from wekahar.io.text.dialect import sniff
from wekahar.options import Names
from wekahar.signals.recordings import Origin
from wekahar.sources import Source, file_source
from wekahar.text import match_key

_SUFFIXES = (*TEXT.suffixes, *WORKBOOK.suffixes, *PARQUET.suffixes)
_FROM_PATH = "{} (from the path)"


def from_frame(
    frame: pd.DataFrame,
    origin: Origin,
    named: Mapping[str, str],
    ignore: Names = None,
    keep: Names = None,
) -> FeatureTable | None:
    """The table, or None if the frame has no column that is plainly a class."""
    part = frame_part(frame, origin.name)
    roles = Roles.of(origin.name, part.names, named, ignore, keep)
    if not roles.named_label or roles.like_signals(part.names):
        return None
    return Assembly([part], roles, origin.name, "subject" in named).table(origin)


def read_tables(
    sources: list[Source],
    origin: Origin,
    named: Mapping[str, str],
    ignore: Names = None,
    keep: Names = None,
    pattern: Pattern | None = None,
) -> FeatureTable | None:
    """One table from files with one header, or None if no file is plainly a table."""
    own = [source for source in sources if not source.name.endswith(".subjects.csv")]
    arff = [source for source in own if source.suffix == ".arff"]
    chosen = arff or [source for source in own if len(own) == 1 or source.suffix in _SUFFIXES]
    from_path = pattern.assign(chosen) if pattern else {}
    if pattern:
        chosen = [source for source in chosen if source.name in from_path]
    if not arff:
        labelled = bool(pattern and "activity" in pattern.roles)
        chosen = [s for s in map(sheets.as_text, chosen) if _is_table(s, named, ignore, labelled)]
    if not chosen:
        return None
    astray = strays([source.name for source in chosen], from_path)
    chosen = [source for source in chosen if source.name not in astray]
    names = {source.name for source in chosen}
    if others := [source.name for source in own if source.name not in names]:
        notice(f"ignored {listing(others, 3)}, beside the tables that were read.")
    chosen = _once(chosen, from_path)
    read = arff_part if arff else text_part
    parts = [_with_path(read(source), from_path.get(source.name, {})) for source in chosen]
    if pattern:
        by_path = pattern.roles & {"subject", "activity"}
        named = {**named, **{role: _FROM_PATH.format(role) for role in by_path}}
    name = parts[0].name if len(parts) == 1 else origin.name
    roles = Roles.of(name, parts[0].names, named, ignore, keep)
    assembly = Assembly(parts, roles, name, "subject" in named)
    assembly.from_path = from_path
    paths = [source.path for source in chosen]
    beside = None
    if arff and roles.subject is None and all(sidecar(path).is_file() for path in paths):
        beside = _beside(assembly, chosen)
        paths += [sidecar(source.path) for source in chosen]
    return assembly.table(replace(origin, paths=(*dict.fromkeys([*origin.paths, *paths]),)), beside)


def _is_table(source: Source, named: Mapping[str, str], ignore: Names, labelled: bool) -> bool:
    names = text_header(source)
    if not names:
        return False
    roles = Roles.of(source.name, names, named, ignore)
    # Where the path gives the class, only the names tell features from signals.
    summaries = any(re.search(devices.STATISTICS, words(name)) for name in names)
    return (roles.named_label or (labelled and summaries)) and not roles.like_signals(names)


def _once(sources: list[Source], from_path: Mapping[str, Mapping[str, str]]) -> list[Source]:
    """Without files that repeat another's text, unless their paths give them to two subjects."""
    if len(sources) == 1:
        return sources
    firsts: dict[tuple[object, ...], Source] = {}
    for source in sorted(sources, key=lambda source: len(source.name)):
        about = from_path.get(source.name, {})
        first = firsts.setdefault(
            (
                about.get("site"),
                about.get("subject"),
                hashlib.sha256(source.read().encode()).digest(),
            ),
            source,
        )
        if first is not source:
            notice(f"counted the same rows once: {source.name} is {first.name} again.")
    return [source for source in sources if source in firsts.values()]


def _with_path(part: TablePart, from_path: Mapping[str, str]) -> TablePart:
    """With a column for the subject or the activity that the file's path gives."""
    roles = [role for role in ("subject", "activity") if role in from_path]
    width, declared = len(part.names), part.declared

    def cells(column: int) -> Cells:
        return (
            part.cells(column) if column < width else [from_path[roles[column - width]]] * part.size
        )

    return replace(
        part,
        names=[*part.names, *map(_FROM_PATH.format, roles)],
        cells=cells,
        declared=declared and (lambda column: declared(column) if column < width else "nominal"),
    )


def _beside(assembly: Assembly, sources: list[Source]) -> pd.DataFrame:
    """The subjects and times in the CSV that wekahar writes beside each ARFF file."""
    labels, found = assembly.target(assembly.roles.label or 0).text(), []
    for source, part in zip(sources, assembly.parts, strict=True):
        path, own, labels = sidecar(source.path), labels[: part.size], labels[part.size :]
        dialect, _ = sniff(file_source(path).read(), path.name, numbers=0)
        try:
            rows = csvs.read_csv(path, separator=dialect.separator).rename(columns=match_key)
            fits = list(map(match_key, rows["activity"])) == list(map(match_key, own))
            times = {name: numbers(rows[name].tolist()) for name in ("start", "end")}
            found.append(rows[["subject", "recording"]].assign(**times))
        except KeyError, ValueError:
            fits = False
        if not fits:
            raise DataError(
                f"{path.name} does not match the rows of {source.name}, so the subjects are "
                "unknown. Export both again, or move the CSV away."
            )
    return pd.concat(found, ignore_index=True)
