"""Simulated wrist recordings that follow the Ulster protocol: `demo` and `demo-full`."""

from typing import NamedTuple

import numpy as np

from wekahar.header import Floats
from wekahar.signals.recordings import Origin, Recordings, Segment, Spool
from wekahar.signals.sensors import GRAVITY

RATE = 51.2
WINDOW = 204
SEED = 2018
GYRO_NOISE = 0.05  # rad/s
SIZES = {"demo": (30, 1100), "demo-full": (141, 9612)}  # people, and windows of 4 s


class Activity(NamedTuple):
    name: str
    windows: int  # in the paper's Table 1
    pitch: float  # of the forearm, in degrees
    roll: float
    hertz: float
    swing: float  # of the forearm in each cycle, in degrees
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


def _wander(random: np.random.Generator, times: Floats, seconds: float) -> Floats:
    """Unit noise that changes over about `seconds`."""
    knots = np.arange(0, times[-1] + seconds, seconds)
    return np.interp(times, knots, random.normal(size=len(knots)))


def _bout(
    random: np.random.Generator, activity: Activity, person: Floats, times: Floats
) -> tuple[Floats, Floats, Floats]:
    """One person's way of doing an activity: acceleration, and the forearm's pitch and roll.

    `person` is tempo, vigour, pitch and roll.
    """
    tempo, vigour, pitch, roll = 0.7 * person + 0.7 * random.normal(size=4)
    hertz = activity.hertz * np.exp(0.12 * tempo + 0.08 * _wander(random, times, 3))
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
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


def _turning(random: np.random.Generator, pitch: Floats, roll: Floats) -> Floats:
    """What a gyroscope reads, in rad/s, as the forearm pitches and rolls."""
    pitching, rolling = np.gradient(pitch) * RATE, np.gradient(roll) * RATE
    turn = np.array([rolling, -pitching * np.cos(roll), pitching * np.sin(roll)])
    return np.asarray(turn + random.uniform(-GYRO_NOISE, GYRO_NOISE, turn.shape))


def simulate(name: str) -> Recordings:
    """Each person does the three activities of one scenario."""
    people, windows = SIZES[name]
    random, spool, segments = np.random.default_rng(SEED), Spool(), []
    groups = list(SCENARIOS.values())
    for person in range(people):
        turn, scenario = divmod(person, len(groups))
        peers = len(range(scenario, people, len(groups)))
        habits, start, subject = random.normal(size=4), 0.0, f"p{person + 1:03}"
        for activity in groups[scenario]:
            total = round(activity.windows * windows / SIZES["demo-full"][1])
            count = len(range(turn, total, peers))
            times = np.arange(count * WINDOW + WINDOW // 2) / RATE
            acceleration, _, _ = _bout(random, activity, habits, times)
            rows = np.vstack([start + times, acceleration])
            pieces = (spool.put(rows),)
            recording = f"simulated {subject}"
            segments.append(
                Segment(recording, subject, activity.name, start, times[-1], RATE, pieces, start)
            )
            start += round(times[-1]) + 30
    origin = Origin(
        f"{name} (simulated)",
        name,
        simulated=True,
        rate=RATE,
        labels=tuple(activity.name for group in groups for activity in group),
        scenarios={title: [each.name for each in group] for title, group in SCENARIOS.items()},
    )
    return Recordings(origin, segments, spool)
