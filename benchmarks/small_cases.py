"""What a user waits for at the command line, each in a fresh process."""

import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import collection
from benchmarks.harness import CLIR, Bench, Comparison, run_process

_MEASURES = ("P@10", "nDCG@10", "AP")
_HITS = 1000
_JUDGED = 50


def measure(bench: Bench) -> Iterator[Comparison]:
    repeats = 1 if bench.small else 5
    ours = run_process(*CLIR, "--help", repeats=repeats).result()
    yield Comparison("clir --help", ours, target_seconds=0.3)

    index, size = collection.index(bench), collection.usual_size(bench)
    (long,) = collection.long_queries(bench, 1)
    for name, query in (("one query", "vitamin A and lung cancer"), ("a 200-word query", long)):
        ours = run_process(*CLIR, "search", "--index", index, query, repeats=repeats).result()
        yield Comparison(f"clir search, {name}, {size:,} documents", ours)

    with tempfile.TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        yield _evaluation(folder, 10 if bench.small else 1000, repeats)
        if not bench.small:
            cache = {"NUMBA_CACHE_DIR": str(folder / "compiled")}
            cold = run_process(*CLIR, "demo", folder / "cold", env=cache)
            yield Comparison("clir demo, with compilation", cold.result(), target_seconds=120)
            warm = run_process(*CLIR, "demo", folder / "warm", env=cache)
            yield Comparison("clir demo, compiled before", warm.result())


def _evaluation(folder: Path, topics: int, repeats: int) -> Comparison:
    qrels, run = folder / "qrels.txt", folder / "run.txt"
    draw = random.Random(0)
    with qrels.open("w") as judgments, run.open("w") as hits:
        for topic in range(topics):
            documents = draw.sample(range(10**6), _HITS)
            for rank, document in enumerate(documents, 1):
                hits.write(f"{topic} Q0 d{document} {rank} {20 - rank / 64} run\n")
            for document in draw.sample(documents, _JUDGED):
                judgments.write(f"{topic} 0 d{document} {draw.randint(0, 2)}\n")
    options = [f"--measure={name}" for name in _MEASURES]
    ours = run_process(*CLIR, "evaluate", qrels, run, *options, repeats=repeats)
    peer = run_process(sys.executable, "-m", "ir_measures", qrels, run, *_MEASURES, repeats=repeats)
    work = f"clir evaluate, a run of {topics * _HITS:,} lines"
    return Comparison(work, ours.result(), [peer.result("ir_measures")])
