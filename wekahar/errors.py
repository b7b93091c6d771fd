"""What wekahar tells a user: errors that name a cause and a remedy, and notices."""

import difflib
import logging
from collections.abc import Iterable


class WekaharError(Exception):
    """Any failure that a user can mend."""


class DataError(WekaharError, ValueError):
    """The data cannot be read, or cannot serve the job."""


class OptionError(WekaharError, ValueError):
    """An option, or a key of an experiment file, is wrong."""


class WekaError(WekaharError):
    """Weka, Java or a worker failed."""


def notice(message: str) -> None:
    """Log a warning, which reaches standard error unless the caller has set up logging."""
    logging.getLogger("wekahar").warning("note: %s", message)


def listing(names: Iterable[object], most: int = 20) -> str:
    """Join names for a message, cutting a long list short."""
    texts = [str(name)[:80] for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def unknown(kind: str, name: object, known: Iterable[str]) -> OptionError:
    """The error for a name that is not among the known ones."""
    choices = list(known)
    close = difflib.get_close_matches(str(name), choices, n=1, cutoff=0.75)
    hint = f"Did you mean {close[0]}? " if close else ""
    return OptionError(f"unknown {kind} '{name}'. {hint}Choose from: {listing(choices)}.")
