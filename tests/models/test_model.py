import io
import json
import re
import zipfile

import jpype
import numpy as np
import pandas as pd
import pytest
from scipy import signal
from support import G, cli, study_frame, weka

import wekahar
from wekahar.bridge import schemes
from wekahar.bridge.jvm import java
from wekahar.errors import WekaharError
from wekahar.learning.learners import STUDIED

NEW = study_frame(subjects=1, seconds=80, seed=5)


@pytest.fixture(scope="module")
def model(study, tmp_path_factory):
    cli("train", study, "-o", path := tmp_path_factory.mktemp("model") / "a.wekahar")
    return path


@pytest.fixture
def new(tmp_path):
    NEW[["time", "x", "y", "z"]].to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "new.csv"


@pytest.mark.slow
def test_another_process_and_weka_itself_give_the_same_labels(study, model, new, tmp_path):
    here = wekahar.predict(wekahar.train(study), new).windows
    said = cli("predict", model, new, "-o", tmp_path / "out.csv", "--timeline", tmp_path / "t.png")
    there = pd.read_csv(tmp_path / "out.csv")
    assert list(there.columns) == ["recording", "start", "end", "activity", "confidence"]
    assert there.to_dict("list") == here[there.columns].to_dict("list")
    assert np.mean(there["activity"] == NEW["activity"][::100].to_numpy()) > 0.9
    assert "0:01:20" in said.stdout
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")
    cli("export", model, new, "-o", tmp_path / "weka.model")
    scheme = "weka.classifiers.functions.Logistic"
    output = weka(scheme, "-l", tmp_path / "weka.model", "-T", tmp_path / "weka.arff", "-p", "0")
    assert re.findall(r"1:\? +\d:(\w+)", output) == list(there["activity"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "classifier",
    [
        *STUDIED,
        "RandomForest",
        "SimpleLogistic",
        "BayesNet",
        "JRip",
        "HoeffdingTree",
        "AttributeSelectedClassifier",
    ],
)
def test_a_model_keeps_its_selection_and_its_recipe(study, tmp_path, classifier):
    table = wekahar.extract(wekahar.read(study), window="2s", overlap=0.5, axes="yz", rate=20)
    wekahar.train(table, classifier, select="cfs").save(tmp_path / "m")
    model = wekahar.load_model(tmp_path / "m")
    assert (model.recipe, model.card.units) == (table.recipe, "m/s2")
    assert len(model.card.selected) < len(table.features)
    assert wekahar.predict(model, study).scores["accuracy"] > 0.6


def test_another_rate_and_unit_give_the_same_labels(model, new, tmp_path):
    xyz = signal.resample_poly(NEW[["x", "y", "z"]].to_numpy(), 2, 1, padtype="line") / G
    pd.DataFrame(xyz, columns=list("xyz")).assign(t=np.arange(len(xyz)) * 20).to_csv(
        tmp_path / "g.csv", index=False
    )
    a, b = (wekahar.predict(model, path).windows["activity"] for path in (new, tmp_path / "g.csv"))
    assert np.mean(a == b) >= 0.98


def test_labels_in_the_data_never_cut_its_windows(model, new, tmp_path):
    NEW.assign(activity=np.roll(NEW["activity"], 37)).to_csv(tmp_path / "labelled.csv", index=False)
    a, b = (wekahar.predict(model, path, smooth="12s") for path in (new, tmp_path / "labelled.csv"))
    assert a.windows[["start", "activity", "confidence"]].equals(
        b.windows[["start", "activity", "confidence"]]
    )
    assert (a.scores, b.scores["windows"]) == (None, 60)


def test_bouts_tile_the_time_and_stop_at_gaps(model, tmp_path):
    times = pd.Timestamp("2026-03-14 09:00") + pd.to_timedelta(
        NEW["time"] + 60 * (NEW["time"] >= 40), "s"
    )
    NEW.assign(time=times).to_csv(tmp_path / "gap.csv", index=False)
    labels = wekahar.predict(model, tmp_path / "gap.csv", overlap=0.5, smooth="20s")
    assert list(labels.bouts["activity"]) == ["run", "run", "sit", "walk"]
    assert labels.totals.sum() == 240
    labels.to_csv(tmp_path / "bouts.csv", bouts=True, clock=True)
    assert list(pd.read_csv(tmp_path / "bouts.csv")["start"][:2]) == [
        "2026-03-14T09:00:00.000",
        "2026-03-14T09:01:40.000",
    ]


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (NEW.assign(**NEW[list("xyz")] - NEW[list("xyz")].mean()), "no gravity"),
        (NEW[::5], "5 Hz, under half"),
        (NEW[:50], "no unbroken stretch"),
    ],
    ids=["no gravity", "slow", "short"],
)
def test_data_that_cannot_suit_the_model(model, tmp_path, frame, cause):
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(WekaharError, match=cause):
        wekahar.predict(model, wekahar.read(tmp_path / "a.csv", units="m/s2"))


def stream_of(name, *arguments):
    return schemes.serialise(java(name)(*arguments), jpype.JString(""))


@pytest.mark.parametrize(
    ("card", "content", "cause"),
    [
        ({"format": 3, "rate": "new"}, None, "newer"),
        ({"labels": ["walk", "sit", "run"]}, None, "labels"),
        ({"bout_seconds": [1]}, None, "damaged"),
        ({"window": 0}, None, "damaged"),
        ({"features": "other"}, None, "not wekahar's own"),
        ({}, lambda whole: whole[:900], "damaged"),
        ({}, lambda _: stream_of("java.io.File", "x"), "no classifier"),
        ({}, lambda _: stream_of("weka.classifiers.misc.SerializedClassifier"), "safe schemes"),
        ({}, lambda _: stream_of("java.util.ArrayList"), "no classifier"),
    ],
)
def test_a_changed_model_file_is_refused(study, tmp_path, card, content, cause):
    wekahar.train(study, "J48").save(model := tmp_path / "honest")
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(tmp_path / "m", "w") as changed:
        assert old.namelist() == ["recipe.json", "weka.model"]
        changed.writestr("recipe.json", json.dumps(json.loads(old.read("recipe.json")) | card))
        changed.writestr("weka.model", (content or bytes)(old.read("weka.model")))
    with pytest.raises(WekaharError, match=cause):
        wekahar.load_model(tmp_path / "m")


def test_a_damaged_model_file_is_refused(model, tmp_path):
    whole = model.read_bytes()
    for content in (b"", whole[:-30], whole[:-900] + b"0" * 9 + whole[-891:]):
        (tmp_path / "m").write_bytes(content)
        with pytest.raises(WekaharError, match="damaged"):
            wekahar.load_model(tmp_path / "m")


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("recipe.json", lambda b: b.replace(b'"run"', b'"SIT"').replace(b'"sit"', b'"run"')),
        ("recipe.json", lambda b: b.replace(b'"x_p10"', b'"x_p25"')),
        ("recipe.json", lambda b: b"[]"),
        ("weights.npy", lambda b: b[:-9]),
        ("weights.npy", lambda b: npy(np.zeros((783, 3), np.float32))),
        ("bias.npy", lambda b: npy(np.array([print] * 3))),
        ("classes.npy", lambda b: npy(np.array("text"))),
    ],
)
def test_a_default_model_whose_parts_disagree_is_refused(model, tmp_path, name, change):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(tmp_path / "m", "w") as changed:
        for each in old.namelist():
            changed.writestr(each, change(old.read(each)) if each == name else old.read(each))
    with pytest.raises(WekaharError, match="damaged"):
        wekahar.load_model(tmp_path / "m")


@pytest.mark.slow
@pytest.mark.parametrize("activities", ["walking,stepping", None])
def test_weka_gives_the_exported_model_s_labels(tmp_path, activities):
    demo = wekahar.read("demo", only_activities=activities)
    model = wekahar.train(demo.only(subjects=demo.subjects[: len(demo.subjects) // 2]))
    arff = wekahar.export_model(model, tmp_path / "a.model", demo)
    output = weka(
        "weka.classifiers.functions.Logistic", "-l", tmp_path / "a.model", "-T", arff, "-p", "0"
    )
    ours = wekahar.predict(model, demo, unknown=0, as_worn=True).windows["activity"]
    assert [int(code) - 1 for code in re.findall(r"(?m)^ +\d+ +\d+:.*? (\d+):", output)] == list(
        ours.cat.codes
    )


def test_probabilities_of_one_s_own_windows(model):
    loaded, windows = wekahar.load_model(model), NEW[list("xyz")].to_numpy().reshape(-1, 100, 3)
    shares = loaded.predict_proba(windows.transpose(0, 2, 1))
    expected = wekahar.predict(loaded, NEW, smooth="none", unknown=0).windows["confidence"]
    assert shares.max(axis=1) == pytest.approx(expected, abs=1e-4)
    with pytest.raises(WekaharError, match=r"shape \(n, 3, 100\)"):
        loaded.predict_proba(windows)


def test_a_function_of_one_s_own_is_named_and_never_stored(study, tmp_path):
    def liveliness(windows, rate):
        return {"spread": windows["acc"].std(axis=2).sum(axis=1)}

    wekahar.train(study, features=["ulster27", liveliness]).save(tmp_path / "m")
    with pytest.raises(WekaharError, match="FILE.py:liveliness"):
        wekahar.load_model(tmp_path / "m")
    loaded = wekahar.load_model(tmp_path / "m", features=liveliness)
    assert wekahar.predict(loaded, study).scores["accuracy"] > 0.9


def test_a_card_keeps_the_rate_of_its_slowest_recording(study):
    model = wekahar.train(study, features="ulster27", rate=60, only_subjects="p1,p2")
    assert model.card.training["slowest_rate"] == 25
