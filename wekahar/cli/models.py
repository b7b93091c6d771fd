"""The commands that make and convert models: train, adapt and export."""

from typing import Annotated, Unpack

from typer import Argument

import wekahar
from wekahar.cli.shared import Classifier, Data, ModelFile, Output, tell, with_flags
from wekahar.options import Adapting, Exporting, Training
lazy from wekahar.outputs import check_outputs


@with_flags
def train(
    data: Data, *, output: Output, classifier: Classifier = None, **options: Unpack[Training]
) -> None:
    """Train a model, and save it with its whole recipe."""
    check_outputs([output], [data, *options.values()], model=True)
    model = wekahar.train(data, classifier, **options)
    model.save(output)
    tell(f"Wrote {output}. {model.description}.", model.card.simulated)


@with_flags
def adapt(model: ModelFile, data: Data, *, output: Output, **options: Unpack[Adapting]) -> None:
    """Fit the default model to one person, from a little of their labelled data."""
    check_outputs([output], [model, data, *options.values()], model=True)
    adapted = wekahar.adapt(model, data, **options)
    adapted.save(output)
    tell(f"Wrote {output}, for {adapted.card.training['adapted_to'][-1]}.", adapted.card.simulated)


@with_flags
def export(
    model: ModelFile,
    data: Annotated[str | None, Argument(metavar="[DATA]", help="Windows for the ARFF.")] = None,
    *,
    output: Output,
    **options: Unpack[Exporting],
) -> None:
    """Export a model for the Explorer, with ARFF that matches it."""
    table = wekahar.export_model(model, output, data, **options)
    tell(f"Wrote {output} and {table}")


COMMANDS = (train, adapt, export)
