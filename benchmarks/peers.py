"""Finding the search engines, and building their indexes.

A peer runs in this Python if it is installed here, or else in the one that `CLIR_PEERS_PYTHON`
names: Pyserini and PISA bring PyTorch and Java with them, and are best kept apart.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks import collection
from benchmarks.harness import Bench, Process, Result, run_process
from clir.runtime.progress import log
from clir.runtime.threads import thread_count


class Engine(NamedTuple):
    name: str
    package: str
    slow_to_build: bool = False
    note: str = ""

    def python(self) -> str | None:
        pythons = filter(None, (sys.executable, os.environ.get("CLIR_PEERS_PYTHON")))
        return next((python for python in pythons if _has(python, self.package)), None)

    def folder(self, bench: Bench, size: int) -> Path:
        return bench.work / f"{self.name.lower()}-{size}"

    def run(self, *arguments: object, stdin: str = "") -> Process:
        command = (self.python(), "-m", "benchmarks.engines", self.name.lower())
        return run_process(*command, *arguments, stdin=stdin)

    def missing(self) -> Result:
        return Result(self.name, None, note="not installed")


OURS = Engine("clir", "clir")
TANTIVY = Engine("tantivy", "tantivy")
BM25S = Engine("bm25s", "bm25s", slow_to_build=True, note="stores no text")
PISA = Engine("PISA", "pyterrier_pisa", slow_to_build=True, note="stores no text")
PYSERINI = Engine("Pyserini", "pyserini", slow_to_build=True)
RANK_BM25 = Engine("rank_bm25", "rank_bm25")
PEERS = (TANTIVY, BM25S, PISA, PYSERINI)


def build(engine: Engine, bench: Bench, size: int, reuse: bool) -> Result:
    """Index the synthetic collection, or with `reuse` recall an earlier build if there is one."""
    if not engine.python():
        return engine.missing()
    folder = engine.folder(bench, size)
    record = folder.with_suffix(".json")
    if reuse and record.exists() and folder.exists():
        note = "; ".join(filter(None, (engine.note, "timed in an earlier run")))
        return Result(*json.loads(record.read_text()))._replace(note=note)
    documents = collection.documents(bench, size)
    log.info("%s: indexing %s documents", engine.name, f"{size:,}")
    record.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    process = engine.run("build", documents, folder, thread_count())
    result = process.result(engine.name, folder, engine.note)
    record.write_text(json.dumps(result))
    return result


@cache
def _has(python: str, package: str) -> bool:
    code = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))"
    return subprocess.run([python, "-c", code, package], check=False).returncode == 0
