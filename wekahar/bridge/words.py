"""Weka's option strings as lists of words, by Weka's own rules and with no JVM."""

import re
from collections.abc import Iterable
from itertools import pairwise

from wekahar.errors import OptionError

_SPACE = "\t-\r\x1c-\x20\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000"  # as Java has it
_WORD = re.compile(rf'"((?:[^"\\]|\\.)*)"|([^{_SPACE}]+)', re.DOTALL)
_ESCAPES = {
    "\\": "\\",
    "'": "'",
    "t": "\t",
    "n": "\n",
    "r": "\r",
    '"': '"',
    "%": "%",
    "u001E": "\x1e",
}
_ESCAPE = re.compile(rf"\\({'|'.join(map(re.escape, _ESCAPES))})")


def split(text: str) -> list[str]:
    """The words of an option string. Double quotes make several words into one."""
    words = []
    for quoted, plain in _WORD.findall(text):
        if plain.startswith('"'):
            raise OptionError(f"a quotation mark is not closed in '{text[:200]}'.")
        words.append(plain or _ESCAPE.sub(lambda found: _ESCAPES[found[1]], quoted))
    return words


def join(words: Iterable[str]) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if word and not re.search(f'["{_SPACE}]', word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def values(words: list[str], flag: str) -> list[str]:
    """The word after each use of a flag."""
    return [value for word, value in pairwise(words) if word == flag]


def divide(words: list[str], mark: str = "--") -> tuple[list[str], list[str]]:
    """The words before the first `mark`, and those after it."""
    at = words.index(mark) if mark in words else len(words)
    return words[:at], words[at + 1 :]
