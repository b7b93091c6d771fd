"""Finished tasks on disk, named by all that decides their result."""

import hashlib
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekahar.bridge import addons, jvm
from wekahar.errors import WekaharError
from wekahar.files import cache_folder, staged

Arrays = dict[str, NDArray[Any]]

EXTRAS = ("numba", "torch")  # These are in the keys of only the learners that use them.
LIBRARIES = ("python-weka-wrapper3", "numpy", "scipy", "scikit-learn", *EXTRAS)


def versions() -> dict[str, str]:
    """Everything outside the data and the options on which a result depends. Starts no JVM."""
    packages = sorted((jvm.weka_home() / "packages").glob("*/Description.props"))
    installed = {f"Weka package {p.parent.name}": key(p.read_bytes())[:12] for p in packages}
    return addons.versions() | installed | _python_versions()


@cache
def _python_versions() -> dict[str, str]:
    root, found = Path(__file__).parents[1], {}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    # Feature code needs no place here: a key holds the features' values.
    patterns = ("bridge/*.py", "header.py", "learning/*.py", "evaluation/*.py")
    code = [path.read_bytes() for pattern in patterns for path in sorted(root.glob(pattern))]
    return found | {"fold code": key(*code)[:12]}


def key(*parts: object) -> str:
    total = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = f"{part.dtype}{part.shape}".encode() + part.tobytes()
        content = part if isinstance(part, bytes) else str(part).encode()
        total.update(len(content).to_bytes(8) + content)
    return total.hexdigest()


class Cache:
    """A damaged entry is a miss, and a full disk only loses the entry."""

    def __init__(self) -> None:
        self.folder = cache_folder("folds")

    def get(self, name: str) -> Arrays | None:
        with (
            suppress(Exception),  # Damage can fail in any of the zip and array readers.
            (self.folder / f"{name}.npz").open("rb") as file,
            np.load(file, allow_pickle=False) as entry,
        ):
            arrays = dict(entry)
            if arrays.pop("seal") == _seal(name, arrays):
                return arrays
        return None

    def put(self, name: str, arrays: Arrays) -> None:
        with suppress(WekaharError), staged(self.folder) as stage:
            sealed: dict[str, Any] = arrays | {"seal": np.array(_seal(name, arrays))}
            np.savez(stage / f"{name}.npz", **sealed)


def _seal(name: str, arrays: Arrays) -> str:
    return key(name, *(part for field in sorted(arrays) for part in (field, arrays[field])))
