"""An experiment file is only data: it runs no code, opens no connection and names no output."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from wekahar.bridge import options, schemes, trust
from wekahar.datasets.download import needs_download
from wekahar.errors import OptionError
from wekahar.features import sets
from wekahar.studies.keys import OPTIONS, Settings, dashed, listed
lazy from wekahar.evaluation import tuning
lazy from wekahar.learning.learners import OWN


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
        trust.check_classifier(classifier, own=() if _is_weka(classifier) else _own_learners())
    for selector in chosen("select"):
        trust.check_selector(selector)
    if not {"classifier", "tune"} <= given.keys():
        for classifier, tune in {(cell.get("classifier", ""), cell.get("tune")) for cell in cells}:
            if tune and _is_weka(classifier):
                _check_tuned(classifier, listed(tune))


def _is_weka(classifier: str) -> bool:
    return bool(schemes.classifier_name(classifier.strip().partition(" ")[0]))


def _own_learners() -> Sequence[str]:
    return OWN


def _check_tuned(classifier: str, tune: list[str]) -> None:
    """A value to try may be a scheme. Check each text that tuning would hand to Weka."""
    texts = [classifier]
    for name, values in tuning.parse(tune).items():
        if len(texts) * len(values) > tuning.MOST_CANDIDATES:
            raise OptionError(f"tune gives over {tuning.MOST_CANDIDATES} combinations, the limit.")
        texts = [options.with_option(text, name, value) for text in texts for value in values]
        for text in texts:
            trust.check_classifier(text)


def check_data(data: str, file: str) -> None:
    if needs_download(data):
        raise OptionError(
            f"{file} names the data set {data}, and a file may not start a download. "
            f"Pass --data {data}."
        )
