"""SMOTE and ConsistencySubsetEval, which Weka's jar lacks: finding them, and getting them."""

import os
import shutil
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import jpype

from wekahar import __version__
from wekahar.bridge import install, jvm
from wekahar.bridge.jvm import java
from wekahar.bridge.packages import Package, installed, is_scheme
from wekahar.bridge.schemes import create
from wekahar.errors import WekaError, listing, unknown
from wekahar.files import cache_folder
from wekahar.options import PathLike

# Each add-on's class, and the Weka package that holds it.
ADDONS = {
    "SMOTE": ("weka.filters.supervised.instance.SMOTE", "SMOTE"),
    "ConsistencySubsetEval": (
        "weka.attributeSelection.ConsistencySubsetEval",
        "consistencySubsetEval",
    ),
}
SYSTEM_JAR = Path("/usr/share/java/weka.jar")


@dataclass(frozen=True)
class Addon:
    """Where an add-on comes from. A `jar` holds a whole Weka 3.6, with its own Instances."""

    name: str
    source: str
    jar: Path | None = None

    @property
    def loader(self) -> Any:
        return self.jar and _loader(self.jar)

    def create(self, options: str = "") -> Any:
        if self.loader is None:
            return create("java.lang.Object", ADDONS[self.name][0], options)
        made = jpype.JClass(ADDONS[self.name][0], loader=self.loader)()
        if options:
            made.setOptions(java("weka.core.Utils").splitOptions(options))
        return made


def from_package(name: str) -> Addon | None:
    class_name, package = ADDONS[name]
    found = installed().get(package)
    if found and class_name in found.classes():
        return Addon(name, f"Weka package {package} {found.version}")
    return None


def _from_debian(name: str) -> Addon | None:
    for path in (cache_folder("addons") / "weka.jar", SYSTEM_JAR):
        if path.is_file() and (version := _jar_version(path, path.stat().st_mtime_ns)):
            return Addon(name, f"Debian's weka {version}", path)
    return None


@cache
def _jar_version(path: Path, changed: int) -> str | None:
    """The version of a Weka jar, if it is sound and holds both add-ons."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as jar:
        for class_name, _ in ADDONS.values():
            jar.getinfo(class_name.replace(".", "/") + ".class")
        return jvm.version_in(jar)
    return None


@cache
def _loader(jar: Path) -> Any:
    urls = java("java.net.URL")[:]([java("java.net.URI")(jar.as_uri()).toURL()])
    parent = java("java.lang.ClassLoader").getPlatformClassLoader()
    return java("java.net.URLClassLoader")(urls, parent)


def find(name: str) -> Addon | None:
    return from_package(name) or _from_debian(name)


def require(name: str) -> Addon:
    """The add-on, fetched first if this machine lacks it."""
    failures: list[str] = []
    routes = ["apt", "packages"] if shutil.which("apt-get") else ["packages"]
    package = ADDONS[name][1]
    while not (found := find(name)):
        if not routes:
            raise WekaError(
                f"Weka's {name} is not installed, and fetching it failed ({'; '.join(failures)}). "
                f"{install.by_hand(package)}"
            )
        try:
            if routes.pop(0) == "apt":
                install.debian_jar()
            else:
                install.load(install.by_name(package))
        except WekaError as error:
            failures.append(str(error))
    return found


def versions() -> dict[str, str]:
    """What a result depends on, on the Java side. Starts no JVM."""
    found = {name: find(name) for name in ADDONS}
    return {
        "wekahar": __version__,
        "Weka": jvm.weka_version(),
        "Java": jvm.java_version(),
        **{name: addon.source if addon else "not installed" for name, addon in found.items()},
    }


def _add(package: PathLike) -> str:
    path = Path(package)
    if path.is_file() or path.suffix.casefold() == ".zip":
        name = install.from_zip(path)
    else:
        try:
            name = install.by_name(str(package))
        except WekaError as error:
            raise WekaError(
                f"cannot install {package} ({error}). {install.by_hand(str(package))}"
            ) from None
    install.load(name)
    return name


def setup(
    *, source: str | None = None, packages: PathLike | Iterable[PathLike] = ()
) -> dict[str, str]:
    """Install Weka packages, and return the versions in use.

    Each of `packages` is a name, or a zip for a machine with no network. With none, this gets
    the two add-on classes, from `source` if that is given: "apt" or "packages".

    >>> setup()["Weka"][:3]
    '3.9'
    """
    if source not in (None, "apt", "packages"):
        raise unknown("source", source, ["apt", "packages"])
    wanted = [packages] if isinstance(packages, str | os.PathLike) else list(packages)
    if source == "packages":
        wanted += [package for _, package in ADDONS.values()]
    added = [_add(package) for package in wanted]
    if source == "apt" and not all(map(_from_debian, ADDONS)):
        install.debian_jar()
    if not wanted:
        for name in ADDONS:
            require(name)
    return versions() | {f"Weka package {name}": _contents(installed()[name]) for name in added}


def _contents(package: Package) -> str:
    offered = [name.rpartition(".")[2] for name in package.classes() if is_scheme(name)]
    return f"{package.version}, with {listing(offered, 10)}" if offered else package.version
