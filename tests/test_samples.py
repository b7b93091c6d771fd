"""Device exports, traps and real binary files, each against its known result."""

import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

import wekahar
from wekahar.errors import WekaharError
from wekahar.signals.sensors import GRAVITY

LOGGER = {"samples": 500, "rate_hz": 50, "mean": [1, -3, 9]}
USUAL = {"mean": [1.5, -3.0, 9.2]}
IPHONE = USUAL | {"samples": 400, "sensors": ["acc", "gyro", "mag"]}
TWO_PLACES = {"samples": 500, "rate_hz": 50, "accelerometers": 2}


def in_g(*mean):
    return {"mean": [GRAVITY * each for each in mean], "within": 0.01}


# A path with its options, and what `inspect` must find there. Text stands for a refusal.
CASES = {
    "phyphox.csv": LOGGER,
    "sensor_logger.csv": LOGGER,
    "metawear.csv": LOGGER,
    "shimmer_connect.csv": LOGGER,
    "physics_toolbox.csv": LOGGER | {"segments": 2},
    "wisdm_v1_quirks.txt": {"samples": 30, "people": 2, "skipped": 2},
    "shimmer_consensys.csv": {"samples": 1037, "rate_hz": 73.1, "says": "Accel_(LN|WR)|wr.acc"},
    "shimmer_uncalibrated.csv": "(?s)raw counts.*calibrated",
    "shimmer_no_accelerometer.csv": "no accelerometer.*Timestamp",
    "actigraph_raw.csv": {"samples": 10_800, "rate_hz": 90, "mean": [2.05, -1.58, 6.31]},
    "actigraph_epoch_counts.csv": "counts per epoch",
    "axivity_ax6.csv": {"samples": 3368, "rate_hz": 99, "mean": [-2.02, 5.09, -0.26]},
    "exports/iphone": IPHONE,
    "exports/iphone-standardised": IPHONE,
    "exports/apple-watch": USUAL | {"samples": 400, "accelerometers": 1},
    "exports/apple-watch/WristMotion.csv": USUAL | {"samples": 400},
    "exports/sensorlog.csv": USUAL | {"samples": 300, "activities": ["1", "2"]},
    "exports/phyphox-ios": USUAL | {"samples": 300, "sensors": ["acc", "gyro"]},
    "exports/sheet.xlsx": USUAL | {"samples": 300},
    "exports/phyphox.xls": USUAL | {"samples": 300},
    "exports/edge-impulse pattern={activity}.*": USUAL
    | {"samples": 800, "rate_hz": 62.5, "activities": ["idle", "wave"]},
    "exports/movesense.json": USUAL | {"samples": 520, "rate_hz": 52},
    "exports/e4": USUAL | {"samples": 640, "rate_hz": 32},
    "exports/actigraph-axis1.csv": USUAL | {"samples": 300},
    "exports/geneactiv.csv": USUAL | {"samples": 600, "device": "GENEActiv"},
    "exports/ax6.csv": USUAL | {"samples": 600, "sensors": ["acc", "gyro"]},
    "exports/ukb-zone.csv": USUAL | {"samples": 300},
    "exports/serial-days.csv": USUAL | {"samples": 600, "rate_hz": 50},
    "exports/xsens-free.csv": {"samples": 600, "rate_hz": 60, "gravity": False, "units": "m/s2"},
    "exports/counts64.csv counts_per_g=64": USUAL | {"samples": 600},
    "exports/counts64.csv": "--counts-per-g",
    "exports/mpu6050.csv counts_per_g=16384": USUAL | {"samples": 600},
    "exports/mpu6050.csv": "--counts-per-g",
    "exports/mpu6050.csv units=mg": "gravity",
    "exports/activpal.csv counts_per_g=63 zero=127 time_unit=days": USUAL
    | {"samples": 400, "rate_hz": 20},
    "exports/chest pattern={subject}.csv columns=x=2,y=3,z=4,activity=5 source_rate=52 "
    "counts_per_g=340 zero=2048": USUAL | {"samples": 1248},
    "exports/sisfall pattern={activity}_{subject}_*.txt columns=acc=1-3 source_rate=200 "
    "counts_per_g=256": USUAL | {"samples": 3600},
    "exports/pamap2 pattern=subject{subject}.dat rename=0= "
    "columns=time=1,activity=2,hand.acc=5-7,hand.gyro=11-13": USUAL
    | {"samples": 320, "activities": ["1", "4"], "sensors": ["hand.acc", "hand.gyro"]},
    "exports/mhealth pattern=mHealth_subject{subject}.log columns=acc=1-3,activity=24 "
    "source_rate=50 rename=0=": USUAL | {"samples": 1000},
    "exports/realworld pattern=proband{subject}/data/*/{sensor}_{activity}_{position}.csv": USUAL
    | {"counts": [1000] * 6, "accelerometers": 2},
    "exports/dsads pattern={activity}/{subject}/*.txt source_rate=25": r"^.{0,400}--columns \S*=1",
    "exports/dsads pattern={activity}/{subject}/*.txt source_rate=25 columns=acc=1-3": USUAL
    | {"samples": 500},
    "exports/diary/Accelerometer.csv intervals=labels.csv": {"activities": ["Sitting", "Walking"]},
    "exports/wisdm-arff": {"windows": 60, "people": 3, "activities": ["A", "B"]},
    "exports/openml.csv": {
        "windows": 40,
        "features": 3,
        "activities": ["sitting down", "walking, slow"],
    },
    "exports/androsensor-cp1252.csv encoding=cp1252": USUAL | {"samples": 300},
    "exports/androsensor-cp1252.csv": "--encoding",
    "exports/cp1252.arff encoding=cp1252": {"windows": 40},
    "exports/cp1252.arff": "--encoding",
    "traps/position.csv": TWO_PLACES | {"counts": [500, 500]},
    "traps/body-part.csv": TWO_PLACES | {"counts": [500, 500]},
    "traps/type-column.csv": {"sensors": ["acc", "gyro"]},
    "traps/idle-zeros.csv": {"sizes": [300, 300], "faults": {"filler": 12}},
    "traps/sentinel.csv": USUAL | {"skipped": 5, "faults": {"sentinel": 0.1}},
    "traps/holes.csv": {"rate_hz": 50, "says": r"4\d% .*missing|missing.* 4\d%"},
    "traps/actigraph-month-name.csv": {"start": "2024-03-04"},
    "traps/actigraph-year-first.csv": {"start": "2024-03-04"},
    "traps/zones/data.csv intervals=diary.csv": "no interval",
    "binary/ax3_testfile.cwa": in_g(0.778, 0.127, 0.292)
    | {"samples": 17_400, "rate_hz": 98.9, "start": "2019-02-26 10:55:06"},
    "binary/ax6_sample.cwa": in_g(0.324, -0.260, 0.109)
    | {"counts": [10_360] * 2, "rate_hz": 98.4, "start": "2019-10-29 09:03:06"},
    "binary/GENEActiv_testfile.bin": in_g(-0.517, 0.290, -0.456)
    | {"samples": 5031, "rate_hz": 85.7, "start": "2013-05-30 10:12:54.5", "says": "cut short"},
    "binary/actfast_geneactiv.bin": in_g(-0.380, -0.557, 0.227)
    | {"samples": 6000, "rate_hz": 60, "start": "2024-04-30 15:13:30"},
    "binary/example.gt3x": {"samples": 16_200, "start": "2019-02-14 08:58:00"},
    "binary/ISM_Enabled.gt3x": {
        "samples": 9000 - 6810,
        "start": "2021-03-19 15:57:00",
        "faults": {"idle": 6810 / 30},
    },
    "binary/neo.gt3x": {"rate_hz": 30, "start": "2021-12-20 11:55:00"},
    # Each of these may be read so, or refused in these words.
    "traps/hmp pattern={activity}/Accelerometer-*-{subject}.txt source_rate=32 counts_per_g=21 "
    "zero=31.5": {"subjects": ["f1", "m1"], "or": "--pattern"},
    "traps/metamotion pattern={subject}-{activity}-*.csv": {
        "activities": ["bench", "squat"],
        "or": "--pattern",
    },
    "traps/linear.csv": {"units": "m/s2", "gravity": False, "or": "--units"},
    "traps/doubled-comma.arff": {"says": r"line 7\b", "or": r"line 7\b"},
}


def read(samples, case):
    name, *words = shlex.split(case)
    options = dict(word.split("=", 1) for word in words)
    for key in options.keys() & {"counts_per_g", "zero", "source_rate"}:
        options[key] = float(options[key])
    if "intervals" in options:
        options["intervals"] = (samples / name).parent / options["intervals"]
    return wekahar.read(samples / Path(name), **options)


def facts(data):
    found = wekahar.inspect(data).to_dict()
    found |= {"people": len(found["subjects"]), "activities": sorted(found["activities"])}
    if "samples" not in found:
        return found
    return found | {
        "accelerometers": sum(name.endswith("acc") for name in found["sensors"]),
        "counts": [each["samples"] for each in found["by_sensor"].values()],
        "sizes": [segment.samples for segment in data.segments],
        "device": found["files"][0]["device"],
        "units": found["files"][0]["units"],
        "faults": {kind: seconds for kind, seconds in found["quality"].items() if seconds},
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[:60])
def test_each_case_gives_its_result(case, samples, caplog):
    if isinstance(CASES[case], str):
        with pytest.raises(WekaharError, match=CASES[case]):
            read(samples, case)
        return
    expected = dict(CASES[case])
    refusal, within = expected.pop("or", None), expected.pop("within", 0.1)
    try:
        data = read(samples, case)
    except WekaharError as error:
        assert refusal and re.search(refusal, str(error))
        return
    found = facts(data)
    if "says" in expected:
        assert re.search(expected.pop("says"), f"{caplog.text}\n{wekahar.inspect(data)}")
    if "start" in expected:
        start = datetime.fromtimestamp(round(data.segments[0].clock, 1), UTC)
        assert str(start).startswith(expected.pop("start"))
    if "mean" in expected:
        assert found["mean"] == pytest.approx(expected.pop("mean"), abs=within)
    if "rate_hz" in expected:
        assert found["rate_hz"] == pytest.approx(expected.pop("rate_hz"), rel=0.006)
    assert {key: found[key] for key in expected} == expected


def test_a_headerless_gyroscope_is_in_degrees(samples):
    written = np.loadtxt(samples / "exports/ax6.csv", delimiter=",")[:, 4:7].mean(axis=0)
    found = facts(read(samples, "exports/ax6.csv"))["by_sensor"]["gyro"]["mean"]
    assert found == pytest.approx(np.radians(written), abs=1e-5)


def test_copies_never_score_well(samples):
    try:
        score = wekahar.evaluate(samples / "traps/copies", "IBk", pattern="{subject}.csv").accuracy
    except WekaharError as error:
        assert str(error).count(".csv") >= 2
    else:
        assert score < 0.75


def test_bookkeeping_columns_are_left_out(samples):
    assert not {"start_time", "window"} & set(read(samples, "traps/bookkeeping.csv").features)


def test_a_feature_is_not_silently_the_subject(samples, caplog):
    table = read(samples, "traps/word-columns.arff")
    assert "patient" in table.features or "patient" in caplog.text


def test_an_empty_column_is_named(samples, caplog):
    try:
        wekahar.evaluate(samples / "traps/empty-column.csv", "SVC", jobs=1)
    except WekaharError as error:
        assert "empty" in str(error)
    else:
        assert "empty" in caplog.text


@pytest.mark.parametrize("name", ["position.csv", "body-part.csv"])
def test_two_positions_never_double_the_windows(name, samples):
    data = read(samples, f"traps/{name}")
    assert len(wekahar.extract(data, window="1s")) == 10
    assert len(wekahar.extract(data, window="1s", sensors="all")) == 10


def test_a_blank_subject_labels_nobody_else(samples):
    folder = samples / "traps/blank-subject"
    try:
        data = wekahar.read(folder / "data", intervals=folder / "diary.csv")
    except WekaharError as error:
        assert re.search(r"line \d", str(error))
    else:
        assert {s.subject for s in data.segments if s.activity == "run"} == {"ann"}
