"""What a user waits for at the command line, each in a fresh process."""

import tempfile
from collections.abc import Iterator

from benchmarks import collection
from benchmarks.harness import CLIR, Bench, Comparison, run_process


def measure(bench: Bench) -> Iterator[Comparison]:
    repeats = 1 if bench.small else 5
    ours = run_process(*CLIR, "--help", repeats=repeats).result()
    yield Comparison("clir --help", ours, target_seconds=0.3)

    index, size = collection.index(bench), collection.usual_size(bench)
    (long,) = collection.long_queries(bench, 1)
    for name, query in (("one query", "vitamin A and lung cancer"), ("a 200-word query", long)):
        ours = run_process(*CLIR, "search", "--index", index, query, repeats=repeats).result()
        yield Comparison(f"clir search, {name}, {size:,} documents", ours)

    if not bench.small:
        with tempfile.TemporaryDirectory(dir=bench.work) as folder:
            cache = {"NUMBA_CACHE_DIR": f"{folder}/compiled"}
            cold = run_process(*CLIR, "demo", f"{folder}/cold", env=cache)
            yield Comparison("clir demo, with compilation", cold.result(), target_seconds=120)
            warm = run_process(*CLIR, "demo", f"{folder}/warm", env=cache)
            yield Comparison("clir demo, compiled before", warm.result())
