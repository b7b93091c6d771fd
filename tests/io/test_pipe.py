"""Text on a pipe gives a file's samples, line by line."""

import io

import numpy as np
import pytest
from support import G, signal

import wekahar
from wekahar.errors import DataError
from wekahar.io.pipe import Pushes

TIMES = np.arange(300) / 50
ACC, GYRO = signal(TIMES, 2).round(5), (signal(TIMES, 3) / 10).round(5)


class Pipe(io.RawIOBase):
    """Gives one line at each read, and counts them."""

    def __init__(self, content):
        self.lines, self.given = iter(content.splitlines(keepends=True)), 0

    def read(self, size):
        self.given += 1
        return next(self.lines, b"")


def text(header, row, unit=1):
    rows = [
        row.format(t=t, a=",".join(map(str, a / unit)), g=",".join(map(str, g)), late=t + 0.007)
        for t, a, g in zip(TIMES, ACC, GYRO, strict=True)
    ]
    return "\n".join([header, *rows]).strip() + "\n"


BOTH = text("time,ax,ay,az,gx,gy,gz", "{t},{a},{g}")
CASES = {
    "plain": (text("time,x,y,z", "{t},{a}"), ["acc"], {}),
    "in g, under a title": (text("My study\ntime,x,y,z", "{t},{a}", G), ["acc"], {}),
    "no clock": (text("", "{a}"), ["acc"], {"source_rate": 50}),
    "semicolons": (BOTH.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), ["acc"], {}),
    "side by side": (BOTH, ["acc", "gyro"], {"gyro_units": "deg/s"}),
    "row about": (text("time,type,x,y,z", "{t},ACC,{a}\n{late},GYR,{g}"), ["acc", "gyro"], {}),
    "cp1252": (text("time,x (m/s²),y (m/s²),z (m/s²)", "{t},{a}"), ["acc"], {"encoding": "cp1252"}),
    "Apple's parts": (
        text(
            "time,userAcceleration.x,userAcceleration.y,userAcceleration.z,"
            "gravity.x,gravity.y,gravity.z",
            "{t},{g},{a}",
            G,
        ),
        ["acc"],
        {},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("pipe", [Pipe, io.BytesIO])
def test_a_stream_gives_the_file_s_samples(tmp_path, name, pipe):
    content, sensors, options = CASES[name]
    (path := tmp_path / "a.csv").write_bytes(content.encode(options.get("encoding", "utf-8")))
    found = wekahar.read(path, sensors=sensors, **options)
    times, expected = found.load(found.segments[0])
    parts = list(Pushes(pipe(path.read_bytes()), options, sensors))
    assert np.allclose(np.concatenate([part[0] for part in parts]), times)
    for sensor in sensors:
        assert np.allclose(np.hstack([part[1][sensor] for part in parts]), expected[sensor])


def test_after_the_first_second_each_line_is_pushed_before_the_next_is_read():
    pipe, count = Pipe(BOTH.encode()), 0
    for times, _ in Pushes(pipe, {}, ["acc", "gyro"]):
        assert count or len(times) <= 50
        count += len(times)
        assert pipe.given == count + 1
    assert count == 300


@pytest.mark.parametrize(("prefix", "positions"), [("back_", ["back"]), ("", [])])
def test_a_lone_position_is_known(prefix, positions):
    content = text(f"time,{prefix}x,{prefix}y,{prefix}z", "{t},{a}")
    pushes = Pushes(Pipe(content.encode()), {}, ["acc"])
    next(iter(pushes))
    assert pushes.positions == positions


@pytest.mark.parametrize(
    ("content", "sensors", "gravity", "cause"),
    [
        ("", ["acc"], True, "empty"),
        (text("time,x,y,z", "{t},{a}"), ["acc", "gyro"], True, "no gyro"),
        (text("time,x,y,z", "{t},{a}"), ["acc"], False, "no acc without gravity"),
        (text("subject,time,x,y,z", "a,{t},{a}\nb,{t},{a}"), ["acc"], True, "one at a time"),
    ],
)
def test_refusals(content, sensors, gravity, cause):
    with pytest.raises(DataError, match=cause):
        list(Pushes(Pipe(content.encode()), {}, sensors, gravity))
