"""The decoders of devices' own files, against what was written and against actfast."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import writers
from hypothesis import given, settings
from hypothesis import strategies as st
from writers import START, codes

from wekahar.errors import DataError
from wekahar.io.binary import actigraph, actigraph_log, axivity, geneactiv, members
from wekahar.io.formats import format_of
from wekahar.io.reading import Reading
from wekahar.signals.chunks import joined
from wekahar.signals.sensors import GRAVITY
from wekahar.sources import Source

CODES = codes(1200)
FILES = {
    "ax3.cwa": writers.cwa(CODES),
    "ax6.cwa": writers.cwa(16 * CODES, CODES),
    "a.bin": writers.geneactiv(CODES),
    "16.gt3x": writers.gt3x(CODES),
    "12.gt3x": writers.gt3x(CODES, kind="12 bits", deflated=True),
    "old.gt3x": writers.gt3x(CODES, kind="old"),
}


class Decoded:
    """Seconds since START, acceleration in g, and the places skipped for each reason."""

    def __init__(self, name, content):
        source = Source(name, Path(name), lambda: io.BytesIO(content))
        self.reading = Reading(name)
        chunks = list(format_of(source).read(source, self.reading))
        notes = self.reading.log.notes()
        self.skipped = {note.reason: note.lines.tolist() for note in notes}
        self.times, self.g = np.empty(0), np.empty((0, 3))
        if chunks:
            self.chunk = joined(chunks)
            self.times = self.chunk.times - START
            self.g = self.chunk.samples["acc"].T * (
                self.reading.scales.get("acc", GRAVITY) / GRAVITY
            )


def spoilt(content, place):
    return content[:place] + bytes([content[place] ^ 0x55]) + content[place + 1 :]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("fractions", [True, False])
def test_an_ax3_keeps_its_true_rate_over_a_leap_midnight(packed, fractions):
    wide = codes(2030) * np.resize([1, 2, 4, 8], 2030)[:, None] // 8 * 8
    found = Decoded("a.cwa", writers.cwa(wide, packed=packed, rate=98.5, fractions=fractions))
    assert found.g == pytest.approx(wide / 256)
    assert found.times == pytest.approx(
        np.arange(2030) / 98.5, abs=0.008 if not fractions else 1e-4
    )
    assert not found.skipped


def test_an_ax6_has_a_gyroscope_and_its_own_scales():
    found = Decoded("ax6.cwa", FILES["ax6.cwa"])
    assert found.g == pytest.approx(CODES / 256)
    turning = found.chunk.samples["gyro"].T * found.reading.scales["gyro"]
    assert turning == pytest.approx(np.radians(CODES * 500 / 32768))


def test_a_damaged_block_or_a_cut_loses_only_that_part():
    found = Decoded("a.cwa", spoilt(FILES["ax3.cwa"], 1024 + 3 * 512 + 99)[:-100])
    kept = np.r_[:360, 480:1080]
    assert found.g == pytest.approx(CODES[kept] / 256)
    assert found.times == pytest.approx(kept / 100, abs=1e-4)
    assert found.skipped == {"a damaged block": [4], "the file is cut short here": [10]}


def test_a_pause_in_logging_stays_a_gap():
    content = FILES["ax3.cwa"] + writers.cwa(CODES, start=START + 100)[1024:]
    expected = np.r_[0:1200, 10_000:11_200] / 100
    assert Decoded("a.cwa", content).times == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("rate", ["50", "62,5"])
def test_geneactiv_is_calibrated(rate):
    found = Decoded("a.bin", writers.geneactiv(CODES, rate))
    assert found.g == pytest.approx((100 * CODES - writers.ZEROS) / writers.GAINS)
    assert found.times == pytest.approx(np.arange(1200) / float(rate.replace(",", ".")), abs=1e-5)
    assert not found.skipped


def test_a_damaged_page_or_a_cut_loses_only_that_part():
    content = FILES["a.bin"]
    found = Decoded("a.bin", spoilt(content, content.index(b"Number:1") + 999)[:-1205])
    assert found.times == pytest.approx(np.r_[:300, 600:1099] / 50, abs=1e-5)
    assert found.skipped == {"a damaged page": [2], "the file is cut short here": [4]}


@pytest.mark.parametrize(("name", "per_g"), [("16", 256), ("12", 256), ("old", 341)])
def test_each_actigraph_format(name, per_g):
    found = Decoded("a.gt3x", FILES[f"{name}.gt3x"])
    assert found.g == pytest.approx(CODES / per_g)
    assert found.times == pytest.approx(np.arange(1200) / 25, abs=1e-5)
    assert not found.skipped


def test_idle_sleep_gives_intervals_and_no_samples():
    found = Decoded("a.gt3x", writers.gt3x(CODES, asleep=[*range(10, 20), *range(40, 48)]))
    assert found.times == pytest.approx(np.r_[:250, 500:1000] / 25, abs=1e-5)
    slept = [(fault.start - START, fault.end - START) for fault in found.reading.faults]
    assert slept == [(10, 20), (40, 48)]
    assert not found.skipped


def test_a_cut_gt3x_needs_neither_its_directory_nor_its_info():
    content = FILES["16.gt3x"]
    found = Decoded("a.gt3x", spoilt(content, 100)[: 37 + 25 + 159 * 30 + 50])
    assert found.g == pytest.approx(CODES[25:750] / 256)
    assert found.skipped == {"a damaged record": [2], "the file is cut short here": [32]}


def test_raw_actigraph_codes_are_calibrated():
    stated = {"isCalibrated": False, "calibrationMethod": 2}
    stated |= {f"offset{axis}_25": zero for axis, zero in zip("XYZ", (1, 2, 3), strict=True)}
    stated |= {f"sensitivity{pair}_25": 25_000 for pair in ("XX", "YY", "ZZ", "XY")}
    stated |= {f"sensitivity{pair}_25": 0 for pair in ("XZ", "YZ")}
    found = Decoded("a.gt3x", writers.gt3x(np.tile([251, 502, 3], (25, 1)), calibration=stated))
    assert found.g[0] == pytest.approx([1 - 1, 2 - 0.5, 0], abs=1e-6)


@pytest.mark.parametrize("name", FILES)
def test_small_batches_give_the_same(name, monkeypatch):
    whole = Decoded(name, FILES[name])
    monkeypatch.setattr(axivity, "BATCH", 3)
    monkeypatch.setattr(actigraph, "BATCH", 7)
    monkeypatch.setattr(actigraph, "BARE_BYTES", 100)
    monkeypatch.setattr(geneactiv, "BATCH_BYTES", 1000)
    monkeypatch.setattr(geneactiv, "_LONGEST", 4000)
    monkeypatch.setattr(members, "PIECE_BYTES", 100)
    monkeypatch.setattr(actigraph_log, "BATCH_BYTES", 500)
    monkeypatch.setattr(actigraph_log, "_LONGEST", 200)
    found = Decoded(name, FILES[name])
    assert np.array_equal(found.g, whole.g)
    assert np.array_equal(found.times, whole.times)


@pytest.mark.parametrize("name", FILES)
@given(st.floats(0, 1))
def test_a_cut_file_gives_its_first_samples_or_a_refusal(name, share):
    with suppress(DataError):
        found = Decoded(name, FILES[name][: int(share * len(FILES[name]))])
        assert np.array_equal(found.g, Decoded(name, FILES[name]).g[: len(found.g)])


@pytest.mark.parametrize("name", ["ax3.cwa", "ax6.cwa", "16.gt3x", "old.gt3x"])
@settings(max_examples=100)
@given(st.floats(0, 1, exclude_max=True))
def test_a_spoilt_byte_never_gives_a_wrong_sample(name, share):
    whole = Decoded(name, FILES[name])
    with suppress(DataError):
        found = Decoded(name, spoilt(FILES[name], int(share * len(FILES[name]))))
        assert np.array_equal(found.g, whole.g[np.searchsorted(whole.times, found.times - 1e-3)])
        assert len(found.g) >= 1200 - 120
        assert found.skipped or len(found.g) == 1200


def against_actfast(path):
    reference = pytest.importorskip("actfast").read(path, lenient=True)
    expected, found = (
        reference["timeseries"]["high_frequency"],
        Decoded(path.name, path.read_bytes()),
    )
    assert np.allclose(found.g, expected["acceleration"], atol=1e-6)
    # actfast keeps the nominal rate within each block.
    assert np.allclose(found.times + START, expected["datetime"] / 1e9, rtol=0, atol=0.03)
    if "gyroscope" in expected:
        turning = found.chunk.samples["gyro"].T * found.reading.scales["gyro"]
        assert np.allclose(np.degrees(turning), expected["gyroscope"], atol=1e-4)


@pytest.mark.parametrize("name", ["ax3.cwa", "ax6.cwa", "a.bin"])
def test_written_files_agree_with_actfast(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name])
    against_actfast(tmp_path / name)


@pytest.mark.parametrize(
    "name",
    ["ax3_testfile.cwa", "ax6_sample.cwa", "GENEActiv_testfile.bin", "actfast_geneactiv.bin"],
)
def test_real_files_agree_with_actfast(name, samples):
    against_actfast(samples / "binary" / name)


@pytest.mark.parametrize(
    ("name", "export"), [("example.gt3x", "actigraph_raw.csv"), ("neo.gt3x", "binary/neo.csv.gz")]
)
def test_real_files_agree_with_actilife(name, export, samples):
    expected = pd.read_csv(samples / export, skiprows=10).iloc[:, -3:].to_numpy()
    found = Decoded(name, (samples / "binary" / name).read_bytes())
    assert np.abs(found.g[: len(expected)] - expected).max() < 0.00051
