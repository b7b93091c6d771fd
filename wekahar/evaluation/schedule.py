"""Running tasks: from the cache where possible, the longest first, with progress."""

import heapq
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

lazy import joblib

from wekahar.errors import OptionError, WekaError, WekaharError
from wekahar.evaluation import pools
from wekahar.evaluation.cache import Arrays, Cache
from wekahar.evaluation.estimates import Pace, Timing, wall_seconds
from wekahar.evaluation.pools import Pool
from wekahar.evaluation.progress import Progress

START_SECONDS = 3  # for a worker and its JVM
INLINE_SECONDS = 5  # Less work than this does not repay that.


@dataclass(eq=False)
class Task:
    """A call that a worker can make. Its arguments are built only when its turn comes.

    A task `in_caller` needs no Java and uses every core itself. Unless there is a cluster, such
    tasks run one at a time in the calling process, on its own arrays.
    """

    key: str
    function: Callable[..., Arrays]
    arguments: Callable[[], tuple[Any, ...]]
    seconds: Callable[[], float]  # a rough cost
    after: Task | None = None
    keep: bool = True  # in the cache
    in_caller: bool = False
    kind: str = ""  # Tasks of one kind, such as one classifier's, miss their rough costs alike.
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

    def workers(self, costs: dict[Task, float]) -> int:
        """How many local workers these tasks call for. With none, they run in this process."""
        sent = [seconds for task, seconds in costs.items() if not task.in_caller]
        if not sent or (self.jobs is None and sum(sent) < INLINE_SECONDS):
            return 0
        return self._most_workers()

    def _most_workers(self) -> int:
        return self.jobs or int(joblib.cpu_count())

    def start_early(self) -> None:
        """Let workers load their libraries while the caller gets a long run's tables ready."""
        if not self.scheduler:
            pools.start_early(self._most_workers())

    def pool(self, costs: dict[Task, float]) -> AbstractContextManager[Pool]:
        if self.scheduler:
            return pools.cluster(self.scheduler)
        workers = self.workers(costs)
        return pools.local(workers) if workers else pools.inline()


def attempt(function: Callable[..., Arrays], *arguments: Any) -> Arrays | str:
    """A task's result, or the reason that it failed: one failure must not end the others."""
    try:
        return function(*arguments)
    except WekaharError as error:
        return str(error)
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        return f"{type(error).__name__}: {reason}"


_kinds_run: set[str] = set()  # in this process


def _timed(
    kind: str, expected: float, function: Callable[..., Arrays], *arguments: Any
) -> tuple[Arrays | str, Timing]:
    started, first = time.perf_counter(), kind not in _kinds_run
    _kinds_run.add(kind)
    outcome = attempt(function, *arguments)
    return outcome, Timing(expected, time.perf_counter() - started, first)


def _unfinished(tasks: Sequence[Task], resources: Resources) -> dict[Task, float]:
    """Take what the cache has, and return the other tasks with their rough costs."""
    if resources.cache:
        cache = Cache()
        for task in tasks:
            if task.keep and task.outcome is None:
                task.outcome = cache.get(task.key)
    return {task: task.seconds() for task in tasks if task.outcome is None}


def _wall_seconds(lengths: dict[Task, float], workers: int) -> float:
    here = sum(seconds for task, seconds in lengths.items() if task.in_caller)
    sent = (seconds for task, seconds in lengths.items() if not task.in_caller)
    return here + wall_seconds(sent, max(1, workers))


def estimate(tasks: Sequence[Task], resources: Resources) -> tuple[int, float]:
    """How many of the tasks are not in the cache, and the seconds that they would take here."""
    costs = _unfinished(tasks, resources)
    workers, paces = resources.workers(costs), Pace().of_each(task.kind for task in costs)
    lengths = {task: seconds * paces[task.kind] for task, seconds in costs.items()}
    return len(costs), _wall_seconds(lengths, workers) + (START_SECONDS if workers else 0)


class _Run:
    """The tasks of one run, as they wait, become ready, run and finish."""

    def __init__(self, costs: dict[Task, float], cache: Cache | None, lanes: dict[bool, Pool]):
        self.left, self.cache, self.pace = dict(costs), cache, Pace()
        self.lanes = lanes  # the pool for each value of `in_caller`
        self.waiting: dict[Task | None, list[Task]] = defaultdict(list)
        for task in costs:
            self.waiting[task.after if task.after in costs else None].append(task)
        self.ready: dict[Pool, list[tuple[bool, float, int, Task]]] = defaultdict(list)
        self.running: dict[Future[Any], Task] = {}
        self.began: dict[Task, float] = {}
        self._release(None)

    def _release(self, finished: Task | None) -> None:
        for task in self.waiting.pop(finished, []):
            if task.after and isinstance(task.after.outcome, str):
                self._finish(task, task.after.outcome)
                continue
            self.left[task] = task.seconds()  # Its cost may be better known by now.
            # Those that others wait for go first.
            entry = (task not in self.waiting, -self.left[task], id(task), task)
            heapq.heappush(self.ready[self.lanes[task.in_caller]], entry)

    def _finish(self, task: Task, outcome: Arrays | str) -> None:
        task.outcome = outcome
        del self.left[task]
        if self.cache and task.keep and isinstance(outcome, dict):
            self.cache.put(task.key, outcome)
        self._release(task)

    def advance(self) -> None:
        """Submit what there is room for, and wait up to a second for a result."""
        for pool, ready in self.ready.items():
            taken = sum(self.lanes[task.in_caller] is pool for task in self.running.values())
            for _ in range(min(len(ready), pool.slots() - taken)):
                task = heapq.heappop(ready)[-1]
                call = (task.kind, self.left[task], task.function, *task.arguments())
                self.running[pool.submit(_timed, *call)] = task
        for future, task in self.running.items():
            if future.running():
                self.began.setdefault(task, time.perf_counter())
        for future in wait(self.running, timeout=1, return_when=FIRST_COMPLETED).done:
            task = self.running.pop(future)
            try:
                answer = future.result()
            except Exception as error:  # The cluster lost the task, or it cannot be sent.
                answer = f"the task did not run: {error!r}"
            outcome, timing = (answer, None) if isinstance(answer, str) else answer
            if timing and isinstance(outcome, dict):
                self.pace.record(task.kind, timing)
            self._finish(task, outcome)

    def seconds_left(self) -> float:
        paces = self.pace.of_each(task.kind for task in self.left)
        spent = {
            task: time.perf_counter() - self.began[task] for task in self.left.keys() & self.began
        }
        for task, seconds in spent.items():  # A task that overruns speaks for its whole kind.
            paces[task.kind] = max(paces[task.kind], seconds / max(self.left[task], 1))
        lengths = {
            task: max(0, cost * paces[task.kind] - spent.get(task, 0))
            for task, cost in self.left.items()
        }
        return _wall_seconds(lengths, self.lanes[False].workers())


def run(tasks: Sequence[Task], resources: Resources) -> None:
    """Give every task its outcome. A task comes later in `tasks` than the one that it waits for."""
    costs = _unfinished(tasks, resources)
    if not costs:
        return
    if not all(task.keep or task.in_caller for task in costs):
        pools.end_idle_workers()  # The caller's code may have changed since they imported it.
    with resources.pool(costs) as pool, pools.inline() as here, Progress(len(costs)) as progress:
        lanes = {False: pool, True: pool if resources.scheduler else here}
        state = _Run(costs, Cache() if resources.cache else None, lanes)
        while state.left:
            state.advance()
            if state.left and progress.is_due():
                progress.show(len(costs) - len(state.left), state.seconds_left())
        state.pace.save()
