"""A selector's text, `EVALUATOR[:N] [options] [/ SEARCH [options]]`, and its Java objects."""

import re
from dataclasses import dataclass
from typing import Any

from wekahar.bridge import addons, packages, schemes
from wekahar.bridge.instances import weka_class
from wekahar.bridge.words import divide, join, split
from wekahar.errors import OptionError, unknown

_PACKAGE = "weka.attributeSelection."
_ENDINGS = ("", "AttributeEval", "SubsetEval")
CONSISTENCY = f"{_PACKAGE}ConsistencySubsetEval"
USUAL = ("cfs", "consistency", "infogain", "gainratio", "relieff", "oner", "correlation", "wrapper")


@dataclass(frozen=True)
class Selector:
    evaluator: list[str]  # a class, and its options
    keep: int | None
    search: list[str]  # likewise, or nothing for the usual search

    def __str__(self) -> str:
        name = self.evaluator[0].removeprefix(_PACKAGE)
        usual = re.sub("(Attribute|Subset)Eval$", "", name).casefold()
        if usual in USUAL:
            name = usual
        if self.keep:
            name += f":{self.keep}"
        words = [name, *self.evaluator[1:]]
        if self.search:
            words += ["/", self.search[0].removeprefix(_PACKAGE), *self.search[1:]]
        return join(words)

    def build(self, features: int | None = None) -> tuple[Any, Any, Any]:
        """The evaluator, the search, and the loader of their Weka if it is not the bundled one."""
        loader = None
        if self.evaluator[0] == CONSISTENCY:
            loader = addons.require("ConsistencySubsetEval").loader

        def create(kind: str, words: list[str]) -> Any:
            return schemes.create(_PACKAGE + kind, words[0], join(words[1:]), loader)

        def is_a(scheme: Any, kind: str) -> bool:
            return isinstance(scheme, weka_class(_PACKAGE + kind, loader))

        evaluator = create("ASEvaluation", self.evaluator)
        if is_a(evaluator, "AttributeTransformer"):
            raise OptionError(
                f"{self} makes new features, and selects none. Use it inside the classifier: "
                "AttributeSelectedClassifier -E EVALUATOR -S Ranker -W CLASSIFIER."
            )
        ranks = not is_a(evaluator, "SubsetEvaluator")
        if ranks and not (self.keep or self.search):
            example = Selector(self.evaluator, 20, [])
            raise OptionError(f"{self} only ranks features. Say how many to keep: {example}.")
        usual = "Ranker" if ranks else "GreedyStepwise" if self.keep else "BestFirst"
        search = create("ASSearch", self.search or [_PACKAGE + usual])
        if ranks != is_a(search, "Ranker"):
            raise OptionError(
                f"in '{self}', the search does not suit the evaluator. Ranker goes with evaluators "
                "of single features, and the other searches with evaluators of subsets."
            )
        if self.keep:
            if not is_a(search, "RankedOutputSearch"):
                raise OptionError(f"in '{self}', the search decides how many features to keep.")
            search.setGenerateRanking(True)
            search.setNumToSelect(min(self.keep, features or self.keep))
        return evaluator, search, loader


def _class_of(name: str, kind: str) -> str:
    known = [*packages.bundled_classes(), *packages.added_classes(), *packages.offered()]
    known = [each for each in known if each.startswith(_PACKAGE)]
    for ending in _ENDINGS:
        if found := packages.matching(name + ending, known):
            return found[0]
    if name in packages.added_classes():
        return name
    choices = ["BestFirst", "GreedyStepwise", "Ranker"] if kind == "search" else USUAL
    raise unknown(kind, name, choices)


def parse(text: str, options: str = "") -> Selector:
    """Read a selector's text. It builds nothing, and starts no JVM."""
    evaluator, search = divide(split(text), "/")
    if not evaluator:
        raise unknown("selector", text, USUAL)
    name, colon, keep = evaluator[0].partition(":")
    if colon and not re.fullmatch("[1-9][0-9]{0,8}", keep):
        raise OptionError(f"in '{text}', give a number of features after the colon, such as 20.")
    return Selector(
        [_class_of(name, "selector"), *evaluator[1:], *split(options)],
        int(keep) if colon else None,
        [_class_of(search[0], "search"), *search[1:]] if search else [],
    )


def normalise(text: str) -> str:
    """Check a selector, fetch its add-on if it needs one, and return its shortest text."""
    selector = parse(text)
    if str(selector) == "consistency":
        addons.require("ConsistencySubsetEval")
    elif str(selector) != "cfs":  # The studies' two are known to be sound, and need no JVM yet.
        selector.build()
    return str(selector)


def full(text: str) -> str:
    """A selector's evaluator and search with every option, defaults included."""
    selector = parse(text)
    evaluator, search = (schemes.written(each) for each in selector.build()[:2])
    if selector.keep and "-N" not in search:
        search += ["-N", str(selector.keep)]
    return f"{join(evaluator)} / {join(search)}".replace(_PACKAGE, "")
