"""Checking a scheme's text from a received file, before Weka sees it: setting an option can act."""

import difflib
import re
from collections.abc import Collection

from wekahar.bridge import admitted, packages, schemes, selectors
from wekahar.bridge.words import divide, split, values
from wekahar.errors import OptionError

DEPTH = 12
_NUMBERS = re.compile(r"\[[-+0-9.eE; ]+\]")


class Untrusted(OptionError):
    """A received file asks for something that only --trust allows."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} Outside the safe list, a file could run code or change your files. "
            "If you trust its author, pass --trust."
        )


def not_admitted(name: str, known: Collection[str] = ()) -> Untrusted:
    reason = f"{name[:100]} is not on the list of safe schemes."
    if advice := packages.advice(name):
        return Untrusted(f"{reason} ({advice})")
    exists = packages.matching(name, [*packages.bundled_classes(), *packages.added_classes()])
    close = difflib.get_close_matches(name, [each.rpartition(".")[2] for each in known], 1, 0.8)
    return Untrusted(f"{reason} Did you mean {close[0]}?" if close and not exists else reason)


def check_classifier(text: str, own: Collection[str] = ()) -> None:
    """Raise `Untrusted` unless a classifier and all that it nests are admitted.

    `own` are the names of wekahar's own learners. Like scikit-learn's, they take `name=value`.
    """
    name, _, options = text.strip().partition(" ")
    if full := schemes.classifier_name(name):
        check_scheme("classifier", [full, *split(options)])
        return
    python = [*admitted.SCIKIT_LEARN.split(), *own]
    short = name.rpartition(".")[2] if name.startswith("sklearn.") else name
    if short.casefold() not in map(str.casefold, python):
        raise not_admitted(name, [*admitted.SCHEMES["classifier"], *python])
    if re.search(r"(^|\s)-[A-Za-z]", options):
        raise OptionError(f"{name} refuses '{options}': its options are written name=value.")


def check_selector(text: str) -> None:
    """Raise `Untrusted` unless a selector's evaluator, search and nested schemes are admitted."""
    if text.strip().casefold() in ("", "none", "spread"):
        return
    selector = selectors.parse(text)
    if selector.evaluator[0] != selectors.CONSISTENCY:
        check_scheme("evaluator", selector.evaluator)
    if selector.search:
        check_scheme("search", selector.search)


def check_scheme(kind: str, words: list[str], depth: int = 0) -> None:
    """Check a class name and its options. Where Weka could read them two ways, both are checked."""
    if not words or words[0].startswith("-"):  # No class has such a name.
        return
    if depth > DEPTH:
        raise Untrusted(f"the schemes are nested over {DEPTH} deep.")
    name, options = _admitted_name(kind, words[0]), words[1:]
    own = options
    if heir := admitted.HEIRS.get(name):
        own, passed = divide(options)
        doubtful = bool(passed and own and re.match("-[A-Za-z]", own[-1]))
        if doubtful:  # That flag could take the `--` for its value.
            own = options
        if len(values(own, heir)) > 1 or (doubtful and "--" in passed):
            raise Untrusted(f"{name}'s options are unclear. Give {heir} once, just before the --.")
        _check_heirs(name, values(own, heir), [*_tuned(name, own), *passed], depth)
    for flag in admitted.REFUSED.get(name, ()):
        if flag in own:
            raise Untrusted(f"{name}'s option {flag} is not on the list of safe options.")
    if name == "CostSensitiveClassifier":
        matrices = values(own, "-cost-matrix")
        if not matrices or not all(map(_NUMBERS.fullmatch, matrices)):
            raise Untrusted(f"{name} is safe only with a -cost-matrix of plain numbers.")
    for flag, nested in admitted.NESTED.get(name, {}).items():
        for value in values(own, flag):
            check_scheme(nested, split(value), depth + 1)


def _admitted_name(kind: str, name: str) -> str:
    """Weka takes any class whose name ends as given, so only whole parts of a name will do."""
    for full in admitted.SCHEMES[kind]:
        if f".{full}".endswith("." + name.removeprefix(".")):
            return full.rpartition(".")[2]
    raise not_admitted(name, admitted.SCHEMES[kind])


def _check_heirs(name: str, heirs: list[str], passed: list[str], depth: int) -> None:
    if passed and name in admitted.DEFAULT_HEIRS:
        heirs = [*heirs, admitted.DEFAULT_HEIRS[name]]
    for heir in heirs:
        if words := split(heir):
            check_scheme("classifier", [*words, *passed], depth + 1)


def _tuned(name: str, own: list[str]) -> list[str]:
    """The options that CVParameterSelection would make up for its classifier."""
    ranges = values(own, "-P") if name == "CVParameterSelection" else []
    for text in ranges:
        if not re.fullmatch(r"[A-Za-z][-A-Za-z]*( +[-+0-9.eEAIR]+)+", text):
            raise Untrusted(f"{name}'s -P is safe only as a name and numbers, such as 'K 1 9 5'.")
    return [word for text in ranges for word in (f"-{text.split()[0]}", "1")]
