"""The commands. Each imports what it needs when it runs, so that --help answers at once."""

import json as json_module
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import wekahar
from wekahar.cli.options import Given, grouped
from wekahar.errors import OptionError, WekaError, notice
from wekahar.text import printable

app = typer.Typer(
    help="Human activity recognition from accelerometers, on real Weka.",
    epilog="DATA is a file, a folder or a name: demo, demo-full, wisdm-watch, wisdm-v1, hapt or "
    "uci-har.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_DATA = "A file, a folder, or a name such as demo."
_CLASSIFIER = "A name with its options: 'J48 -C 0.1', 'SVC C=10'."
Data = Annotated[str, Argument(metavar="DATA", help=_DATA)]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file from wekahar train.")]
Output = Annotated[Path, Option("-o", "--output", metavar="FILE", help="The file to write.")]
Classifier = Annotated[str | None, Option(metavar="NAME", help=_CLASSIFIER)]
Standardise = Annotated[bool, Option("--standardise", help="Scale features on the training fold.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def _console() -> Any:
    from rich.console import Console

    return Console(highlight=False)


def _print_json(content: object) -> None:
    print(json_module.dumps(content))


def _tell(message: str, simulated: bool = False) -> None:
    from wekahar.recordings.segments import SIMULATED

    print(printable(message + f"\n{SIMULATED}" * simulated), file=sys.stderr)


def _table(data: str, reading: Given, extracting: Given, scenario: Given) -> Any:
    if scenario and "scenario" not in scenario:
        raise OptionError("--scenarios and --rest need --scenario NAME.")
    table = wekahar.extract(wekahar.read(data, **reading), **extracting)
    return wekahar.scenario_table(table, **scenario) if scenario else table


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


@app.command()
@grouped
def run(
    experiment: Annotated[str, Argument(help="A built-in name, such as exp3, or a TOML file.")],
    *,
    data: Annotated[str | None, Option("--data", metavar="DATA", help=_DATA)] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: results/EXPERIMENT.")] = None,
    arff_to: Annotated[Path | None, Option(metavar="DIR", help="Write its ARFF here.")] = None,
    protocol: Annotated[str | None, Option(metavar="NAME", help="held-out or published.")] = None,
    classifier: Annotated[list[str] | None, Option(metavar="NAME", help=_CLASSIFIER)] = None,
    standardise: Standardise = False,
    json: Json = False,
    reading: Given,
    cutting: Given,
    features: Given,
    scenario: Given,
    learning: Given,
    splitting: Given,
    seeding: Given,
    running: Given,
) -> None:
    """Run an experiment, and write its results and report."""
    from wekahar.studies.experiment import load

    design = load(experiment, {})
    if design.settings.arff:
        arff_to = arff_to or (out or Path()) / "arff_out"
    out = out or Path("results", design.name)
    settings = reading | cutting | features | scenario | learning | splitting | seeding | running
    settings |= {"protocol": protocol, "classifier": classifier or None}
    settings |= {"standardise": standardise or None}
    study = wekahar.run(experiment, data, out=out, arff_to=arff_to, **settings)
    if json:
        print(study.results.to_json(orient="records", double_precision=15))
    else:
        study.show(_console())
    _tell(f"Wrote {out / 'report.html'} and its tables" + f"; ARFF is in {arff_to}" * bool(arff_to))
    if len(failed := study.failed):
        raise WekaError(
            f"{len(failed)} of {len(study.results)} cells failed: {failed['reason'].iloc[0]}"
        )


@app.command()
@grouped
def evaluate(
    data: Data,
    *,
    classifier: Classifier = None,
    standardise: Standardise = False,
    json: Json = False,
    reading: Given,
    cutting: Given,
    features: Given,
    scenario: Given,
    learning: Given,
    splitting: Given,
    seeding: Given,
    running: Given,
) -> None:
    """Score a classifier on people that it has not seen."""
    table = _table(data, reading, cutting | features, scenario)
    cache = not running.pop("no_cache", False)
    result = wekahar.evaluate(
        table,
        classifier,
        standardise=standardise,
        cache=cache,
        **learning,
        **splitting,
        **seeding,
        **running,
    )
    if json:
        _print_json(result.to_dict())
    else:
        print(result)


@app.command()
@grouped
def arff(
    data: Data,
    *,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE")] = None,
    folds_to: Annotated[Path | None, Option(metavar="DIR", help="Train and test pairs.")] = None,
    reading: Given,
    cutting: Given,
    features: Given,
    scenario: Given,
    splitting: Given,
    seeding: Given,
) -> None:
    """Export features as ARFF for the Weka Explorer."""
    if not output and not folds_to:
        output = Path("arff_out", Path(data).absolute().name.partition(".")[0] + ".arff")
    table = _table(data, reading, cutting | features, scenario)
    size = f"{len(table):,} windows of {len(table.features)} features"
    if folds_to:
        pairs = wekahar.export_folds(table, folds_to, **splitting, **seeding)
        _tell(f"Wrote {len(pairs)} train and test pairs from {size} in {folds_to}")
    if output:
        table.to_arff(output)
        _tell(f"Wrote {size} to {output}", table.origin.simulated)


@app.command()
@grouped
def inspect(
    data: Data,
    *,
    html: Annotated[Path | None, Option(metavar="FILE", help="Draw the data on a page.")] = None,
    json: Json = False,
    reading: Given,
    cutting: Given,
) -> None:
    """Show what was read, repaired and skipped."""
    found = wekahar.inspect(wekahar.read(data, **reading))
    if json:
        _print_json(found.to_dict())
    else:
        found.show(_console())
    if html:
        found.to_html(html, **cutting)
        _tell(f"Wrote {html}")


@app.command()
@grouped
def train(
    data: Data,
    *,
    output: Output,
    classifier: Classifier = None,
    reading: Given,
    cutting: Given,
    features: Given,
    scenario: Given,
    learning: Given,
    seeding: Given,
) -> None:
    """Train a model, and save it with its whole recipe."""
    from wekahar.files import check_output
    from wekahar.model import FEATURES

    table = _table(data, reading, {"features": FEATURES} | cutting | features, scenario)
    check_output(output, table.origin.paths)
    model = wekahar.train(table, classifier, **learning, **seeding)
    model.save(output)
    _tell(f"Wrote {output}: {repr(model)[1:-1]}", model.card.simulated)


@app.command()
@grouped
def predict(
    model: ModelFile,
    data: Data,
    *,
    output: Output,
    bouts: Annotated[bool, Option("--bouts", help="A row for each bout, not each window.")] = False,
    smooth: Annotated[str | None, Option(metavar="10s", help="Average over this span.")] = None,
    overlap: Annotated[float | None, Option(metavar="SHARE", help="Default: the model's.")] = None,
    timeline: Annotated[Path | None, Option(metavar="FILE", help="Draw it: png, svg, pdf.")] = None,
    clock: Annotated[bool, Option("--clock", help="Give start and end as dates.")] = False,
    json: Json = False,
    reading: Given,
) -> None:
    """Label new recordings with a model."""
    from wekahar.report.table import Table, duration

    if timeline:
        from wekahar.report.timeline import picture_kind

        picture_kind(timeline)
    loaded = wekahar.load_model(model)
    labels = wekahar.predict(loaded, wekahar.read(data, **reading), overlap=overlap, smooth=smooth)
    labels.to_csv(output, bouts=bouts, clock=clock)
    if timeline:
        wekahar.draw_timeline(labels, timeline)
    totals, scores = labels.totals, labels.scores
    if json:
        summary = {"windows": len(labels.windows), "seconds": totals.to_dict(), "scores": scores}
        _print_json(summary | {"simulated": labels.simulated})
    else:
        rows = [[name, duration(s), f"{s / totals.sum():.1%}"] for name, s in totals.items()]
        note = "Against the data's own labels, on {windows:,} windows: "
        note += "accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f}."
        header = ["Activity", "Time", "Share"]
        Table(
            "time",
            "Time in each activity",
            header,
            rows,
            1,
            note.format(**scores) if scores else "",
        ).show(_console())
    _tell(f"Wrote {output}" + f" and {timeline}" * bool(timeline), labels.simulated)


@app.command()
@grouped
def export(
    model: ModelFile,
    data: Annotated[str | None, Argument(metavar="[DATA]", help="Windows for the ARFF.")] = None,
    *,
    output: Output,
    reading: Given,
) -> None:
    """Export a model for the Explorer, with ARFF that matches it."""
    table = wekahar.export_model(model, output, wekahar.read(data, **reading) if data else None)
    _tell(f"Wrote {output} and {table}")


@app.command()
def report(folder: Annotated[Path, Argument(metavar="DIR", help="What a run wrote.")]) -> None:
    """Show saved results, and build their report again."""
    study = wekahar.load_study(folder)
    study.save(folder)
    study.show(_console())


@app.command()
def explorer(file: Annotated[Path, Argument(help="An ARFF file.")]) -> None:
    """Open an ARFF file in the real Weka Explorer."""
    wekahar.explorer(file)


@app.command()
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
