"""The command line: arguments in, a call, output out."""

import atexit
import gc
import io
import os
import signal
import sys
from typing import NoReturn

from wekahar.errors import WekaharError
from wekahar.text import printable
lazy from wekahar.cli.commands import app


class Stopped(BaseException):
    """A signal asked the command to end."""


def _stop(number: int, frame: object) -> NoReturn:
    raise Stopped(number)


def main() -> NoReturn:
    gc.set_threshold(20_000)  # Imports make many objects, and little garbage.
    atexit.register(gc.freeze)  # Nor is any worth finding on the way out.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="wekahar")
    except Stopped as stop:
        kept = " Any finished folds are kept for the next run."
        has_folds = sys.argv[1:2] in (["evaluate"], ["train"], ["run"])
        print("\nStopped." + (kept if has_folds else ""), file=sys.stderr, flush=True)
        os._exit(128 + stop.args[0])  # Without waiting for threads that are deep in a file.
    except BrokenPipeError:  # The reader has had enough, as head does.
        os._exit(0)
    except (WekaharError, OSError) as error:
        sys.exit(f"error: {printable(str(error))}")
    except MemoryError:
        sys.exit("error: out of memory. Lower --overlap or --rate, or use fewer subjects.")
    sys.exit()
