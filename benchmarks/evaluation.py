"""From a run file and judgments to three mean scores, in a fresh process."""

import random
import shutil
import sys
from collections.abc import Iterator

from benchmarks.harness import CLIR, Bench, Comparison, Result, run_process

_DEPTH = 1000
_JUDGED = 50


def measure(bench: Bench) -> Iterator[Comparison]:
    topics, chance = 10 if bench.small else 1000, random.Random(1)
    qrels, run = bench.work / "evaluation.qrels", bench.work / "evaluation.run"
    with qrels.open("w") as judgments, run.open("w") as results:
        for topic in range(topics):
            documents = chance.sample(range(10**6), _DEPTH)
            for rank, document in enumerate(documents, 1):
                score = 30 - (rank + chance.random()) / 50
                results.write(f"q{topic} Q0 doc{document} {rank} {score:.6f} bm25\n")
            for document in chance.sample(documents, _JUDGED):
                judgments.write(f"q{topic} 0 doc{document} {chance.randint(0, 2)}\n")

    def timed(name: str, *command: object) -> Result:
        return run_process(*command, repeats=1 if bench.small else 3).result(name)

    measures = ("-mP.10", "-mndcg_cut.10", "-mmap")
    peers = [
        timed("ir_measures", sys.executable, "-m", "ir_measures", qrels, run, "P@10 nDCG@10 MAP"),
        timed("trec_eval", "trec_eval", "-c", *measures, qrels, run)
        if shutil.which("trec_eval")
        else Result("trec_eval", None, note="not on PATH"),
    ]
    ours = timed("clir", *CLIR, "evaluate", qrels, run, *measures)
    yield Comparison(f"score a run of {topics * _DEPTH:,} lines", ours, peers)
