"""Whether recordings suit a model, and which of their sensors stand for its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wekahar.data import load
from wekahar.errors import DataError, listing, notice
from wekahar.io import formats
from wekahar.io.text.columns import body_part
from wekahar.models.card import Card
from wekahar.signals.recordings import Recordings
from wekahar.signals.segments import recording_rates
from wekahar.signals.sensors import UNITS, Sensor


def matched(card: Card, offered: Sequence[str], name: str, chosen: bool) -> list[str]:
    """The offered sensor for each of the model's. `chosen` ones may be from another position."""
    if set(card.sensors) <= set(offered):
        return card.sensors
    wanted, sensors = [*map(Sensor.named, card.sensors)], [*map(Sensor.named, offered)]
    trained_at = {each.position for each in wanted}
    worn_at = next((s for s in sensors if _trained_at(card, s.position)), sensors[0]).position
    found = [Sensor(each.kind, worn_at).name for each in wanted]
    if len(trained_at) > 1 or not set(found) <= set(offered):
        raise DataError(
            f"the model needs {listing(card.sensors)}, but {name} has {listing(offered)}."
        )
    if worn_at and trained_at != {""} and not chosen:
        raise DataError(
            f"the model was trained on {listing(card.sensors)}, but {name} has {listing(offered)}. "
            f"If one of those is the same place, name it: --sensors {','.join(found)}."
        )
    if len({each.position for each in sensors}) > 1:
        notice(f"gave the model {listing(found)}, of {listing(offered)}. --sensors chooses others.")
    return found


def positions(recordings: Recordings) -> list[str]:
    """The parts of the body at which the files say that the first sensor was worn."""
    named = body_part(recordings.sensors[0].position)
    return sorted({named or segment.position for segment in recordings.segments} - {""})


def _known_positions(card: Card) -> list[str]:
    named = (body_part(Sensor.named(name).position) for name in card.sensors)
    return sorted({*card.positions, *named} - {""})


def _trained_at(card: Card, position: str) -> bool:
    """`wrist` may be `left_wrist`, but `right_wrist` is not."""
    own = set(body_part(position).split("_"))
    known = (set(each.split("_")) for each in _known_positions(card))
    return any(own <= each or each <= own for each in known)


def check_position(
    card: Card, worn_at: Sequence[str], sensors: Sequence[str], name: str, chosen: bool
) -> None:
    """Refuse `sensors` that are known to be from another position, unless they were `chosen`."""
    known = _known_positions(card)
    others = [position for position in worn_at if not _trained_at(card, position)]
    if not (known and others):
        return
    cause = (
        f"the model was trained at the position {listing(known)}, but {name} has {listing(others)}."
    )
    if not chosen:
        raise DataError(f"{cause} To use it all the same, name it: --sensors {','.join(sensors)}.")
    notice(f"{cause} Used it, as --sensors asks.")


def meant(card: Card, chosen: str) -> list[str]:
    """The sensors that --sensors stands for in a stream, whose own are not known yet."""
    kinds, found = dict.fromkeys(Sensor.named(name).kind for name in card.sensors), []
    for word in map(str.strip, chosen.casefold().split(",")):
        if word == "all":
            found += card.sensors
        elif word in kinds:
            found += [name for name in card.sensors if Sensor.named(name).kind == word]
        elif Sensor.named(word).kind in UNITS:
            found.append(word)
        else:
            found += [Sensor(kind, word).name for kind in kinds]
    return found


def suitable(card: Card, data: Any, options: Mapping[str, Any]) -> Recordings:
    """The data's recordings, with a sensor for each of the model's, in the same order."""
    needed = options.get("sensors") or sorted({Sensor.named(name).kind for name in card.sensors})
    recordings = load(data, {**options, "sensors": needed})
    name = recordings.origin.name
    if not isinstance(recordings, Recordings):
        raise DataError(f"{name} is a table of features. A model labels raw recordings.")
    if not card.gravity:  # Format 1 trained on Apple's linear acceleration with the files' signs.
        recordings = recordings.without_gravity(as_written=card.format == 1)
    if chosen := options.get("sensors"):
        recordings = recordings.choose(chosen)
    else:
        _check_lone_file(card, recordings)
    offered = [sensor.name for sensor in recordings.sensors]
    sensors = matched(card, offered, name, bool(chosen))
    recordings = recordings.choose(sensors)
    check_position(card, positions(recordings), sensors, name, bool(chosen))
    if any(sensor.kind == "acc" for sensor in recordings.sensors):
        _check_gravity(card, recordings)
    timed = (segment for segment in recordings.segments if segment.samples > 1)
    for recording, rate in recording_rates(timed).items():
        check_rate(card, recording, rate)
    return recordings


def _check_lone_file(card: Card, recordings: Recordings) -> None:
    """Many loggers write a file for each sensor, of which a user may give only one."""
    wanted, offered = {Sensor.named(name).kind for name in card.sensors}, recordings.sensors
    is_lone = Path(recordings.origin.name).suffix.lower() in formats.SUFFIXES
    if is_lone and wanted - {sensor.kind for sensor in offered}:
        raise DataError(
            f"the model needs {listing(card.sensors)}, but {recordings.origin.name} has "
            f"{listing(sensor.name for sensor in offered)}. If each sensor has its own file, "
            "give their folder or zip."
        )


def check_rate(card: Card, recording: str, rate: float) -> None:
    if rate < 0.49 * card.rate:
        raise DataError(
            f"{recording} is sampled at {rate:g} Hz, under half the model's {card.rate:g} Hz. "
            f"Train a model for it with --rate {rate:g}."
        )


def _check_gravity(card: Card, recordings: Recordings) -> None:
    name = recordings.origin.name
    if card.gravity and not recordings.origin.gravity:
        raise DataError(
            f"{name} has no gravity in it, but the model was trained with gravity. Export the "
            "total acceleration, not the linear one, or check its units."
        )
    if recordings.origin.gravity and not card.gravity:
        raise DataError(f"{name} has gravity in it, but the model was trained without gravity.")


def renamed(card: Card, offered: Sequence[str]) -> dict[str, str]:
    """The model's name for each sensor that `matched` gave."""
    if set(offered) == set(card.sensors):
        return {name: name for name in card.sensors}
    by_kind = {Sensor.named(name).kind: name for name in offered}
    return {by_kind[Sensor.named(name).kind]: name for name in card.sensors}
