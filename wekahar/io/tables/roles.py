"""Which column is the class, which the subject, and which are features, by their names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from wekahar.errors import unknown
from wekahar.io import devices
from wekahar.io.text import columns
from wekahar.options import Names
from wekahar.text import pick

# The subject and the class are named as in a recording. These patterns are a table's own, since
# here a name that is taken wrongly costs a feature: `time_mean` and `day` are no clocks.
_PIECE = rf"window|row|segment|epoch|bout|{devices.TRIAL}"
_COUNTED = rf"{_PIECE}|win|seg|frame|sample|instance"
_CLOCK = r"time ?(stamp)?( m?s)?"
_BOOKKEEPING = (
    rf"(unique |(?:{_COUNTED}) ?)?(id|index|idx|no|nr|num|number)|unnamed \d+|level 0"
    rf"|{_PIECE}|file ?(name|path)?|fold|split"
    rf"|((?:{_COUNTED}|time|t) ?)?(start|end|stop|begin) ?(time|timestamp|sample|index|idx|m?s)?"
    rf"|(date ?)?{_CLOCK}|date"
)
_CLASS_TOO = r"target|(target|activity|label|class|y) (encoded|enc|num|int|idx|index|str|true)"


@dataclass
class Roles:
    """Columns are given by their places."""

    label: int | None
    subject: int | None
    features: list[int]
    aside: list[int]
    kept: list[int]  # features, whatever they are called or hold
    named_label: bool  # whether a name or an option says which is the class
    rivals: dict[int, str]  # that suit a role as well as its column

    @classmethod
    def of(
        cls,
        name: str,
        names: list[str],
        named: Mapping[str, str],
        ignore: Names = None,
        keep: Names = None,
    ) -> Roles:
        ignored, kept = (
            [names.index(each) for each in pick("column", option or (), names)]
            for option in (ignore, keep)
        )
        given = {role: columns.locate(wanted, names) for role, wanted in named.items()}
        for role, column in given.items():
            if column is None:
                raise unknown(f"column in {name}", named[role], names)
        free = [j for j in range(len(names)) if j not in (*ignored, *kept, *given.values())]

        def called(pattern: str) -> list[int]:
            return [j for j in free if re.fullmatch(pattern, columns.words(names[j]))]

        def suited(role: str) -> list[int]:
            return [j for j in columns.with_role(role, names) if j in free]

        labels, subjects = suited("activity") + called(_CLASS_TOO), suited("subject")
        label = given.get("activity", labels[0] if labels else None)
        named_label = label is not None
        if label is None and free:
            label = free[-1]
        subject = given.get("subject", subjects[0] if subjects else None)
        rest = [j for j in free if j not in (label, subject)]
        aside = {*labels, *subjects, *called(_BOOKKEEPING)}
        features = sorted([*kept, *(j for j in rest if j not in aside)])
        subject = None if subject == label else subject
        rivals = {
            j: role
            for role in ("subject", "activity")
            if role not in given
            for j in columns.rivals(role, names, suited(role))
        }
        left_out = [j for j in rest if j in aside]
        return cls(label, subject, features, left_out, kept, named_label, rivals)

    def like_signals(self, names: list[str]) -> bool:
        """A clock and a few columns are raw signals under names that we do not know."""
        timed = any(re.fullmatch(_CLOCK, columns.words(names[j])) for j in self.aside)
        return timed and 3 <= len(self.features) < 7
