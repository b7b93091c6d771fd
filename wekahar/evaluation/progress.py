"""How far a run has come: a bar on a terminal, and now and then a line in a log."""

import sys
import threading
import time
from typing import Self

from tqdm import tqdm

from wekahar.evaluation.estimates import roughly

BAR_SECONDS, LINE_SECONDS = 0.5, 15  # between reports
QUIET_SECONDS = 2  # before the bar appears


class _Bar(tqdm):
    monitor_interval = 0
    _lock = threading.RLock()


class Progress:
    def __init__(self, tasks: int) -> None:
        self._tasks, self._started, self._terminal = tasks, time.perf_counter(), sys.stderr.isatty()
        self._due: float = QUIET_SECONDS if self._terminal else LINE_SECONDS
        self._bar = _Bar(
            total=1,
            bar_format="|{bar:20}| {desc}",
            disable=not self._terminal,
            delay=QUIET_SECONDS,
            leave=False,
            miniters=0,
            mininterval=0,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._bar.close()

    def is_due(self) -> bool:
        return time.perf_counter() - self._started > self._due

    def show(self, finished: int, seconds_left: float) -> None:
        """The bar measures time, since tasks differ in length."""
        gone = time.perf_counter() - self._started
        left = max(seconds_left, gone / 50, 1)
        text = (
            f"{finished:,} of {self._tasks:,} tasks, "
            f"{tqdm.format_interval(gone)} gone, about {roughly(left)} left"
        )
        if self._terminal:
            self._bar.desc = text
            self._bar.update(gone / (gone + left) - self._bar.n)
        else:
            print(text, file=sys.stderr)
        self._due = gone + (BAR_SECONDS if self._terminal else LINE_SECONDS)
