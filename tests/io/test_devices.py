"""Made-up files in the layouts of real devices, and the real exports where they are at hand."""

import numpy as np
import pytest
from support import G, signal

import wekahar
from wekahar.errors import DataError

SHIMMER = "S_Timestamp_Unix_CAL,S_Accel_LN_X_CAL,S_Accel_LN_Y_CAL,S_Accel_LN_Z_CAL"
EXPORTS = {
    "phyphox": (
        '"Time (s)",' + ",".join(f'"Acceleration {axis} (m/s^2)"' for axis in "xyz"),
        "{t:E},{x:E},{y:E},{z:E}",
    ),
    "Sensor Logger": ("time,seconds_elapsed,z,y,x", "{ns},{t},{z},{y},{x}"),
    "MetaWear": (
        "epoch (ms),time (01:00),elapsed (s),x-axis (g),y-axis (g),z-axis (g)",
        "{ms},2026-03-04T10:30:{t:06.3f},{t},{gx},{gy},{gz}",
    ),
    "Physics Toolbox": ("time,ax,ay,az,gFx,gFy,gFz", "09:30:{t:06.3f},0,1,0,{gx},{gy},{gz}"),
    "Shimmer": (
        "Shimmer,Shimmer,Shimmer,Shimmer,Shimmer,Shimmer,Shimmer,Shimmer\n"
        "Timestamp,Timestamp," + ",".join(f"Accelerometer {axis}" for axis in "XXYYZZ") + "\n"
        "RAW,CAL,RAW,CAL,RAW,CAL,RAW,CAL\nno units,mSecs" + ",no units,m/(sec^2)" * 3,
        "{ns},{ms},7,{x},8,{y},9,{z}",
    ),
    "Shimmer, with two accelerometers": (
        f'"sep=,"\n{SHIMMER},S_Accel_WR_X_CAL,S_Accel_WR_Y_CAL,S_Accel_WR_Z_CAL,\nms'
        + ",m/(s^2)" * 6,
        "{ms:.12E},0,0,0,{x},{y},{z},",
    ),
    "ActiGraph": (
        "--- Data File Created By ActiGraph at 50 Hz ---,,\nEpoch Period (hh:mm:ss) 00:00:00,,\n"
        "Accelerometer X,Accelerometer Y,Accelerometer Z",
        "{gx},{gy},{gz}",
    ),
    "Axivity": ("", "2026-03-04 09:30:{t:06.3f},{gx},{gy},{gz},5,6,7"),
    "WISDM": ("", "3,Walking,{ns},{x},{y},{z};"),
    "plain, under a row of groups": (
        ",Gyroscope,,,Accelerometer,,\ntime,x,y,z,x,y,z",
        "{t},0,0,0,{x},{y},{z}",
    ),
    "plain, in milli-g": ("t acc_x_mg acc_y_mg acc_z_mg", "{t} {gx}e3 {gy}e3 {gz}e3"),
    "plain, a sensor to a row": ("time,sensor,x,y,z", "{t},acc,{x},{y},{z}\n{t},gyro,0,0,0"),
}


def export(path, header, row, gravity=True):
    lines = [header] if header else []
    for index, xyz in enumerate(
        signal(np.arange(500) / 50) - (0 if gravity else np.array([1, -3, 9]))
    ):
        values = dict(
            zip(["x", "y", "z", "gx", "gy", "gz"], np.r_[xyz, xyz / G].round(6), strict=True)
        )
        ms = 1772616600000 + 20 * index
        lines.append(row.format(t=index / 50, ms=ms, ns=ms * 10**6, **values))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize("name", EXPORTS)
def test_layouts(tmp_path, name):
    found = wekahar.inspect(export(tmp_path / "a.csv", *EXPORTS[name])).to_dict()
    assert (found["samples"], found["rate_hz"], found["segments"]) == (500, 50, 1)
    assert found["mean"] == pytest.approx([1, -3, 9], abs=1e-4)
    assert found["files"][0]["device"] == name.partition(",")[0]


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        (SHIMMER.replace("_CAL", "_UNCAL") + "\nms" + ",no_units" * 3, "{ms},1,2,3", "raw counts"),
        ("Timestamp,PPG_A13", "{ms},4", "no accelerometer columns.*PPG_A13"),
        ("TimeStamp,axis1,axis2,axis3", "{t},1,2,3", "counts per epoch"),
        ("time,x,y,z", "{t},{x}e2,{y}e2,{z}e2", "units .* unclear.*--units"),
        ("time,x (g),y (g),z (g)", "{t},{x},{y},{z}", "taken to be in g"),
        ("time,x,y,z,x,y,z", "{t},0,0,0,{x},{y},{z}", "repeats the columns"),
    ],
)
def test_refusals(tmp_path, header, row, cause):
    with pytest.raises(DataError, match=cause):
        wekahar.read(export(tmp_path / "a.csv", header, row))


@pytest.mark.parametrize(("order", "day"), [("M/d/yyyy", "3/4/2026"), ("dd/MM/yyyy", "04/03/2026")])
@pytest.mark.parametrize("date", ["", "2026-03-04 "])
def test_a_diary_follows_the_start_in_an_actigraph_banner(tmp_path, order, day, date):
    banner = (
        f"--- Data File Created By ActiGraph date format {order} at 50 Hz ---\n"
        f"Start Time 09:30:00\nStart Date {day}\nAccelerometer X,Accelerometer Y,Accelerometer Z"
    )
    data, diary = export(tmp_path / "a.csv", banner, "{gx},{gy},{gz}"), tmp_path / "diary.csv"
    diary.write_text(f"start,end,activity\n{date}09:30:02,{date}09:30:08,walk\n")
    [walk] = wekahar.read(data, intervals=diary, date_order="dmy").labelled
    assert (walk.start, walk.samples) == (2, 300)
    assert walk.dated and walk.clock == np.datetime64("2026-03-04T09:30:02").astype(int)


def test_wisdm_quirks(tmp_path):
    (path := tmp_path / "raw.txt").write_text(
        "7,Sitting,900000000000,1,2,9;\n7,Sitting,900050000000,1,2,9;7,Sitting,900100000000,1,2,9;\n"
        "7,Sitting,0,0,0,0.0;\n7,Sitting,900150000000,1,2,9,;\n7,Sitting,900200000000,1,2,\n"
    )
    found = wekahar.read(path)
    assert found.samples == 4
    skipped = {note.reason: list(note.lines) for note in found.notes if note.action == "skipped"}
    assert skipped == {"the time is zero": [3], "x, y or z is missing or not a number": [5]}


def test_data_without_gravity_is_marked_and_never_mixed(tmp_path):
    linear = export(tmp_path / "Accelerometer.csv", *EXPORTS["Sensor Logger"], gravity=False)
    assert not wekahar.read(linear).origin.gravity
    export(tmp_path / "other.csv", *EXPORTS["phyphox"])
    with pytest.raises(DataError, match="gravity is removed from Accelerometer.csv"):
        wekahar.read(tmp_path)


def test_a_logger_folder_gives_its_total_acceleration(tmp_path):
    for name in ("Accelerometer", "Gyroscope", "Gravity", "TotalAcceleration"):
        export(tmp_path / f"{name}.csv", *EXPORTS["Sensor Logger"], gravity=name[0] in "GT")
    (tmp_path / "Metadata.csv").write_text("version,device name\n3,phone\n")
    files = [(file.name, file.sensors) for file in wekahar.read(tmp_path).files]
    assert files == [("TotalAcceleration.csv", "acc"), ("Gyroscope.csv", "gyro")]


@pytest.mark.parametrize(
    ("name", "count", "rate", "segments", "mean"),
    [
        ("phyphox.csv", 500, 50, 1, [1, -3, 9]),
        ("sensor_logger.csv", 500, 50, 1, [1, -3, 9]),
        ("metawear.csv", 500, 50, 1, [1, -3, 9]),
        ("shimmer_connect.csv", 500, 50, 1, [1, -3, 9]),
        ("physics_toolbox.csv", 500, 50, 2, [1, -3, 9]),
        ("wisdm_v1_quirks.txt", 30, 20, 2, None),
        ("shimmer_consensys.csv", 1037, 73.1, 1, None),
        ("actigraph_raw.csv", 10800, 90, 1, [2.05, -1.58, 6.31]),
        ("axivity_ax6.csv", 3368, 99.1, 1, [-2.02, 5.09, -0.26]),
    ],
)
def test_real_exports(samples, name, count, rate, segments, mean):
    found = wekahar.inspect(samples / name).to_dict()
    assert (found["samples"], found["rate_hz"], found["segments"]) == (count, rate, segments)
    assert found["skipped"] == 2 * ("quirks" in name)
    assert mean is None or found["mean"] == pytest.approx(mean, abs=0.006)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("shimmer_uncalibrated.csv", "raw counts.*calibrated"),
        ("shimmer_no_accelerometer.csv", "PPG_A13"),
        ("actigraph_epoch_counts.csv", "counts per epoch"),
    ],
)
def test_real_refusals(samples, name, cause):
    with pytest.raises(DataError, match=cause):
        wekahar.read(samples / name)
