"""The commands for experiments: run and report."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Argument, Option

import wekahar
from wekahar.cli.shared import (
    CLASSIFIER_HELP,
    DATA_HELP,
    Json,
    console,
    tell,
    with_flags,
)
from wekahar.errors import WekaError
from wekahar.options import (
    Evaluating,
)


@with_flags
def run(
    experiment: Annotated[str, Argument(help="A built-in name, such as exp3, or a TOML file.")],
    *,
    data: Annotated[str | None, Option("--data", metavar="DATA", help=DATA_HELP)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/EXPERIMENT.")] = None,
    arff_to: Annotated[Path | None, Option(metavar="DIR", help="Write its ARFF here.")] = None,
    protocol: Annotated[str | None, Option(metavar="NAME", help="held-out or published.")] = None,
    classifier: Annotated[list[str] | None, Option(metavar="NAME", help=CLASSIFIER_HELP)] = None,
    json: Json = False,
    **options: Unpack[Evaluating],
) -> None:
    """Run an experiment, and write its results and report."""
    from wekahar.studies.experiment import load

    design = load(experiment, {})
    if design.settings.arff:
        arff_to = arff_to or (out or Path()) / "arff_out"
    out = out or Path("results", design.name)
    settings: dict[str, Any] = {**options, "protocol": protocol, "classifier": classifier or None}
    settings["no_cache"] = settings.pop("cache", True) is False or None
    study = wekahar.run(experiment, data, out=out, arff_to=arff_to, **settings)
    if json:
        print(study.results.to_json(orient="records", double_precision=15))
    else:
        study.show(console())
    tell(f"Wrote {out / 'report.html'} and its tables" + f"; ARFF is in {arff_to}" * bool(arff_to))
    if len(failed := study.failed):
        raise WekaError(
            f"{len(failed)} of {len(study.results)} cells failed: {failed['reason'].iloc[0]}"
        )


def report(folder: Annotated[Path, Argument(metavar="DIR", help="What a run wrote.")]) -> None:
    """Show saved results, and build their report again."""
    study = wekahar.load_study(folder)
    study.save(folder)
    study.show(console())


COMMANDS = (run, report)
