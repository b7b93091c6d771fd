"""Activities whose names look like slips."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable

from wekahar.errors import listing, notice
from wekahar.signals.segments import Segment
from wekahar.text import match_key

ALIKE = 0.85  # of difflib's ratio: `siting` is like `sitting`, and `knitting` is not


def notice_slips(segments: Iterable[Segment]) -> None:
    """Point out each activity of one person whose name is nearly that of several people's."""
    people = defaultdict(set)
    for segment in segments:
        if segment.activity and segment.subject:
            people[segment.activity].add(segment.subject)
    # Numbered names, such as activity10 and activity11, are meant to be alike.
    usual = {match_key(n): n for n in people if len(people[n]) > 1 and not re.search(r"\d", n)}
    slips = {}
    for name in people:
        if len(people[name]) == 1:
            bare = re.sub(r"[\W\d_]+$", "", match_key(name))
            for near in difflib.get_close_matches(bare, usual, n=1, cutoff=ALIKE):
                slips[name] = usual[near]
    if slips:
        whose = listing(f"{min(people[name])} has '{name}'" for name in slips)
        rules = ",".join(f"{old}={new}" for old, new in slips.items())
        notice(f"only {whose}. If the name is a slip, pass --rename '{rules}'.")
