"""What Weka's jar and its packages hold, read from their files with no JVM."""

import csv
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from wekahar.bridge import jvm

DESCRIPTION = "Description.props"
HOW_TO_ADD = "If it is in a Weka package, run: wekahar setup PACKAGE"
_SCHEME = re.compile(
    r"weka\.(classifiers\.(bayes|functions|lazy|meta|mi|misc|rules|trees)|clusterers|associations"
    r"|filters\.(un)?supervised\.\w+)\.\w+|weka\.attributeSelection\.\w+Eval"
)
_HELPERS = ("BeanInfo", "HashKey", ".Rule", ".RuleStats", "Evaluation")


def is_scheme(name: str) -> bool:
    """Whether a class is a learner, a filter or an evaluator, to judge by its name."""
    return bool(_SCHEME.fullmatch(name)) and not name.endswith(_HELPERS)


@dataclass(frozen=True)
class Package:
    folder: Path

    @property
    def version(self) -> str:
        return described((self.folder / DESCRIPTION).read_bytes(), "Version")

    def needs(self) -> list[str]:
        """The names of the packages that it depends on."""
        listed = described((self.folder / DESCRIPTION).read_bytes(), "Depends")
        names = re.findall(r"(?:^|,)\s*(\w[\w.+-]*)", listed)
        return [name for name in names if name.casefold() != "weka"]

    def classes(self) -> list[str]:
        return [name for jar in sorted(self.folder.glob("*.jar")) for name in classes_in(jar)]


def described(description: bytes, key: str) -> str:
    """One value of a package's description, or nothing."""
    found = re.search(rf"(?m)^\s*{key}\s*[=:](.*)", description.decode("latin-1"))
    return found[1].strip() if found else ""


def folder() -> Path:
    return jvm.weka_home() / "packages"


def installed() -> dict[str, Package]:
    descriptions = sorted(folder().glob(f"*/{DESCRIPTION}"))
    return {path.parent.name: Package(path.parent) for path in descriptions}


def classes_in(jar: Path) -> list[str]:
    """The full names of a jar's outer classes. A damaged jar has none."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        files = [name for name in archive.namelist() if name.endswith(".class") and "$" not in name]
        return [name.removesuffix(".class").replace("/", ".") for name in files]
    return []


@cache
def bundled_classes() -> list[str]:
    return [name for name in classes_in(jvm.shipped("weka.jar")) if name.startswith("weka.")]


def added_classes() -> list[str]:
    return [name for package in installed().values() for name in package.classes()]


@cache
def offered() -> dict[str, str]:
    """The package of each class that Weka's repository offers, as the wrapper lists them."""
    with jvm.shipped("pkg_suggestions.csv").open(encoding="utf-8") as file:
        return {name: package for package, name in csv.reader(file)}


def matching(name: str, classes: Iterable[str]) -> list[str]:
    """The classes that a name could mean: in full, or its last parts, in any case."""
    ending = "." + name.casefold().removeprefix(".")
    return [each for each in classes if f".{each}".casefold().endswith(ending)]


def advice(text: str) -> str | None:
    """What to do, if the text names a class of a package that is not installed."""
    present = [*bundled_classes(), *added_classes()]
    for word in re.findall(r"[A-Za-z][\w.]{2,}", text):
        found = matching(word, offered())
        if found and not matching(word, present):
            package = offered()[found[0]]
            return (
                f"{found[0].rpartition('.')[2]} is in the Weka package {package}, which is not "
                f"installed. Run: wekahar setup {package}"
            )
    return None
