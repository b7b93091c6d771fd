"""An experiment file is only data. Each route is tried with a harmless marker, through `run`."""

import json
import socket

import pytest
from support import blobs, cli

import wekahar
from wekahar.bridge.jvm import java
from wekahar.errors import WekaharError

MARKER = "wekahar.test.experiment"
CALL = f"java('java.lang.System', 'String setProperty(String, String)', '{MARKER}', 'ran')"
FILTER = "weka.filters.unsupervised.instance.SubsetByExpression"
ACTING = (
    f'FilteredClassifier -F "{FILTER} -E \\"not ({CALL} is \'x\')\\"" -W weka.classifiers.trees.J48'
)
CODE = """from pathlib import Path
Path(__file__).with_name("marker").touch()
def size(windows, rate):
    return {"size": abs(windows["acc"]).mean(axis=(1, 2))}
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")

    def write(text, name="e.toml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def ran(monkeypatch):
    monkeypatch.setattr("wekahar.evaluation.schedule.INLINE_SECONDS", 1e9)  # Folds use this JVM.
    system = java("java.lang.System")
    system.setProperty(MARKER, "not yet")
    return lambda: str(system.getProperty(MARKER)) == "ran"


@pytest.mark.parametrize(
    "place",
    [
        "classifier = {}",
        'classifier = ["J48", {}]',
        "[published]\nclassifier = {}",
        "[[part]]\n[[part]]\nclassifier = {}",
        "[[part]]\nheld-out = {{ classifier = {} }}",
    ],
)
def test_a_scheme_cannot_call_java(file, ran, place):
    with pytest.raises(WekaharError, match="SubsetByExpression.*--trust"):
        wekahar.run(file(place.format(json.dumps(ACTING))), blobs())
    assert not ran()


def test_with_trust_the_same_scheme_acts(file, ran):
    study = wekahar.run(
        file(f"classifier = {json.dumps(ACTING)}"), blobs(), trust=True, cache=False
    )
    assert ran()
    assert "trust=True" in study.run["repeat"]


def test_the_user_s_own_scheme_needs_no_trust(file, ran):
    wekahar.run(file('classifier = "J48"'), blobs(), classifier=ACTING, cache=False)
    assert ran()


@pytest.mark.parametrize("key", ["select", "selector"])
def test_a_selector_cannot_hide_a_scheme(file, ran, key):
    name, _, options = ACTING.partition(" ")
    selector = f"WrapperSubsetEval -B weka.classifiers.meta.{name} -- {options}"
    with pytest.raises(WekaharError, match="--trust"):
        wekahar.run(file(f'classifier = "J48"\n{key} = {json.dumps(selector)}'), blobs())
    assert not ran()


def test_a_scheme_cannot_write_a_file(file, tmp_path):
    words = f"weka.filters.unsupervised.attribute.StringToWordVector -dictionary {tmp_path}/marker"
    scheme = f'FilteredClassifier -F "{words}" -W weka.classifiers.trees.J48'
    with pytest.raises(WekaharError, match="--trust"):
        wekahar.run(file(f"classifier = {json.dumps(scheme)}"), blobs())
    assert not (tmp_path / "marker").exists()


@pytest.mark.parametrize("value", ['"f.py:size"', '"ulster27, f.py:size"', '[["f.py:size"]]'])
def test_python_features_run_only_with_trust(file, study, tmp_path, value):
    file(CODE, "f.py")
    path = file(f'classifier = "J48"\n[[part]]\nfeatures = {value}')
    with pytest.raises(WekaharError, match="Python code.*--trust"):
        wekahar.run(path, study)
    assert not (tmp_path / "marker").exists()
    assert "size" in wekahar.run(path, study, trust=True).results["features"][0]
    assert (tmp_path / "marker").exists()


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize("place", ["", "[[part]]\n", "[held-out]\n"])
def test_a_file_cannot_name_a_scheduler(file, place, trust):
    with socket.create_server(("127.0.0.1", 0)) as server:
        path = file(f'{place}scheduler = "tcp://127.0.0.1:{server.getsockname()[1]}"')
        with pytest.raises(WekaharError, match="scheduler"):
            wekahar.run(path, blobs(), trust=trust)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "text", ["trust = true", "[[part]]\ntrust = true", 'out = "x"', 'arff-to = "x"', 'arff = "x"']
)
def test_a_file_cannot_trust_itself_or_name_an_output(file, text):
    with pytest.raises(WekaharError, match="trust|out|arff"):
        wekahar.run(file(text), blobs())


@pytest.mark.parametrize("key", ["data", "intervals", "scenarios", "rename", "paper-figures"])
def test_a_path_that_windows_would_take_for_a_share_is_refused(file, tmp_path, key):
    with pytest.raises(WekaharError, match="another machine"):
        wekahar.run(file(f"{key} = {json.dumps(f'/{tmp_path}/x.csv')}"))


@pytest.mark.slow
def test_no_name_in_a_file_leads_out_of_its_folders(file, study, tmp_path):
    text = (
        'title = "../../t"\narff = true\nclassifier = "NaiveBayes"\nscenario = "each"\n'
        'scenarios = { "../../s" = ["run"] }\n[[part]]\nname = "../../p"\n[[part]]\nname = "/q"'
    )
    path = file(text, "...toml")
    cli("run", path, "--data", study, cwd=tmp_path / "cwd")
    written = {each.parent for each in tmp_path.rglob("*") if each.is_file() and each != path}
    results = tmp_path / "cwd/results/experiment"
    assert written == {results, results / "tables", results / "figures", tmp_path / "cwd/arff_out"}


def test_a_file_cannot_start_a_download(file, fresh_cache):
    with pytest.raises(WekaharError, match="may not start a download. Pass --data hapt"):
        wekahar.run(file('data = "hapt"'))


@pytest.mark.parametrize("options", [{}, {"classifier": "FilteredClassifier"}])
def test_a_value_to_tune_cannot_hide_a_scheme(file, options):
    text = f'classifier = "FilteredClassifier"\n[[part]]\ntune = ["S=1,2", "F={FILTER}"]'
    with pytest.raises(WekaharError, match="SubsetByExpression.*--trust"):
        wekahar.run(file(text), blobs(), **options)


def test_a_received_file_among_the_built_in_ones_is_checked_too(file, tmp_path, monkeypatch, ran):
    monkeypatch.setattr("wekahar.studies.experiment.BUILT_IN", tmp_path)
    file(f"classifier = {json.dumps(ACTING)}", "received.toml")
    with pytest.raises(WekaharError, match="--trust"):
        wekahar.run("received", blobs())
    assert not ran()
