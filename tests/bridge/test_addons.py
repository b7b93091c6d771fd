"""Weka's packages and programs. The packages are made up, and Java can look up no host."""

import os
import shutil
import subprocess
import threading
import time
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from support import WEKAHAR, blobs, cli, cli_json, last_confusion, weka

import wekahar
from wekahar.bridge import addons, jvm, programs, schemes
from wekahar.errors import OptionError


@pytest.fixture
def server(tmp_path):
    """A package repository on this machine, which notes each request."""

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            served.requests.append(self.path)

        def log_error(self, *_): ...

    (folder := tmp_path / "served").mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as served:
        served.requests, served.folder = [], folder
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


@pytest.fixture
def bare(tmp_path, server):
    """A machine with no add-ons and no apt, whose Java can reach only `server`."""
    if addons.SYSTEM_JAR.exists():
        pytest.skip("this machine has Weka installed")
    (tmp_path / "hosts").write_text("")
    places = {"WEKAHAR_CACHE": tmp_path / "cache", "WEKA_HOME": tmp_path / "weka", "PATH": tmp_path}
    java = (
        f"-Djdk.net.hosts.file={tmp_path}/hosts -Dweka.core.wekaPackageRepositoryURL={server.url}"
    )
    own = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    return own | {"JAVA_TOOL_OPTIONS": java} | {name: str(path) for name, path in places.items()}


def description(name, depends="weka (>=3.7.1)"):
    return f"PackageName={name}\nVersion=1.0.0\nDepends={depends}\n"


def package(path, name="madeUp", **about):
    """A package with the classifier NullR: the bundled ZeroR's class under another name."""
    with zipfile.ZipFile(jvm.shipped("weka.jar")) as jar:
        code = jar.read("weka/classifiers/rules/ZeroR.class").replace(b"ZeroR", b"NullR")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("Description.props", description(name, **about))
        with archive.open(f"{name}.jar", "w") as file, zipfile.ZipFile(file, "w") as jar:
            jar.writestr("weka/classifiers/rules/NullR.class", code)
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    blobs().to_arff(path := tmp_path_factory.mktemp("arff") / "a.arff")
    return path


def test_setup_says_where_the_add_ons_came_from():
    versions = wekahar.setup()
    assert versions["Weka"].startswith("3.9")
    assert "not installed" not in versions.values()


@pytest.mark.slow
def test_without_the_add_ons_a_run_stops_before_any_work(bare, tmp_path):
    said = cli("run", "exp3", status=1, env=bare, cwd=tmp_path).stderr
    assert "wekahar setup FILE.zip" in said and "https://prdownloads.sourceforge.net/weka/" in said
    assert not [*tmp_path.glob("cache/folds/*"), *tmp_path.glob("results/**/*")]


@pytest.mark.slow
def test_a_zip_is_installed_offline_and_its_schemes_work_by_short_names(
    bare, server, table, study, tmp_path
):
    said = cli("setup", package(tmp_path / "download"), env=bare).stdout
    assert "Weka package madeUp: 1.0.0, with NullR" in said
    found = cli_json("evaluate", table, "--classifier", "nullr", "--jobs", 1, env=bare)
    assert found["accuracy"] == pytest.approx(wekahar.evaluate(table, "ZeroR").accuracy)
    assert "NullR predicts" in cli("weka", "NullR", "-t", table, env=bare).stdout
    assert not server.requests

    cli("train", study, "--classifier", "NullR", "-o", model := tmp_path / "m", env=bare)
    predict = ("predict", model, study, "-o", tmp_path / "labels.csv")
    assert "--trust" in cli(*predict, status=1, env=bare).stderr
    cli(*predict, "--trust", env=bare)
    with pytest.raises(wekahar.WekaharError, match=r"needs weka\S+NullR, which is not installed"):
        wekahar.load_model(model, trust=True)


@pytest.mark.slow
def test_a_failed_install_says_why_and_keeps_what_was_there(bare, tmp_path):
    cli("setup", package(tmp_path / "p.zip"), env=bare)
    for depends, cause in [
        ("weka (>=9.0.0)", "not compatible"),
        ("weka (>=3.7.1), absent (>=1.0.0)", "absent"),
    ]:
        bad = package(tmp_path / "p.zip", depends=depends)
        assert cause in cli("setup", bad, status=1, env=bare).stderr
    with zipfile.ZipFile(package(tmp_path / "p.zip"), "a") as archive:
        archive.writestr("../../escaped", "")
    assert "outside" in cli("setup", tmp_path / "p.zip", status=1, env=bare).stderr
    kept = tmp_path / "weka/packages/madeUp/Description.props"
    assert kept.read_text() == description("madeUp")


@pytest.mark.slow
def test_a_package_by_name_is_fetched_once_and_nothing_is_asked(bare, server):
    about = description("madeUp") + f"PackageURL={server.url}/madeUp.zip\n"
    package(server.folder / "madeUp.zip")
    listed = {
        "packageList.txt": "madeUp\n",
        "packageListWithVersion.txt": "madeUp:1.0.0\n",
        "madeUp/versions.txt": "Latest\n1.0.0\n",
        "madeUp/Latest.props": about,
        "madeUp/1.0.0.props": about,
    }
    with zipfile.ZipFile(server.folder / "repo.zip", "w") as archive:
        for name, text in listed.items():
            archive.writestr(name, text)
    with zipfile.ZipFile(server.folder / "repo.zip") as archive:
        archive.extractall(server.folder)
    silent, _ = os.pipe()  # A question would wait on it for ever.
    for _ in range(2):
        assert "with NullR" in cli("setup", "madeUp", env=bare, stdin=silent, timeout=60).stdout
    assert server.requests.count("/madeUp.zip") == 1
    said = cli("setup", "absent", status=1, env=bare, stdin=silent, timeout=60).stderr
    assert "packageMetaData/absent" in said


@pytest.mark.parametrize("scheme", ["ADTree", "Bagging -W weka.classifiers.trees.ADTree"])
def test_a_missing_package_is_named(scheme, monkeypatch, tmp_path):
    jvm.start()
    monkeypatch.setenv("WEKA_HOME", str(tmp_path))
    with pytest.raises(OptionError, match="wekahar setup alternatingDecisionTrees"):
        wekahar.evaluate(blobs(), scheme)


def test_names():
    assert schemes.classifier_name("knn") == "weka.classifiers.lazy.IBk"
    assert schemes.classifier_name("naivebayes") == "weka.classifiers.bayes.NaiveBayes"
    assert schemes.short_name("weka.classifiers.trees.J48") == "J48"
    for other in ("SVC", "MLPClassifier", "RuleStats", "Remove", ""):
        assert schemes.classifier_name(other) is None


@pytest.mark.slow
def test_weka_s_command_line(table):
    options = ("-t", table, "-x", "3", "-W", "weka.classifiers.lazy.IBk", "--", "-K", "3")
    theirs = last_confusion(weka("weka.classifiers.meta.Bagging", *options))
    assert last_confusion(cli("weka", "bagging", *options).stdout) == theirs
    assert "Num Instances:  150" in cli("weka", "weka.core.Instances", table).stdout
    smote = cli("weka", "SMOTE", "-i", table, "-c", "last").stdout
    assert smote.partition("@data")[2].count("\n") > 160


def test_a_class_name_that_is_unclear_or_unknown():
    with pytest.raises(OptionError, match="supervised.attribute.Discretize, weka.filters"):
        programs.command_line("Discretize")
    with pytest.raises(OptionError, match="no class Nothing"):
        programs.command_line("Nothing")


@pytest.mark.slow
@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb, xdotool"
)
def test_the_explorer_opens(tmp_path):
    blobs().to_arff(tmp_path / "a.arff")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        explorer = psutil.Popen([*WEKAHAR, "explorer", tmp_path / "a.arff"], env=env)
        try:
            search = ["xdotool", "search", "--sync", "--name", "Weka Explorer"]
            assert subprocess.run(search, env=env, capture_output=True, timeout=60).stdout
            java = explorer.children()
        finally:
            explorer.terminate()
            running = psutil.wait_procs([explorer], timeout=30)[1]
            time.sleep(0.2)
            screen.terminate()
    assert not running
    assert not psutil.wait_procs(java, timeout=5)[1] or java[0].status() == psutil.STATUS_ZOMBIE
