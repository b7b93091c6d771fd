"""Where wekahar keeps things, and writing files whole or not at all."""

import getpass
import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import pandas as pd
import platformdirs
import pyarrow as pa
import pyarrow.csv

from wekahar.errors import OptionError, WekaharError
from wekahar.options import PathLike
from wekahar.text import guard, unguard

# The suffixes of data. A test holds this to every one that `io.formats` knows, read or not.
_DATA = (
    *(".csv", ".tsv", ".txt", ".dat", ".tab", ".log", ".json", ".jsonl", ".arff", ".toml", ".py"),
    *(".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".numbers", ".parquet", ".pq", ".avro", ".cbor"),
    *(".cwa", ".bin", ".gt3x", ".agd", ".datx", ".sbem", ".fit", ".edf", ".wav", ".db", ".sqlite"),
    *(".h5", ".hdf5", ".npy", ".npz", ".pkl", ".pickle", ".mat", ".rds", ".rdata"),
    *(".zip", ".tar", ".gz", ".tgz", ".7z", ".rar", ".xz", ".bz2"),
)
_MODEL = re.compile(rb"PK.{28}recipe\.json", re.DOTALL)
# Labels, a summary, an ARFF file's subjects, Weka's model, a page.
_OPENINGS = re.compile(
    rb'"recording","(start","end","activity","confidence"|subject","(hour|day)","wear")'
    rb'|"subject","recording","start"|\xac\xed|<!doctype html>.*\.wekahar',
    re.DOTALL,
)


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


def check_output(path: PathLike, inputs: Iterable[Path] = ()) -> None:
    """Refuse a file name that is taken by an input or a folder."""
    target = Path(path)
    check_folder(target.parent)
    if str(target) == "-":
        raise OptionError("only predict's -o can be -, which prints. Give a file name.")
    if target.is_dir():
        raise OptionError(f"{target} is a folder. Give a file name for the output.")
    if target.exists() and not target.is_file():
        raise OptionError(f"{target} is not an ordinary file. Give a file name for the output.")
    if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
        raise OptionError(f"{target} is an input of this command. Choose another output.")


def check_outputs(
    outputs: Iterable[PathLike], inputs: Iterable[object] = (), *, model: bool = False
) -> None:
    """Refuse, before any work, outputs that clash, or would replace data. Inputs may be anything.

    A file that wekahar did not write is data if it lies in an input folder, or is named as data is.
    Only a `model` may replace a model.
    """
    names = [each for each in inputs if isinstance(each, str | os.PathLike) and os.fspath(each)]
    paths = [
        Path(each).resolve() for each in map(os.path.expanduser, names) if os.path.exists(each)
    ]
    taken: set[Path] = set()
    for target in map(Path, outputs):
        check_output(target, paths)
        if (place := target.resolve()) in taken:
            raise OptionError(f"{target} is named for two outputs. Give each its own file.")
        taken.add(place)
        data = place.suffix.lower() in _DATA or any(map(place.is_relative_to, paths))
        if not place.is_file():
            continue
        if _is_model(place):
            if not model:
                raise OptionError(f"{target} holds a model. Choose another output.")
        elif data and not _is_ours(place):
            raise in_the_way(target)


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(_MODEL.match(file.read(50)))


def _is_ours(path: Path) -> bool:
    """Whether a file is empty, or one of our other outputs."""
    with path.open("rb") as file:
        head = file.read(2000)
        file.seek(max(0, path.stat().st_size - 200_000))
        drawn = (
            head.startswith((b"%PDF", b"\x89PNG", b"<?xml")) and b"atplotlib" in head + file.read()
        )
    described = path.suffix == ".arff" and path.with_suffix(".subjects.csv").is_file()
    return not head or drawn or described or bool(_OPENINGS.match(head))


def check_ours(path: Path, opening: bytes) -> None:
    """Refuse to replace a file that the user did not name, unless it begins as ours do."""
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(opening)) != opening:
                raise in_the_way(path)


def in_the_way(path: Path) -> OptionError:
    return OptionError(
        f"{path} would be replaced, but it is an input or was not written by wekahar as it stands. "
        "Move it, or choose another output."
    )


def check_folder(path: PathLike) -> None:
    """Refuse, before any work, a folder that outputs could not be written in."""
    nearest = next(each for each in (Path(path), *Path(path).absolute().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise OptionError(f"cannot write in {path}: {nearest} is not a writable folder.")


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


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        append_csv(frame, file, header=True)


def append_csv(frame: pd.DataFrame, file: IO[bytes], header: bool) -> None:
    """Write a table in which no text can run as a spreadsheet formula."""
    columns = []
    for _, column in frame.items():
        if not pd.api.types.is_numeric_dtype(column):
            column = column.astype("category")
            column = column.cat.rename_categories([guard(str(v)) for v in column.cat.categories])
        columns.append(pa.array(column, from_pandas=True))
    table = pa.table(columns, names=[guard(str(name)) for name in frame.columns])
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=header))


def read_csv(path: Path, numeric: Iterable[str] = (), separator: str = ",") -> pd.DataFrame:
    """Read what `write_csv` wrote. Columns are text, unless named as numeric."""
    frame = pd.read_csv(path, sep=separator, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    numeric = set(numeric)
    for name in frame.columns:
        text = frame[name]
        frame[name] = (
            text.replace("", "nan").astype(float) if name in numeric else text.map(unguard)
        )
    return frame
