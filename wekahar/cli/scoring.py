"""The commands for one table: evaluate and arff."""

from pathlib import Path
from typing import Annotated, Any, Unpack

from typer import Option

import wekahar
from wekahar.cli.shared import Classifier, Data, Json, print_json, tell, with_flags
from wekahar.errors import OptionError, listing
from wekahar.keywords import declared
from wekahar.options import Folding, Scoring, Tabling
lazy from wekahar.features.table import sidecar
lazy from wekahar.outputs import check_folder, check_outputs
lazy from wekahar.report import why
lazy from wekahar.tabling import tabled


@with_flags
def evaluate(
    data: Data,
    *,
    classifier: Classifier = None,
    json: Json = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="A page on why it fails.")] = None,
    **options: Unpack[Scoring],
) -> None:
    """Score a classifier on people that it has not seen."""
    if html:
        why.check(html, [data, *options.values()])
    result = wekahar.evaluate(data, classifier, **options)
    if json:
        print_json(result.to_dict())
    else:
        print(result, flush=True)
    if html:
        wekahar.explain(result, html)
        tell(f"Wrote {html}")


@with_flags
def arff(
    data: Data,
    *,
    output: Annotated[Path | None, Option("-o", "--output", metavar="FILE")] = None,
    folds_to: Annotated[Path | None, Option(metavar="DIR", help="Train and test pairs.")] = None,
    classifier: Annotated[str | None, Option(metavar="NAME", help="Whose folds to write.")] = None,
    **options: Unpack[Folding],
) -> None:
    """Export features as ARFF for the Weka Explorer."""
    folding: dict[str, Any] = {k: v for k, v in options.items() if k not in Tabling.__annotations__}
    asked = [declared(Folding)[name].flag for name in folding if name != "seed"]
    if classifier:
        asked.append("--classifier")
    if asked and not folds_to:
        raise OptionError(f"{listing(asked)} can change only the files of --folds-to DIR.")
    if folds_to:
        check_folder(folds_to)
    elif not output:
        output = Path("arff_out", Path(data).absolute().name.partition(".")[0] + ".arff")
    if output:
        check_outputs([output, sidecar(output)], [data, *options.values()])
    table = tabled(data, options)
    size = f"{len(table):,} windows of {len(table.features)} features"
    if folds_to:
        pairs = wekahar.export_folds(table, folds_to, classifier, **folding)
        tell(f"Wrote {len(pairs)} train and test pairs from {size} in {folds_to}")
    if output:
        table.to_arff(output)
        tell(f"Wrote {size} to {output}", table.origin.simulated)


COMMANDS = (evaluate, arff)
