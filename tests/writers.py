"""Writers of small files in devices' own formats, one block or record at a time."""

import io
import json
import struct
import zipfile
from datetime import UTC, datetime
from functools import reduce
from operator import xor

import numpy as np
import openpyxl
import pandas as pd
import xlwt

START = datetime(2024, 2, 29, 23, 59, 50, tzinfo=UTC).timestamp()


def codes(count, reach=500, seed=0):
    """Integer codes of shape (count, 3), for a device with 256 to the g that lies nearly flat."""
    noise = np.random.default_rng(seed).integers(-reach, reach, (count, 3))
    return noise // 4 + [40, -80, 240]


def _cwa_stamp(seconds):
    t = datetime.fromtimestamp(seconds, UTC)
    day = (t.year - 2000) << 26 | t.month << 22 | t.day << 17
    return day | t.hour << 12 | t.minute << 6 | t.second


def _cwa_packed(sample):
    exponent = next(e for e in range(4) if all(-512 <= code >> e < 512 for code in sample))
    x, y, z = ((code >> exponent) & 0x3FF for code in sample)
    return struct.pack("<I", exponent << 30 | z << 20 | y << 10 | x)


def cwa(acc, gyro=None, *, packed=True, rate=100.0, start=START, fractions=True):
    """Set to 100 Hz, and running at `rate`. The AX6 has 4096 codes to the g, and 500 deg/s."""
    rows = np.asarray(acc if gyro is None else np.hstack([gyro, acc])).tolist()
    if gyro is not None:
        full, packing, scales = 40, 0x62, 4 << 13 | 4 << 10
    else:
        full, packing, scales = (120, 0x30, 0) if packed else (80, 0x32, 0)
    hardware = 0x17 if gyro is None else 0x64
    content = (b"MD" + struct.pack("<HB", 1020, hardware)).ljust(36, b"\0") + b"\x4a"
    content = content.ljust(1024, b" ")
    for sequence, first in enumerate(range(0, len(rows), full)):
        own = rows[first : first + full]
        second, part = divmod(start + first / rate, 1)
        if fractions:
            fraction, offset = 0x8000 | int(part * 2**15), -(int(part * 2**15) * 100 >> 15)
        else:
            fraction, offset = 1234, -round(part * rate)
        block = struct.pack(
            "<2sHHIIIHIBBhH",
            *(b"AX", 508, fraction, 1, sequence, _cwa_stamp(second), scales, 0),
            *(0x4A, packing, offset, len(own)),
        )
        for row in own:
            block += _cwa_packed(row) if packing == 0x30 else struct.pack(f"<{len(row)}h", *row)
        block = block.ljust(510, b"\0")
        content += block + struct.pack("<H", -sum(struct.unpack("<255H", block)) & 0xFFFF)
    return content


GAINS, ZEROS = np.array([25875, 25734, 25538]), np.array([439, -662, -3056])


def geneactiv(acc, rate="50"):
    """In g, the samples are (100 * acc - ZEROS) / GAINS."""
    lines = ["Device Identity", "Device Type:GENEActiv", "", "Configuration Info"]
    lines += [f"Measurement Frequency:{rate} Hz", "", "Calibration Data"]
    for axis, gain, zero in zip("xyz", GAINS, ZEROS, strict=True):
        lines += [f"{axis} gain:{gain}", f"{axis} offset:{zero}"]
    lines += ["Volts:300", "Lux:800", "", "Memory Status", f"Number of Pages:{len(acc) // 300}"]
    lines += [""] * (59 - len(lines))
    for page in range(len(acc) // 300):
        time = datetime.fromtimestamp(START + page * 300 / float(rate.replace(",", ".")), UTC)
        lines += ["Recorded Data", "Device Unique Serial Code:1", f"Sequence Number:{page}"]
        lines += [f"Page Time:{time:%Y-%m-%d %H:%M:%S}:{time.microsecond // 1000:03}"]
        lines += ["Unassigned:", "Temperature:21.5", "Battery voltage:4.1"]
        lines += ["Device Status:Recording", f"Measurement Frequency:{rate}"]
        lines += ["".join(_hex(row) + "FFC" for row in acc[300 * page : 300 * page + 300])]
    return "".join(line + "\r\n" for line in lines).encode()


def _hex(values):
    return "".join(f"{value & 0xFFF:03X}" for value in np.ravel(values).tolist())


def _yxz(acc):
    digits = _hex(acc[:, [1, 0, 2]])
    return bytes.fromhex(digits + "0" * (len(digits) % 2))


def _record(kind, second, payload):
    body = struct.pack("<BBIH", 0x1E, kind, int(second), len(payload)) + payload
    return body + bytes([reduce(xor, body) ^ 0xFF])


def gt3x(acc, rate=25, *, kind="16 bits", asleep=(), calibration=None, deflated=False):
    """`kind` is 16 bits, 12 bits or old. The device sleeps through the seconds in `asleep`."""
    seconds = len(acc) // rate
    ticks = [int(START + more + 62_135_596_800) * 10**7 for more in (0, seconds)]
    info = f"Serial Number: {'NEO' if kind == 'old' else 'TAS'}1\r\nSample Rate: {rate}\r\n"
    info += f"Start Date: {ticks[0]}\r\nLast Sample Time: {ticks[1]}\r\n"
    log = _record(0x15, START, struct.pack("<HHIHHI", 0, 55, 0x09400000, 1, 10, rate))
    for second in range(seconds):
        own = acc[second * rate : (second + 1) * rate]
        if (second in asleep) != (second - 1 in asleep):
            log += _record(3, START + second, b"\x08" if second in asleep else b"\x09") + bytes(3)
        if second not in asleep and kind == "12 bits":
            log += _record(0, START + second, _yxz(own))
        elif second not in asleep:
            log += _record(0x1A, START + second, own.astype("<i2").tobytes())
    log += _record(0x1A, START + seconds, b"\x01")  # It is plugged in.
    members = {"activity.bin": _yxz(acc)} if kind == "old" else {"log.bin": log}
    members["info.txt"] = info
    if calibration:
        members["calibration.json"] = json.dumps(calibration)
    content, method = io.BytesIO(), zipfile.ZIP_DEFLATED if deflated else zipfile.ZIP_STORED
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def table(acc):
    """A header, and rows at 50 Hz."""
    return [["time", "x", "y", "z"], *([j / 50, *row] for j, row in enumerate(acc.tolist()))]


def workbook(suffix, **sheets):
    book = xlwt.Workbook() if suffix == ".xls" else openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name) if suffix == ".xls" else book.create_sheet(name)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                if suffix == ".xls":
                    sheet.write(i, j, cell)
                else:
                    sheet.cell(i + 1, j + 1, cell)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(acc):
    """As pandas saves it: 50 Hz in the index, a categorical label, and a column of lists."""
    index = pd.date_range("2024-03-04", periods=len(acc), freq="20ms", tz="Europe/Oslo")
    frame = pd.DataFrame(acc, index, list("xyz")).assign(tags=[[1]] * len(acc), activity="walk")
    return frame.astype({"activity": "category"}).to_parquet(row_group_size=64)


def edge_impulse(acc):
    """At 62.5 Hz. The gyroscope reads ten times the acceleration, in deg/s."""
    sensors = [{"name": f"gyr{axis}", "units": "dps"} for axis in "XYZ"]
    sensors += [{"name": f"acc{axis}", "units": "m/s2"} for axis in "XYZ"]
    payload = {"interval_ms": 16, "sensors": sensors, "values": np.hstack([10 * acc, acc]).tolist()}
    return json.dumps({"payload": payload}).encode()


def movesense(acc):
    """At 52 Hz, with the same gyroscope."""

    def vectors(rows):
        return [dict(zip("xyz", row, strict=True)) for row in rows.tolist()]

    packets = [
        {
            "Timestamp": 70_000 + round(j * 1000 / 52),
            "ArrayAcc": vectors(acc[j : j + 4]),
            "ArrayGyro": vectors(10 * acc[j : j + 4]),
        }
        for j in range(0, len(acc), 4)
    ]
    return json.dumps({"Meas": {"IMU6": packets}}).encode()
