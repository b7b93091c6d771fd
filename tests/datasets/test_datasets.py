"""Public data sets: downloads from a loopback server, and the real files where they are at hand."""

import hashlib
import http.server
import io
import json
import tarfile
import threading
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from support import G

import wekahar
from wekahar.datasets import download
from wekahar.datasets.public import DATASETS
from wekahar.errors import DataError


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(name, content):
    packed, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content.encode()))
    return packed.getvalue()


def wisdm(subject, activity):
    return "".join(f"{subject},{activity},{10**13 + i * 5 * 10**7},1,2,9;\n" for i in range(100))


def har70(header):
    rows = (f"2021-04-07 10:13:{i / 50:06.3f},-1,0,{i % 7 / 99},0,0,1,7\n" for i in range(100))
    return header + "\n" + "".join(rows)


def uci():
    files = {"features.txt": "1 a()\n2 b\n3 b\n", "activity_labels.txt": "1 WALKING\n2 LAYING\n"}
    for part, subject in (("train", 3), ("test", 2)):
        files[f"{part}/X_{part}.txt"] = " 1e-1  2 3\n 4 5 6\n"
        files[f"{part}/y_{part}.txt"] = "1\n2\n"
        files[f"{part}/subject_{part}.txt"] = f"{subject}\n" * 2
        for sensor in ("total_acc", "body_acc", "body_gyro"):
            for axis in "xyz":
                name = f"{part}/Inertial Signals/{sensor}_{axis}_{part}.txt"
                files[name] = (f" {subject}" * 8 + "\n") * 2
    return zipped({f"UCI HAR Dataset/{name}": content for name, content in files.items()})


ARCHIVES = {
    "wisdm+": zipped(
        {
            "wisdm-dataset.zip": zipped(
                {
                    "wisdm-dataset/activity_key.txt": "walking = A\n",
                    "wisdm-dataset/raw/watch/accel/data_1600_accel_watch.txt": wisdm(1600, "A"),
                    "wisdm-dataset/raw/watch/gyro/data_1600_gyro_watch.txt": wisdm(1600, "A"),
                    "wisdm-dataset/raw/phone/accel/data_1600_accel_phone.txt": wisdm(1600, "A"),
                }
            )
        }
    ),
    "WISDM_ar": tarred("WISDM_ar_v1.1/WISDM_ar_v1.1_raw.txt", wisdm(33, "Jogging")),
    "smartphone+": zipped(
        {
            "RawData/acc_exp01_user01.txt": "1 0 0\n" * 100,
            "RawData/gyro_exp01_user01.txt": "1 2 9\n" * 100,
            "RawData/labels.txt": "1 1 2 11 60\n",
            "activity_labels.txt": "1 WALKING  \n2 SITTING  \n",
        }
    ),
    "human+": zipped({"UCI HAR Dataset.zip": uci()}),
    "har70": zipped({"har70plus/501.csv": har70(DATASETS["har70plus"].header)}),
}


def pin(monkeypatch, name, content):
    sha256 = content and hashlib.sha256(content).hexdigest()
    monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], sha256=sha256))


@pytest.fixture
def server(fresh_cache, monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            served.requests += 1
            whole = next(
                body for start, body in ARCHIVES.items() if self.path[1:].startswith(start)
            )
            self.send_response(served.status)
            self.end_headers()
            self.wfile.write(served.change(whole))

    pin(monkeypatch, "wisdm-watch", ARCHIVES["wisdm+"])
    pin(monkeypatch, "hapt", ARCHIVES["smartphone+"])
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.status, served.change = 0, 200, bytes
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("WEKAHAR_MIRROR", f"http://127.0.0.1:{served.server_port}")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield served
        served.shutdown()


@pytest.mark.parametrize(
    ("name", "segment"),
    [
        ("wisdm-watch", ("1600", "walking", 100, 0)),
        ("wisdm-v1", ("33", "Jogging", 100, 0)),
        ("hapt", ("1", "SITTING", 50, 0.2)),
        ("har70plus", ("501", "sitting", 100, 0)),
    ],
)
def test_a_data_set_downloads_once_with_its_citation(server, caplog, name, segment):
    for first in (True, False):
        assert download.needs_download(name) == first
        found = wekahar.read(name)
        assert [(s.subject, s.activity, s.samples, s.start) for s in found.labelled] == [segment]
    assert server.requests == 1
    assert found.origin.citation in caplog.text


def test_uci_har_carries_its_windows_and_its_split(server):
    table = wekahar.read("uci-har")
    assert (table.features, table.origin.test_subjects) == (("a()", "b", "b_2"), ("2",))
    assert table.over_windows(lambda w: np.hstack(list(w.values()))).shape == (4, 9, 8)
    assert list(wekahar.extract(table, features="ulster27").X[:, 0]) == [2 * G, 2 * G, 3 * G, 3 * G]
    assert list(next(iter(table.raw()))) == ["acc", "linear", "gyro"]
    assert list(wekahar.extract(table, features="ulster27", sensors="gyro").X[:, 0]) == [2, 2, 3, 3]


def test_a_changed_copy_is_fetched_again(server, fresh_cache):
    wekahar.read("hapt")
    next(fresh_cache.parent.glob("data/hapt/RawData/acc*")).write_text("1 0 0\n" * 70)
    assert (wekahar.read("hapt").samples, server.requests) == (100, 2)


@pytest.mark.parametrize(
    ("status", "change", "cause"),
    [
        (404, bytes, "cannot download"),
        (200, lambda whole: whole[:-40], "damaged"),
        (200, lambda whole: whole.replace(b"1 0 0", b"2 0 0", 1), "damaged"),
        (200, lambda _: zipped({"other.txt": ""}), "not HAPT"),
        (200, lambda _: zipped({"../../RawData/labels.txt": ""}), "outside"),
    ],
)
def test_a_bad_download_leaves_nothing(server, fresh_cache, monkeypatch, status, change, cause):
    pin(monkeypatch, "hapt", None)
    server.status, server.change = status, change
    with pytest.raises(DataError, match=cause):
        wekahar.read("hapt")
    assert not [path for path in fresh_cache.parent.glob("data/**/*") if path.is_file()]


def test_another_archive_is_refused_by_its_sum(server, monkeypatch):
    pin(monkeypatch, "hapt", b"the true archive")
    with pytest.raises(DataError, match="not the known archive: its SHA-256"):
        wekahar.read("hapt")


def test_a_cache_without_the_gyroscope_gains_it(server, caplog):
    folder = download.fetch(DATASETS["hapt"])
    gyroscope, manifest = folder / "RawData/gyro_exp01_user01.txt", folder / download.MANIFEST
    gyroscope.unlink()
    digests = json.loads(manifest.read_text())
    manifest.write_text(json.dumps({name: d for name, d in digests.items() if "gyro" not in name}))
    download.fetch(DATASETS["hapt"], ["acc"])
    assert server.requests == 1
    server.status = 404
    assert wekahar.read("hapt").samples == 100
    assert "has no gyroscope's files" in caplog.text
    server.status = 200
    download.fetch(DATASETS["hapt"])
    assert gyroscope.is_file()


def test_a_users_own_501_is_not_har70(tmp_path):
    (tmp_path / "501.csv").write_text(har70("time,x,y,z,a,b,c,label"))
    assert wekahar.read(tmp_path).activities == ["7"]


def test_the_simulator_is_seeded_and_follows_the_protocol():
    first, table = wekahar.read("demo"), wekahar.extract(wekahar.read("demo-full"))
    assert first.digest() == wekahar.read("demo").digest()
    assert (len(table), len(table.subject_names), len(table.labels)) == (9612, 141, 18)
    assert set(table.rows.assign(y=table.y).groupby("subject")["y"].nunique()) == {3}
    assert 0.3 < wekahar.evaluate(first, "IBk").accuracy < 0.95


def test_the_simulated_phone_has_everyone_do_everything():
    table = wekahar.extract(wekahar.read("demo-phone"))
    assert (len(table.subject_names), len(table.labels), table.recipe.cut.rate) == (12, 6, 20)
    assert set(table.rows.assign(y=table.y).groupby("subject")["y"].nunique()) == {6}


def test_the_simulated_gyroscope_turns_gravity_as_the_accelerometer_sees_it():
    found = wekahar.read("demo", only_activities="arm curls", sensors="all")
    times, samples = found.load(found.segments[0])
    acc, gyro = (gaussian_filter1d(samples[name], 5) for name in ("acc", "gyro"))
    seen, expected = np.gradient(acc, times, axis=1), np.cross(acc, gyro, axis=0)
    assert np.corrcoef(seen.ravel(), expected.ravel())[0, 1] > 0.9
    assert 0.8 < seen.std() / expected.std() < 1.25


def test_the_simulated_accelerometer_keeps_its_values():
    found = wekahar.read("demo")
    last = found.load(found.segments[-1])[1]["acc"][:, -1]
    assert np.allclose(last, [0.705798, 9.015555, 1.736567])


@pytest.mark.parametrize("name", ["wisdm-watch", "hapt"])
def test_a_data_set_offers_its_gyroscope(server, name):
    found = wekahar.read(name, sensors="all")
    samples = found.load(found.labelled[0])[1]
    assert list(samples) == ["acc", "gyro"]
    assert list(samples["gyro"][:, 0]) == [1, 2, 9]


def test_wisdm_2019(real):
    found = wekahar.read(real / "wisdm-dataset")
    assert (found.samples, len(found.subjects), len(found.activities)) == (3_021_961, 46, 18)
    table = wekahar.extract(found, window="10s")
    counts = table.rows.assign(y=table.y).groupby(["subject", "y"]).size()
    assert max(segment.samples for segment in found.segments) > 5000
    assert set(counts) == {17, 18}


def test_hapt(real):
    found = wekahar.inspect(real / "hapt").to_dict()
    assert (len(found["subjects"]), len(found["activities"])) == (30, 12)
    assert (found["samples"], found["labelled_samples"]) == (1_122_772, 815_614)


def test_har70plus(real):
    found = wekahar.read(real / "har70plus")
    assert [sensor.name for sensor in found.sensors] == ["back.acc", "thigh.acc"]
    assert (found.samples, len(found.subjects)) == (2_259_597, 18)
    assert found.activities == list(DATASETS["har70plus"].activities.values())


def test_a_column_of_uci_har_can_be_ignored(server):
    assert wekahar.read("uci-har", ignore="b").features == ("a()", "b_2")
