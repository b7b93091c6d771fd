"""Installing Weka's packages, by name or from a zip, and Debian's jar of the two add-ons."""

import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from wekahar.bridge import jvm, packages
from wekahar.bridge.jvm import java, java_errors
from wekahar.errors import OptionError, WekaError, listing, notice
from wekahar.files import cache_folder, staged_file
from wekahar.sources import open_zip, reading

_NAME = re.compile(r"\w[\w.+-]*")
_ZIPS = {"SMOTE": "SMOTE1.0.3", "consistencySubsetEval": "consistencySubsetEval1.0.5"}


def by_hand(name: str) -> str:
    """What to do when a package cannot be fetched."""
    address = f"https://weka.sourceforge.io/packageMetaData/{name}/index.html"
    if name in _ZIPS:
        address = f"https://prdownloads.sourceforge.net/weka/{_ZIPS[name]}.zip"
    return f"Download its zip from {address} on another machine, then run: wekahar setup FILE.zip"


def _call(command: list[str], folder: str | None = None) -> str:
    """Run a program, and return its last line of output. Any question of its goes unanswered."""
    program = Path(command[0]).name
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise WekaError(f"{program}: {error}") from error
    lines = [line for line in (done.stdout + done.stderr).splitlines() if line[:1].strip()]
    last = lines[-1] if lines else "no output"
    if done.returncode:
        raise WekaError(f"{program}: {last}")
    return last


def debian_jar() -> None:
    """Take the jar out of the distribution's weka package. Needs no root, installs nothing."""
    notice("fetching Weka's add-on classes through apt. This happens once.")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists", "partial").mkdir(parents=True)
        apt = ["apt-get", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}"]
        _call([*apt, "update"], scratch)
        _call([*apt, "download", "weka"], scratch)
        _call(["dpkg-deb", "-x", str(next(Path(scratch).glob("weka*.deb"))), "files"], scratch)
        with staged_file(cache_folder("addons") / "weka.jar") as target:
            shutil.copyfile(next(Path(scratch, "files/usr/share/java").glob("weka-*.jar")), target)


def by_name(name: str) -> str:
    """Fetch a package and those that it needs, unless it is installed. Returns its own spelling."""
    if not _NAME.fullmatch(name):
        raise OptionError(f"{name} is neither a file nor the name of a Weka package.")
    known = [*packages.offered().values(), *packages.installed()]
    name = {each.casefold(): each for each in known}.get(name.casefold(), name)
    if name not in packages.installed():
        notice(f"fetching the Weka package {name}. This happens once.")
        manager = ("weka.core.WekaPackageManager", "-install-package", name)
        said = _call(jvm.command(*manager, offline=False))  # It exits with 0 when it fails, too.
        if name not in packages.installed():
            raise WekaError(f"Weka's package manager: {said}")
    return name


def from_zip(path: Path) -> str:
    """Install a package's zip, and return its name. One that Weka cannot load changes nothing.

    It is unpacked here, because Weka's package manager goes online even for a zip.
    """
    with open_zip(path) as archive, reading(path):
        if packages.DESCRIPTION not in archive.namelist():
            raise WekaError(f"{path} is not a Weka package: it has no {packages.DESCRIPTION}.")
        name = packages.described(archive.read(packages.DESCRIPTION), "PackageName")
        if not _NAME.fullmatch(name):
            raise WekaError(f"{path} is not a Weka package: its PackageName is '{name}'.")
        jvm.start()  # Now, so that it does not load the package before the check.
        packages.folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=jvm.weka_home()) as scratch:
            new, target = Path(scratch, name), packages.folder() / name
            archive.extractall(new)
            _check(packages.Package(new))
            if target.exists():
                target.rename(Path(scratch, ".replaced"))
            new.rename(target)
    return name


def _check(package: packages.Package) -> None:
    """Refuse a package with a damaged jar, or with needs that this Weka does not meet."""
    refusal = f"Weka cannot load the package {package.folder.name}"
    if missing := [name for name in package.needs() if name not in packages.installed()]:
        raise WekaError(f"{refusal}: it needs the packages {listing(missing)}. Install them first.")
    for jar in package.folder.glob("*.jar"):
        if not zipfile.is_zipfile(jar):
            raise WekaError(f"{refusal}: its {jar.name} is damaged.")
    with java_errors(refusal), jvm.captured() as said:
        manager, folder = java("weka.core.WekaPackageManager"), java("java.io.File")
        description = java("java.util.Properties")()
        content = (package.folder / packages.DESCRIPTION).read_bytes()
        description.load(java("java.io.ByteArrayInputStream")(content))
        described = java("weka.core.packageManagement.DefaultPackage")(
            folder(str(packages.folder())), manager.getUnderlyingPackageManager(), description
        )
        errors = java("java.lang.System").err
        if not manager.loadCheck(described, folder(str(package.folder)), errors):
            reason = " ".join(str(said.toString()).replace("[WekaPackageManager]", "").split())
            raise WekaError(f"{refusal}: {reason or 'it is switched off, or not for this system.'}")


def load(name: str) -> None:
    """Confirm that Weka can load an installed package, and let this JVM use it from now on."""
    _check(packages.installed()[name])
    with java_errors(f"Weka cannot load the package {name}"), jvm.captured():
        loaders = java("weka.core.WekaPackageClassLoaderManager").getWekaPackageClassLoaderManager()
        for each, package in packages.installed().items():  # with those that came along
            if loaders.getPackageClassLoader(each) is None:
                loaders.addPackageToClassLoader(java("java.io.File")(str(package.folder)))
        java("weka.core.ClassDiscovery").clearClassCache()
