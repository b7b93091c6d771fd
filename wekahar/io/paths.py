"""What a file's path, and the files beside it, say about its sensor."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from wekahar.io import devices, loggers
from wekahar.io.text.columns import kind_in, words
from wekahar.sources import Source, file_source, unzipped

_METADATA = "Metadata.csv"


@dataclass(frozen=True)
class Named:
    """`take` is equal for files whose paths differ only in their sensor and its position."""

    take: str = ""
    kind: str | None = None
    position: str = ""
    loose: bool = False  # whether the position is only a word in the path
    signs: str | None = None  # if a file beside it tells
    unused: str | None = None  # the reason to pass it over
    export: loggers.Export | None = None  # that it is part of
    recording: str = ""  # its recording's name, if not its own


def spaced(text: str) -> str:
    return re.sub(r"(?<=[a-z])(?=\d)|(?<=\d)(?=[a-z])", " ", words(text))


def _place(source: Source) -> tuple[str, str]:
    path = PurePosixPath(unzipped(source.name))
    return str(path.parent), spaced(path.stem)


class Paths:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._alone = len(sources) == 1
        on_its_own = self._alone and not sources[0].packed
        self._exports = {} if on_its_own else loggers.exports(sources)
        self._folders: dict[str, dict[str, Source]] = defaultdict(dict)
        for source in sources:
            folder, stem = _place(source)
            self._folders[folder][stem.replace(" ", "")] = source
        self._with_acc = {f for f, stems in self._folders.items() if any("acc" in s for s in stems)}

    def named(self, source: Source, from_path: Mapping[str, str]) -> Named:
        folder, stem = _place(source)
        path = spaced(source.name)
        for role in ("subject", "activity"):
            if name := spaced(from_path.get(role, "")):
                path = re.sub(rf"\b{re.escape(name)}\b", "/", path)
        worn = re.findall(rf"\b{devices.BODY}\b", path.replace("wrist motion", "watch"))
        position = words(from_path.get("position", "")) or "".join(worn[-1:])
        take = spaced(from_path.get("recording", source.name))
        take = re.sub(rf"\b({devices.SENSOR_WORDS}|{devices.BODY})\b", "", take)
        kind, unused = self._kind(folder, stem, from_path.get("sensor"))
        export = self._exports.get(source.name)
        return Named(
            " ".join(take.split()),
            kind,
            position.replace(" ", "_"),
            "position" not in from_path,
            self._signs(source, folder),
            unused,
            export,
            export.recording(source) if export else "",
        )

    def is_spare(self, source: Source) -> bool:
        """Whether an app added this file to its export, and no sensor needs it."""
        side = source.name in self._exports and loggers.is_side_file(source)
        return side and self._kind(*_place(source), None)[0] != "gravity"

    def _kind(self, folder: str, stem: str, written: str | None) -> tuple[str | None, str | None]:
        other = None, "its name is another sensor's"
        if written is not None:
            kind = kind_in(words(written))
            return (kind, None) if kind and "uncal" not in written.casefold() else other
        if "totalacceleration" in self._folders[folder]:  # Sensor Logger on Android
            if stem == "accelerometer":
                return "linear", None
            if stem == "gravity":
                return None, "the file beside it has acceleration with gravity"
        doubtful = devices.DOUBTFUL_FILE_KINDS if folder in self._with_acc else {}
        for names, kind in [*reversed(devices.FILE_KINDS.items()), *doubtful.items()]:
            rest = re.sub(rf"\b({names})\b", "", stem)
            if rest != stem and "acc" not in rest:
                if self._alone:
                    return (kind if rest.strip() in ("", "watch") else None), None
                return (kind, None) if kind else other
        return None, None

    def _signs(self, source: Source, folder: str) -> str | None:
        """Whose signs Sensor Logger used, from the Metadata.csv that it saves."""
        beside = self._folders[folder]
        if "metadata" in beside and beside["metadata"].suffix == ".csv":
            metadata = beside["metadata"]
        elif (
            self._alone
            and not source.packed
            and (own := source.path.with_name(_METADATA)).is_file()
        ):
            metadata = file_source(own)
        else:
            return "Android" if "totalacceleration" in beside else None
        for row in loggers.records(metadata)[:1]:
            if platform := row.get("platform", "").lower():
                apple = platform == "ios" and row.get("standardisation", "").lower() != "true"
                return "Apple" if apple else "Android"
        return None
