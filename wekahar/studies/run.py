"""Running an experiment, and saving and opening what it found."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from wekahar import outputs
from wekahar.data import OF_FILES, Data
from wekahar.data import load as load_data
from wekahar.errors import DataError
from wekahar.evaluation.schedule import Resources
from wekahar.keywords import public, settled
from wekahar.options import PathLike, Running
from wekahar.report.study import FILES as REPORT_FILES
from wekahar.report.study import Report
from wekahar.studies import repeat, sensing
from wekahar.studies.experiment import Experiment, load
from wekahar.studies.folder import TIDY_FILES, Folder, intact
from wekahar.studies.keys import Experimenting
lazy from wekahar.studies import exports
lazy from wekahar.studies.engine import Engine

MANY_CELLS = 10  # enough that workers will be needed


class Study(Report):
    """A run's tidy tables, with their report. Print it, show it in a notebook, or `save` it."""

    def save(self, folder: PathLike) -> None:
        """Write everything. An earlier run's files go, but never one that has been edited."""
        self._save(Folder(Path(folder)), [*TIDY_FILES, *REPORT_FILES])

    def _save(self, folder: Folder, names: list[str]) -> None:
        def fill(stage: Path) -> None:
            self.write_tables(stage)
            self.write_report(stage)
            if "repeat" in self.run and repeat.FILE in names:
                (stage / repeat.FILE).write_text(repeat.as_toml(self.run), "utf-8")

        folder.write(names, fill, self.run)


def load_study(folder: PathLike) -> Study:
    """Open the results that a run saved, in any released format.

    >>> import tempfile, wekahar
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = wekahar.run("exp1", classifier="ZeroR", protocol="held-out", out=folder)
    ...     list(wekahar.load_study(folder).results["classifier"])
    ['ZeroR']
    """
    return Study.load(folder)


def report(folder: PathLike) -> Study:
    """Build a saved run's report again. Its tidy tables are only read."""
    study = load_study(folder)
    Folder(Path(folder)).write(list(REPORT_FILES), study.write_report, None)
    return study


@public
def run(
    experiment: PathLike,
    data: Any = None,
    *,
    out: PathLike | None = None,
    arff_to: PathLike | None = None,
    **options: Unpack[Experimenting],
) -> Study:
    """Run a built-in experiment or a TOML file. The options are that file's keys, and override it.

    `data` is anything that `read` takes. A list for a grid key gives a cell for each value.
    Nothing is written unless `out` or `arff_to` names a folder. The study has each tidy table as
    a data frame: `results` has a row for each cell, with its scores as fractions.

    >>> import wekahar
    >>> study = wekahar.run("exp1", classifier=["ZeroR", "NaiveBayes"], protocol="held-out")
    >>> list(study.results["classifier"])
    ['ZeroR', 'NaiveBayes']
    """
    if data is None or isinstance(data, str | os.PathLike):
        return conduct(load(experiment, {"data": data, **options}), None, out, arff_to)
    return conduct(load(experiment, {"data": repeat.FROM_PYTHON, **options}), data, out, arff_to)


def conduct(
    experiment: Experiment, in_memory: Any, out: PathLike | None, arff_to: PathLike | None
) -> Study:
    """Check every output, and run the experiment unless `out` already holds just this run."""
    repeat.check_complete(experiment, has_data=in_memory is not None)
    inputs = [experiment.path, *experiment.named_files]
    names = _outputs(experiment, out)
    for folder in filter(None, (out, arff_to)):
        outputs.check_folder(folder)
    _check(out, names, inputs)
    may_be_finished = out and experiment["cache"] and Path(out, "run.json").exists()
    if not may_be_finished:
        _start_workers(experiment)
    source = experiment["data"] if in_memory is None else in_memory
    reading = experiment.settings | {"sensors": sensing.to_read(experiment)}
    if isinstance(in_memory, Data):  # The file's keys were for reading its own data.
        reading |= {key: experiment.overrides.get(key) for key in OF_FILES}
    data = load_data(source, reading)
    inputs += data.origin.paths
    _check(out, names, inputs)
    facts = _facts(experiment, data)
    if out and in_memory is None:
        finished = _finished(experiment, Path(out), arff_to, facts["fingerprint"])
        if finished:
            return finished
    _start_workers(experiment)

    engine = Engine(experiment, data, whole=in_memory is None)
    wanted = (
        exports.planned(experiment.name, engine.cells, Path(arff_to), inputs) if arff_to else []
    )
    found, tables = engine.run()
    study = Study(found | facts | {"data": found["data"] | facts["data"]}, **tables)
    if arff_to:
        study.run["arff"] = exports.write(experiment.name, wanted, Path(arff_to))
    if out:
        study._save(Folder(Path(out), inputs), names)
    return study


def _start_workers(experiment: Experiment) -> None:
    if len(experiment.cells()) >= MANY_CELLS:
        Resources(**settled(Running, experiment.settings)).start_early()


def _outputs(experiment: Experiment, out: PathLike | None) -> list[str]:
    """The files to write. A folder's own experiment.toml, run as it is, stays as it is."""
    names = [*TIDY_FILES, *REPORT_FILES]
    own = out and Path(out, repeat.FILE).resolve() == experiment.path.resolve()
    if own and not repeat.recorded(experiment.overrides):
        names.remove(repeat.FILE)
    return names


def _check(out: PathLike | None, names: list[str], inputs: Iterable[Path]) -> None:
    if out:
        folder = Folder(Path(out), inputs)
        with folder.lock():
            folder.check(names, whole=True)


def _facts(experiment: Experiment, data: Data) -> dict[str, Any]:
    """What run.json says of how to repeat the run."""
    stated = {"title": experiment.name, "data": experiment["data"]}  # Defaults that may not last.
    settings, digest = repeat.recorded(stated | experiment.settings), data.digest()
    from_file = repeat.from_file(experiment, settings)
    return {
        "command": repeat.command(experiment) or from_file,
        "repeat": from_file,
        "settings": settings,
        "data": {"sha256": digest},
        "fingerprint": repeat.fingerprint(experiment, settings, data, digest),
    }


def _finished(
    experiment: Experiment, out: Path, arff_to: PathLike | None, fingerprint: str
) -> Study | None:
    """The study in `out`, if running it again could only write the same files."""
    if not experiment["cache"] or experiment.needs_trust:
        return None  # The user's own code and files may have changed.
    folder = Folder(out)
    with folder.lock(), suppress(DataError):
        earlier = folder.earlier()
        if earlier.get("fingerprint") != fingerprint or not intact(out, earlier["files"]):
            return None
        if arff_to and not ("arff" in earlier and intact(Path(arff_to), earlier["arff"])):
            return None
        study = load_study(out)
        return study if study.failed.empty else None
    return None
