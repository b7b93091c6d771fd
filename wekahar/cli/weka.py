"""The commands for Weka itself: explorer, setup and weka."""

import subprocess
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import wekahar
from wekahar.errors import notice
lazy from wekahar.bridge.programs import command_line

PASS_THROUGH = {"allow_interspersed_args": False}  # All that follows the class is Weka's.


def explorer(file: Annotated[Path, Argument(help="An ARFF file.")]) -> None:
    """Open an ARFF file in the real Weka Explorer."""
    wekahar.explorer(file)


def setup(
    packages: Annotated[
        list[str] | None, Argument(metavar="[PACKAGE]...", help="Weka packages: names or zips.")
    ] = None,
    source: Annotated[
        str | None, Option(metavar="apt|packages", help="Get the two add-ons this way.")
    ] = None,
) -> None:
    """Install Weka packages, by default the two add-ons, and print the versions in use."""
    versions = wekahar.setup(source=source, packages=packages or ())
    for name, version in versions.items():
        print(f"{name}: {version}")
    if "not installed" in versions.values():
        notice("for an add-on that is not installed, run wekahar setup alone, or give its zip.")


def weka(
    name: Annotated[str, Argument(metavar="CLASS", help="Such as J48 or weka.core.Instances.")],
    arguments: Annotated[
        list[str] | None, Argument(metavar="[ARGS]...", help="Passed on as they are.")
    ] = None,
) -> None:
    """Run Weka's own command line, with its packages: wekahar weka J48 -t data.arff"""
    raise Exit(subprocess.run(command_line(name, *arguments or ())).returncode)


COMMANDS = (explorer, setup)
