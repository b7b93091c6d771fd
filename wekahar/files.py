"""Where wekahar keeps things, and writing files whole or not at all."""

import getpass
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from wekahar.errors import WekaharError
from wekahar.options import PathLike
from wekahar.outputs import check_output, check_outputs


def cache_folder(name: str) -> Path:
    """A writable folder under WEKAHAR_CACHE, else the user's cache, else the temporary folder."""
    root = os.environ.get("WEKAHAR_CACHE") or platformdirs.user_cache_dir("wekahar")
    folder = Path(root, name).absolute()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    spare = Path(tempfile.gettempdir(), f"wekahar-{getpass.getuser()}")
    spare.mkdir(mode=0o700, exist_ok=True)
    if hasattr(os, "getuid") and spare.lstat().st_uid != os.getuid():
        raise WekaharError(f"{root} is not writable. Set WEKAHAR_CACHE to a folder that is.")
    (spare / name).mkdir(exist_ok=True)
    return spare / name


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def staged(folder: PathLike, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `folder` once all are written."""
    folder, inputs = Path(folder), tuple(inputs)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=".wekahar-", dir=folder))
        try:
            yield stage
            written = [path for path in sorted(stage.rglob("*")) if path.is_file()]
            moves = {path: folder / path.relative_to(stage) for path in written}
            for target in moves.values():
                check_output(target, inputs)
                target.parent.mkdir(parents=True, exist_ok=True)
            for path, target in moves.items():
                path.replace(target)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        raise WekaharError(f"cannot write in {folder}: {error.strerror or error}.") from error


@contextmanager
def staged_file(
    path: PathLike, inputs: Iterable[Path] = (), *, model: bool = False
) -> Iterator[Path]:
    """Yield a scratch name for one output. Files written beside it move with it."""
    target, inputs = Path(path), tuple(inputs)
    check_outputs([target], inputs, model=model)
    with staged(target.parent, inputs) as stage:
        yield stage / target.name
