"""A trained Weka model with its whole recipe, in one file."""

import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from wekahar import limits
from wekahar.bridge.estimators import WekaClassifier
from wekahar.errors import DataError, WekaharError
from wekahar.features.recipe import Recipe
from wekahar.files import staged_file
from wekahar.header import Header
from wekahar.options import PathLike
from wekahar.signals.windows import Cut
from wekahar.sources import open_zip, reading

FORMAT = 1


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
