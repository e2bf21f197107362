"""Real processes that are killed, run out of disk, or race each other."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from clir.artefact import Kind, open_artefact
from clir.index.layout import KIND as INDEX
from clir.translate.system import KIND as TRANSLATOR

ROOT = Path(__file__).parents[2]
KIND = Kind("model", 1)
# Adds one to a counter by rebuilding, many times; with "fail", every build raises instead.
COUNTER = """
import sys
from contextlib import suppress
import numpy as np
from clir.artefact import Kind, build_artefact, open_artefact
from clir.errors import ArtefactError

path, rounds, fail = sys.argv[1], int(sys.argv[2]), "fail" in sys.argv
print(flush=True)
sys.stdin.readline()
for _ in range(rounds):
    with suppress(ZeroDivisionError), build_artefact(path, Kind("model", 1), {}) as writer:
        count = 0
        if (writer.folder.parent / "manifest.json").exists():
            count = open_artefact(path, Kind("model", 1))["a"][0]
        writer.array("a", np.full(999, count + 1))
        writer.array("b", np.full(999, count + 1))
        1 / (not fail)
"""


def counters(path, *arguments):
    """Start the processes, and let them go at the same moment."""
    command = [sys.executable, "-c", COUNTER, path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([*command, *words.split()], **pipes) for words in arguments]
    for process in processes:
        process.stdout.readline()
        process.stdout.close()
    for process in processes:
        process.stdin.close()
    return processes


def count(path):
    artefact = open_artefact(path, KIND)
    assert (artefact["a"] == artefact["b"]).all()
    return artefact["a"][0]


def test_rival_builds_take_turns_while_a_reader_reads(tmp_path):
    processes = counters(tmp_path / "a", "99 fail", "30", "99 fail", "30")
    seen = [0]
    while any(process.poll() is None for process in processes):
        if (tmp_path / "a/manifest.json").exists():
            seen.append(count(tmp_path / "a"))
        time.sleep(0.001)
    assert [process.returncode for process in processes] == [0] * 4
    assert seen == sorted(seen)
    assert len(set(seen)) > 2
    assert count(tmp_path / "a") == 60


def test_failing_first_builds_do_not_trip_each_other(tmp_path):
    processes = counters(tmp_path / "a", *["150 fail"] * 3)
    assert [process.wait() for process in processes] == [0] * 3
    assert not list(tmp_path.glob("a/*"))


@pytest.mark.parametrize("kills", [8, pytest.param(60, marks=pytest.mark.slow)])
def test_killed_while_publishing(tmp_path, kills):
    chance, last = random.Random(1), 1
    assert counters(tmp_path, "1")[0].wait() == 0
    for _ in range(kills):
        (process,) = counters(tmp_path, "1000000")
        time.sleep(chance.uniform(0, 0.05))
        process.kill()
        process.wait()
        assert last <= (last := count(tmp_path))
    assert counters(tmp_path, "1")[0].wait() == 0
    assert count(tmp_path) == last + 1
    assert len(list(tmp_path.iterdir())) == 3  # the lock, the manifest and one generation


@pytest.fixture(params=["index", pytest.param("train", marks=pytest.mark.slow)])
def job(request, tmp_path):
    """The kind of artefact, and arguments that build an old and a new one."""
    chance = random.Random(2)
    words = [f"w{n}x" for n in range(3000)]

    def sentence():
        return " ".join(chance.choices(words, k=12))

    def arguments(name, size):
        path = tmp_path / name
        if request.param == "index":
            rows = (json.dumps({"id": n, "text": sentence()}) for n in range(10 * size))
            path.write_text("\n".join(rows))
            return ["index", path, "--out"]
        path.write_text("\n".join(f"{sentence()}\t{sentence()}" for _ in range(size)))
        return ["train", "--source", "de", "--target", "en", "--parallel", path, "--out"]

    kind = INDEX if request.param == "index" else TRANSLATOR
    return kind, arguments("old", 100), arguments("new", 2000)


@pytest.mark.parametrize("kills", [2, pytest.param(12, marks=pytest.mark.slow)])
def test_a_killed_command_leaves_the_old_or_the_new(clir, tmp_path, job, kills):
    (kind, old, new), out, chance = job, tmp_path / "out", random.Random(3)

    def start(folder):
        process = subprocess.Popen([sys.executable, "-m", "clir", "-q", *new, folder])
        while not (folder / "data-partial").exists() and process.poll() is None:
            time.sleep(0.002)
        return process

    clir(*old, tmp_path / "first")
    process, began = start(tmp_path / "second"), time.monotonic()
    assert process.wait() == 0
    duration = time.monotonic() - began
    either = [open_artefact(tmp_path / name, kind).manifest for name in ("first", "second")]
    codes = []
    for turn in range(kills):
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(tmp_path / "first", out)
        process = start(out)
        time.sleep(duration * (turn + chance.random()) / kills * bool(turn))
        process.kill()
        codes.append(process.wait())
        assert open_artefact(out, kind).manifest in either
    assert -signal.SIGKILL in codes
    clir(*new, out)
    assert open_artefact(out, kind).manifest == either[1]
    assert len(list(out.iterdir())) == 3


def test_a_full_disk_leaves_the_old(clir, tmp_path, job):
    (kind, old, new), out = job, tmp_path / "out"
    clir(*old, out)
    before = open_artefact(out, kind).manifest, sorted(out.rglob("*"))
    result = clir("-q", *new, out, fails=True, preexec_fn=file_size_limit(100_000))
    assert result.stderr == f"clir: {out}: File too large\n"
    assert (open_artefact(out, kind).manifest, sorted(out.rglob("*"))) == before


@pytest.mark.parametrize("room", [0, 300, 8119])
def test_a_disk_that_fills_at_any_byte_publishes_nothing(tmp_path, room):
    assert counters(tmp_path, "1")[0].wait() == 0
    before = sorted(tmp_path.rglob("*"))
    command = [sys.executable, "-B", "-c", COUNTER, tmp_path, "1"]
    options = {"input": "", "text": True, "capture_output": True}
    result = subprocess.run(command, preexec_fn=file_size_limit(room), check=False, **options)
    assert "File too large" in result.stderr
    assert (count(tmp_path), sorted(tmp_path.rglob("*"))) == (1, before)


def test_a_full_disk_leaves_the_old_run(clir, tmp_path):
    (tmp_path / "a.run").write_text("".join(f"1 Q0 d{n} 1 {n} t\n" for n in range(999)))
    (tmp_path / "out").write_text("before")
    options = {"cwd": tmp_path, "preexec_fn": file_size_limit(9999)}
    assert (
        clir("fuse", "a.run", "--out", "out", fails=True, **options).stderr
        == "clir: out: File too large\n"
    )
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.run", "out"]
    assert (tmp_path / "out").read_text() == "before"


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.slow
def test_the_same_bytes_on_any_number_of_threads(clir, tmp_path):
    results = []
    for threads in ("1", "3"):
        folder = tmp_path / threads
        folder.mkdir()
        options = {
            "cwd": folder,
            "env": os.environ | {"CLIR_THREADS": threads, "PYTHONHASHSEED": threads},
        }
        clir("index", ROOT / "index/sample.jsonl", "--out", "index", **options)
        parallel = ["--parallel", ROOT / "translate/sample.de-en.tsv"]
        clir("train", "--source", "de", "--target", "en", *parallel, "--out", "de-en", **options)
        topics = ["--topics", ROOT / "topics/sample.train.de.tsv"]
        clir(
            "search",
            "--index",
            "index",
            "--translator",
            "de-en",
            *topics,
            "--out",
            "run",
            **options,
        )
        files = (file for file in folder.rglob("*") if file.is_file())
        results.append({file.relative_to(folder): file.read_bytes() for file in files})
    assert results[0][Path("run")]
    assert Path("run.settings.json") in results[0]
    assert results[0] == results[1]
