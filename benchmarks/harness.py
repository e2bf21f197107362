"""What a stage is given, what it returns, and how it measures.

A stage is a module of this package with `def measure(bench: Bench) -> Iterator[Comparison]`.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

ROOT = Path(__file__).resolve().parent.parent
CLIR = (sys.executable, "-m", "clir", "--quiet")

# A child's peak memory starts at its parent's, so a small process does the waiting.
_LAUNCHER = """
import json, os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as file:
    json.dump([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak], file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Bench:
    data: Path  # the corpora, from CLIR_DATA
    work: Path  # kept between runs, for whatever is slow to build
    small: bool = False  # tiny inputs, to try the stages out
    rebuild: bool = False  # build again even what is slow and already in `work`


class Result(NamedTuple):
    """One system's cost. With no `seconds`, the note says why."""

    system: str
    seconds: float | None
    peak_bytes: int | None = None
    disk_bytes: int | None = None
    note: str = ""


class Comparison(NamedTuple):
    """One piece of work. The target is a ratio to the fastest peer, a time limit, or neither."""

    work: str
    ours: Result
    peers: Sequence[Result] = ()
    target_ratio: float | None = None
    target_seconds: float | None = None


class Process(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str

    def result(self, system: str = "clir", folder: Path | None = None, note: str = "") -> Result:
        return Result(system, self.seconds, self.peak_bytes, folder and disk_bytes(folder), note)


class ProcessError(Exception):
    """A timed process failed. The message ends with its last words."""


def run_process(
    *command: object,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    cwd: Path = ROOT,
    repeats: int = 1,
) -> Process:
    """Run a command to its end, with `env` added to the environment. The fastest run counts."""
    runs = []
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(repeats):
            done = subprocess.run(
                [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)],
                input=stdin,
                env={**os.environ, **(env or {})},
                cwd=cwd,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
            if done.returncode:
                raise ProcessError(f"{' '.join(map(str, command))}\n{done.stderr[-2000:].strip()}")
            seconds, cpu_seconds, peak_bytes = json.loads(Path(report.name).read_text())
            runs.append(Process(seconds, cpu_seconds, peak_bytes, done.stdout))
    return min(runs)


def seconds_per_item(
    function: Callable[[T], Any], items: Sequence[T], rounds: int = 5, budget: float = 10
) -> float:
    """Mean wall time of a call in the best of some rounds, or of as many as `budget` s allow.

    One call goes untimed first, to load compiled code.
    """
    function(items[0])
    times: list[float] = []
    while len(times) < rounds and sum(times) < budget:
        start = time.perf_counter()
        for item in items:
            function(item)
        times.append(time.perf_counter() - start)
    return min(times) / len(items)


def disk_bytes(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
