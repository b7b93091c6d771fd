"""The command that shows what was read."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import wekahar
from wekahar.cli.shared import Data, Json, console, print_json, tell, with_flags
from wekahar.keywords import given
from wekahar.options import Cutting, Sourcing
lazy from wekahar.outputs import check_outputs


class Inspecting(Sourcing, Cutting, total=False):
    pass


@with_flags
def inspect(
    data: Data,
    *,
    html: Annotated[Path | None, Option(metavar="FILE", help="Draw the data on a page.")] = None,
    json: Json = False,
    **options: Unpack[Inspecting],
) -> None:
    """Show what was read, repaired and skipped, and where the signal is bad."""
    if html:
        check_outputs([html], [data, *options.values()])
    found = wekahar.inspect(data, **given(Sourcing, options))
    if json:
        print_json(found.to_dict())
    else:
        found.show(console())
    if html:
        found.to_html(html, **given(Cutting, options))
        tell(f"Wrote {html}")


COMMANDS = (inspect,)
