"""Two columns that could each be the subject, or the activity."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from wekahar.errors import DataError
from wekahar.text import match_key

OPTIONS = {"subject": "--subject", "activity": "--label"}


@dataclass
class Rivals:
    """Either column will do only if they group the rows alike, as a code and its name do."""

    file: str
    role: str
    first: str
    second: str
    remedy: str = ""  # where no option chooses
    _pairs: set[tuple[str, str]] = field(default_factory=set)

    def check(self, cells: Iterable[tuple[str, str]]) -> None:
        """Take some more rows' cells."""
        self._pairs |= {(match_key(a), match_key(b)) for a, b in set(cells)}
        if any(len(set(side)) < len(self._pairs) for side in zip(*self._pairs, strict=True)):
            option = OPTIONS[self.role]
            remedy = self.remedy or f"Pass {option} '{self.first}' or {option} '{self.second}'"
            raise DataError(
                f"the columns {self.first} and {self.second} of {self.file} could each be the "
                f"{self.role}, and they differ. {remedy}."
            )
