"""What the commands share: flags made from the option groups, and ways to print."""

import functools
import inspect
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, get_args

import typer
lazy from rich.console import Console

from wekahar.keywords import described, unpacked
from wekahar.options import Option
from wekahar.text import printable
lazy from wekahar.signals.recordings import SIMULATED

DATA_HELP = "A file, a folder, a zip, or a name such as demo."
CLASSIFIER_HELP = "A name with its options: 'J48 -C 0.1', 'SVC C=10'. Default: wekahar's own model."
Data = Annotated[str, typer.Argument(metavar="DATA", help=DATA_HELP)]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file from wekahar train.")]
Output = Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The file to write.")]
Classifier = Annotated[str | None, typer.Option(metavar="NAME", help=CLASSIFIER_HELP)]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _parameter(option: Option) -> inspect.Parameter:
    kinds, flag = get_args(option.kind), option.flag
    kind: Any = str if str in kinds else kinds[0]
    if option.repeatable:
        kind = list[str]
    if kind is bool:
        flag = f"{flag}/--no-{flag[2:]}"
    about = typer.Option(flag, metavar=option.metavar, help=described(option), show_default=False)
    annotation = Annotated[kind | None, about]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's `**options: Unpack[Group]` into flags. It gets those that were given."""
    signature, options = inspect.signature(command), unpacked(command)

    @functools.wraps(command)
    def call(**values: Any) -> None:
        unused = [name for name in options if values[name] is None or values[name] == []]
        command(**{name: value for name, value in values.items() if name not in unused})

    own = [each for each in signature.parameters.values() if each.name != "options"]
    parameters = [*own, *map(_parameter, options.values())]
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {each.name: each.annotation for each in parameters}
    return call


def console() -> Any:
    return Console(highlight=False)


def print_json(content: object) -> None:
    print(json.dumps(content))


def tell(message: str, simulated: bool = False) -> None:
    """Print on standard error, which keeps standard output for results."""
    print(printable(message), file=sys.stderr)
    if simulated:
        print(SIMULATED, file=sys.stderr)
