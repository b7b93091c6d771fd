"""Checks that an output can be written, and would replace nothing of the user's."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from wekahar.errors import OptionError
from wekahar.options import PathLike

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
