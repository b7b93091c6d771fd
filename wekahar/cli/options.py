"""Options that mean the same in every command, each written once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Given = dict[str, Any]  # the options of one group that the user gave


def option(name: str, kind: Any, metavar: str | None, text: str) -> inspect.Parameter:
    flag = "--" + name.replace("_", "-")
    flag = f"{flag}/--no-{name}" if kind == bool | None else flag
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if kind is bool else None,
        annotation=Annotated[
            kind if kind is bool else kind | None,
            typer.Option(flag, metavar=metavar, help=text, show_default=False),
        ],
    )


GROUPS = {
    "reading": [
        option("pattern", str, "TEXT", "Names from the path: '{subject}/{activity}.csv'."),
        option("label", str, "COLUMN", "The column of activities."),
        option("subject", str, "COLUMN", "The column of subjects."),
        option("columns", str, "TEXT", "By name or position: time=t,x=a,y=b,z=c."),
        option("intervals", str, "FILE", "Labels from a CSV of start, end and activity."),
        option("units", str, "g|m/s2|mg", "Of files that do not name theirs."),
        option("time_unit", str, "s|ms|us|ns", "Of files that do not name theirs."),
        option("source_rate", float, "HZ", "The sampling rate of files with no clock."),
        option("date_order", str, "dmy|mdy", "For dates such as 03/04/2026."),
        option("ignore", list[str], "COLUMN", "Leave a column of a ready table out. Repeatable."),
        option("only_activities", str, "A,B", "Keep these activities."),
        option("only_subjects", str, "1,2", "Keep these subjects."),
    ],
    "cutting": [
        option("window", str, "4s|204", "In seconds, or in samples. Default: 4s."),
        option("overlap", float, "SHARE", "Of a window with the next. Default: 0."),
        option("trim", str, "2s", "Cut this from both ends of each segment."),
        option("rate", float, "HZ", "The rate to work at. Default: the data's own."),
    ],
    "features": [
        option(
            "features", str, "NAME", "ulster27 (default), wisdm112 or motion (train's default)."
        ),
        option("axes", str, "xyz", "The axes to use."),
    ],
    "scenario": [
        option("scenario", str, "NAME", "One scenario against the other activities."),
        option("scenarios", str, "FILE", "Scenarios, as TOML or CSV."),
        option("rest", str, "KIND", "The other activities: negative (default), drop or binary."),
    ],
    "learning": [
        option("select", str, "cfs|consistency", "Select features."),
        option("smote", bool, None, "Level the classes with SMOTE."),
        option("augment", bool | None, None, "Also train on altered copies of the windows."),
        option("fast", bool, None, "Train MultilayerPerceptron in a compiled loop."),
    ],
    "splitting": [
        option("cv", str, "KIND", "subjects (default), loso, split or windows."),
        option("folds", int, "N", "Default: 5 by subject, 10 by window."),
        option("test_subjects", str, "1,2", "Test on these, and train on the rest."),
    ],
    "seeding": [option("seed", int, "N", "For splits, SMOTE and Python's models. Default: 1.")],
    "running": [
        option("jobs", int, "N", "Worker processes. Default: one for each core."),
        option("scheduler", str, "ADDRESS", "Run on this Dask cluster."),
        option("no_cache", bool, None, "Neither read nor keep finished folds."),
    ],
}


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Put a group's options in place of each parameter that is named after a group."""
    signature = inspect.signature(command)
    used = [name for name in signature.parameters if name in GROUPS]

    @functools.wraps(command)
    def call(**values: Any) -> None:
        groups = {}
        for name in used:
            pairs = [(each.name, values.pop(each.name), each.default) for each in GROUPS[name]]
            groups[name] = {
                key: value for key, value, usual in pairs if value is not usual and value != []
            }
        command(**values, **groups)

    parameters = [
        each for own in signature.parameters.values() for each in GROUPS.get(own.name, [own])
    ]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call
