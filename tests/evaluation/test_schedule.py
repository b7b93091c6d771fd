import os
import stat
import threading
import time

import numpy as np
import psutil
import pytest
from support import python

from wekahar.evaluation import cache, estimates, pools, progress, schedule
from wekahar.evaluation.schedule import Resources, Task


def task(name, function, *arguments, seconds=1.0, **more):
    return Task(name, function, lambda: arguments, lambda: seconds, **more)


def test_a_task_in_the_caller_shares_its_arrays_and_others_go_to_workers():
    X = np.zeros(3)

    def where(rows):
        return {"pid": np.array(os.getpid()), "address": np.array(rows.ctypes.data)}

    def standard_input():
        return {"pipe": np.array(stat.S_ISFIFO(os.fstat(0).st_mode))}

    sent, stdin = task("a", where, X), task("b", standard_input)
    here = task("c", where, X, in_caller=True, after=sent)
    schedule.run([sent, stdin, here], Resources(jobs=1, cache=False))
    assert (here.result["pid"], here.result["address"]) == (os.getpid(), X.ctypes.data)
    assert sent.result["pid"] != os.getpid()
    assert not stdin.result["pipe"]  # On Windows, NumPy would hang as it loads.


def test_tasks_in_the_caller_take_turns():
    lock = threading.Lock()

    def alone():
        assert lock.acquire(blocking=False)
        time.sleep(0.02)
        lock.release()
        return {}

    tasks = [task(str(n), alone, in_caller=True) for n in range(4)]
    schedule.run(tasks, Resources(jobs=4, cache=False))
    assert [each.result for each in tasks] == [{}] * 4


def test_a_failure_reaches_only_the_tasks_that_wait_for_it():
    first, other = task("a", lambda: 1 / 0, seconds=0), task("b", dict, seconds=0)
    second = task("c", dict, after=first, seconds=0)
    third = task("d", dict, after=second, seconds=0)
    schedule.run([first, other, second, third], Resources(cache=False))
    assert other.result == {}
    assert second.outcome == third.outcome == "ZeroDivisionError: division by zero"


@pytest.mark.slow
def test_versions_need_no_jvm_and_are_the_jvm_s_own():
    python("""
import jpype
from wekahar.bridge.jvm import java
from wekahar.evaluation.cache import versions
found = versions()
assert not jpype.isJVMStarted()
assert found["Weka"] == java("weka.core.Version").VERSION
assert found["Java"] == java("java.lang.System").getProperty("java.version")
""")


def test_the_cache_passes_no_keyword_that_numpy_2_0_would_save(fresh_cache, monkeypatch):
    savez = np.savez

    def as_in_numpy_2_0(file, **arrays):
        savez(file, **{f"{name}_": value for name, value in arrays.items()})
        with np.load(file) as saved:
            assert set(saved) == {"X_", "seal_"}
        savez(file, **arrays)

    monkeypatch.setattr(np, "savez", as_in_numpy_2_0)
    cache.Cache().put("key", {"X": np.arange(3)})
    assert list(cache.Cache().get("key")) == ["X"]


def test_the_estimate_learns_each_kind_s_pace_and_leaves_out_what_is_cached(fresh_cache):
    estimates.Pace().save()  # A later run replaces it.
    earlier = estimates.Pace()
    earlier.record("slow", estimates.Timing(expected=100, taken=400))
    earlier.record("quick", estimates.Timing(expected=100, taken=900, first=True))  # It compiled.
    earlier.record("quick", estimates.Timing(expected=100, taken=10))
    earlier.save()
    tasks = [
        task(f"{kind}{n}", dict, seconds=10, kind=kind)
        for kind in ("slow", "quick")
        for n in range(5)
    ]
    cache.Cache().put("slow0", {})
    count, seconds = schedule.estimate(tasks, Resources(jobs=2))
    assert count == 9
    assert seconds == pytest.approx((4 * 40 + 5 * 1) / 2 + schedule.START_SECONDS, rel=0.02)
    assert schedule.estimate(tasks[1:2], Resources(jobs=8))[1] > 39  # One task cannot be shared.


@pytest.mark.parametrize("content", ["", "[1]", '{"a": 0}', '{"a": "b"}'])
def test_a_damaged_pace_is_forgotten(fresh_cache, content):
    estimates.Pace().save()
    (fresh_cache.parent / "pace" / "pace.json").write_text(content)
    assert estimates.Pace().of_each(["a"]) == {"a": 1}


def test_a_worker_that_was_started_early_does_the_work():
    pools.end_idle_workers()
    before, resources = set(psutil.Process().children()), Resources(jobs=2, cache=False)
    resources.start_early()
    resources.start_early()
    early = {each.pid for each in set(psutil.Process().children()) - before}
    schedule.run([only := task("a", lambda: {"pid": np.array(os.getpid())})], resources)
    pid = int(only.result["pid"])
    assert pid in early and len(early) == 2
    assert os.getsid(pid) == os.getsid(0) and os.getpgid(pid) != os.getpgid(0)


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_a_bar_on_a_terminal_and_whole_lines_elsewhere(terminal, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    for name in ("QUIET_SECONDS", "BAR_SECONDS", "LINE_SECONDS"):
        monkeypatch.setattr(progress, name, 0)
    schedule.run([task(name, dict, seconds=0) for name in "ab"], Resources(cache=False))
    said, line = capsys.readouterr().err, "1 of 2 tasks, 00:00 gone, about 1 s left"
    assert (f"| {line}" in said and "\n" not in said) if terminal else said == f"{line}\n"
