"""Fitting the default model to one person, from a little of their labelled data."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from wekahar.errors import DataError, OptionError, listing, notice
from wekahar.features.batches import batches
from wekahar.features.extract import labelled
from wekahar.header import Floats, Ints
from wekahar.keywords import given, public
from wekahar.models import suiting, turning, wear
from wekahar.models.card import Card
from wekahar.models.model import Model, load_model
from wekahar.options import Adapting, Loading, PathLike
from wekahar.signals import fingerprints, windows
from wekahar.signals.holes import Holes
from wekahar.signals.recordings import Recordings
from wekahar.text import match_key


def needs_default(what: str, classifier: str) -> OptionError:
    return OptionError(f"{what} needs the default model, and this one is {classifier}.")


def adapted(model: Model, X: Floats, y: Ints) -> Model:
    """`X` holds rows as `Model.inputs` gives them."""
    assert model.linear
    return replace(model, arrays={**model.arrays, **vars(model.linear.adapted(X, y))})


def _one_person(card: Card, recordings: Recordings) -> str:
    """The subject whom the adapted model is for, or "" if no data has named one."""
    name, subjects = recordings.origin.name, recordings.subjects
    if len(subjects) > 1:
        raise DataError(
            f"adapt fits one person, but {name} has {listing(subjects, 5)}. "
            "Choose one with --only-subjects."
        )
    before = str(card.training.get("adapted_subject", ""))
    if before and subjects and match_key(before) != match_key(subjects[0]):
        raise DataError(
            f"this model is adapted to {before[:80]}, and {name} is of {subjects[0]}. Start "
            "from the model as it was trained, or if they are one person, give them one name."
        )
    if earlier := card.training.get("adapted_to", []):
        notice(f"this model is already adapted to {listing(earlier)}, and this builds on that.")
    return subjects[0] if subjects else before


@public
def adapt(model: PathLike | Model, data: Any, **options: Unpack[Adapting]) -> Model:
    """A model for the one person in `data`. Activities that they did not show keep working.

    `model` is the default model or its file. `data` is anything that `read` takes, with labels.

    >>> import wekahar
    >>> demo = wekahar.read("demo")
    >>> model = wekahar.train(demo.only(subjects="p001,p007,p013"))
    >>> wekahar.adapt(model, demo.only(subjects="p019")).card.training["adapted_to"]
    ['p019']
    """
    loaded = load_model(model, **given(Loading, options))
    card = loaded.card
    if loaded.linear is None:
        raise needs_default("adapt", card.classifier)
    recordings = suiting.suitable(card, data, options)
    name, codes = recordings.origin.name, {match_key(a): n for n, a in enumerate(card.labels)}
    subject = _one_person(card, recordings)
    if others := [each for each in recordings.activities if match_key(each) not in codes]:
        notice(f"the model does not know {listing(others)}: left out. --rename can match names.")
    segments = [each for each in labelled(recordings) if match_key(each.activity) in codes]
    cut, holes = replace(loaded.recipe.cut, trim=0), Holes(recordings.spool, segments)
    blocks = list(holes.avoided(windows.within(recordings, segments, cut), cut))
    holes.tell(none_left=False)  # Its error would advise a --window, which a model fixes.
    if not blocks:
        raise DataError(
            f"{name} has no window labelled with an activity of the model ({listing(card.labels)})."
        )
    names = suiting.renamed(card, [sensor.name for sensor in recordings.sensors])
    shown = {new: np.concatenate([b.windows[old] for b in blocks]) for old, new in names.items()}
    y = np.array([codes[match_key(segments[i].activity)] for b in blocks for i in b.segments])
    if not options.get("as_worn") and (turn := turning.find(loaded, shown, wear.sizes(shown))):
        notice(f"{name}: the device was worn with {turning.described(turn)}, and was turned back.")
        shown = turning.turned(shown, turn)
    X = np.concatenate([loaded.inputs(each) for each in batches(shown)])
    if unseen := [label for code, label in enumerate(card.labels) if code not in y]:
        notice(f"{name} does not show {listing(unseen, 5)}, which stay as trained.")

    whom = [*card.training.get("adapted_to", []), (recordings.subjects or [name])[0]]
    prints = {
        f"adapted {len(whom)}": each for each in fingerprints.of_subjects(recordings).values()
    }
    changes = {
        "training": card.training | {"adapted_to": whom, "adapted_subject": subject},
        "fingerprints": card.fingerprints | prints,
        "simulated": card.simulated or recordings.origin.simulated,
    }
    paths = (*loaded.paths, *recordings.origin.paths)
    return replace(adapted(loaded, X, y), card=card.model_copy(update=changes), paths=paths)
