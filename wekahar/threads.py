"""Array work on several cores, a few items at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from importlib import import_module
from itertools import chain, islice
from pathlib import Path

from threadpoolctl import ThreadpoolController

THREADS = 2  # Beyond two, the interpreter's lock leaves little to gain.
_libraries = cache(ThreadpoolController)


@cache
def _scipy_blas() -> ThreadpoolController:
    import_module("scipy.linalg")  # Only a library that is loaded can be found.
    libraries = ThreadpoolController()
    paths = [library["filepath"] for library in libraries.info()]
    own = [path for path in paths if {"scipy", "scipy.libs"} & set(Path(path).parts[-3:])]
    return libraries.select(filepath=own)


def one_blas() -> AbstractContextManager[object]:
    """SciPy's wheel has its own BLAS, whose idle threads spin, and so starve those of NumPy's."""
    limited: AbstractContextManager[object] = _scipy_blas().limit(limits=1)
    return limited


def in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`, but in threads, and never more than a few items ahead of the caller."""
    # BLAS's threads would compete with ours. Calls may nest, and only the first is to restore them.
    blas = _libraries().select(user_api="blas").info()
    threaded = [library["filepath"] for library in blas if library["num_threads"] > 1]
    with _libraries().select(filepath=threaded).limit(limits=1):
        yield from _in_threads(function, iter(items))


def _in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterator[Item]
) -> Iterator[Result]:
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    pool = ThreadPoolExecutor(THREADS)
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(first, items):
            pending.append(pool.submit(function, item))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
