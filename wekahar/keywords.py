"""From a group of options to a call's keywords: their values, defaults and help."""

import functools
import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, cast, get_args, get_type_hints

from wekahar.errors import unknown
from wekahar.options import Option


def declared(group: Any) -> dict[str, Option]:
    """A group's options, by name."""
    hints = get_type_hints(group, include_extras=True)
    parts = {name: get_args(hint) for name, hint in hints.items()}
    return {name: replace(about, name=name, kind=kind) for name, (kind, about) in parts.items()}


def given[Group: Mapping[str, object]](group: type[Group], options: Mapping[str, Any]) -> Group:
    """Those of the options that belong to the group, and have a value."""
    return cast(Group, {k: options[k] for k in group.__annotations__ if options.get(k) is not None})


def settled(group: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of the group: as given, else at its default."""
    defaults = {name: option.default for name, option in declared(group).items()}
    return defaults | dict(given(group, options))


def unpacked(function: Callable[..., Any]) -> dict[str, Option]:
    """The options that a function takes as `**options: Unpack[Group]`."""
    return declared(get_args(function.__annotations__["options"])[0])


def public[**Arguments, Result](
    function: Callable[Arguments, Result],
) -> Callable[Arguments, Result]:
    """Spell out a call's `**options: Unpack[Group]` in its signature and help, and check them."""
    signature, options = inspect.signature(function), unpacked(function)
    own = [each for each in signature.parameters.values() if each.name != "options"]
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in options
    ]
    known = [each.name for each in (*own, *keywords)]

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        spelt: Any = {name.replace("-", "_"): value for name, value in named.items()}  # as in files
        for name in spelt:
            if name not in known:
                raise unknown(f"option of {function.__name__}:", name, known)
        return function(*arguments, **spelt)

    lines = [
        textwrap.fill(f"{name}: {described(each)}", 88, subsequent_indent="    ")
        for name, each in options.items()
    ]
    listed = textwrap.indent("\n".join(lines), "    ")
    call.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{listed}"
    call.__signature__ = signature.replace(parameters=[*own, *keywords])  # type: ignore[attr-defined]
    return call


def described(option: Option) -> str:
    if option.default is None or isinstance(option.default, bool) or "Default:" in option.help:
        return option.help
    return f"{option.help} Default: {option.default}."
