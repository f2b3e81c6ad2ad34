"""The tests start the `trainsim` on the PATH; run.sh puts it there."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def job():
    return {
        "platform": {"gpu": "h100-sxm", "nodes": 2},
        "model": "llama3-8b",
        "training": {"sequence_length": 4096, "global_batch": 32, "duration": "10d"},
        "parallelism": {"tensor": 2},
        "simulation": {"replicas": 20},
    }


@pytest.fixture
def own_cluster(folder):
    """Copies a scenario, with its logs and topology, into the working folder."""
    shutil.copytree(ROOT / "scenarios" / "own-cluster", folder, dirs_exist_ok=True)


@pytest.fixture
def stand_in(folder, monkeypatch):
    """Puts a script first on the PATH, for what the real program cannot be made to do on cue."""

    def install(script, name="bin", interpreter="/bin/sh"):
        program = folder / name / "trainsim"
        program.parent.mkdir()
        program.write_text(f"#!{interpreter}\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
        monkeypatch.setenv("PYTHONPATH", str(ROOT / "tools" / "python"))

    return install
