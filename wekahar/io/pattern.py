"""Subjects, activities, positions and sensors from paths."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from wekahar.errors import DataError, OptionError, listing, notice
from wekahar.io import devices, loggers
from wekahar.io.template import Field, PathRoles, Template
from wekahar.sources import Source, unzipped
from wekahar.text import match_key, natural, tidy

_SUFFIX = r"(?i)\.[a-z][a-z0-9]{1,6}$"
_TAKES = f"{devices.TRIAL}|{devices.REPEATS}"
STRAY = "it lies in too few folders for --pattern"
_REMEDIES = ("word", "2words", "digits", "letters", "shortest", "longest")


@dataclass(frozen=True)
class _Match:
    """The form of a file's path that fits, and every way in which it splits."""

    name: str
    path: str
    splits: list[PathRoles]
    within: str  # the part of the path that is in the data that was given
    export: bool  # whether the path is that of the file's export


class Pattern:
    """Matches the end of a path: `{activity}_{trial}/{subject}.csv`."""

    def __init__(self, pattern: str) -> None:
        self.text = pattern
        self._template = Template.parse(pattern)
        self.roles = self._template.roles
        if not self.roles:
            raise OptionError(
                f"--pattern '{pattern}' needs {{subject}}, {{activity}}, {{position}}, "
                "{sensor} or {site} in it."
            )

    def names_suffix(self, source: Source) -> bool:
        """Whether the pattern spells out this file's suffix."""
        return bool(source.suffix) and unzipped(self.text).lower().endswith(source.suffix)

    def assign(self, sources: Iterable[Source]) -> dict[str, dict[str, str]]:
        """What each matching file's path says, by the file's name.

        Beside the pattern's roles, `recording` is equal for files whose paths differ only in their
        sensor and position, and `folders` are those above the subject that no field explains.
        `above` is there if it took a subject or an activity from outside the data: see `strays`.
        """
        files = list(sources)
        exports = loggers.exports(files)
        matches = [match for each in files if (match := self._match(each, exports.get(each.name)))]
        return {
            match.name: {role: tidy(text) for role, text in split.items()}
            | {"recording": self._recording(match, split), "folders": self._unexplained(match)}
            | ({"above": "yes"} if self._names_from_above(match) else {})
            for match, split in zip(matches, self._choose(matches), strict=True)
        }

    def _match(self, source: Source, export: loggers.Export | None) -> _Match | None:
        for path, within, of_export in self._paths(source, export):
            for form in _export_forms(path) if of_export else _file_forms(path):
                if splits := self._template.splits(form):
                    match = _Match(source.name, form, splits, within, of_export)
                    if export and not of_export:
                        self._refuse_both_ways(match, export)
                    return match
        return None

    def _refuse_both_ways(self, inside: _Match, export: loggers.Export) -> None:
        """`{subject}/*.csv` fits `ann/monday.zip` as one file, and also fits the files in it."""
        folders, _, last = self.text.rpartition("/")
        if not export.folder.lower().endswith(".zip") or last.lower() != "*.csv":
            return
        whole = self._template.splits(f"{export.folder[:-4]}.csv")
        if whole and whole[0] != inside.splits[0] and ".zip" not in folders.lower():
            raise DataError(
                f"--pattern can read {export.folder} as {_shown(whole[0])} or as "
                f"{_shown(inside.splits[0])}. Write '{folders}/*' for the first, or "
                f"'{folders}.zip/{last}' for the second."
            )

    def _paths(self, source: Source, export: loggers.Export | None) -> list[tuple[str, str, bool]]:
        """The paths that may stand for a file, best first, each with `within` and `export`."""
        own = [(path, source.name, False) for path in (source.name, source.location)]
        if source.packed:  # A pattern may name the archive, whatever is in it.
            inner, found, member = source.name.rpartition(".zip/")
            if found:
                own.append((source.location.removesuffix(f"/{member}"), f"{inner}.zip", False))
            else:
                own.append((source.path.absolute().as_posix(), "", False))
        if not export:
            return own
        shared = [(path, export.folder, True) for path in (export.folder, export.location)]
        last = self._template.folders()[-1]
        if _has(last, "sensor"):
            return own
        if any(field.role for field in last):  # An app's name for a file tells only its sensor.
            return shared
        counted = any(re.fullmatch(_TAKES, field.name.lower()) for field in last)
        if counted or (export.name.lower().endswith(".zip") and not self.text.endswith(".csv")):
            return [shared[0], own[0], shared[1], *own[1:]]
        return [own[0], shared[0], *own[1:], shared[1]]

    def _names_from_above(self, match: _Match) -> bool:
        """Whether a subject or an activity is the name of the data itself, or of a folder above."""
        folders = self._template.folders()
        above = folders[: -len(match.within.split("/"))] if match.within else folders
        return any(_has(fields, role) for fields in above for role in ("subject", "activity"))

    def _recording(self, match: _Match, split: PathRoles) -> str:
        path = f"{match.path}/export" if match.export else match.path  # unlike a file's beside it
        for role in ("position", "sensor"):
            if role in split:  # Its name may stand in a folder's name too.
                word = rf"(?i)(?<![^\W\d_]){re.escape(split[role])}(?![^\W\d_])"
                blanked = re.sub(word, "*", path)
                path = blanked if blanked != path else path.replace(split[role], "*")
        return path

    def _choose(self, matches: list[_Match]) -> list[PathRoles]:
        """One split of each path. The subject is never left to chance."""
        plain = [match.splits[0] for match in matches if len(match.splits) == 1]
        known = {role: {match_key(split[role]) for split in plain} for role in self.roles}
        chosen = [_backed(match, known) for match in matches]
        for match, split in zip(matches, chosen, strict=True):
            if split is None and len(matches) > 1:
                raise self._refusal(match, matches)
        splits = [split or match.splits[0] for match, split in zip(matches, chosen, strict=True)]
        for match, split in zip(matches, splits, strict=True):
            if others := [other for other in match.splits if other != split]:
                notice(
                    f"--pattern splits {match.name} in several ways. Took {_shown(split)}, not "
                    f"{_shown(others[0])}. A field such as {{activity:word}} takes one word only."
                )
                break
        return splits

    def _refusal(self, doubtful: _Match, matches: list[_Match]) -> DataError:
        first = doubtful.splits[0]
        second = next(split for split in doubtful.splits if split["subject"] != first["subject"])
        remedy, subjects = self._remedy(matches)
        return DataError(
            f"--pattern can split {doubtful.name} as {_shown(first)} or as "
            f"{_shown(second)}, which changes who is who. Say what a field holds: "
            f"--pattern '{remedy}' gives the subjects {listing(subjects, 6)}."
        )

    def _remedy(self, matches: list[_Match]) -> tuple[str, list[str]]:
        """A pattern that gives each file one subject, with the subjects that it finds."""
        working = []
        for shape in _REMEDIES:
            for shapes in ({}, {"activity": "word"}):
                template = self._template.shaped({"subject": shape, **shapes})
                found = [template.splits(match.path) for match in matches]
                if all(len({split["subject"] for split in splits}) == 1 for splits in found):
                    subjects = sorted({tidy(splits[0]["subject"]) for splits in found}, key=natural)
                    rank = (len(subjects) == 1, any(len(splits) > 1 for splits in found))
                    working.append((rank, str(template), subjects))
            if working and not min(working)[0][0]:
                break
        return min(working, key=lambda each: each[0])[1:]

    def _unexplained(self, match: _Match) -> str:
        folders, parts = self._template.folders(), match.within.split("/")
        named = (depth for depth, fields in enumerate(folders) if _has(fields, "subject"))
        own, above = next(named, len(folders) - 1), len(parts) - len(folders)
        return "/".join(
            part
            for depth, part in enumerate(parts[: max(above + own, 0)], -above)
            if depth < 0 or not any(field.name for field in folders[depth])
        )


def strays(names: Collection[str], from_path: Mapping[str, Mapping[str, str]]) -> list[str]:
    """Of the files that hold data, those that would make a subject of the study's own name.

    They are strays only beside others. One person's folder may be given alone.
    """
    above = [name for name in names if "above" in from_path.get(name, {})]
    if len(above) == len(names):
        return []
    if len(above) > len(names) / 2:
        deeper = [name for name in names if name not in above]
        raise DataError(
            f"--pattern fits {listing(above, 3)} only with the name of the folder that was given, "
            f"but {listing(deeper, 3)} without it. Move those that are no part of the study."
        )
    return above


def _file_forms(path: str) -> Iterator[str]:
    """The ways to write a file's path: with or without its archive's suffix and its own."""
    for each in (re.sub(r"(?i)\.zip/", "/", path), path):
        unpacked = unzipped(each)
        yield from (re.sub(_SUFFIX, "", unpacked), unpacked, each)


def _export_forms(path: str) -> Iterator[str]:
    """An export's zip or folder also stands for a CSV of that name."""
    for each in (re.sub(r"(?i)\.zip/", "/", path), path) if path else ():
        bare = re.sub(r"(?i)\.zip$", "", each)
        yield from (bare, each, f"{bare}.csv")


def _has(fields: list[Field], role: str) -> bool:
    return any(field.role == role for field in fields)


def _shown(split: PathRoles) -> str:
    return " and ".join(f"{role} '{text}'" for role, text in split.items())


def _backed(match: _Match, known: dict[str, set[str]]) -> PathRoles | None:
    """The split to take, if its subject is certain.

    Where subjects differ, `known` is the evidence: the names in paths that split one way only.
    """
    splits, roles = match.splits, known.keys() & {"subject", "activity"}
    if len(_subjects(splits)) > 1:
        splits = [s for s in splits if any(match_key(s[role]) in known[role] for role in roles)]
    return splits[0] if len(_subjects(splits)) == 1 else None


def _subjects(splits: list[PathRoles]) -> set[str]:
    return {split.get("subject", "") for split in splits}
