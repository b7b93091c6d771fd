import os
import shutil
import subprocess
import time
import zipfile

import psutil
import pytest
from support import WEKAHAR, blobs, cli

from wekahar.bridge import addons


@pytest.fixture
def bare(tmp_path):
    """A machine with no add-ons, no apt, and Weka's package manager kept offline."""
    if addons.SYSTEM_JAR.exists():
        pytest.skip("this machine has Weka installed")
    places = {"WEKAHAR_CACHE": tmp_path / "cache", "WEKA_HOME": tmp_path / "weka", "PATH": tmp_path}
    offline = {"JAVA_TOOL_OPTIONS": "-Dweka.packageManager.offline=true"}
    return os.environ | offline | {name: str(path) for name, path in places.items()}


def test_setup_prints_where_the_add_ons_came_from():
    said = cli("setup").stdout
    assert "Weka: 3.9" in said
    assert "not installed" not in said


def test_without_the_add_ons_a_run_stops_before_any_work(bare, tmp_path):
    assert "wekahar setup FILE.zip" in cli("run", "exp3", status=1, env=bare, cwd=tmp_path).stderr
    assert not [*tmp_path.glob("cache/folds/*"), *tmp_path.glob("results/**/*")]


def test_a_package_zip_is_installed_with_no_network(bare, tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive:
        archive.writestr(
            "Description.props", "PackageName=empty\nVersion=1.0.0\nDepends=weka (>=3.7.1)\n"
        )
    cli("setup", tmp_path / "p.zip", env=bare)
    assert (tmp_path / "weka/packages/empty/Description.props").is_file()
    with zipfile.ZipFile(tmp_path / "p.zip", "a") as archive:
        archive.writestr("../../escaped", "")
    assert "outside" in cli("setup", tmp_path / "p.zip", status=1, env=bare).stderr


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
            explorer.wait()
            time.sleep(0.2)
            screen.terminate()
    assert not psutil.wait_procs(java, timeout=5)[1] or java[0].status() == psutil.STATUS_ZOMBIE
