"""An experiment file is only data: it runs no code, opens no connection and names no output."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from wekahar.errors import OptionError
from wekahar.features import sets
from wekahar.studies.keys import OPTIONS, Settings, dashed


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


def check_cells(cells: Iterable[Settings], given: Settings, file: str) -> None:
    """Check the features that the file chose. Those `given` are the user's own."""
    for features in {cell.get("features") for cell in cells if "features" not in given}:
        if features and sets.is_code(features):
            raise OptionError(f"{file} names Python code. If you trust it, pass --trust.")


def needs_trust(cells: Iterable[Settings]) -> bool:
    try:
        check_cells(cells, {}, "")
    except OptionError:
        return True
    return False
