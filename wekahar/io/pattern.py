"""Subjects, activities, positions and sensors from paths."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from wekahar.errors import DataError, OptionError, listing, notice
from wekahar.io import devices
from wekahar.io.template import Field, Split, Template
from wekahar.sources import Source
from wekahar.text import match_key, natural, tidy

_SUFFIX = r"(?i)\.[a-z][a-z0-9]{1,6}$"
_REMEDIES = ("word", "2words", "digits", "letters", "shortest", "longest")


@dataclass(frozen=True)
class _Match:
    """The form of a file's path that fits, and every way in which it splits."""

    name: str
    path: str
    splits: list[Split]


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
        return bool(source.suffix) and self.text.lower().removesuffix(".gz").endswith(source.suffix)

    def assign(self, sources: Iterable[Source]) -> dict[str, dict[str, str]]:
        """What each matching file's path says, by the file's name.

        Beside the pattern's roles, `recording` is equal for files whose paths differ only in their
        sensor and position, and `folders` are those above the subject that no field explains.
        """
        matches = [match for source in sources if (match := self._match(source))]
        return {
            match.name: {role: tidy(text) for role, text in split.items()}
            | {"recording": self._recording(match, split), "folders": self._unexplained(match)}
            for match, split in zip(matches, self._choose(matches), strict=True)
        }

    def _forms(self, source: Source) -> Iterator[str]:
        """The ways to write a file's path: with or without its archive and its suffixes."""
        name, whole = source.name, source.path.absolute().as_posix()
        paths = [re.sub(r"(?i)\.zip/", "/", name), name]
        if whole.endswith(name):
            paths.append(whole)
        if source.packed:
            inner = name.rpartition(".zip/")[0]
            own = whole if whole.endswith(f"{inner}.zip") or not inner else f"{inner}.zip"
            # A logger's own zip holds one recording, and its name is the zip's.
            logged = re.search(rf"(?i)(^|\.zip/)({devices.LOGGER_FILES})\.csv$", name)
            paths.insert(0 if logged and not self.text.endswith(".csv") else len(paths), own)
        for path in paths:
            unpacked = re.sub(r"(?i)\.gz$", "", path)
            yield from (re.sub(_SUFFIX, "", unpacked), unpacked, path)

    def _match(self, source: Source) -> _Match | None:
        for path in self._forms(source):
            if splits := self._template.splits(path):
                return _Match(source.name, path, splits)
        return None

    def _recording(self, match: _Match, split: Split) -> str:
        path = match.path
        for role in ("position", "sensor"):
            if role in split:  # Its name may stand in a folder's name too.
                word = rf"(?i)(?<![^\W\d_]){re.escape(split[role])}(?![^\W\d_])"
                blanked = re.sub(word, "*", path)
                path = blanked if blanked != path else path.replace(split[role], "*")
        return path

    def _choose(self, matches: list[_Match]) -> list[Split]:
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
        folders, parts = self._template.folders(), match.name.split("/")
        named = (depth for depth, fields in enumerate(folders) if _has(fields, "subject"))
        own, above = next(named, len(folders) - 1), len(parts) - len(folders)
        return "/".join(
            part
            for depth, part in enumerate(parts[: max(above + own, 0)], -above)
            if depth < 0 or not any(field.name for field in folders[depth])
        )


def _has(fields: list[Field], role: str) -> bool:
    return any(field.role == role for field in fields)


def _shown(split: Split) -> str:
    return " and ".join(f"{role} '{text}'" for role, text in split.items())


def _backed(match: _Match, known: dict[str, set[str]]) -> Split | None:
    """The split to take, if its subject is certain.

    Where subjects differ, `known` is the evidence: the names in paths that split one way only.
    """
    splits, roles = match.splits, known.keys() & {"subject", "activity"}
    if len(_subjects(splits)) > 1:
        splits = [s for s in splits if any(match_key(s[role]) in known[role] for role in roles)]
    return splits[0] if len(_subjects(splits)) == 1 else None


def _subjects(splits: list[Split]) -> set[str]:
    return {split.get("subject", "") for split in splits}
