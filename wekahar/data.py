"""DATA of any kind, by path or by name: recordings, or a table of ready features."""

from pathlib import Path
from typing import Unpack

from wekahar.datasets import download, simulator, uci
from wekahar.datasets.public import DATASETS, read_dataset, recognise
from wekahar.errors import DataError, OptionError, listing, unknown
from wekahar.features.table import FeatureTable
from wekahar.io import tables
from wekahar.io import units as unit_names
from wekahar.io.diaries import read_intervals
from wekahar.io.folder import read_sources
from wekahar.io.pattern import Pattern
from wekahar.io.text.columns import parse_option
from wekahar.io.text.layout import NotARecording
from wekahar.io.text.records import Options
from wekahar.options import Names, PathLike, Source, public, settled
from wekahar.signals.clock import TO_SECONDS
from wekahar.signals.recordings import Origin, Recordings
from wekahar.sources import find

Data = Recordings | FeatureTable


@public
def read(data: PathLike | Data, **options: Unpack[Source]) -> Data:
    """Read a file, a folder, an archive or a data set by name.

    Raw signals give Recordings. ARFF, a CSV of features and UCI HAR give a FeatureTable.
    """
    given = settled(Source, options)
    time_unit, date_order, source_rate = (
        given["time_unit"],
        given["date_order"],
        given["source_rate"],
    )
    label, subject, intervals = given["label"], given["subject"], given["intervals"]
    if time_unit not in (None, *TO_SECONDS):
        raise unknown("time unit", time_unit, TO_SECONDS)
    if date_order not in (None, "dmy", "mdy"):
        raise unknown("date order", date_order, ["dmy", "mdy"])
    if source_rate is not None and not 0 < source_rate < 1e6:
        raise OptionError(f"--source-rate is {source_rate:g}. Give a rate in Hz, such as 50.")
    named = parse_option(given["columns"])
    named |= {role: name for role, name in (("activity", label), ("subject", subject)) if name}
    if isinstance(data, Recordings | FeatureTable):
        found = data
    elif data in simulator.SIZES:
        found = simulator.simulate(str(data))
    else:
        labels = Path(intervals) if intervals else None
        timed = read_intervals(labels, date_order) if labels else None
        how = Options(
            named, unit_names.parse(given["units"]), time_unit, source_rate, date_order, timed
        )
        found = _read_path(_locate(data), how, given["pattern"], given["ignore"], labels)
    return found.only(activities=given["only_activities"], subjects=given["only_subjects"])


def _locate(data: PathLike) -> Path:
    """A path on disk comes before a public data set of the same name."""
    path = Path(data).expanduser()
    if str(data) and path.exists():
        return path
    if data in DATASETS:
        return download.fetch(DATASETS[str(data)])
    names = listing([*simulator.SIZES, *DATASETS])
    raise DataError(f"there is no file or folder '{data}'. Give a path, or one of: {names}.")


def _read_path(
    path: Path, options: Options, pattern: str | None, ignore: Names, labels: Path | None
) -> Data:
    with find(path) as everything:
        sources = [each for each in everything if not (labels and each.path.samefile(labels))]
        dataset = recognise(sources)
        if dataset and not (pattern or options.columns or labels):
            if dataset.name == "uci-har":
                return uci.read_uci(dataset, sources)
            return read_dataset(dataset, sources)
        paths = (path, labels) if labels else (path,)
        origin = Origin(path.absolute().name, paths=paths)
        arff = [source for source in sources if source.suffix == ".arff"]
        if len(sources) == len(arff) == 1:
            return tables.read_arff(arff[0], origin, options.columns, ignore)
        if len(sources) == 1 and sources[0].suffix in (".xls", ".xlsx", ".ods"):
            raise DataError(f"{path} is a spreadsheet. Save it as CSV with UTF-8 encoding.")
        try:
            return read_sources(sources, origin, options, Pattern(pattern) if pattern else None)
        except NotARecording:
            if len(sources) > 1 and arff:
                raise DataError(f"{path} holds ARFF. Name one file, like {arff[0].path}") from None
            table = len(sources) == 1 and tables.read_csv(
                sources[0], origin, options.columns, ignore
            )
            if not table:
                raise
            return table
