"""A worker process: calls arrive on standard input, and results leave on standard output."""

import os
import pickle
import queue
import sys
import threading
from contextlib import suppress
from typing import BinaryIO

IDLE_SECONDS = 120


def _listen(pipe: BinaryIO, calls: queue.Queue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. This process goes with it."""
    with suppress(Exception):
        while True:
            calls.put(pickle.load(pipe))
    os._exit(0)


def main() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What Weka prints must not mix with results.
    calls: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, calls), daemon=True).start()

    from wekahar.bridge import jvm

    jvm.extra_options += ["-XX:+ExitOnOutOfMemoryError", f"-XX:MaxRAMPercentage={sys.argv[1]}"]
    jvm.extra_options += jvm.tuning()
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
