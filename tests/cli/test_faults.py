"""Interrupts, kills, full disks and odd machines."""

import json
import os
import resource
import signal
import subprocess
import time

import psutil
import pytest
from support import WEKAHAR, blobs, cli, cli_json, python, study_csv

import wekahar

pytestmark = pytest.mark.slow
SLOW = ("--classifier", "mlp -N 1500", "--cv", "windows", "--jobs", "2")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    blobs(600).to_arff(path := tmp_path_factory.mktemp("faults") / "a.arff")
    return path


@pytest.fixture(scope="module")
def expected(table):
    return cli_json("evaluate", table, *SLOW, "--no-cache")


def midway(table, cache):
    """A run that has finished some folds, and its workers."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    run = psutil.Popen(
        [*WEKAHAR, "evaluate", table, *SLOW, "--json"], start_new_session=True, **pipes
    )
    while len(list(cache.glob("*.npz"))) < 2:
        assert run.poll() is None
        time.sleep(0.01)
    return run, run.children(recursive=True)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_and_resumes(table, expected, fresh_cache, sent):
    run, workers = midway(table, fresh_cache)
    os.killpg(run.pid, sent)
    assert "Traceback" not in run.communicate(timeout=2)[1]
    assert run.returncode and len(workers) == 2
    deadline = time.monotonic() + 5
    while any(map(alive, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    kept = {path: path.stat().st_mtime_ns for path in fresh_cache.glob("*.npz")}
    assert len(kept) < 10
    assert cli_json("evaluate", table, *SLOW) == expected
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


def test_a_killed_worker_costs_only_its_fold(table, expected, fresh_cache):
    run, workers = midway(table, fresh_cache)
    workers[0].kill()
    assert json.loads(run.communicate()[0]) == expected


def test_ctrl_c_is_prompt_while_a_task_runs_in_the_caller():
    code = """
import os, signal, time, numpy
from wekahar.evaluation.schedule import Resources, Task, run

def endless(X):
    os.kill(os.getpid(), signal.SIGINT)
    while True:
        X @ X

signal.signal(signal.SIGINT, signal.default_int_handler)
task = Task("a", endless, lambda: (numpy.ones((300, 300)),), lambda: 1, in_caller=True)
try:
    run([task], Resources(cache=False))
except KeyboardInterrupt:
    print("interrupted", flush=True)
    os._exit(0)
"""
    assert python(code, timeout=30) == "interrupted\n"


def test_java_out_of_memory_names_the_setting(table):
    options = ("--classifier", "mlp -H 3000,3000", "--cv", "split")
    done = cli("evaluate", table, *options, status=1, env=os.environ | {"WEKAHAR_HEAP": "48m"})
    assert "Raise WEKAHAR_HEAP" in done.stderr


def test_two_runs_at_once_agree(study, fresh_cache, tmp_path):
    command = [
        *WEKAHAR,
        "run",
        "exp1",
        "--data",
        study,
        "--classifier",
        "J48",
        "--out",
        tmp_path / "out",
        "--json",
    ]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert first == second
    assert [run.returncode for run in runs] == [0, 0]
    saved = wekahar.load_study(tmp_path / "out").results["accuracy"]
    assert list(saved) == pytest.approx([cell["accuracy"] for cell in first])


@pytest.mark.parametrize("command", ["arff", "run"])
def test_a_full_disk_leaves_the_old_outputs_whole(study, tmp_path, command):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    options = {
        "arff": [study, "-o", "a.arff"],
        "run": ["exp1", "--data", study, "--classifier", "J48"],
    }
    cli(command, *options[command], cwd=tmp_path)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    done = cli(
        command, *options[command], "--window", "2s", status=1, cwd=tmp_path, preexec_fn=no_room
    )
    assert "cannot write" in done.stderr
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_a_refusal_needs_little_memory(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(50 * 2**30)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    assert "line of over" in cli("inspect", tmp_path / "a.csv", status=1, preexec_fn=cap).stderr


def test_an_odd_machine(study, tmp_path):
    """A home that cannot be written, a broken JAVA_HOME, decimal commas, and accents in paths."""
    (folder := tmp_path / "mes données 1").mkdir()
    (home := tmp_path / "home").write_text("")  # Not even root can write under a file.
    unset = ("WEKAHAR_CACHE", "WEKA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
    env = {name: value for name, value in os.environ.items() if name not in unset}
    env |= {
        "HOME": str(home),
        "JAVA_HOME": "/nowhere",
        "TMPDIR": str(folder),
        "LC_ALL": "de_DE.UTF-8",
    }
    env["JAVA_TOOL_OPTIONS"] = f"-Duser.language=de -Duser.country=DE -Duser.home={home}"
    cli("arff", study_csv(folder / "é.csv"), "-o", folder / "ü ü.arff", env=env)
    options = ("--classifier", "J48 -C 0.1", "--jobs", 1, "--out", folder / "résultats")
    found = cli_json("run", "exp1", "--data", folder / "ü ü.arff", *options, env=env)
    assert found[0]["accuracy"] == pytest.approx(wekahar.evaluate(study, "J48 -C 0.1").accuracy)


def test_a_script_with_no_guard_keeps_its_logging_and_signals(study, tmp_path):
    (tmp_path / "script.py").write_text(
        f"""
import logging, os, signal, time
from sklearn.tree import DecisionTreeClassifier
import wekahar

class Own(DecisionTreeClassifier): ...

def state():
    return [signal.getsignal(n) for n in (2, 15)], logging.root.handlers[:], logging.root.level

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts deaf to it.
before = state()
for classifier in ("J48", Own()):
    print(wekahar.evaluate({str(study)!r}, classifier, jobs=2, cache=False).windows)
wekahar.WekaClassifier().fit([[0], [1]], [0, 1])
print(state() == before)
try:
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(5)
except KeyboardInterrupt:
    print("interrupted")
"""
    )
    said = subprocess.check_output([WEKAHAR[0], "script.py"], cwd=tmp_path, text=True)
    assert said.split() == ["108", "108", "True", "interrupted"]


def test_a_notebook(study):
    manager = pytest.importorskip("jupyter_client.manager")
    kernel, client = manager.start_new_kernel(extra_arguments=["--HistoryManager.enabled=False"])
    shown = []
    try:
        for cell in (
            f"evaluate({str(study)!r}, 'IBk', jobs=2, cache=False)",
            "run('exp1', classifier='J48')",
        ):
            reply = client.execute_interactive(
                f"import wekahar; wekahar.{cell}", output_hook=shown.append, timeout=120
            )
            assert reply["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)
    pages = [
        each["content"]["data"]["text/html"]
        for each in shown
        if each["msg_type"] == "execute_result"
    ]
    assert ["<table" in page for page in pages] == [True, True]


@pytest.mark.parametrize("jobs", [None, 2])
def test_fifty_evaluations_keep_memory_flat(jobs):
    code = f"""
import psutil, wekahar
me = psutil.Process()
for turn in range(60):
    wekahar.evaluate("demo", "NaiveBayes", jobs={jobs}, seed=turn, cache=False)
    if turn in (9, 59):
        print(sum(each.memory_info().rss for each in [me, *me.children()]))
"""
    early, late = map(int, python(code).split())
    assert late < 1.15 * early


def test_dead_tables_do_not_pile_up_in_java():
    code = """
import gc, jpype, numpy, wekahar
gc.disable()  # Now and then, a collection in Python sets one off in Java.
X, y = numpy.random.default_rng(1).random((20_000, 100)), numpy.arange(20_000) % 2  # 16 MB
for turn in range(40):
    wekahar.WekaClassifier("ZeroR").fit(X, y)
print(jpype.JClass("java.lang.Runtime").getRuntime().totalMemory())
"""
    assert int(python(code)) < 200e6
