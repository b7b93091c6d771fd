"""Results do not depend on how the input is cut, nor on whether it is a file or live."""

import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekahar
from wekahar.io.folder import read_chunks
from wekahar.io.reading import Options
from wekahar.signals import clock, recordings, spool, windows
from wekahar.signals.chunks import Chunk
from wekahar.signals.live import Live
from wekahar.signals.recordings import Origin
from wekahar.signals.windows import Cut

COUNT = 3000
EVEN = np.arange(COUNT) / 50
JITTER = np.random.default_rng(0).uniform(-0.004, 0.004, COUNT)
STEADY = {"even": EVEN, "jitter": EVEN + JITTER, "1.5% fast": EVEN / 1.015}
GLITCHES = {
    "a hole": EVEN + 0.6 * (EVEN > 21),
    "a gap": EVEN + 30 * (EVEN > 21),
    "a restart": EVEN % 25,
    "a faster spell": np.cumsum(np.where((EVEN > 20) & (EVEN < 30), 0.005, 0.02)),
    "100 Hz": EVEN / 2,
    "30 Hz": EVEN / 0.6,
    "two rows swapped": EVEN[np.r_[:700, 701, 700, 702:COUNT]],
    "whole seconds": (EVEN + 1e-9) // 1,
    "bursts": np.arange(COUNT) // 10 / 5 + np.arange(COUNT) % 10 / 5000,
}
CLOCKS = STEADY | GLITCHES
ACC = np.random.default_rng(1).normal([[1], [-3], [9]], 1, (3, COUNT)).round(5)
GYRO = np.random.default_rng(2).normal(0, 1, (3, COUNT)).round(5)
CUT = Cut(50, 100, 50)
cuts = st.lists(st.integers(1, COUNT - 1), unique=True, max_size=25).map(sorted)


def slices(edges):
    return [slice(*pair) for pair in pairwise([0, *edges, COUNT])]


def read(times, edges=()):
    def chunks(reading):
        codes = np.array([reading.activities.code(name) for name in "ab"])
        labels = codes[np.arange(COUNT) // 1100 % 2]
        whole = Chunk(times, {"acc": ACC, "gyro": GYRO}, np.arange(COUNT) + 1, labels)
        return [whole[rows] for rows in slices(edges)]

    return read_chunks(chunks, Origin("made-up"), Options()).choose("all")


def joined(blocks):
    blocks = list(blocks)
    values = [np.concatenate([b.windows[name] for b in blocks]) for name in ("acc", "gyro")]
    return np.concatenate([b.starts for b in blocks]), np.concatenate(values, axis=1)


def from_file(found):
    return joined(windows.within(found, [each.whole for each in found.stretches()], CUT))


def live(times, edges):
    stream, blocks = Live(CUT, ["acc", "gyro"]), []
    for rows in slices(edges):
        blocks += stream.push(times[rows], {"acc": ACC[:, rows], "gyro": GYRO[:, rows]})
    return joined([*blocks, *stream.close()])


@settings(max_examples=25)
@given(st.sampled_from(list(CLOCKS)), cuts, st.sampled_from([1000, 2**18]))
def test_chunks_change_nothing(monkeypatch, name, edges, page):
    monkeypatch.setattr(clock, "PAGE", page)
    whole, cut = read(CLOCKS[name]), read(CLOCKS[name], edges)
    assert cut.digest() == whole.digest()
    assert [(s.start, s.samples, s.activity) for s in cut.segments] == [
        (s.start, s.samples, s.activity) for s in whole.segments
    ]


@pytest.mark.parametrize("name", CLOCKS)
def test_small_pages_on_disk_give_the_same_windows(monkeypatch, name):
    starts, expected = from_file(read(CLOCKS[name]))
    monkeypatch.setattr(clock, "PAGE", 1000)
    monkeypatch.setattr(recordings, "PAGE", 700)
    monkeypatch.setattr(spool, "IN_MEMORY", 0)
    found = from_file(read(CLOCKS[name]))
    assert np.allclose(found[0], starts, atol=1e-3)
    assert np.allclose(found[1], expected, atol=1e-6)


@settings(max_examples=40)
@given(st.sampled_from(list(CLOCKS)), cuts)
def test_a_live_stream_gets_the_file_s_windows(name, edges):
    starts, expected = from_file(read(CLOCKS[name]))
    found = live(CLOCKS[name], edges)
    assert np.allclose(found[0], starts, atol=1e-3)
    assert np.allclose(found[1], expected, atol=1e-6)


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_window_comes_with_its_last_sample(name):
    stream = Live(CUT)
    ends = [
        row
        for row in range(400)
        if stream.push(STEADY[name][row : row + 1], {"acc": ACC[:, row : row + 1]})
    ]
    assert ends == list(range(99, 400, 50))


@pytest.mark.parametrize("rate", [50, 100])
def test_a_live_stream_keeps_flat_memory(rate):
    stream, sizes = Live(CUT), []
    for start in range(0, 60_000, 500):
        stream.push((start + np.arange(500)) / rate, {"acc": ACC[:, :500]})
        sizes.append(len(pickle.dumps(stream)))
    assert max(sizes[60:]) < 1.1 * max(sizes[:60])


def test_a_glitch_is_resampled_only_near_it():
    times = STEADY["jitter"] + 0.6 * (EVEN > 21)
    frame = pd.DataFrame({"time": times, "x": ACC[0], "y": ACC[1], "z": ACC[2], "activity": "a"})
    table = wekahar.extract(wekahar.read(frame), window="1s")
    untouched = np.isin(table.over_windows(lambda w: w["acc"][:, 0]), ACC[0]).all(axis=1)
    touched = table.rows["start"][~untouched]
    assert touched.min() > 20 and touched.max() < 27


def test_a_range_of_a_segment_loads_alone(monkeypatch):
    monkeypatch.setattr(clock, "PAGE", 1000)
    monkeypatch.setattr(spool, "IN_MEMORY", 0)
    found = read(EVEN)
    times, samples = found.load(found.stretches()[0].whole, 850, 2300)
    assert np.allclose(times, EVEN[850:2300])
    assert np.array_equal(samples["acc"], ACC[:, 850:2300])
    assert np.array_equal(samples["gyro"], GYRO[:, 850:2300])


def test_a_long_file_that_runs_newest_first_is_reversed(monkeypatch):
    monkeypatch.setattr(clock, "PAGE", 1000)
    found = read(EVEN[::-1], [400, 1700])
    assert np.array_equal(found.load(found.stretches()[0].whole)[1]["acc"], ACC[:, ::-1])


def test_streams_that_wait_on_disk_come_back_whole(monkeypatch):
    expected = read(EVEN).digest()
    monkeypatch.setattr("wekahar.io.streams.MOST_WAITING", 100)
    assert read(EVEN, [400, 1700]).digest() == expected
