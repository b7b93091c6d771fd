"""The keys of an experiment: the shared options, and those that only experiments have."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any, TypedDict

lazy from pydantic import ConfigDict, TypeAdapter

from wekahar.errors import OptionError, unknown
from wekahar.keywords import declared
from wekahar.options import (
    METRICS,
    PROTOCOLS,
    Decoding,
    Option,
    Parsing,
    PathLike,
    Running,
    Splitting,
    Training,
    Trusting,
)

Settings = dict[str, Any]


class Varying(TypedDict, total=False):
    """What a cell can set, beyond the options of `evaluate`."""

    classifier: Annotated[
        str | None,
        Option("NAME", "With its options: 'J48 -C 0.1'.", "default", grid=True, repeatable=True),
    ]
    first_features: Annotated[int | None, Option("N", "Use only the first columns.", grid=True)]
    clean: Annotated[
        bool | None, Option(None, "Drop incomplete and repeated rows.", False, grid=True)
    ]
    borders: Annotated[
        str | None,
        Option("KIND", "respect, or ignore: cut windows across segments.", "respect", grid=True),
    ]
    fit_on: Annotated[
        str | None, Option("KIND", "Fit SMOTE and selection on the fold or the table.", grid=True)
    ]


class Reporting(TypedDict, total=False):
    protocol: Annotated[
        str | Sequence[str] | None,
        Option("NAME", "held-out or published. Default: as the experiment asks.", repeatable=True),
    ]
    metric: Annotated[
        str | None,
        Option("NAME", "Rank by accuracy, balanced_accuracy or macro_f1.", "accuracy"),
    ]
    title: Annotated[str | None, Option("TEXT", "For the report.")]
    paper: Annotated[str | None, Option("TEXT", "The paper that the experiment repeats.")]
    paper_figures: Annotated[PathLike | None, Option("FILE", "A CSV of that paper's figures.")]
    arff: Annotated[bool | None, Option(None, "Write each table's ARFF to arff_out.", False)]


class Studying(Training, Splitting, Decoding, Trusting, Varying, Reporting, total=False):
    """The flags of `run`."""


class Experimenting(Studying, total=False):
    """The keywords of `run`: every key of a file."""

    part: Annotated[Sequence[Mapping[str, Any]] | None, Option(None, "Grids of their own.")]
    held_out: Annotated[Mapping[str, Any] | None, Option(None, "Keys for that protocol alone.")]
    published: Annotated[Mapping[str, Any] | None, Option(None, "Keys for that protocol alone.")]
    selector: Annotated[str | Sequence[str] | None, Option(None, "Another name for select.")]
    no_cache: Annotated[bool | None, Option(None, "The opposite of cache.")]


_DATA = Option("DATA", "A file, a folder or a name.", "demo", name="data", kind=PathLike)
_NAME = Option("TEXT", "A part's name.", name="name", kind=str)
OPTIONS = declared(Studying) | {"data": _DATA, "name": _NAME}
OF_THE_MACHINE = (*Running.__annotations__, *Trusting.__annotations__)  # They change no result.
_OF_THE_RUN = {
    *(
        name
        for group in (Parsing, Running, Trusting, Decoding, Reporting)
        for name in group.__annotations__
    ),
    *("data", "name", "scenarios", "test_subjects", "fast"),
}
CELL_KEYS = tuple(name for name in OPTIONS if name not in _OF_THE_RUN)
SIDES = ("held_out", "published")
# The other keys' values are checked where they are used. Importing those would slow --help.
_CHOICES = {
    "protocol": PROTOCOLS,
    "metric": METRICS,
    "fit_on": ("fold", "table"),
}


def dashed(key: str) -> str:
    return key.replace("_", "-")


def listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def checked(content: Mapping[str, Any], where: str) -> Settings:
    """An experiment's keys under their own names, with a list for each grid key."""
    return _layer(content, [*OPTIONS, *SIDES, "part"], where)


def layers(settings: Settings) -> Iterator[Settings]:
    """The top of an experiment, and each table within it."""
    for layer in (settings, *settings.get("part", ())):
        yield layer
        yield from (layer[side] for side in SIDES if side in layer)


def _layer(content: Any, known: Sequence[str], where: str) -> Settings:
    if not isinstance(content, Mapping):
        raise OptionError(f"in {where}, {content!r} stands where a table of keys belongs.")
    found: Settings = {}
    for spelling, value in content.items():
        key = spelling.replace("-", "_")
        if value is None:
            continue
        if key == "no_cache":
            key, value = "cache", not _value(OPTIONS["cache"], value, where)
        if key == "selector":
            key = "select"
        if key not in known:
            raise unknown(f"key in {where}:", dashed(spelling), map(dashed, known))
        if key == "part":
            found[key] = [_layer(p, [*CELL_KEYS, *SIDES, "name"], where) for p in listed(value)]
        elif key in SIDES:
            found[key] = _layer(value, CELL_KEYS, where)
        elif OPTIONS[key].grid or key == "protocol":
            found[key] = [_value(OPTIONS[key], each, where) for each in listed(value)]
            if not found[key]:
                raise OptionError(f"in {where}, {dashed(key)} is an empty list. Give it a value.")
        else:
            found[key] = _value(OPTIONS[key], value, where)
    return found


@cache
def _adapter(name: str) -> Any:
    # As text, a window of 4.0 is refused with the advice to write 4s, and not taken for 4 samples.
    return TypeAdapter(OPTIONS[name].kind, config=ConfigDict(coerce_numbers_to_str=True))


def _value(option: Option, value: Any, where: str) -> Any:
    """One value, as plain text, a number, a function, a dict or a tuple."""
    if (option.name, value) == ("rate", "own"):
        return value
    wrong = f"in {where}, {dashed(option.name)} is {value!r}."
    if value is None:
        raise OptionError(f"{wrong} Within a list, spell out the default.")
    try:
        value = _adapter(option.name).validate_python(value)
    except ValueError as error:
        raise OptionError(f"{wrong} {error.errors()[0]['msg']}.") from None  # type: ignore[attr-defined]
    if option.name in _CHOICES and value not in _CHOICES[option.name]:
        raise OptionError(f"{wrong} Choose from: {', '.join(_CHOICES[option.name])}.")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {k: v if isinstance(v, str) else list(map(str, v)) for k, v in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(each if callable(each) else str(each) for each in value)
    return value
