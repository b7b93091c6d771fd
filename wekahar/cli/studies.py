"""The commands for experiments: run and report."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

from wekahar.cli.shared import DATA_HELP, Json, console, tell, with_flags
from wekahar.errors import WekaError
from wekahar.studies.keys import Studying
lazy from wekahar.studies.experiment import load
lazy from wekahar.studies.run import conduct
lazy from wekahar.studies.run import report as rebuild


@with_flags
def run(
    experiment: Annotated[str, Argument(help="A built-in name, such as exp3, or a TOML file.")],
    *,
    data: Annotated[str | None, Option("--data", metavar="DATA", help=DATA_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/EXPERIMENT.")] = None,
    arff_to: Annotated[Path | None, Option(metavar="DIR", help="Write its ARFF here.")] = None,
    json: Json = False,
    **options: Unpack[Studying],
) -> None:
    """Run an experiment, and write its results and report."""
    loaded = load(experiment, {"data": data, **options})
    if loaded["arff"]:
        arff_to = arff_to or (out or Path()) / "arff_out"
    out = out or Path("results", loaded.name)
    study = conduct(loaded, None, out, arff_to)
    if json:
        print(study.results.to_json(orient="records", double_precision=15))
    else:
        study.show(console())
    also = f", and the ARFF in {arff_to}" if arff_to else ""
    tell(f"The rest is in {out / 'report.html'}{also}")
    if len(failed := study.failed):
        raise WekaError(
            f"{len(failed)} of {len(study.results)} cells failed: {failed['reason'].iloc[0]}"
        )


def report(folder: Annotated[Path, Argument(metavar="DIR", help="What a run wrote.")]) -> None:
    """Show saved results, and build their report again."""
    rebuild(folder).show(console())


COMMANDS = (run, report)
