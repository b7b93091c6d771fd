"""Where tasks run: in local workers, in this process, or on a Dask cluster."""

import atexit
import os
import pickle
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import cloudpickle
lazy from distributed import Client

from wekahar.bridge.jvm import OUT_OF_MEMORY
from wekahar.errors import WekaError
from wekahar.evaluation import cache
from wekahar.evaluation.worker import Launch, Worker
lazy from wekahar.learning.learners import require_extra

ATTEMPTS = 3


@dataclass(frozen=True, eq=False)
class Pool:
    submit: Callable[..., Future[Any]]
    workers: Callable[[], int]
    slots: Callable[[], int]  # how many tasks to keep submitted


_idle: list[Worker] = []
_lock = threading.Lock()


@atexit.register
def end_idle_workers() -> None:
    with _lock:
        while _idle:
            _idle.pop().end()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def _launch(jobs: int) -> Launch:
    launch = Launch.among(jobs)
    if any(worker.launch != launch for worker in _idle):
        end_idle_workers()
    return launch


def start_early(jobs: int) -> None:
    launch = _launch(jobs)
    with _lock:
        _idle.extend(Worker(launch) for _ in range(jobs - len(_idle)))


class _Crew:
    """The workers of one run. One that dies is replaced, and only its task starts again."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.busy: set[Worker] = set()
        self.stopped = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        message, said = cloudpickle.dumps((function, arguments)), ""
        for _ in range(ATTEMPTS):
            with _lock:
                if self.stopped:
                    break
                while _idle and _idle[-1].process.poll() is not None:
                    _idle.pop().end()
                worker = _idle.pop() if _idle else Worker(self.launch)
                self.busy.add(worker)
            try:
                outcome = worker.call(message)
            except OSError, EOFError, ValueError, pickle.UnpicklingError:
                said = worker.end()
                if "OutOfMemoryError" in said:
                    return OUT_OF_MEMORY
            else:
                with _lock:
                    self.busy.discard(worker)
                    _idle.append(worker)
                return outcome
        last = said.rpartition("\n")[2] or "killed, perhaps for lack of memory: lower --jobs"
        return f"its worker stopped {ATTEMPTS} times ({last})."

    def stop(self) -> None:
        with _lock:
            self.stopped = True
            for worker in self.busy:
                worker.process.kill()


@contextmanager
def local(jobs: int, launch: Launch | None = None) -> Iterator[Pool]:
    crew = _Crew(launch or _launch(jobs))
    with ThreadPoolExecutor(jobs) as threads:
        try:
            yield Pool(
                lambda *call: threads.submit(crew.call, *call), lambda: jobs, lambda: jobs + 1
            )
        finally:
            crew.stop()


def spare() -> AbstractContextManager[Pool | None]:
    """The workers that a run has left idle, if they can work side by side."""
    with _lock:
        return local(len(_idle), _idle[0].launch) if len(_idle) > 1 else nullcontext()


@contextmanager
def inline() -> Iterator[Pool]:
    """In this process, one task at a time."""

    def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        # In a thread, since Python handles Ctrl-C only while the main one is outside Java.
        threading.Thread(
            target=lambda: future.set_result(function(*arguments)), daemon=True
        ).start()
        return future

    yield Pool(submit, lambda: 1, lambda: 1)


@contextmanager
def cluster(address: str) -> Iterator[Pool]:
    """Tasks carry their own arrays, so the workers need wekahar but no shared disk."""
    require_extra("cluster", "distributed", "--scheduler")
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WekaError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        mine = cache.versions()
        try:
            yield Pool(
                lambda *call: executor.submit(_if_alike, mine, *call),
                lambda: sum(client.nthreads().values()),
                lambda: 2 * sum(client.nthreads().values()) + 2,
            )
        finally:
            executor.shutdown(wait=False)


def _if_alike(expected: dict[str, str], function: Callable[..., Any], *arguments: Any) -> Any:
    """Run a task on a cluster's worker, unless its results would belong to other versions."""
    found = cache.versions()
    for name in ("wekahar", "Weka", "scikit-learn", "fold code"):
        if found[name] != expected[name]:
            return f"a worker has {name} {found[name]}, not {expected[name]}. Install the same."
    return function(*arguments)
