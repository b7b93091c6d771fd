"""A Weka classifier's option string: spelling it out, and setting one option in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wekahar.bridge import admitted, packages, schemes
from wekahar.bridge.jvm import java, java_errors
from wekahar.bridge.words import divide, join, split, values
from wekahar.errors import OptionError, listing

_TUNERS = re.compile(
    r"\b(CVParameterSelection|GridSearch|MultiSearch|MultiScheme|IterativeClassifierOptimizer"
    r"|ThresholdSelector|AutoWEKAClassifier)\b",
    re.IGNORECASE,
)


def full(text: str) -> str:
    """A classifier with every option, defaults included: `J48` as `J48 -C 0.25 -M 2`."""
    name, _, options = text.strip().partition(" ")
    made, *words = schemes.written(schemes.create("weka.classifiers.Classifier", name, options))
    return join([schemes.short_name(made), *words])


def own_tuner(text: str) -> str | None:
    """The name of the tuner of Weka's own that a classifier is or holds, if any."""
    if found := _TUNERS.search(text):
        return found[1]
    return "IBk -X" if re.search(r'\b(?i:IBk|knn)\b[^"]* -X\b', text) else None


def with_option(text: str, name: str, value: object) -> str:
    """A classifier's text with one option set, in the outermost scheme that has that option.

    A name such as `PolyKernel.E` says which scheme. True and false turn a flag on and off.
    No option reaches Weka here, so the result can still be checked before it acts.
    """
    owner, _, flag = name.rpartition(".")
    setting = _Setting(owner.casefold(), "-" + flag.lstrip("-"), str(value), [])
    head, _, options = text.strip().partition(" ")
    changed = setting.apply(schemes.full_name(head), split(options))
    if changed is None:
        raise OptionError(f"{head} has no option {name}. It has {listing(setting.seen, 40)}.")
    return join([head, *changed])


@dataclass(frozen=True)
class _Setting:
    owner: str
    flag: str
    value: str
    seen: list[str]  # the options that were passed over

    def apply(self, name: str, words: list[str]) -> list[str] | None:
        """A scheme's options with the change made, or None if nothing in it takes the change."""
        scheme = _plain(name)
        if scheme is None:
            return None
        short = str(scheme.getClass().getSimpleName())
        defaults, heir = divide(schemes.written(scheme)[1:])[0], _heir_flag(scheme)
        own, passed = divide(words)
        flags = _flags(scheme, nests=any(word.startswith("weka.") for word in defaults))
        if self.flag in flags and self.owner in ("", short.casefold()):
            return _together(self._put(own), passed)
        self.seen.extend(f"{short}.{flag[1:]}" for flag in flags)
        for inner in (values(own, heir) or values(defaults, heir))[:1]:
            if (changed := self.apply(inner, passed)) is not None:
                return _together(own if heir in own else [*own, heir, inner], changed)
        for options, at in _nested(own, defaults, heir):
            inner, *inner_options = split(options[at])
            if (changed := self.apply(inner, inner_options)) is not None:
                options[at] = join([inner, *changed])
                return _together(options, passed)
        return None

    def _put(self, words: list[str]) -> list[str]:
        is_flag = self.value.casefold() in ("true", "false")
        given = [self.flag] if is_flag else [self.flag, self.value]
        at = words.index(self.flag) if self.flag in words else len(words)
        kept = [] if self.value.casefold() == "false" else given
        return [*words[:at], *kept, *words[at + len(given) :]]


def _plain(name: str) -> Any:
    """The scheme of this name with no options set, or None if it is not one."""
    found = packages.matching(name, [*packages.bundled_classes(), *packages.added_classes()])
    if len(found) > 1:  # NaiveBayes is also a search of BayesNet's.
        found = [each for each in found if each == schemes.classifier_name(name)]
    if not found:
        return None
    with java_errors(f"Weka cannot make {name}", OptionError):
        kind = java("weka.core.WekaPackageClassLoaderManager").forName(found[0], False)
        if not java("weka.core.OptionHandler").class_.isAssignableFrom(kind):
            return None
        return kind.getConstructor().newInstance()


def _flags(scheme: Any, *, nests: bool) -> list[str]:
    """A scheme's own flags. Weka lists a nested scheme's after an entry with no name."""
    flags = []
    for option in scheme.listOptions():
        if not option.name() and nests:
            break
        flags += re.findall(r"^-[\w-]+", option.synopsis().strip())
    return flags


def _heir_flag(scheme: Any) -> str:
    """The option whose scheme takes the words after `--`, if there is one."""
    if isinstance(scheme, java("weka.classifiers.SingleClassifierEnhancer")):
        return "-W"
    return admitted.HEIRS.get(str(scheme.getClass().getSimpleName()), "")


def _nested(own: list[str], defaults: list[str], heir: str) -> Iterator[tuple[list[str], int]]:
    """Each place that may hold a nested scheme: those given, then those left to their defaults."""
    for at in range(1, len(own)):
        if own[at][:1].isalpha() and own[at - 1] != heir:
            yield own.copy(), at
    for at in range(1, len(defaults)):
        if defaults[at].startswith("weka.") and defaults[at - 1] not in (heir, *own):
            yield [*own, *defaults[at - 1 : at + 1]], len(own) + 1


def _together(own: list[str], passed: list[str]) -> list[str]:
    return [*own, "--", *passed] if passed else own
