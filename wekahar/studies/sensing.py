"""What `sensors = "each"` stands for: the choices that answer "which sensor, and where?"."""

from wekahar.data import Data
from wekahar.errors import OptionError
from wekahar.signals.recordings import Recordings
from wekahar.signals.sensors import FIRST, UNITS, Sensor
from wekahar.studies.experiment import Experiment
from wekahar.studies.keys import listed


def to_read(experiment: Experiment) -> list[str]:
    """A value of `sensors` that covers every cell's."""
    words = [word for value in experiment.values("sensors") for word in listed(value or FIRST)]
    return ["all" if word == "each" else word for word in words]


def _sensors(data: Data) -> list[Sensor]:
    if isinstance(data, Recordings):
        return list(data.sensors)
    if data.raw is None:
        raise OptionError(
            f"{data.origin.name} is a table of ready features, so it has no sensors to compare. "
            "Give raw recordings, such as hapt."
        )
    found = map(Sensor.named, next(iter(data.raw())))
    return [sensor for sensor in found if sensor.kind in UNITS]


def choices(data: Data) -> list[tuple[str, ...]]:
    """Each sensor alone, those of each position, those of each kind, and all together."""
    sensors = _sensors(data)
    groups = [[sensor] for sensor in sensors]
    groups += [[each for each in sensors if each.position == one.position] for one in sensors]
    groups += [[each for each in sensors if each.kind == one.kind] for one in sensors]
    groups.append(sensors)
    return list(dict.fromkeys(tuple(sensor.name for sensor in group) for group in groups))
