"""A worker process, from both ends: calls go down one pipe, and results come up another.

It is a plain subprocess, so the caller's script is never imported again, and needs no `__main__`
guard. It has its own JVM, and waits a while after a run in case another follows.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import Any, BinaryIO, Self

IDLE_SECONDS = 120
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMBA")


@dataclass(frozen=True)
class Launch:
    """How a worker is started. An idle one serves only a run that would start it alike."""

    command: list[str]
    environment: dict[str, str]
    folder: str

    @classmethod
    def among(cls, jobs: int) -> Self:
        memory_percent = f"{min(40, 70 / jobs):.1f}"
        command = [sys.executable, "-P", "-m", "wekahar.evaluation.worker", memory_percent]
        environment = os.environ | {f"{name}_NUM_THREADS": "1" for name in _ONE_THREAD}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        return cls(command, environment, os.getcwd())


class Worker:
    """The parent's end."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        self.last_words = ""
        # In a group of its own, a worker does not see the terminal's Ctrl-C: the parent ends it.
        # It stays in the session, because Linux weighs `nice` only within one.
        self.process: Any = subprocess.Popen(
            launch.command,
            env=launch.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            process_group=0,
        )

    def call(self, message: bytes) -> Any:
        pickle.dump(message, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def end(self) -> str:
        """Stop the process, and return the last that it printed."""
        self.process.kill()
        self.process.wait()
        with suppress(OSError, ValueError), self.log, self.process.stdout, self.process.stdin:
            self.log.seek(max(0, self.log.seek(0, os.SEEK_END) - 2000))
            self.last_words = self.log.read().decode(errors="replace").strip()
        return self.last_words


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move both pipes off the standard streams.

    What Weka prints must not mix with results. And on Windows, a library such as NumPy hangs as
    it loads if a thread is waiting on standard input.
    """
    calls, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return calls, results


def _listen(pipe: BinaryIO, calls: queue.Queue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. This process goes with it."""
    with suppress(Exception):
        while True:
            calls.put(pickle.load(pipe))
    os._exit(0)


def main() -> None:
    incoming, results = _take_pipes()
    calls: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(incoming, calls), daemon=True).start()

    gc.disable()
    from wekahar.bridge import jvm

    jvm.extra_options += ["-XX:+ExitOnOutOfMemoryError", f"-XX:MaxRAMPercentage={sys.argv[1]}"]
    jvm.extra_options += jvm.tuning()
    import_module("wekahar.learning.steps")  # Now, in case the first call is still being prepared.
    gc.freeze()  # Each of Java's collections sets off one of Python's, which need not visit these.
    gc.enable()
    with suppress(queue.Empty):
        while call := calls.get(timeout=IDLE_SECONDS):
            try:
                function, arguments = pickle.loads(call)
                outcome = function(*arguments)
            except Exception as error:
                outcome = f"a worker cannot load its task: {error!r}"
            pickle.dump(outcome, results)
            results.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
