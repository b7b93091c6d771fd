"""All that is shown of a run: in the terminal, in a notebook, and as files."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rich.console import Console
from rich.text import Text

from wekahar import csvs
from wekahar.report import (
    appendix,
    experimenter,
    gallery,
    latex,
    methods,
    page,
    scores,
    selections,
    summary,
)
from wekahar.report.gallery import Images
from wekahar.report.page import Section
from wekahar.report.results import Results
from wekahar.report.table import Table, as_text
from wekahar.report.view import View
from wekahar.text import distinct, printable

FILES = ("report.html", "methods.txt", "experimenter.arff")
FOLDERS = ("tables", "figures")


class Report(Results):
    @cached_property
    def view(self) -> View:
        return View(self)

    @cached_property
    def _leading_tables(self) -> dict[str, list[Table]]:
        """The sections that the terminal draws on. The others take longer to compute."""
        view = self.view
        return {
            "Scores": [
                *appendix.second_tables(view),
                *scores.score_tables(view),
                *appendix.tuning_tables(view),
            ],
            "Selected features": [*selections.selection_tables(view)],
        }

    @cached_property
    def tables(self) -> dict[str, list[Table]]:
        view = self.view
        return self._leading_tables | {
            "Uncertainty": [*appendix.comparison_tables(view)],
            "Activities": [*appendix.activity_tables(view)],
            "The paper": [*appendix.paper_tables(view), *selections.paper_selection_tables(view)],
        }

    @property
    def _warning(self) -> str:
        return str(self.run["data"]["simulated"] or "")

    def show(self, console: Console) -> None:
        view = self.view
        console.print(Text(printable(self.run["title"]), "bold"))
        for line in filter(None, (summary.about(view), self._warning)):
            console.print(Text(printable(line)))
        for table in (table for tables in self._leading_tables.values() for table in tables):
            if table.terminal:
                table.show(console)
        console.print(Text(f"\n{printable(summary.lead(view))}", "bold"))
        for answer in summary.answers(view):
            console.print(Text(printable(f"- {answer}")))
        if cautions := summary.cautions(view):
            console.print(Text("\n" + printable("\n".join(cautions))))

    def __repr__(self) -> str:
        return as_text(self.show)

    def _page(self, sections: list[Section], main_images: Images, whole: bool) -> str:
        return page.render(
            self.run["title"],
            sections,
            warning=self._warning,
            about=summary.about(self.view),
            lead=summary.lead(self.view),
            answers=summary.answers(self.view),
            cautions=summary.cautions(self.view),
            main_images=main_images,
            whole=whole,
        )

    def _repr_html_(self) -> str:
        sections = [
            Section(title, [table for table in tables if table.terminal])
            for title, tables in self._leading_tables.items()
        ]
        return self._page(sections, [], whole=False)

    def _facts(self) -> list[tuple[str, str]]:
        run = self.run
        facts = {
            "From this folder": run.get("repeat", ""),
            "The command": run["command"] if run["command"] != run.get("repeat") else "",
            "Methods": methods.paragraph(self.view),
            "To cite": "\n".join(methods.citations(self.view)),
            "Full options": "\n".join(f"{name}: {full}" for name, full in run["schemes"].items()),
            "SHA-256 of the data as read": run["data"]["sha256"],
            "Versions": "; ".join(f"{name}: {value}" for name, value in run["versions"].items()),
        }
        return [(name, text) for name, text in facts.items() if text]

    def _write_tables_for_papers(self, folder: Path) -> None:
        folder.mkdir()
        tables = [table for tables in self.tables.values() for table in tables]
        for table, name in zip(tables, distinct(table.name for table in tables), strict=True):
            frame, remark = table.frame(), ""
            if self._warning and not name.startswith("paper-"):
                frame.insert(frame.shape[1], "Data", "simulated", allow_duplicates=True)
                remark = "The data is simulated."
            csvs.write_csv(frame, folder / f"{name}.csv")
            (folder / f"{name}.tex").write_text(latex.render(table, name, remark), "utf-8")

    def write_report(self, folder: Path) -> None:
        """The page, the methods, the Experimenter's file, each table for papers, each figure."""
        with gallery.writing(self.view, folder / "figures") as drawn:
            self._write_tables_for_papers(folder / "tables")
            text = "\n\n".join([methods.paragraph(self.view), *methods.citations(self.view)])
            (folder / "methods.txt").write_text(printable(text) + "\n", "utf-8")
            if len(self.folds):
                (folder / "experimenter.arff").write_text(experimenter.render(self.view), "utf-8")
            left_out = gallery.left_out(self.view)
            images = {section: drawn(section) for section in gallery.SECTIONS}
        sections = {title: Section(title, each, most_rows=0) for title, each in self.tables.items()}
        ordered = [
            Section("Scores", [t for t in self.tables["Scores"] if t.terminal], most_rows=36),
            Section(
                "More scores", [t for t in self.tables["Scores"] if not t.terminal], most_rows=0
            ),
            replace(sections["Selected features"], most_rows=12, images=images["features"]),
            Section("Figures", images=images["others"], notes=left_out),
            sections["Uncertainty"],
            replace(sections["Activities"], images=images["confusions"]),
            sections["The paper"],
            Section("How to repeat it", facts=self._facts()),
        ]
        (folder / "report.html").write_text(self._page(ordered, images["main"], True), "utf-8")
