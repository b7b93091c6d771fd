"""The commands for one table: evaluate and arff."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Option

import wekahar
from wekahar.cli.shared import (
    Classifier,
    Data,
    Json,
    print_json,
    tell,
    with_flags,
)
from wekahar.options import (
    Evaluating,
    Splitting,
    Tabling,
    settled,
)


class Exporting(Tabling, Splitting, total=False):
    pass


@with_flags
def evaluate(
    data: Data,
    *,
    classifier: Classifier = None,
    json: Json = False,
    **options: Unpack[Evaluating],
) -> None:
    """Score a classifier on people that it has not seen."""
    result = wekahar.evaluate(data, classifier, **options)
    if json:
        print_json(result.to_dict())
    else:
        print(result)


@with_flags
def arff(
    data: Data,
    *,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE")] = None,
    folds_to: Annotated[Path | None, Option(metavar="DIR", help="Train and test pairs.")] = None,
    **options: Unpack[Exporting],
) -> None:
    """Export features as ARFF for the Weka Explorer."""
    from wekahar.tabling import tabled

    if not output and not folds_to:
        output = Path("arff_out", Path(data).absolute().name.partition(".")[0] + ".arff")
    table = tabled(data, options)
    size = f"{len(table):,} windows of {len(table.features)} features"
    if folds_to:
        pairs = wekahar.export_folds(table, folds_to, **settled(Splitting, options))
        tell(f"Wrote {len(pairs)} train and test pairs from {size} in {folds_to}")
    if output:
        table.to_arff(output)
        tell(f"Wrote {size} to {output}", table.origin.simulated)


COMMANDS = (evaluate, arff)
