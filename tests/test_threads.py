"""The threads that share out reading, features and prediction."""

from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from wekahar.threads import in_order, one_blas


def test_a_failure_in_nested_calls_gives_the_caller_its_blas_threads_back():
    with threadpool_limits(2, user_api="blas"):
        before, inner = threadpool_info(), in_order(abs, range(100))
        with pytest.raises(ZeroDivisionError):
            list(in_order(lambda number: 1 / (number - 5), inner))
        inner.close()
        assert threadpool_info() == before


def test_scipy_s_own_blas_rests_while_numpy_s_works():
    import scipy.linalg  # noqa: F401

    def counts():
        blas = [each for each in threadpool_info() if each["user_api"] == "blas"]
        return {Path(each["filepath"]).parent.name: each["num_threads"] for each in blas}

    with threadpool_limits(2), one_blas():
        found = counts()
    assert (found.get("scipy.libs", 1), found.get("numpy.libs", 2)) == (1, 2)
