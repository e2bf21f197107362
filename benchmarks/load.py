"""The service under a steady load of German searches with snippets. Needs Linux's /proc.

As a stage it runs for ten minutes. `python -m benchmarks.load` takes any artefacts, rate and time.
"""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

import numpy as np
import typer

from benchmarks import collection, report
from benchmarks.harness import ROOT, Bench, Comparison, Result
from benchmarks.traffic import Answer, generate_load, running_server
from clir.experiment.demo import Demo
from clir.formats.tables import to_markdown
from clir.formats.topics import read_topics
from clir.recipes.reranker import ensure_reranker
from clir.recipes.translator import ensure_translator
from clir.runtime.progress import log

RATE, SECONDS, TARGET_P99 = 150, 600, 0.1
PERIODS = 10


class Usage(NamedTuple):
    """Of all the service's processes; pages that they share count once."""

    cpu_seconds: float
    memory_bytes: int
    heap_bytes: int


class Period(NamedTuple):
    end: int
    rate: float  # of good replies
    median: float
    p99: float
    errors: int
    cpu_seconds: float  # for one request
    usage: Usage


def usage_of(pids: Sequence[int]) -> Usage:
    ticks = memory = heap = 0
    for pid in pids:
        ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().split(")")[-1].split()[11:13]))
        words = Path(f"/proc/{pid}/smaps_rollup").read_text().split()
        memory += 1024 * int(words[words.index("Pss:") + 1])
        heap += 1024 * int(words[words.index("Anonymous:") + 1])
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), memory, heap)


def run_load(data: Path, options: Sequence[object], rate: float, seconds: int) -> list[Period]:
    """A row for each tenth of the time, and a last one for the whole."""
    files = [data / "nfcorpus" / "topics" / f"{split}.de.tsv" for split in ("train", "dev")]
    queries = [text for file in files for text in read_topics(file).values()]
    paths = [f"/search?{urlencode({'q': text, 'lang': 'de'})}" for text in queries]
    ends = sorted({seconds * part // PERIODS for part in range(PERIODS + 1)})
    with running_server(*options, "--strategy", "default") as server:
        pids = [server.process.pid, *server.workers()]
        usages = {0: usage_of(pids)}

        def sample(second: int) -> None:
            if second in ends:
                usages[second] = usage_of(pids)

        answers = generate_load(server.port, paths, rate, seconds, sample)
        if failures := Counter(answer.status for answer in answers if answer.status != 200):
            log.warning("Errors by status: %s\n%s", dict(failures), server.log.read_text()[-2000:])
    spans = [*pairwise(ends), (0, seconds)]
    return [_period(answers, usages, start, end) for start, end in spans]


def _period(answers: list[Answer], usages: dict[int, Usage], start: int, end: int) -> Period:
    asked = [answer for answer in answers if start <= answer.due < end]
    good = sum(answer.status == 200 for answer in asked)
    median, p99 = np.percentile([answer.seconds for answer in asked], [50, 99])
    cpu = (usages[end].cpu_seconds - usages[start].cpu_seconds) / max(good, 1)
    return Period(end, good / (end - start), median, p99, len(asked) - good, cpu, usages[end])


def measure(bench: Bench) -> Iterator[Comparison]:
    if bench.small:
        (demo := Demo(bench.work / "demo")).build()
        translator, reranker = demo.translator("de"), demo.reranker
    else:
        translator = Path(ensure_translator(ROOT / "translate" / "de-en.toml"))
        reranker = ensure_reranker(ROOT / "rerank" / "medical.toml")
    options = ["--index", collection.index(bench), "--translator", translator]
    rate, seconds = (20, 2) if bench.small else (RATE, SECONDS)
    first, *_, whole = run_load(bench.data, [*options, "--reranker", reranker], rate, seconds)
    heaps = " to ".join(f"{period.usage.heap_bytes / 1e6:.0f}" for period in (first, whole))
    note = f"{whole.errors} errors; heap {heaps} MB from second {first.end} on"
    # A refusal is quick, so a p99 among errors would flatter.
    ours = Result("clir", None if whole.errors else whole.p99, whole.usage.memory_bytes, note=note)
    work = f"p99 of /search at {rate} requests a second for {seconds} s"
    yield Comparison(work, ours, target_seconds=TARGET_P99)


def main(
    data: Annotated[Path, typer.Option(envvar="CLIR_DATA", exists=True)],
    index: Annotated[Path, typer.Option()],
    translator: Annotated[Path, typer.Option(help="From German.")],
    reranker: Path | None = None,
    rate: Annotated[int, typer.Option(min=10, max=5000)] = RATE,
    seconds: Annotated[int, typer.Option(min=1, max=3600)] = SECONDS,
    workers: int = 2,
) -> None:
    """Start the service on loopback, load it, and print how it fared over time."""
    options = ["--index", index, "--translator", translator, "--workers", workers]
    periods = run_load(
        data, options + (["--reranker", reranker] if reranker else []), rate, seconds
    )
    header = ["Until (s)", "Replies/s", "Median (ms)", "p99 (ms)", "Errors", "CPU (ms each)"]
    rows = [
        [end, f"{good:.1f}", f"{1e3 * median:.1f}", f"{1e3 * p99:.1f}", errors, f"{1e3 * cpu:.1f}"]
        + [f"{size / 1e6:.0f}" for size in usage[1:]]
        for end, good, median, p99, errors, cpu, usage in periods
    ]
    rows[-1][0] = "all"
    print(f"Measured on {report.hardware()}.\n")
    print(to_markdown([*header, "Memory (MB)", "Of it heap (MB)"], rows), end="")


if __name__ == "__main__":
    typer.run(main)
