"""The contract of every reader: one signal gives the same recording, whatever holds it."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pytest
import writers

import wekahar
from wekahar.errors import DataError
from wekahar.io import formats
from wekahar.io.reading import Reading
from wekahar.signals.sensors import GRAVITY
from wekahar.sources import file_source

CODES = writers.codes(1200)
SIGNAL = CODES * GRAVITY / 256


def text(codes):
    return "".join(",".join(map(str, row)) + "\n" for row in writers.table(codes * GRAVITY / 256))


def uncalibrated(codes):
    return np.round((codes / 256 * writers.GAINS + writers.ZEROS) / 100).astype(int)


# For each format: a suffix, a rate in Hz, and its bytes from codes with 256 to the g.
WRITERS = {
    "text": (".csv", 50, lambda codes: text(codes).encode()),
    "Axivity": (".cwa", 100, writers.cwa),
    "GENEActiv": (".bin", 50, lambda codes: writers.geneactiv(uncalibrated(codes))),
    "ActiGraph": (".gt3x", 25, writers.gt3x),
    "workbook": (
        ".xlsx",
        50,
        lambda codes: writers.workbook(".xlsx", Data=writers.table(codes * GRAVITY / 256)),
    ),
    "Parquet": (".parquet", 50, lambda codes: writers.parquet(codes * GRAVITY / 256)),
    "JSON": (".json", 62.5, lambda codes: writers.edge_impulse(codes * GRAVITY / 256)),
}
each_format = pytest.mark.parametrize("form", formats.FORMATS, ids=lambda form: form.name)


def written(form, folder, codes=CODES):
    suffix, rate, write = WRITERS[form.name]
    (path := folder / f"ann{suffix}").write_bytes(write(codes))
    return path, rate


def check(data, rate):
    (segment,) = data.segments
    times, samples = data.load(segment)
    assert (data.sensors[0].name, data.sensors[0].gravity, data.rate) == ("acc", True, rate)
    assert np.allclose(times, np.arange(1200) / rate, atol=1e-4)
    assert np.allclose(samples["acc"].T, SIGNAL, atol=0.02)
    assert np.array_equal(data.load(segment, 500, 700)[1]["acc"], samples["acc"][:, 500:700])
    assert not data.faults
    assert not [note for note in data.notes if note.action in ("skipped", "repaired")]


@each_format
def test_a_reader_yields_well_formed_chunks(form, tmp_path):
    path, _ = written(form, tmp_path)
    chunks = list(form.read(file_source(path), Reading(path.name)))
    assert sum(len(chunk) for chunk in chunks if "acc" in chunk.samples) == 1200
    for chunk in chunks:
        assert chunk.times.dtype == np.float64
        assert chunk.lines.shape == chunk.times.shape
        assert chunk.lines.min() >= 1
        assert all(values.shape == (3, len(chunk)) for values in chunk.samples.values())


@each_format
def test_a_file_gives_the_signal_alone_or_packed(form, tmp_path):
    path, rate = written(form, tmp_path)
    check(wekahar.read(path), rate)
    (zipped := tmp_path / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    check(wekahar.read(zipped), rate)
    with zipfile.ZipFile(tmp_path / "study.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, f"run/{path.name}")
    data = wekahar.read(tmp_path / "study.zip", pattern="{activity}/{subject}" + path.suffix)
    check(data, rate)
    assert (data.subjects, data.activities) == (["ann"], ["run"])


@each_format
def test_a_stuck_sensor_is_left_out(form, tmp_path):
    codes = CODES.copy()
    codes[300:900] = codes[299]
    data = wekahar.read(written(form, tmp_path, codes)[0])
    assert [segment.samples for segment in data.segments] == [300, 300]


@each_format
@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8], ids=["empty", "junk"])
def test_what_is_not_its_format_is_refused_by_name(form, content, tmp_path):
    (path := tmp_path / f"ann{form.suffixes[0]}").write_bytes(content)
    with pytest.raises(DataError, match=path.name):
        wekahar.read(path)


def test_a_frame_and_an_array_give_the_same():
    header, *rows = writers.table(SIGNAL)
    check(wekahar.read(pd.DataFrame(rows, columns=header)), 50)
    check(wekahar.read(SIGNAL, source_rate=50), 50)


@pytest.mark.parametrize("write", [writers.cwa, writers.geneactiv, writers.gt3x])
def test_a_diary_labels_a_device_by_its_own_clock(write, tmp_path):
    path = tmp_path / ("a.bin" if write is writers.geneactiv else f"a.{write.__name__}")
    path.write_bytes(write(CODES))
    diary = tmp_path / "diary.csv"
    diary.write_text("start,end,activity\n2024-02-29 23:59:57,2024-03-01 00:00:01,walk\n")
    (segment,) = wekahar.read(path, intervals=diary).labelled
    assert (segment.start, segment.duration) == pytest.approx((7, 4), abs=0.05)
