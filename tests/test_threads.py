"""The threads that share out reading, features and prediction."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from wekahar.threads import in_order


def test_a_failure_in_nested_calls_gives_the_caller_its_blas_threads_back():
    with threadpool_limits(2, user_api="blas"):
        before, inner = threadpool_info(), in_order(abs, range(100))
        with pytest.raises(ZeroDivisionError):
            list(in_order(lambda number: 1 / (number - 5), inner))
        inner.close()
        assert threadpool_info() == before
