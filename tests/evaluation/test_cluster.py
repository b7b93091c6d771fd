import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from support import blobs

import wekahar
from wekahar.evaluation import schedule

distributed = pytest.importorskip("distributed")


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(fresh_cache, tmp_path):
    table, options = blobs(600), {"classifier": "mlp", "select": "cfs", "cv": "loso"}
    expected = wekahar.evaluate(table, **options, cache=False).predictions
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        address, workers = cluster.scheduler_address, []
        for name in "ab":  # Each has a cache of its own, as on another machine.
            command = [sys.executable, "-m", "dask", "worker", address, "--host", "127.0.0.1"]
            command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
            workers.append(
                subprocess.Popen(command, env=os.environ | {"WEKAHAR_CACHE": str(tmp_path / name)})
            )

        def kill_one_midway():
            deadline = time.monotonic() + 120
            while len(list(fresh_cache.glob("*.npz"))) < 12 and time.monotonic() < deadline:
                time.sleep(0.01)
            finished.append(len(list(fresh_cache.glob("*.npz"))))
            workers[0].kill()

        finished = []
        try:
            cluster.wait_for_workers(2, timeout=60)
            where = schedule.Task(
                "a", lambda: {"pid": np.array(os.getpid())}, tuple, lambda: 1, in_caller=True
            )
            schedule.run([where], schedule.Resources(scheduler=address, cache=False))
            assert where.result["pid"] in [worker.pid for worker in workers]
            threading.Thread(target=kill_one_midway).start()
            assert wekahar.evaluate(table, **options, scheduler=address).predictions.equals(
                expected
            )
            assert finished[0] < 20
            assert workers[0].wait(5) == -signal.SIGKILL
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
