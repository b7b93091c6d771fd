"""One subject's name at several sites, whether a path or a column gives it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import takewhile

from wekahar.errors import listing, notice
from wekahar.io import devices
from wekahar.io.paths import spaced
from wekahar.text import match_key, natural

Person = tuple[str, str]  # a file's name, and a subject in it


def subjects(
    people: Iterable[Person], from_path: Mapping[str, Mapping[str, str]]
) -> dict[Person, str]:
    """Each person's name: with the site's before it, if two sites use one name.

    `from_path` is what a pattern said of each file. Unexplained folders get a notice.
    """
    names = {person: person[1] for person in people if person[1]}
    sites = {person: from_path.get(person[0], {}).get("site", "") for person in names}
    apart = {(match_key(site), match_key(names[person])) for person, site in sites.items()}
    if len(apart) > len(set(map(match_key, names.values()))):
        names = {person: f"{sites[person]}/{name}" for person, name in names.items()}
        notice(f"sites share subjects' names, so each has its site's too: {min(names.values())}.")
    places: dict[str, set[str]] = defaultdict(set)
    for (file, subject), name in names.items():
        folders = from_path.get(file, {}).get("folders", file.rpartition("/")[0])
        if place := _above(subject, folders):
            places[name].add(place)
    if spread := [name for name in places if len(places[name]) > 1]:
        name = min(spread, key=natural)
        notice(
            f"the subject {name} has files in the folders {listing(sorted(places[name]), 4)}, "
            f"and is taken as one person ({len(spread)} such names). If those are sites with "
            "people of their own, write {site} for that folder in --pattern."
        )
    return names


def shared(visits: Iterable[tuple[str, str]]) -> str | None:
    """Which name is at several sites, in words, from pairs of a subject and a site."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for subject, site in visits:
        if subject and site:
            found[match_key(subject)][match_key(site)] = site
    if names := [name for name in found if len(found[name]) > 1]:
        name = min(names, key=natural)
        return f"the subject {name} is at the sites {listing(sorted(found[name].values()), 4)}"
    return None


def _above(subject: str, folders: str) -> str:
    """The folders above the subject's own: `p01` may be subject 1's, where `site1` is not."""
    own = rf"(({devices.ROLE_NAMES['subject']}|p|s|id) )?0*{re.escape(spaced(subject))}"
    return "/".join(takewhile(lambda part: not re.fullmatch(own, spaced(part)), folders.split("/")))
