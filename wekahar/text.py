"""Users' text: matching it, ordering it, and keeping it text in files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from wekahar.errors import unknown

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_FORMULA = re.compile(rf"(?!{NUMBER}\Z)'*[=+\-@\t\r]")


def tidy(text: str) -> str:
    """A name as read from a cell, less stray spaces and a spreadsheet's artefacts."""
    text = " ".join(unicodedata.normalize("NFC", text.replace("\0", "")).split())
    return re.sub(r"^(\d+)[.,]0+$", r"\1", unguard(text))


def match_key(text: str) -> str:
    """Equal for two spellings of one name: `Walking ` and `walking`, `07` and `7`."""
    return re.sub(r"^0+(?=\d+$)", "", unicodedata.normalize("NFKC", tidy(text)).casefold())


def spellings(weights: Mapping[str, int]) -> dict[str, str]:
    """Map each name to the commonest of its spellings."""
    best: dict[str, str] = {}
    for name in sorted(weights, key=lambda name: (-weights[name], name)):
        best.setdefault(match_key(name), name)
    return {name: best[match_key(name)] for name in weights}


def pick(kind: str, wanted: str | Iterable[object], known: Sequence[str]) -> list[str]:
    """The known names that `wanted` (a list, text with commas, or both) asks for."""
    by_key = {match_key(name): name for name in known}
    names = [
        name
        for item in ([wanted] if isinstance(wanted, str) else map(str, wanted))
        for name in ([item] if match_key(item) in by_key else item.split(","))
    ]
    for name in names:
        if name not in known and match_key(name) not in by_key:
            raise unknown(kind, name, known)
    return [name if name in known else by_key[match_key(name)] for name in names]


def natural(text: str) -> tuple[list[tuple[str, int]], str]:
    """A sort key that puts p2 before p10."""
    parts = re.findall(r"(\D*)(\d{0,30})", text.casefold())
    return [(word, int(digits or -1)) for word, digits in parts], text


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with _2, _3 … added to those that repeat."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    result = []
    for name in names:
        fresh = name
        while fresh in taken:
            repeats[name] += 1
            fresh = f"{name}_{repeats[name] + 1}"
        taken.add(fresh)
        result.append(fresh)
    return result


def slug(text: str) -> str:
    """A safe part of a file name."""
    return re.sub(r"[\W_]+", "-", text.casefold())[:50].strip("-") or "x"


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def printable(text: str) -> str:
    """Text with control characters spelt out, for terminals and figures."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)
