"""What was read, repaired and skipped."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
from rich.console import Console
from rich.text import Text

from wekahar.data import Data, read
from wekahar.errors import listing
from wekahar.features.table import FeatureTable
from wekahar.files import staged_file
from wekahar.header import Ints
from wekahar.keywords import public
from wekahar.options import Cutting, PathLike, Sourcing
from wekahar.report import page, quality
from wekahar.report.table import Table, as_text, duration
from wekahar.signals.notes import Note
from wekahar.signals.recordings import SIMULATED, Recordings
from wekahar.signals.survey import Survey, survey
from wekahar.text import printable
lazy from wekahar.report.signals import images

MOST_RANGES = 12


def ranges(lines: Ints) -> list[str]:
    """Line numbers, with runs joined: 3, 7-9."""
    if not len(lines):
        return []
    lines = np.unique(lines)
    breaks = np.flatnonzero(np.diff(lines) > 1)
    pairs = zip(lines[np.r_[0, breaks + 1]], lines[np.r_[breaks, -1]], strict=True)
    return [str(first) if first == last else f"{first}-{last}" for first, last in pairs]


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def _places(note: Note) -> str:
    listed = listing(ranges(note.lines), MOST_RANGES)
    return listed if note.place == "line" or not listed else f"{note.place} {listed}"


@dataclass(repr=False)
class Inspection:
    """Print it, or call `to_dict` or `to_html`. Totals are those of the first accelerometer."""

    data: Data

    @cached_property
    def _surveys(self) -> list[Survey]:
        if isinstance(self.data, FeatureTable):
            return []
        return [survey(self.data, sensor) for sensor in self.data.sensors]

    @cached_property
    def _segments(self) -> pd.DataFrame:
        assert isinstance(self.data, Recordings)
        rows = [
            (s.subject, s.activity, s.samples, s.duration + np.nan_to_num(1 / s.rate), s.rate)
            for s in self.data.segments
        ]
        return pd.DataFrame(rows, columns=["subject", "activity", "samples", "seconds", "rate"])

    def to_dict(self) -> dict[str, Any]:
        """What `inspect --json` prints. `mean` is in m/s², and `quality` in seconds."""
        data, origin = self.data, self.data.origin
        common = {"data": origin.name, "simulated": SIMULATED if origin.simulated else False}
        if isinstance(data, FeatureTable):
            return common | {
                "windows": len(data),
                "features": len(data.features),
                "subjects": data.subject_names,
                "activities": list(data.labels),
                "missing_values": int(np.isnan(data.X).sum()),
            }
        by_sensor = {each.sensor.name: quality.about(each) for each in self._surveys}
        first = next(iter(by_sensor.values()))
        counts: Counter[str] = Counter()
        for note in data.notes:
            counts[note.action] += note.count
        return common | {
            "samples": data.samples,
            "labelled_samples": sum(segment.samples for segment in data.labelled),
            "subjects": data.subjects,
            "activities": data.activities,
            "rate_hz": data.rate,
            "segments": len(data.labelled or data.segments),
            "seconds": round(float(self._segments["seconds"].sum()), 2),
            "skipped": counts["skipped"],
            "repaired": counts["repaired"],
            "gravity": origin.gravity,
            "mean": first["mean"],
            "sensors": list(by_sensor),
            "quality": quality.seconds(self._surveys),
            "by_sensor": by_sensor,
            "files": [vars(file) for file in data.files],
            "notes": [vars(note) | {"lines": ranges(note.lines)} for note in data.notes],
        }

    def _facts(self) -> list[str]:
        found = self.to_dict()
        facts = [
            f"{_counted(len(found[key]), one, key)}: {listing(found[key])}"
            if found[key]
            else f"No {key} named."
            for one, key in (("subject", "subjects"), ("activity", "activities"))
        ]
        if "windows" in found:
            size = (
                "{windows:,} rows of {features:,} features, with {missing_values:,} values missing"
            )
            return [size.format(**found), *facts]
        segments = _counted(found["segments"], "segment", "segments")
        return [
            f"{found['samples']:,} samples in {segments}, "
            f"lasting {duration(found['seconds'])}; {found['labelled_samples']:,} are labelled",
            *facts,
            f"Working rate: {found['rate_hz']:g} Hz",
            f"Mean of x, y, z: {quality.mean(self._surveys[0])}",
            f"Records skipped: {found['skipped']:,}; repaired: {found['repaired']:,}",
            quality.verdict(self._surveys),
        ]

    def _shares(self, key: str, order: list[str]) -> Table:
        other, rows = "subject" if key == "activity" else "activity", []
        groups = dict(list(self._segments.groupby(key)))
        for name in [each for each in (*order, "") if each in groups]:
            own = groups[name]
            rates = own["rate"][own["samples"] >= min(own["samples"].max(), 20)]
            spread = "–".join(dict.fromkeys(f"{rate:.3g}" for rate in (rates.min(), rates.max())))
            counts = [len(set(own[other]) - {""}), len(own), own["samples"].sum()]
            rows.append(
                [
                    name or "(none)",
                    *map("{:,}".format, counts),
                    duration(own["seconds"].sum()),
                    spread,
                ]
            )
        others = "Subjects" if key == "activity" else "Activities"
        header = [key.capitalize(), others, "Segments", "Samples", "Duration", "Rate (Hz)"]
        return Table(key, f"By {key}", header, rows)

    def tables(self) -> list[Table]:
        data = self.data
        if isinstance(data, FeatureTable):
            counts = np.bincount(data.y, minlength=len(data.labels))
            rows = [[label, f"{count:,}"] for label, count in zip(data.labels, counts, strict=True)]
            return [Table("activity", "By activity", ["Activity", "Rows"], rows)]
        kinds = Counter(
            (f.device, f.sensors, f.columns, f"{f.units}, from {f.units_from}") for f in data.files
        )
        layouts = [[*kind, str(count)] for kind, count in kinds.items()]
        notes = [
            [
                n.file,
                f"{n.action}: {n.reason}",
                _places(n),
                f"{n.count:,}",
            ]
            for n in data.notes
        ]
        cut = any(len(ranges(note.lines)) > MOST_RANGES for note in data.notes)
        tables = [
            Table(
                "files",
                "Files",
                ["Layout", "Sensors", "First x, y, z", "Units", "Files"],
                layouts,
                4,
            ),
            *quality.tables(self._surveys),
            self._shares("activity", data.activities),
            self._shares("subject", data.subjects),
            Table(
                "notes",
                "Gaps, repairs and skips",
                ["File", "What", "Lines", "Count"],
                notes,
                3,
                "--json lists more lines." if cut else "",
            ),
        ]
        return [table for table in tables if table.rows and table.rows[0][0] != "(none)"]

    @property
    def _warning(self) -> str:
        return SIMULATED if self.data.origin.simulated else ""

    def show(self, console: Console) -> None:
        origin = self.data.origin
        console.print(Text(printable(origin.name), "bold"))
        for line in filter(None, [*self._facts(), origin.citation, self._warning]):
            console.print(Text(printable(line)))
        for table in self.tables():
            table.show(console)

    def __repr__(self) -> str:
        return as_text(self.show)

    def _page(self, images: list[tuple[str, str]], whole: bool) -> str:
        origin = self.data.origin
        sections = [page.Section("Pictures", images=images), page.Section("Counts", self.tables())]
        return page.render(
            origin.name,
            sections,
            warning=self._warning,
            lead=origin.citation,
            answers=self._facts(),
            whole=whole,
        )

    def _repr_html_(self) -> str:
        return self._page([], whole=False)

    @public
    def to_html(self, path: PathLike, **options: Unpack[Cutting]) -> None:
        """Draw every sensor's signal and faults, and each activity's windows, on one page."""
        with staged_file(path, self.data.origin.paths) as scratch:
            drawn = images(self.data, self._surveys, options)
            scratch.write_text(self._page(drawn, whole=True), "utf-8")


@public
def inspect(data: Any, **options: Unpack[Sourcing]) -> Inspection:
    """Describe anything that `read` takes: its sensors, its faults, and what was skipped.

    In `to_dict()`, `mean` is the first accelerometer's x, y and z in m/s², and `quality` gives
    the seconds of each kind of fault.

    >>> import wekahar
    >>> found = wekahar.inspect("demo").to_dict()
    >>> found["sensors"][0], found["quality"]["stuck"]
    ('acc', 0.0)
    """
    return Inspection(read(data, **options))
