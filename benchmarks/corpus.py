"""Sentence alignment beside nltk's Gale-Church, and its growth with the text."""

import time
from collections.abc import Iterator

from benchmarks.harness import CLIR, Bench, Comparison, Result, run_process, seconds_per_item
from clir.corpus.align import align_documents
from clir.formats.parallel import read_parallel


def measure(bench: Bench) -> Iterator[Comparison]:
    from nltk.translate.gale_church import align_blocks

    pairs = list(
        read_parallel(bench.data / "parallel/fr/medical/medline-abstracts.tsv.gz", "fr", "en")
    )

    def sides(count: int) -> list[list[str]]:
        """Each lacks a tenth of the sentences."""
        return [[p[k] for n, p in enumerate(pairs[:count]) if n % 10 != 4 * k] for k in (0, 1)]

    count = 100 if bench.small else 500
    source, target = sides(count)
    ours = seconds_per_item(lambda _: align_documents([source], [target]), [None])
    start = time.perf_counter()
    align_blocks([*map(len, source)], [*map(len, target)])
    peer = Result("nltk Gale-Church", time.perf_counter() - start)
    yield Comparison(f"align {count} sentences", Result("clir", ours), [peer], target_ratio=2)
    for count in (200,) if bench.small else (2_000, 20_000):
        files = [bench.work / f"align.{language}" for language in ("fr", "en")]
        for file, lines in zip(files, sides(count), strict=True):
            file.write_text("\n".join(lines), encoding="utf-8")
        done = run_process(*CLIR, "corpus", "align", *files)
        yield Comparison(f"clir corpus align, {count:,} sentences", done.result())
