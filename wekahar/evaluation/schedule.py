"""Running tasks: from the cache where possible, the longest first, with progress."""

import heapq
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import joblib
from tqdm import tqdm

from wekahar.errors import OptionError, WekaError, WekaharError
from wekahar.evaluation import workers
from wekahar.evaluation.cache import Cache
from wekahar.learning.steps import Arrays

INLINE_SECONDS = 2


@dataclass(eq=False)
class Task:
    """A call that a worker can make. Its arguments are built only when its turn comes."""

    key: str
    function: Callable[..., Arrays]
    arguments: Callable[[], tuple[Any, ...]]
    seconds: Callable[[], float]
    after: "Task | None" = None
    keep: bool = True  # in the cache
    outcome: Arrays | str | None = None  # the result, or the reason that there is none

    @property
    def result(self) -> Arrays:
        if not isinstance(self.outcome, dict):
            raise WekaError(str(self.outcome))
        return self.outcome


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None
    scheduler: str | None = None
    cache: bool = True

    def __post_init__(self) -> None:
        if self.jobs is not None and not 0 < self.jobs <= 1024:
            raise OptionError(f"--jobs is {self.jobs}. Give a number of workers from 1 to 1024.")

    def pool(self, seconds: float) -> AbstractContextManager[workers.Pool]:
        if self.scheduler:
            return workers.cluster(self.scheduler)
        if self.jobs is None and seconds < INLINE_SECONDS:
            return workers.inline()
        return workers.local(self.jobs or joblib.cpu_count())


def attempt(function: Callable[..., Arrays], *arguments: Any) -> Arrays | str:
    """A task's result, or the reason that it failed: one failure must not end the others."""
    try:
        return function(*arguments)
    except WekaharError as error:
        return str(error)
    except Exception as error:
        return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


class _Progress(tqdm):
    monitor_interval = 0
    _lock = threading.RLock()


def run(tasks: Sequence[Task], resources: Resources) -> None:
    """Give every task its outcome. A task comes later in `tasks` than the one that it waits for."""
    cache = Cache() if resources.cache else None
    for task in tasks:
        if cache and task.keep and task.outcome is None:
            task.outcome = cache.get(task.key)
    todo = {task: task.seconds() for task in tasks if task.outcome is None}
    if not todo:
        return
    waiting: dict[Task | None, list[Task]] = defaultdict(list)
    for task in todo:
        waiting[task.after if task.after in todo else None].append(task)
    ready: list[tuple[bool, float, int, Task]] = []

    def release(finished: Task | None) -> None:
        for task in waiting.pop(finished, []):  # Those that others wait for go first.
            heapq.heappush(ready, (task not in waiting, -task.seconds(), id(task), task))

    release(None)
    if not all(task.keep for task in todo):
        workers.end_idle_workers()  # The caller's code may have changed since they imported it.
    running: dict[Future[Any], Task] = {}
    style = "{desc} {percentage:3.0f}%|{bar:20}| {elapsed} gone, about {remaining} left"
    with (
        resources.pool(sum(todo.values())) as pool,
        _Progress(
            total=sum(todo.values()) * (1 + 1e-9),
            bar_format=style,
            delay=2,
            leave=False,
            smoothing=0,
            miniters=0,
            mininterval=0.5 if sys.stderr.isatty() else 15,
        ) as progress,
    ):
        done = 0
        while ready or running:
            slots = pool.slots()
            while ready and len(running) < slots:
                task = heapq.heappop(ready)[-1]
                if task.after and isinstance(task.after.outcome, str):
                    task.outcome = task.after.outcome
                else:
                    running[pool.submit(attempt, task.function, *task.arguments())] = task
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                task, done = running.pop(future), done + 1
                try:
                    task.outcome = future.result()
                except Exception as error:  # The cluster lost the task, or it cannot be sent.
                    task.outcome = f"the task did not run: {error!r}"
                if cache and task.keep and isinstance(task.outcome, dict):
                    cache.put(task.key, task.outcome)
                release(task)
                progress.set_description_str(f"{done:,} of {len(todo):,} tasks", refresh=False)
                progress.update(todo[task])
