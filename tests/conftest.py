import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import study_csv

from wekahar.files import cache_folder

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests start with no cached folds, but share the user's add-ons."""
    folder = tmp_path_factory.mktemp("cache")
    for name in ("addons", "weka"):
        (folder / name).symlink_to(cache_folder(name))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WEKAHAR_CACHE", str(folder))
        patch.setenv("WEKAHAR_MIRROR", "http://127.0.0.1:9")  # No test may reach a real host.
        yield folder


@pytest.fixture
def fresh_cache(own_cache, tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    (folder / "folds").mkdir(parents=True)
    for name in ("addons", "weka"):
        (folder / name).symlink_to(own_cache / name)
    monkeypatch.setenv("WEKAHAR_CACHE", str(folder))
    return folder / "folds"


def _folder(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} does not name the folder of {what}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def real():
    return _folder("WEKAHAR_TEST_DATA", "public data sets")


@pytest.fixture(scope="session")
def samples():
    return _folder("WEKAHAR_TEST_SAMPLES", "device exports")


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A made-up CSV of six people and three activities."""
    return study_csv(tmp_path_factory.mktemp("data") / "study.csv")


def pytest_collection_modifyitems(items):
    for item in items:
        if "real" in item.fixturenames:
            item.add_marker("slow")
