"""Progress, threads, interruption, and which program is started."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import trainsim

# The worker does not end with its parent, so only a signal to the whole group ends it.
ENDLESS_WITH_A_WORKER = """sleep 100 &
echo '{"progress": {"task": "waiting", "share": 0}}' >&2; wait"""
CALL = "trainsim.run('job.yaml', html=False, progress=lambda *_: print(flush=True))"
CONSOLE_SCRIPT = "from trainsim.__main__ import main\nmain()"


def processes_in(folder):
    """Leaves out this one, and those that have ended, which have no working folder."""
    others = (path for path in Path("/proc").glob("[0-9]*") if int(path.name) != os.getpid())
    return [path.name for path in others if working_folder(path) == folder.resolve()]


def working_folder(process):
    try:
        return (process / "cwd").readlink()
    except OSError:
        return None


def assert_all_end(folder):
    for _ in range(600):
        if not processes_in(folder):
            return
        time.sleep(0.05)
    pytest.fail(f"still running: {processes_in(folder)}")


def test_progress_goes_to_a_callback(job):
    heard = []
    trainsim.sweep(job, vary={"failures.scale": [1, 2, 3]}, progress=lambda *event: heard.append(event))
    assert heard
    assert all(task and 0 <= share <= 1 for task, share in heard)


@pytest.mark.parametrize(
    ("is_terminal", "progress", "shows"), [(1, None, 1), (0, None, 0), (0, True, 1), (1, False, 0)]
)
def test_a_bar_shows_by_default_only_on_a_terminal(job, capsys, monkeypatch, is_terminal, progress, shows):
    monkeypatch.setattr(trainsim._progress._Bar, "FIRST_DELAY_S", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    trainsim.sweep(job, vary={"failures.scale": [1, 2]}, progress=progress)
    assert ("%" in capsys.readouterr().err) == shows


def test_threads_get_their_own_results_and_leak_nothing(job):
    def gpus_with(nodes):
        return trainsim.run(job, set={"platform.nodes": nodes}).gpus.total

    sizes = [1, 2, 4, 8] * 2
    descriptors = set(Path("/proc/self/fd").iterdir())
    with ThreadPoolExecutor(len(sizes)) as pool:
        assert list(pool.map(gpus_with, sizes)) == [8 * nodes for nodes in sizes]
    assert set(Path("/proc/self/fd").iterdir()) == descriptors


def test_an_interrupted_sweep_leaves_no_process(job, folder):
    def interrupt(*_):
        assert processes_in(folder)
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        trainsim.sweep(job, vary={"failures.scale": "1..2000"}, progress=interrupt)
    signal.signal(signal.SIGINT, previous)
    assert_all_end(folder)


@pytest.mark.parametrize(
    ("code", "send", "ending"),
    [
        (CALL, os.kill, signal.SIGINT),
        (CALL, os.killpg, signal.SIGINT),
        (CALL, os.kill, signal.SIGKILL),
        (f"ThreadPoolExecutor().submit(lambda: {CALL}).result()", os.killpg, signal.SIGINT),
    ],
    ids=["interrupt", "ctrl-c", "kill", "ctrl-c with the call in a thread"],
)
def test_no_process_outlives_python(stand_in, folder, code, send, ending):
    stand_in(ENDLESS_WITH_A_WORKER)
    with subprocess.Popen(
        [sys.executable, "-c", f"import trainsim; from concurrent.futures import ThreadPoolExecutor; {code}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A shell ignores Ctrl-C for what it runs in the background, as it may run these tests.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as python:
        assert python.stdout.readline()
        send(python.pid, ending)
        assert_all_end(folder)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("kill -s KILL $$", "signal 9"),
        ("""echo '{"error": {"kind": "internal", "message": "out of memory"}}'; exit 1""", "^out of memory$"),
        ("echo 'trainsim: error while loading shared libraries: libsimgrid' >&2; exit 127", "Install the libraries"),
        ("echo nonsense", "no result"),
    ],
)
def test_a_failure_is_not_blamed_on_the_input(stand_in, script, message):
    stand_in(script)
    with pytest.raises(trainsim.Error, match=message) as raised:
        trainsim.list()
    assert not isinstance(raised.value, ValueError)


def test_a_missing_program_is_explained(monkeypatch, folder):
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(trainsim.Error, match="not on the PATH"):
        trainsim.list()


def test_the_console_script_never_starts_itself(stand_in):
    expected = trainsim.version()
    stand_in(CONSOLE_SCRIPT, "scripts", sys.executable)
    stand_in(f'exec "{shutil.which("trainsim")}" "$@"', "shims")
    assert subprocess.check_output(["trainsim", "--version"], text=True, timeout=60).split()[-1] == expected
    assert trainsim.version() == expected
