"""The commands for models: train, predict and export."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Argument, Option

import wekahar
from wekahar.cli.shared import (
    Classifier,
    Data,
    Json,
    Output,
    console,
    print_json,
    tell,
    with_flags,
)
from wekahar.options import (
    Reading,
    Source,
    Training,
    given,
)

ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file from wekahar train.")]


@with_flags
def train(
    data: Data,
    *,
    output: Output,
    classifier: Classifier = None,
    **options: Unpack[Training],
) -> None:
    """Train a model, and save it with its whole recipe."""
    model = wekahar.train(data, classifier, **options)
    model.save(output)
    tell(f"Wrote {output}: {repr(model)[1:-1]}", model.card.simulated)


@with_flags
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
    **options: Unpack[Reading],
) -> None:
    """Label new recordings with a model."""
    from wekahar.report.table import Table, duration

    if timeline:
        from wekahar.report.timeline import picture_kind

        picture_kind(timeline)
    loaded = wekahar.load_model(model)
    labels = wekahar.predict(
        loaded, wekahar.read(data, **given(Source, options)), overlap=overlap, smooth=smooth
    )
    labels.to_csv(output, bouts=bouts, clock=clock)
    if timeline:
        wekahar.draw_timeline(labels, timeline)
    totals, scores = labels.totals, labels.scores
    if json:
        summary = {"windows": len(labels.windows), "seconds": totals.to_dict(), "scores": scores}
        print_json(summary | {"simulated": labels.simulated})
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
        ).show(console())
    tell(f"Wrote {output}" + f" and {timeline}" * bool(timeline), labels.simulated)


@with_flags
def export(
    model: ModelFile,
    data: Annotated[str | None, Argument(metavar="[DATA]", help="Windows for the ARFF.")] = None,
    *,
    output: Output,
    **options: Unpack[Reading],
) -> None:
    """Export a model for the Explorer, with ARFF that matches it."""
    table = wekahar.export_model(
        model, output, wekahar.read(data, **given(Source, options)) if data else None
    )
    tell(f"Wrote {output} and {table}")


COMMANDS = (train, predict, export)
