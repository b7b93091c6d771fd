"""The command that labels recordings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from typer import Option

import wekahar
from wekahar.cli.shared import Data, Json, ModelFile, Output, console, print_json, tell, with_flags
from wekahar.errors import OptionError, listing
from wekahar.options import Predicting
from wekahar.text import printable

if TYPE_CHECKING:
    from wekahar.models.labels import Labels


@with_flags
def predict(
    model: ModelFile,
    data: Data,
    *,
    output: Output,
    bouts: Annotated[bool, Option("--bouts", help="A row for each bout, not each window.")] = False,
    clock: Annotated[bool, Option("--clock", help="Give start and end as dates.")] = False,
    timeline: Annotated[Path | None, Option(metavar="FILE", help="Draw it: png, svg, pdf.")] = None,
    summary: Annotated[Path | None, Option(metavar="FILE", help="Time in each activity.")] = None,
    by: Annotated[
        str | None, Option(metavar="hour|day", help="Of --summary. Default: day.")
    ] = None,
    json: Json = False,
    **options: Unpack[Predicting],
) -> None:
    """Label new recordings with a model."""
    from wekahar.files import check_outputs
    from wekahar.models.summary import check_period

    outputs = [each for each in (output, summary, timeline) if each]
    check_outputs(outputs, [model, data, *options.values()])
    check_period(by or "day")
    if by and not summary:
        raise OptionError("--by needs --summary FILE.")
    if timeline:
        from wekahar.report.timeline import picture_kind

        picture_kind(timeline)
    labels = wekahar.predict(model, data, **options)
    labels.to_csv(output, bouts=bouts, clock=clock)
    if summary:
        labels.summary_to_csv(summary, by or "day")
    if timeline:
        wekahar.draw_timeline(labels, timeline)
    if json:
        found = {"windows": len(labels.windows), "seconds": labels.totals.to_dict()}
        others = {"other_labels": labels.other_labels, "simulated": labels.simulated}
        print_json(found | {"scores": labels.scores} | others)
    else:
        _show(labels)
    tell(f"Wrote {listing(outputs)}", labels.simulated)


def _show(labels: "Labels") -> None:
    from wekahar.report.table import Table, duration

    totals, scores = labels.totals, labels.scores
    rows = [[name, duration(s), f"{s / totals.sum():.1%}"] for name, s in totals.items()]
    Table("time", "Time in each activity", ["Activity", "Time", "Share"], rows).show(console())
    if others := labels.other_labels:
        names = listing((f"{name} ({count:,})" for name, count in others.items()), 100)
        print(
            printable(
                f"\n{sum(others.values()):,} labelled windows have a label that the model does "
                f"not know: {names}. If one is the model's under another name, pass --rename."
            )
        )
    if scores:
        print(
            "\nAgainst the data's own labels, on {windows:,} of {labelled_windows:,} labelled "
            "windows: accuracy {accuracy:.3f}, macro-F1 {macro_f1:.3f}.".format(**scores)
        )
        if others:
            print(f"Counting the others as wrong, accuracy is {scores['overall_accuracy']:.3f}.")
        if labels.scored == "unsmoothed":
            print("Scored before smoothing, which these separate bouts would flatter.")
        print(f"\n{labels.confusion}")


COMMANDS = (predict,)
