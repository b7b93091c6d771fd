"""Subjects and activities from paths."""

import difflib
import re

from wekahar.errors import OptionError, unknown
from wekahar.io import devices
from wekahar.io.text.columns import words
from wekahar.sources import Source
from wekahar.text import tidy

ROLES = ("subject", "activity")


def _role(field: str) -> str | None:
    """The role of a name in braces: `{user}` is the subject, and `{trial}` has none."""
    for role in ROLES:
        if re.fullmatch(devices.ROLES[role], words(field)):
            return role
    if difflib.get_close_matches(field, ROLES, cutoff=0.8):
        raise unknown("name in --pattern", field, ROLES)
    return None


class Pattern:
    """Matches the end of a path: `{activity}_{trial}/{subject}.csv`."""

    def __init__(self, pattern: str) -> None:
        self.text = pattern
        pieces = re.findall(r"\{\w*\}|.", pattern.replace("\\", "/").removeprefix("./"))
        parts, seen = [], set()
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=False):
            role = _role(piece[1:-1]) if len(piece) > 1 else None
            if role in seen:
                parts.append(f"(?P={role})")
            elif role:
                # Where a name could split two ways, the activity takes the spare words, and
                # with nothing between two fields, the first ends where letters meet digits.
                body = "[^/]+" if role == "activity" else "[^/]+?"
                body = r"[^/\d]+(?=\d)|[^/]*?\d(?!\d)" if len(following) > 1 else body
                parts.append(f"(?P<{role}>{body})")
                seen.add(role)
            else:
                parts.append("[^/]*?" if len(piece) > 1 or piece == "*" else re.escape(piece))
        if not seen:
            raise OptionError(f"--pattern '{pattern}' needs {{subject}} or {{activity}} in it.")
        self._regex = re.compile("(?:^|/)" + "".join(parts) + "$", re.IGNORECASE)

    def match(self, source: Source) -> dict[str, str] | None:
        name, whole = source.name, source.path.absolute().as_posix()
        names = [re.sub(r"(?i)\.zip/", "/", name), name, *[whole] * whole.endswith(name)]
        logged = re.search(rf"(?i)(^|\.zip/)({devices.LOGGER_FILES})\.csv$", name)
        if source.packed:  # A logger's own zip holds one recording, and its name is the zip's.
            inner = name.rpartition(".zip/")[0]
            own = whole if whole.endswith(f"{inner}.zip") or not inner else f"{inner}.zip"
            names.insert(0 if logged and not self.text.endswith(".csv") else len(names), own)
        for each in names:
            unpacked = re.sub(r"(?i)\.gz$", "", each)
            for form in (re.sub(r"(?i)\.(csv|tsv|txt|dat|tab|zip)$", "", unpacked), unpacked, each):
                if found := self._regex.search(form):
                    return {role: tidy(text) for role, text in found.groupdict().items()}
        return None
