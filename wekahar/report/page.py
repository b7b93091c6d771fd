"""One self-contained HTML page of sentences, tables and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy import jinja2

from wekahar.report.table import Table
from wekahar.text import printable


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Table] = ()
    images: Sequence[tuple[str, str]] = ()  # caption, and a data: address
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    most_rows: int | None = None  # A longer table is folded away, until it is clicked.


def render(
    title: str,
    sections: Sequence[Section],
    *,
    warning: str = "",
    about: str = "",
    lead: str = "",
    answers: Sequence[str] = (),
    cautions: Sequence[str] = (),
    main_images: Sequence[tuple[str, str]] = (),
    whole: bool = True,
) -> str:
    """The page, or without `whole` a fragment for a notebook."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wekahar.report", ""),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: (
            printable(value) if type(value) is str and len(value) < 5000 else value
        ),
    )
    return environment.get_template("page.html").render(
        title=title,
        sections=[
            each for each in sections if each.tables or each.images or each.facts or each.notes
        ],
        warning=warning,
        about=about,
        lead=lead,
        answers=answers,
        cautions=cautions,
        main_images=main_images,
        whole=whole,
    )
