"""The commands for Weka itself: explorer and setup."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import wekahar
from wekahar.errors import notice


def explorer(file: Annotated[Path, Argument(help="An ARFF file.")]) -> None:
    """Open an ARFF file in the real Weka Explorer."""
    wekahar.explorer(file)


def setup(
    zips: Annotated[list[Path] | None, Argument(metavar="[ZIP]...", help="Weka packages.")] = None,
    source: Annotated[str | None, Option(metavar="apt|packages", help="Fetch this way.")] = None,
) -> None:
    """Get Weka's two add-on classes, and print the versions in use."""
    versions = wekahar.setup(source=source, packages=zips or ())
    for name, version in versions.items():
        print(f"{name}: {version}")
    if "not installed" in versions.values():
        notice("give the other package's zip too, or run wekahar setup with none.")


COMMANDS = (explorer, setup)
