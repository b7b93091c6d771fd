"""A trained Weka model with its whole recipe, in one file."""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from wekahar import limits
from wekahar.bridge.estimators import WekaClassifier
from wekahar.data import Data, read
from wekahar.errors import DataError, OptionError, WekaError, WekaharError
from wekahar.evaluation.cache import versions
from wekahar.evaluation.evaluate import steps_for
from wekahar.evaluation.learners import resolve
from wekahar.evaluation.plan import Plan
from wekahar.evaluation.schedule import Resources
from wekahar.evaluation.splits import check_classes
from wekahar.features.extract import extract
from wekahar.features.recipe import Recipe
from wekahar.features.table import FeatureTable
from wekahar.features.windows import Cut
from wekahar.files import PathLike, staged_file
from wekahar.header import Header
from wekahar.recordings.sources import open_zip, reading

FORMAT = 1
FEATURES = "motion"


class Card(BaseModel):
    """recipe.json: how to make the model's input, and how the model came to be."""

    format: int = FORMAT
    rate: Annotated[float, Field(gt=0, lt=1e6)]
    units: str = "m/s2"
    gravity: bool
    window: Annotated[int, Field(ge=2)]  # samples
    step: Annotated[int, Field(ge=1)]
    features: str
    axes: Annotated[str, Field(pattern="^(x?y?z|x?y|x)$")]
    selected: list[str]
    labels: list[str]
    classifier: str
    training: dict[str, Any]
    simulated: bool
    versions: dict[str, str]


class _Version(BaseModel):
    format: int


@dataclass(frozen=True, repr=False)
class Model:
    card: Card
    weka: bytes  # the file that Weka's -l loads
    paths: tuple[Path, ...] = ()  # what it was made or loaded from

    def __repr__(self) -> str:
        card = self.card
        return (
            f"<Model of {len(card.labels)} activities, on {len(card.selected)} {card.features} "
            f"features of {card.window / card.rate:.3g} s at {card.rate:g} Hz>"
        )

    @property
    def recipe(self) -> Recipe:
        card = self.card
        return Recipe(card.features, card.axes, Cut(card.rate, card.window, card.step))

    @property
    def header(self) -> Header:
        return Header(tuple(self.card.selected), tuple(self.card.labels))

    def classifier(self) -> WekaClassifier:
        """A fresh copy each time, since some of Weka's models change as they predict."""
        return WekaClassifier.from_bytes(self.weka, self.header)

    def save(self, path: PathLike) -> None:
        with (
            staged_file(path, self.paths) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            archive.writestr("recipe.json", self.card.model_dump_json(indent=1))
            archive.writestr("weka.model", self.weka)


def train(
    data: PathLike | Data,
    classifier: str | WekaClassifier | None = None,
    *,
    select: str | None = None,
    smote: bool = False,
    augment: bool | None = None,
    seed: int = 1,
    fast: bool = False,
) -> Model:
    """Train a Weka classifier on every window. Recordings first get `motion` features."""
    learner, found = resolve(classifier, fast=fast), read(data)
    if learner.family != "weka":
        raise OptionError(f"{learner.name} is not Weka's, and a model file holds a Weka model.")
    if isinstance(found, FeatureTable) and found.recipe is None and found.raw is None:
        raise DataError(
            f"{found.origin.name} is a table of ready features, so a model of it could not label "
            "a recording. Train on the raw recordings."
        )
    ready = isinstance(found, FeatureTable) and found.recipe
    table = extract(found, features=None if ready else FEATURES)
    check_classes(table)
    assert table.recipe
    steps = steps_for(table, learner, select=select, smote=smote, augment=augment, seed=seed)
    plan = Plan(Resources(cache=False))
    fold = plan.model(table, learner, steps)
    plan.run()
    card = Card(
        rate=table.recipe.cut.rate,
        gravity=table.origin.gravity,
        window=table.recipe.cut.length,
        step=table.recipe.cut.step,
        features=table.recipe.features,
        axes=table.recipe.axes,
        selected=[table.features[column] for column in fold.columns],
        labels=list(table.labels),
        classifier=str(learner),
        training={
            "data": table.origin.name,
            "windows": len(table),
            "subjects": table.subject_names,
            "fast": learner.fast,
            **vars(steps),
        },
        simulated=table.origin.simulated,
        versions=versions(),
    )
    model = Model(card, fold.fitted.result["model"].tobytes(), table.origin.paths)
    try:
        model.classifier()
    except WekaError:
        raise OptionError(
            f"a model of {learner.name} holds Java classes that are not safe to load, so it cannot "
            "be saved. Choose another classifier."
        ) from None
    return model


def load_model(model: PathLike | Model) -> Model:
    """Open a model file. Nothing in it is run but Weka's own classes."""
    if isinstance(model, Model):
        return model
    path = Path(model)
    if not path.is_file():
        raise DataError(f"there is no model file {path}. Make one with wekahar train.")
    try:
        with open_zip(path) as archive, reading(path):
            if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
                raise DataError(f"it unpacks to over {limits.MODEL_BYTES // 2**30} GB, the limit.")
            recipe = archive.read("recipe.json")
            if (found := _Version.model_validate_json(recipe).format) > FORMAT:
                raise DataError(f"its format {found} is newer than this wekahar. Upgrade wekahar.")
            loaded = Model(Card.model_validate_json(recipe), archive.read("weka.model"))
        if not set(loaded.card.selected) <= set(loaded.recipe.names()):
            raise DataError(f"it needs features that {loaded.card.features} does not have.")
        loaded.classifier()
    except (KeyError, ValidationError):
        raise DataError(f"{path} is damaged, or is not a wekahar model. Train it again.") from None
    except WekaharError as error:
        raise DataError(f"cannot use {path} as a model: {error}") from None
    return replace(loaded, paths=(path,))
