"""A trained model: a function from windows to probabilities, with its whole recipe."""

import hashlib
import io
import json
import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import ValidationError

from wekahar import limits
from wekahar.errors import DataError, OptionError, WekaharError, listing
from wekahar.features.batches import batches
from wekahar.features.recipe import Recipe
from wekahar.files import staged_file
from wekahar.header import Floats, Header, Ints
from wekahar.keywords import public
from wekahar.learning.linear import Linear, softmax
from wekahar.models.card import FORMAT, Card, Version
from wekahar.options import Loading, PathLike
from wekahar.signals.sensors import Windows
from wekahar.signals.windows import Cut
from wekahar.sources import open_zip, reading
lazy from wekahar.bridge.estimators import WekaClassifier

_LINEAR = [field.name for field in fields(Linear)]
_STANDARDISING = ["offsets", "divisors"]
_NO_MODEL = "it is not a wekahar model. Give the model first, then the data."


@dataclass(frozen=True, repr=False)
class Model:
    """What `train`, `adapt` and `load_model` give.

    `card` has its `labels`, `sensors`, `rate` in Hz, and `window` and `step` in samples. `arrays`
    holds the default model's, or `weka`: the bytes of the file that Weka's -l loads. With
    --standardise it holds `offsets` and `divisors` too.

    >>> import numpy as np, wekahar
    >>> model = wekahar.train("demo", only_subjects="p001,p007", features="ulster27")
    >>> windows = np.random.default_rng(0).normal(size=(2, 3, model.card.window))
    >>> model.predict_proba(windows).shape == (2, len(model.card.labels))
    True
    """

    card: Card
    recipe: Recipe
    arrays: Mapping[str, NDArray[Any]]
    paths: tuple[Path, ...] = ()  # what it was made or loaded from
    trusted: bool = False

    def __repr__(self) -> str:
        return f"<Model: {self.description}>"

    @property
    def description(self) -> str:
        card = self.card
        name = "wekahar's own default model" if self.linear else card.classifier
        added = "with augmentation" if card.training.get("augment") else "no augmentation"
        return (
            f"{name}, for {len(card.labels)} activities; {len(card.selected):,} {card.features} "
            f"features of {listing(card.sensors)}; {card.window / card.rate:.3g} s windows at "
            f"{card.rate:g} Hz; {added}; {'learnt' if card.bout_seconds else 'no'} smoothing"
        )

    @property
    def header(self) -> Header:
        return Header(tuple(self.card.selected), tuple(self.card.labels))

    @cached_property
    def linear(self) -> Linear | None:
        """The default model. None for one of Weka's."""
        return Linear(*(self.arrays[name] for name in _LINEAR)) if "bias" in self.arrays else None

    @cached_property
    def _columns(self) -> Ints:
        places = {name: place for place, name in enumerate(self.recipe.names())}
        return np.array([places[name] for name in self.card.selected], np.int64)

    def inputs(self, windows: Windows) -> Floats:
        """The rows that the classifier is given for these windows."""
        return self.scaled(self.recipe.compute(windows).take(self._columns, axis=1))

    def scaled(self, X: Floats) -> Floats:
        if "offsets" in self.arrays:
            return np.asarray((X - self.arrays["offsets"]) / self.arrays["divisors"])
        return X

    def weka(self) -> WekaClassifier:
        """A fresh copy each time, since some of Weka's models change as they predict."""
        content, scheme = self.arrays["weka"].tobytes(), self.card.classifier
        return WekaClassifier.from_bytes(content, self.header, scheme=scheme, trust=self.trusted)

    def probabilities(self, X: Floats) -> tuple[Floats, Floats]:
        """The default model's probabilities and unfamiliarity, for rows from `inputs`."""
        linear = self.linear
        assert linear
        scores, shares = linear.scores(X), np.zeros((len(X), len(self.card.labels)))
        shares[:, linear.classes] = softmax(linear.logits(scores))
        if not len(linear.held_out):
            return shares, np.full(len(X), np.nan)
        return shares, linear.unfamiliarity(linear.distances(scores))

    def classifier(self) -> Callable[[Floats], tuple[Floats, Floats]]:
        """Like `probabilities`, for any model. Call one of Weka's from one thread, in order."""
        if self.linear:
            return self.probabilities
        weka = self.weka()
        return lambda X: (weka.predict_proba(X), np.full(len(X), np.nan))

    def predict_proba(self, windows: ArrayLike | Mapping[str, ArrayLike]) -> Floats:
        """Probabilities of shape (n, labels), in the order of `card.labels`.

        `windows` maps each of `card.sensors` to an array of shape (n, 3, card.window), in m/s² or
        rad/s at `card.rate`. For one sensor, the array alone will do.
        """
        card = self.card
        given = windows if isinstance(windows, Mapping) else {card.sensors[0]: windows}
        if missing := [name for name in card.sensors if name not in given]:
            raise DataError(f"the model needs windows of {listing(missing)} too, by name.")
        named = {name: np.asarray(given[name], float) for name in card.sensors}
        shape = (*named[card.sensors[0]].shape[:1], 3, card.window)
        for name, values in named.items():
            if values.shape != shape or not np.isfinite(values).all():
                raise DataError(
                    f"the windows of {name} have shape {values.shape}. The model needs finite "
                    f"numbers of shape (n, 3, {card.window}), sampled at {card.rate:g} Hz."
                )
        classify, none = self.classifier(), np.empty((0, len(card.labels)))
        return np.concatenate([none, *(classify(self.inputs(each))[0] for each in batches(named))])

    def _seal(self) -> str:
        """Weka's own file names its labels and features. Plain arrays do not, so this ties them."""
        card = self.card
        signal = [card.rate, card.window, card.gravity]
        tied = [card.labels, card.selected, card.classifier, *signal]
        total = hashlib.sha256(json.dumps(tied).encode())
        for name in sorted(self.arrays.keys() - {"weka"}):
            total.update(self.arrays[name].tobytes())
        return total.hexdigest()

    def save(self, path: PathLike) -> None:
        """Write one file, which `load_model` opens. It may replace a model, but never data."""
        card = self.card.model_copy(update={"seal": self._seal()})
        with (
            staged_file(path, self.paths, model=True) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr("recipe.json", card.model_dump_json(indent=1))
            for name, values in self.arrays.items():
                if name == "weka":
                    archive.writestr("weka.model", values.tobytes())
                else:
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                        np.save(file, values)


@public
def load_model(model: PathLike | Model, **options: Unpack[Loading]) -> Model:
    """Open a model file, and check it. It is only data: nothing in it is run without `trust`.

    `features` gives a model the functions of your own that it was trained with. A `Model` passes
    through.

    >>> import tempfile, wekahar
    >>> model = wekahar.train("demo", only_subjects="p001,p007", features="ulster27")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     model.save(f"{folder}/m.wekahar")
    ...     loaded = wekahar.load_model(f"{folder}/m.wekahar")
    >>> loaded.card.window, loaded.card.rate  # samples, and Hz
    (204, 51.2)
    """
    if isinstance(model, Model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise DataError(f"cannot use a {type(model).__name__} as a model: {_NO_MODEL}")
    path = Path(model)
    if not path.exists():
        raise DataError(f"there is no model file {path}. Make one with wekahar train.")
    try:
        card, arrays = _unpacked(path)
        cut, own = Cut(card.rate, card.window, card.step), options.get("features")
        recipe = Recipe.restored(card.features, card.axes, cut, card.sensors, own, card.own_values)
        loaded = Model(card, recipe, arrays, trusted=bool(options.get("trust")))
        _check(loaded)
    except WekaharError as error:
        kind = OptionError if isinstance(error, OptionError) else DataError
        raise kind(f"cannot use {path} as a model: {error}") from None
    return replace(loaded, paths=(path,))


def _may_be_zip(path: Path) -> bool:
    """Whether it starts as a zip does, however early it was cut short."""
    if not path.is_file():
        return False
    with reading(path), path.open("rb") as file:
        return file.read(2) in (b"", b"P", b"PK")


def _unpacked(path: Path) -> tuple[Card, dict[str, NDArray[Any]]]:
    if not _may_be_zip(path):
        raise DataError(_NO_MODEL)
    with open_zip(path) as archive, reading(path):
        if "recipe.json" not in archive.namelist():
            raise DataError(_NO_MODEL)
        if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
            raise DataError(f"it unpacks to over {limits.MODEL_BYTES // 2**30} GB, the limit.")
        members = {name: archive.read(name) for name in archive.namelist()}
    try:
        if (found := Version.model_validate_json(members["recipe.json"]).format) > FORMAT:
            raise DataError(f"its format {found} is newer than this wekahar. Upgrade wekahar.")
        card = Card.model_validate_json(members["recipe.json"])
        names = list(_STANDARDISING) if "offsets.npy" in members else []
        arrays: dict[str, NDArray[Any]] = {}
        if "weka.model" in members:
            arrays["weka"] = np.frombuffer(members["weka.model"], np.uint8)
        else:
            names += _LINEAR
        for name in names:
            arrays[name] = np.lib.format.read_array(io.BytesIO(members[f"{name}.npy"]))
    except WekaharError:
        raise
    except KeyError, ValidationError, ValueError, MemoryError, SyntaxError:
        raise DataError("it is damaged. Train it again.") from None
    return card, arrays


def _check(model: Model) -> None:
    card, width = model.card, len(model.card.selected)
    if not set(card.selected) <= set(model.recipe.names()):
        raise DataError(f"it needs features that {card.features} does not have.")
    if model.linear is None:
        model.weka()
    scaling = [model.arrays[name] for name in _STANDARDISING if name in model.arrays]
    if (
        (model.linear and not model.linear.fits(width, len(card.labels)))
        or any(each.shape != (width,) or each.dtype.kind != "f" for each in scaling)
        or ((model.linear or scaling) and card.seal != model._seal())
    ):
        raise DataError("it is damaged: its card does not match its arrays. Train it again.")
