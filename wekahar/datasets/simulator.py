"""Simulated recordings in the shapes of the papers' own: at the wrist, and in a pocket."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from wekahar.header import Floats
from wekahar.signals.recordings import Origin, Recordings
from wekahar.signals.segments import Segment
from wekahar.signals.sensors import GRAVITY, Sensor
from wekahar.signals.spool import Spool

WRIST_RATE, WRIST_WINDOW, PAPER_WINDOWS = 51.2, 204, 9612
POCKET_RATE = 20.0
LAPSE_SECONDS = 12
GYRO_NOISE = 0.1  # rad/s, from least to most


class Activity(NamedTuple):
    name: str
    amount: int  # at the wrist, windows in the paper's Table 1; in a pocket, seconds a person
    pitch: float  # of the limb, in degrees
    roll: float
    hertz: float
    swing: float  # of the limb in each cycle, in degrees
    push: tuple[float, float, float]  # in m/s², along x, y and z
    sharpness: float  # 0 is a sine, 1 a train of impacts


SCENARIOS = {
    "Self-care": (
        Activity("hair grooming", 577, 50, 30, 1.0, 18, (1.6, 1.8, 1.2), 0.2),
        Activity("washing hands", 551, -15, 60, 2.6, 8, (2.0, 2.2, 1.6), 0.2),
        Activity("teeth brushing", 527, 35, 70, 4.2, 3, (2.4, 1.2, 0.9), 0.1),
    ),
    "Cardio": (
        Activity("walking", 491, -72, 80, 1.8, 14, (2.2, 1.3, 0.7), 0.4),
        Activity("jogging", 510, -10, 85, 2.7, 20, (4.5, 8.0, 2.4), 0.6),
        Activity("stepping", 500, -62, 75, 1.4, 10, (2.4, 1.1, 0.9), 0.5),
    ),
    "House cleaning": (
        Activity("ironing", 579, -22, 35, 0.8, 7, (1.5, 1.4, 0.5), 0.1),
        Activity("window washing", 555, 42, 10, 1.5, 12, (2.4, 3.2, 1.1), 0.1),
        Activity("dish washing", 577, -20, 50, 2.1, 9, (1.5, 1.7, 1.3), 0.3),
    ),
    "Weights": (
        Activity("arm curls", 516, 0, 165, 0.4, 60, (1.0, 0.3, 1.1), 0.0),
        Activity("deadlift", 469, -80, 60, 0.3, 7, (1.7, 0.3, 0.4), 0.1),
        Activity("lateral arm raises", 511, -42, 10, 0.35, 40, (1.1, 0.4, 0.9), 0.0),
    ),
    "Sport": (
        Activity("pass", 627, 8, 85, 0.55, 25, (5.0, 2.4, 2.8), 0.9),
        Activity("bounce", 563, -12, 10, 1.6, 18, (2.0, 1.8, 6.0), 0.7),
        Activity("catch", 598, 15, 95, 0.5, 22, (3.8, 2.6, 3.0), 1.0),
    ),
    "Food preparation": (
        Activity("mixing food", 498, -25, 55, 2.8, 6, (2.6, 2.8, 1.0), 0.0),
        Activity("chopping vegetables", 475, -12, 80, 2.0, 5, (0.9, 2.3, 0.9), 0.8),
        Activity("sieving flour", 488, -5, 70, 3.8, 3, (1.1, 1.6, 2.2), 0.2),
    ),
}
POCKET = (
    Activity("walking", 64, 8, 80, 0.95, 20, (2.6, 3.6, 2.4), 0.6),
    Activity("jogging", 54, 14, 75, 1.35, 30, (5.0, 7.5, 4.0), 0.7),
    Activity("upstairs", 44, 20, 78, 0.8, 24, (1.9, 3.0, 2.0), 0.45),
    Activity("downstairs", 44, 12, 80, 0.92, 17, (2.4, 3.9, 2.2), 0.75),
    Activity("sitting", 34, 15, 20, 0.25, 0.3, (0.03, 0.03, 0.03), 0.0),
    Activity("standing", 34, 3, 82, 0.3, 0.6, (0.06, 0.04, 0.06), 0.0),
)


class Bout(NamedTuple):
    activity: Activity
    samples: int
    lapse: Activity | None = None  # what the person does for a moment, under the same label


class Simulation(NamedTuple):
    rate: float
    seed: int
    plan: Callable[[], Iterator[list[Bout]]]  # what each person does
    activities: tuple[Activity, ...]
    scenarios: Mapping[str, tuple[Activity, ...]]


def _wrist_plan(people: int, windows: int) -> Iterator[list[Bout]]:
    """Each person does the three activities of one scenario."""
    groups = list(SCENARIOS.values())
    for person in range(people):
        turn, scenario = divmod(person, len(groups))
        peers = len(range(scenario, people, len(groups)))
        bouts = []
        for activity in groups[scenario]:
            count = len(range(turn, round(activity.amount * windows / PAPER_WINDOWS), peers))
            bouts.append(Bout(activity, count * WRIST_WINDOW + WRIST_WINDOW // 2))
        yield bouts


def _pocket_plan(lapses: bool) -> Iterator[list[Bout]]:
    """Each of twelve people does every activity, and with `lapses` drifts once into another."""
    for person in range(12):
        shift = 1 + person % (len(POCKET) - 1)
        yield [
            Bout(one, round(one.amount * POCKET_RATE), other if lapses else None)
            for one, other in zip(POCKET, POCKET[shift:] + POCKET[:shift], strict=True)
        ]


_WRIST = tuple(activity for group in SCENARIOS.values() for activity in group)
SIMULATIONS = {
    "demo": Simulation(WRIST_RATE, 2018, partial(_wrist_plan, 30, 1100), _WRIST, SCENARIOS),
    "demo-full": Simulation(
        WRIST_RATE, 2018, partial(_wrist_plan, 141, PAPER_WINDOWS), _WRIST, SCENARIOS
    ),
    "demo-phone": Simulation(POCKET_RATE, 2020, partial(_pocket_plan, False), POCKET, {}),
    # Short windows of demo-phone part almost perfectly, which keeps Weka's Logistic for minutes.
    "demo-noisy": Simulation(POCKET_RATE, 2020, partial(_pocket_plan, True), POCKET, {}),
}


def _wander(random: np.random.Generator, times: Floats, seconds: float) -> Floats:
    """Unit noise that changes over about `seconds`."""
    knots = np.arange(0, times[-1] + seconds, seconds)
    return np.interp(times, knots, random.normal(size=len(knots)))


def _bout(
    random: np.random.Generator, activity: Activity, person: Floats, times: Floats, rate: float
) -> tuple[Floats, Floats, Floats]:
    """One person's way of doing an activity: acceleration, and the limb's pitch and roll.

    `person` is tempo, vigour, pitch and roll.
    """
    tempo, vigour, pitch, roll = 0.7 * person + 0.7 * random.normal(size=4)
    hertz = activity.hertz * np.exp(0.12 * tempo + 0.08 * _wander(random, times, 3))
    phase = 2 * np.pi * np.cumsum(hertz) / rate
    effort = np.exp(0.2 * vigour + 0.22 * _wander(random, times, 2.5))
    swing = activity.swing * effort * np.sin(phase)
    pitch = np.radians(activity.pitch + 8 * pitch + 8 * _wander(random, times, 5) + swing)
    roll = np.radians(activity.roll + 13 * roll + 12 * _wander(random, times, 6) + 0.3 * swing)
    down = [np.sin(pitch), np.cos(pitch) * np.sin(roll), np.cos(pitch) * np.cos(roll)]
    angle = phase + np.array([[0], [1.2], [0.4]]) + 0.4 * random.normal(size=(3, 1))
    wave = sum(activity.sharpness**k * np.cos((k + 1) * angle) / (1 + k / 2) for k in range(4))
    push = np.array(activity.push)[:, None] * np.exp(0.18 * random.normal(size=(3, 1)))
    noise = random.normal(size=(3, len(times))) * (0.05 + 0.1 * push.mean() * effort)
    return np.asarray(GRAVITY * np.array(down) + push * effort * wave + noise), pitch, roll


def _turning(random: np.random.Generator, pitch: Floats, roll: Floats, rate: float) -> Floats:
    """What a gyroscope reads, in rad/s, as the limb pitches and rolls."""
    pitching, rolling = (np.gradient(angle).astype(np.float32) for angle in (pitch, roll))
    rolled = roll.astype(np.float32)
    turn = rate * np.array([rolling, -pitching * np.cos(rolled), pitching * np.sin(rolled)])
    return np.asarray(turn + GYRO_NOISE * (random.random(turn.shape, np.float32) - 0.5))


def simulate(name: str) -> Recordings:
    rate, seed, plan, activities, scenarios = SIMULATIONS[name]
    random, gyro_random = np.random.default_rng(seed), np.random.default_rng(seed + 1)
    spool, segments, turns = Spool(), [], []
    for person, bouts in enumerate(plan(), 1):
        habits, start, subject = random.normal(size=4), 0.0, f"p{person:03}"
        for activity, samples, lapse in bouts:
            times = np.arange(samples) / rate
            acceleration, pitch, roll = _bout(random, activity, habits, times, rate)
            turning, clock = _turning(gyro_random, pitch, roll, rate), start + times
            if lapse:
                first = random.integers(samples - round(LAPSE_SECONDS * rate))
                moment = slice(first, first + round(LAPSE_SECONDS * rate))
                acceleration[:, moment], *angles = _bout(random, lapse, habits, times[moment], rate)
                turning[:, moment] = _turning(gyro_random, angles[0], angles[1], rate)
            about = (f"simulated {subject}", subject, activity.name, start, times[-1], rate)
            segments.append(Segment(*about, (spool.put([clock, *acceleration]),), start))
            turns.append(Segment(*about, (spool.put([clock, *turning]),), start))
            start += round(times[-1]) + 30
    origin = Origin(
        f"{name} (simulated)",
        name,
        simulated=True,
        rate=rate,
        labels=tuple(activity.name for activity in activities),
        scenarios={title: [each.name for each in group] for title, group in scenarios.items()},
    )
    sensors = (Sensor(), Sensor("gyro"))
    return Recordings(origin, segments, spool, sensors=sensors, others={"gyro": turns})
