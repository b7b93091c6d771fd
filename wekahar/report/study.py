"""Running an experiment, and all that is made from its tidy tables."""

import hashlib
import json
import shlex
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock
from rich.console import Console
from rich.text import Text

from wekahar import files
from wekahar.data import Data
from wekahar.options import PathLike
from wekahar.report import drawing, figures, page, scores, summary
from wekahar.report.page import Section
from wekahar.report.selections import selection_tables
from wekahar.report.table import Table, as_text
from wekahar.report.view import View
from wekahar.studies import engine
from wekahar.studies.experiment import Grid, load
from wekahar.studies.tidy import COLUMNS, Results
from wekahar.text import distinct, printable


class Study(Results):
    """A run's tidy tables, with their report. Print it, show it in a notebook, or `save` it."""

    @cached_property
    def view(self) -> View:
        return View(self)

    @cached_property
    def tables(self) -> dict[str, list[Table]]:
        view = self.view
        return {
            "Scores": [*scores.score_tables(view)],
            "Selected features": [*selection_tables(view)],
            "Uncertainty": [*scores.comparison_tables(view)],
            "Activities": [*scores.activity_tables(view)],
            "The paper": [*scores.paper_tables(view)],
        }

    @property
    def _warning(self) -> str:
        return str(self.run["data"]["simulated"] or "")

    def show(self, console: Console) -> None:
        console.print(Text(printable(self.run["title"]), "bold"))
        for table in (table for tables in self.tables.values() for table in tables):
            if table.terminal:
                table.show(console)
        view = self.view
        answers = [f"- {answer}" for answer in summary.answers(view)]
        for line in ["", summary.lead(view), *answers, "", *summary.cautions(view), self._warning]:
            console.print(Text(printable(line)))

    def __repr__(self) -> str:
        return as_text(self.show)

    def _page(self, sections: list[Section], whole: bool) -> str:
        return page.render(
            self.run["title"],
            sections,
            warning=self._warning,
            lead=summary.lead(self.view),
            answers=summary.answers(self.view),
            cautions=summary.cautions(self.view),
            whole=whole,
        )

    def _repr_html_(self) -> str:
        shown = [Section(k, [t for t in tables if t.terminal]) for k, tables in self.tables.items()]
        return self._page(shown, whole=False)

    def _facts(self) -> list[tuple[str, str]]:
        run, data = self.run, self.run["data"]
        settings = {k: v for k, v in run["settings"].items() if k not in ("title", "paper")}
        facts = {
            "Command": run["command"],
            "Paper": run["paper"],
            "Data": f"{data['name']}. {data['citation']}",
            "SHA-256 of the data as read": data["sha256"],
            "Settings": "; ".join(
                f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in settings.items()
            ),
            "Seed": str(run["seed"]),
            "Versions": "; ".join(f"{name}: {value}" for name, value in run["versions"].items()),
        }
        return [(name, text) for name, text in facts.items() if text]

    def write_report(self, folder: Path) -> None:
        """report.html, with each table as CSV and LaTeX, and each figure as PDF."""
        (folder / "tables").mkdir()
        (folder / "figures").mkdir()
        tables = [table for tables in self.tables.values() for table in tables]
        for table, name in zip(tables, distinct(table.name for table in tables), strict=True):
            frame = table.frame()
            if self._warning:
                frame.insert(frame.shape[1], "Data", "simulated", allow_duplicates=True)
            files.write_csv(frame, folder / "tables" / f"{name}.csv")
            (folder / "tables" / f"{name}.tex").write_text(table.to_latex(self._warning), "utf-8")
        images: dict[bool, list[tuple[str, str]]] = {False: [], True: []}
        with drawing.style():
            pictures = list(figures.pictures(self.view))
            for picture, name in zip(pictures, distinct(p.name for p in pictures), strict=True):
                if self._warning:
                    drawing.mark_simulated(picture.figure)
                images[name.startswith("confusion")].append((picture.caption, picture.address()))
                (folder / "figures" / f"{name}.pdf").write_bytes(picture.render("pdf"))
        sections = {title: Section(title, tables) for title, tables in self.tables.items()}
        sections["Activities"] = replace(sections["Activities"], images=images[True])
        first, *rest = sections.values()
        ordered = [first, Section("Figures", images=images[False]), *rest]
        ordered.append(Section("How to repeat it", facts=self._facts()))
        (folder / "report.html").write_text(self._page(ordered, whole=True), "utf-8")

    def save(self, folder: PathLike, inputs: Iterable[Path] = ()) -> None:
        """Write everything. An earlier run's tables and figures go, if nobody has changed them."""
        folder = Path(folder)
        with _locked(folder):
            earlier = _written(folder)
            with files.staged(folder, inputs) as stage:
                self.write_tables(stage)
                self.write_report(stage)
                made = [path for path in sorted(stage.rglob("*")) if path.is_file()]
                digests = {path.relative_to(stage).as_posix(): files.digest(path) for path in made}
                _check_ours(folder, earlier, digests)
                text = json.dumps(self.run | {"files": digests}, indent=1)
                (stage / "run.json").write_text(text + "\n")
            for path in [*folder.glob("tables/*"), *folder.glob("figures/*")]:
                name = path.relative_to(folder).as_posix()
                if name in earlier and name not in digests and earlier[name] == files.digest(path):
                    path.unlink()


def _written(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return dict(json.loads((folder / "run.json").read_bytes())["files"])
    return {}


def _check_ours(folder: Path, earlier: dict[str, str], names: Iterable[str]) -> None:
    """Only an earlier run's files are replaced, and its tables only if nobody has edited them."""
    for name in [*names, *["run.json"] * (not earlier)]:
        if (path := folder / name).is_file():
            edited = "/" in name and earlier.get(name) != files.digest(path)
            if edited or name not in earlier:
                raise files.in_the_way(path)


def _command(experiment: PathLike, settings: dict[str, Any]) -> str:
    words = ["wekahar", "run", str(experiment)]
    for key, value in settings.items():
        option = "--" + key.replace("_", "-")
        if isinstance(value, bool):
            words += [option] if value else ["--no-augment"] * (key == "augment")
        elif key == "classifier" and not isinstance(value, str):
            words += [word for name in value for word in (option, name)]
        elif isinstance(value, list | tuple) and key in Grid.model_fields:
            return f"wekahar.run({str(experiment)!r}, **{settings!r})"  # No option takes a sweep.
        elif isinstance(value, list | tuple):
            words += [option, ",".join(map(str, value))]
        else:
            words += [option, str(value)]
    return shlex.join(words)


def _locked(folder: PathLike) -> FileLock:
    """Two runs into one folder take turns."""
    name = hashlib.sha256(bytes(Path(folder).resolve())).hexdigest()
    return FileLock(files.cache_folder("locks") / name)


def run(
    experiment: PathLike,
    data: PathLike | Data | None = None,
    *,
    out: PathLike | None = None,
    arff_to: PathLike | None = None,
    **settings: Any,
) -> Study:
    """Run a built-in experiment or a TOML file. `settings` are that file's keys, and override it.

    Nothing is written unless `out` or `arff_to` names a folder.
    """
    in_memory = data if isinstance(data, Data) else None
    settings = {"data": None if in_memory is not None else data, **settings}
    settings = {key: value for key, value in settings.items() if value is not None}
    design = load(experiment, settings)
    for folder in filter(None, (out, arff_to)):
        files.check_folder(folder)
    if out:
        with _locked(out):
            _check_ours(Path(out), _written(Path(out)), [f"{name}.csv" for name in COLUMNS])
    outcome = engine.execute(design, in_memory, for_arff=bool(arff_to))
    study = Study(**vars(outcome.results))
    study.run["command"] = _command(
        experiment, settings if in_memory is None else {"data": "DATA"} | settings
    )
    if out:
        study.save(out, outcome.inputs)
    if arff_to:
        engine.export_arff(outcome, arff_to)
    return study


def load_study(folder: PathLike) -> Study:
    """Open the results that a run saved."""
    return Study.load(folder)
