"""One self-contained HTML page of sentences, tables and pictures."""

from collections.abc import Sequence
from dataclasses import dataclass

import jinja2

from wekahar.report.table import Table
from wekahar.text import printable


@dataclass(frozen=True)
class Section:
    title: str
    tables: Sequence[Table] = ()
    images: Sequence[tuple[str, str]] = ()  # caption, and a data: address
    facts: Sequence[tuple[str, str]] = ()


def render(
    title: str,
    sections: Sequence[Section],
    *,
    warning: str = "",
    lead: str = "",
    answers: Sequence[str] = (),
    cautions: Sequence[str] = (),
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
        sections=[each for each in sections if each.tables or each.images or each.facts],
        warning=warning,
        lead=lead,
        answers=answers,
        cautions=cautions,
        whole=whole,
    )
