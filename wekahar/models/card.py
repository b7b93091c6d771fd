"""recipe.json: how to make a model's input, how to decode its output, and how it came to be."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, model_validator

FORMAT = 2
Positive = Annotated[float, Field(gt=0, lt=1e9)]
Hash = Annotated[int, Field(ge=-(2**63), lt=2**63)]
SensorName = Annotated[str, Field(pattern=r"^(.+\.)?(acc|gyro|mag)$")]


class Version(BaseModel):
    format: Annotated[int, Field(ge=1)]


class Card(BaseModel):
    """Format 1 has none of the fields from `sensors` on, and means their defaults."""

    format: int = FORMAT
    rate: Annotated[float, Field(gt=0, lt=1e6)]
    units: str = "m/s2"
    gravity: bool
    window: Annotated[int, Field(ge=2, le=10**8)]  # samples
    step: Annotated[int, Field(ge=1, le=10**8)]
    features: Annotated[str, Field(min_length=1)]
    axes: Annotated[str, Field(pattern="^(x?y?z|x?y|x)$")]
    selected: list[str]
    labels: Annotated[list[str], Field(min_length=2)]
    classifier: str
    training: dict[str, Any]
    simulated: bool
    versions: dict[str, str]

    sensors: Annotated[list[SensorName], Field(min_length=1)] = ["acc"]
    positions: list[str] = []  # the parts of the body that its training data named
    own_values: list[float | None] = []  # what the user's feature functions gave on trial windows
    bout_seconds: list[Positive] | None = None  # of each label, for smoothing
    rarity: list[Positive] | None = None  # likewise
    fingerprints: dict[str, list[Hash]] = {}  # of each subject's recordings
    seal: str = ""  # ties the labels, features and window to the arrays

    @model_validator(mode="after")
    def _consistent(self) -> Card:
        for names in (self.labels, self.selected, self.sensors):
            if len(set(names)) < len(names):
                raise ValueError("a name is repeated")
        for values in (self.bout_seconds, self.rarity):
            if values is not None and len(values) != len(self.labels):
                raise ValueError("smoothing needs a value for each label")
        if not isinstance(self.training.get("adapted_to", []), list):
            raise ValueError("adapted_to is a list of subjects")
        return self
