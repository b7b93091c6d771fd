"""The list of commands. Each imports what it needs when it runs, so that --help answers at once."""

from typing import Annotated

import typer
from typer import Option

import wekahar
from wekahar.cli import inspecting, models, predicting, scoring, studies, weka

app = typer.Typer(
    help="Human activity recognition from accelerometers, on real Weka.",
    # A test holds these names to the data sets, whose modules are slow to import.
    epilog="DATA is a file, a folder or a name: demo, demo-full, demo-phone, demo-noisy, "
    "wisdm-watch, wisdm-v1, hapt, har70plus or uci-har.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (inspecting, scoring, models, predicting, studies, weka):
    for command in module.COMMANDS:
        app.command()(command)
app.command(context_settings=weka.PASS_THROUGH)(weka.weka)


def _version(asked: bool) -> None:
    if asked:
        print(f"wekahar {wekahar.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
