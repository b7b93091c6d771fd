"""The command that labels recordings."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Annotated, Unpack

from typer import Option

import wekahar
from wekahar.cli.shared import Data, Json, ModelFile, Output, console, print_json, tell, with_flags
from wekahar.errors import DataError, OptionError, listing
from wekahar.keywords import given
from wekahar.options import Labelling, Predicting
from wekahar.text import printable
lazy from wekahar.csvs import append_csv
lazy from wekahar.models.labels import Labels, check_csv_name, written
lazy from wekahar.models.summary import check_period
lazy from wekahar.outputs import check_outputs
lazy from wekahar.report.table import Table, duration
lazy from wekahar.report.timeline import picture_kind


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
    """Label new recordings. A DATA of - is standard input, labelled as it comes; -o - prints."""
    printing = str(output) == "-"
    outputs = [each for each in (None if printing else output, summary, timeline) if each]
    check_outputs(outputs, [model, data, *options.values()])
    check_csv_name(output)
    if summary:
        check_csv_name(summary)
    check_period(by or "day")
    if by and not summary:
        raise OptionError("--by needs --summary FILE.")
    if printing and json:
        raise OptionError("-o - and --json would both print. Give -o a file.")
    if data == "-":
        if bouts or timeline or summary or json:
            raise OptionError(
                "--bouts, --timeline, --summary and --json need a whole recording, not a stream."
            )
        _stream(model, None if printing else output, clock, options)
        return
    if timeline:
        picture_kind(timeline)
    labels = wekahar.predict(model, data, **options)
    if printing:
        append_csv(
            written(labels.bouts if bouts else labels.windows, clock), sys.stdout.buffer, True
        )
    else:
        labels.to_csv(output, bouts=bouts, clock=clock)
    if summary:
        labels.summary_to_csv(summary, by or "day")
    if timeline:
        wekahar.draw_timeline(labels, timeline)
    if json:
        found = {"windows": len(labels.windows), "seconds": labels.totals.to_dict()}
        others = {"other_labels": labels.other_labels, "simulated": labels.simulated}
        print_json(found | {"scores": labels.scores} | others)
    elif not printing:
        _show(labels)
    tell(f"Wrote {listing(outputs) or 'the labels'}", labels.simulated)


def _stream(model: Path, output: Path | None, clock: bool, options: Predicting) -> None:
    """Each row is written as its window ends, so a stream that is stopped loses none."""
    stream, windows = wekahar.Stream(model, **given(Labelling, options)), 0
    with ExitStack() as stack:
        file: IO[bytes] = sys.stdout.buffer
        for rows in stream.read(sys.stdin.buffer, options):
            frame = written(rows, clock)
            if output and not windows:
                output.parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(output.open("wb"))
            append_csv(frame, file, header=not windows)
            file.flush()
            windows += len(rows)
    if not windows:
        raise DataError("standard input had no unbroken stretch as long as the model's window.")
    tell(f"Labelled {windows:,} windows", stream.model.card.simulated)


def _show(labels: Labels) -> None:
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
        if scores["before_smoothing"]:
            print("Scored before smoothing, which these separate bouts would flatter.")
        print(f"\n{labels.confusion}")


COMMANDS = (predict,)
