"""A results folder. run.json lists what wekahar wrote there, and nothing else is ever replaced."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from wekahar import files, outputs
from wekahar.errors import DataError, listing, notice
from wekahar.report.results import COLUMNS, read_run
from wekahar.report.study import FILES as REPORT_FILES
from wekahar.report.study import FOLDERS
from wekahar.studies import repeat

TIDY_FILES = (*(f"{name}.csv" for name in COLUMNS), repeat.FILE)


def intact(folder: Path, digests: Mapping[str, str]) -> bool:
    return all(_digest(folder / name) == digest for name, digest in digests.items())


def _digest(path: Path) -> str | None:
    return files.digest(path) if path.is_file() else None


def _seal(run: Mapping[str, Any]) -> str:
    """A digest of run.json's own facts, by which an edit to them shows."""
    facts = {key: value for key, value in run.items() if key not in ("files", "seal")}
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


class Folder:
    def __init__(self, path: Path, inputs: Iterable[Path] = ()) -> None:
        self.path, self.inputs = path, tuple(inputs)

    def lock(self) -> FileLock:
        """Two runs into one folder take turns."""
        name = hashlib.sha256(bytes(self.path.resolve())).hexdigest()
        return FileLock(files.cache_folder("locks") / name)

    def earlier(self) -> dict[str, Any]:
        """The facts of the run that is here, or an empty list of files."""
        with suppress(DataError):
            return read_run(self.path)
        return {"files": {}}

    def _is_free(self, name: str, written: Mapping[str, str]) -> bool:
        """Whether there is no such file, or it is as wekahar left it."""
        return _digest(self.path / name) in (None, written.get(name))

    def check(self, names: Iterable[str], whole: bool) -> None:
        """Refuse unless these files can be written, and if `whole` a new run.json."""
        earlier = self.earlier()
        for name in FOLDERS:
            outputs.check_folder(self.path / name)
        if whole and (self.path / "run.json").is_file():
            if not earlier["files"]:
                read_run(self.path)  # This says what is wrong with it.
            if earlier.get("seal", _seal(earlier)) != _seal(earlier):
                raise outputs.in_the_way(self.path / "run.json")
        for name in names:
            if not self._is_free(name, earlier["files"]):
                raise outputs.in_the_way(self.path / name)
        for name in (*names, "run.json"):
            outputs.check_output(self.path / name, self.inputs)

    def write(
        self, names: list[str], fill: Callable[[Path], None], run: dict[str, Any] | None
    ) -> None:
        """Replace these files, and the tables and figures, by what `fill` puts in a folder.

        Without a new `run`, the earlier one's facts and its other files stay as they are.
        """
        with self.lock():
            self.check(names, whole=run is not None)
            earlier = self.earlier()
            before: dict[str, str] = earlier["files"]
            with files.staged(self.path, self.inputs) as stage:
                fill(stage)
                made = {
                    path.relative_to(stage).as_posix(): files.digest(path)
                    for path in sorted(stage.rglob("*"))
                    if path.is_file()
                }
                if theirs := [name for name in made if not self._is_free(name, before)]:
                    notice(
                        f"in {self.path}, your own {listing(theirs, 3)} stayed, and may be out of "
                        "date. For a new one, move yours and run wekahar report."
                    )
                for name in theirs:
                    (stage / name).unlink()
                    del made[name]
                made |= {n: before[n] for n in TIDY_FILES if n in before and n not in names}
                facts = earlier if run is None else run | {"seal": _seal(run)}
                text = json.dumps(facts | {"files": made}, indent=1)
                (stage / "run.json").write_text(text + "\n")
            self._remove_stale(before, made)

    def _remove_stale(self, before: Mapping[str, str], made: Mapping[str, str]) -> None:
        ours = [self.path / name for name in (*REPORT_FILES, repeat.FILE)]
        for path in [*ours, *(each for name in FOLDERS for each in self.path.glob(f"{name}/*"))]:
            name = path.relative_to(self.path).as_posix()
            if name in before and name not in made and before[name] == _digest(path):
                path.unlink()
