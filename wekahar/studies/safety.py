"""An experiment file is only data: it runs no code, opens no connection and names no output."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from wekahar.bridge import trust
from wekahar.errors import OptionError
from wekahar.features import sets
from wekahar.studies.keys import OPTIONS, Settings, dashed

_OWN = ("default", "FirstNetwork", "RevisedNetwork", "ConvNetwork")


def check_keys(content: Mapping[str, Any], file: str) -> None:
    for key, option in OPTIONS.items():
        if not option.in_files and {key, dashed(key)} & content.keys():
            raise OptionError(
                f"{file} sets {dashed(key)}, which a file may not. Remove it, and pass "
                f"{option.flag} yourself if you want it."
            )


def check_paths(key: str, value: Any) -> None:
    """On Windows, merely looking for a path such as //host/share connects to that host."""
    if isinstance(value, list | tuple):
        for each in value:
            check_paths(key, each)
    elif re.match(r"[/\\]([/\\]|\?\?)", value):
        raise OptionError(
            f"{dashed(key)} is {value}, which is on another machine. If you trust the experiment "
            "file, pass --trust."
        )


def check_cells(cells: Sequence[Settings], given: Settings, file: str) -> None:
    """Check the schemes and features that the file chose. Those `given` are the user's own."""

    def chosen(key: str) -> list[Any]:
        values = dict.fromkeys(cell.get(key) for cell in cells if key not in given)
        return [value for value in values if value is not None]

    if any(map(sets.is_code, chosen("features"))):
        raise trust.Untrusted(f"in {file}, features names Python code.")
    for classifier in chosen("classifier"):
        trust.check_classifier(classifier, own=_OWN)
    for selector in chosen("select"):
        trust.check_selector(selector)


def needs_trust(cells: Sequence[Settings]) -> bool:
    try:
        check_cells(cells, {}, "")
    except trust.Untrusted:
        return True
    return False
