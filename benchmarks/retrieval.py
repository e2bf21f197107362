"""Searching on one thread, from queries in each engine's own form to its top k.

Each engine analyses text in its own way, so their hits overlap without being equal.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks import collection, peers
from benchmarks.harness import Bench, Comparison, Result
from clir.formats.lines import read_lines
from clir.formats.topics import read_topics
from clir.runtime.progress import log
from clir.text.analyzer import Analyzer

_SMALL_COLLECTION = 2_000
_LONG_QUERIES = 20


class Workload(NamedTuple):
    name: str
    k: int
    topics: list[list[str]]  # the texts of each topic's queries
    target_ratio: float


def measure(bench: Bench) -> Iterator[Comparison]:
    terms = Analyzer().terms
    texts = read_topics(bench.data / "nfcorpus/topics/test.en.tsv").values()
    count = 20 if bench.small else None
    english = [[text] for text in texts if terms(text)][:count]
    hypotheses = moses_hypotheses(bench)[:count]
    distinct = [[*{tuple(sorted(terms(t))): t for t in topic}.values()] for topic in hypotheses]
    long = [[text] for text in collection.long_queries(bench, _LONG_QUERIES)]
    top_ten = Workload("top 10", 10, english, 2)
    workloads = [
        top_ten,
        Workload("top 1,000", 1000, english, 2),
        Workload(f"top 10 for all {_mean_size(hypotheses)} hypotheses", 10, hypotheses, 6),
        # clir merges equal queries, which a caller could do for any engine.
        Workload(f"top 10 for the {_mean_size(distinct)} that differ in terms", 10, distinct, 2),
        Workload("top 10 for a 200-word query", 10, long, 2),
    ]
    yield from _compare(bench, collection.usual_size(bench), workloads, peers.PEERS)
    yield from _compare(bench, _SMALL_COLLECTION, [top_ten], [peers.RANK_BM25])


def moses_hypotheses(bench: Bench) -> list[list[str]]:
    """Moses' German-English 20 best for each topic, without those that are all stop words."""
    terms = Analyzer().terms
    topics = defaultdict(list)
    for _, line in read_lines(bench.data / "nfcorpus/moses-nbest/test.de.txt.gz"):
        topic, text, *_ = line.split(" ||| ")
        if terms(text):
            topics[topic].append(text)
    return list(topics.values())


def _mean_size(topics: list[list[str]]) -> str:
    return f"{sum(map(len, topics)) / len(topics):.1f}"


def _compare(
    bench: Bench, size: int, workloads: list[Workload], others: Sequence[peers.Engine]
) -> Iterator[Comparison]:
    collection.index(bench, size)
    ours = time_searches(peers.OURS, bench, size, workloads)
    theirs = {}
    for peer in filter(peers.Engine.python, others):
        peers.build(peer, bench, size, reuse=True)
        theirs[peer] = time_searches(peer, bench, size, workloads)
    for place, workload in enumerate(workloads):
        our_result, our_tops = ours[place]
        results = [peer.missing() for peer in others if peer not in theirs]
        for result, tops in (timings[place] for timings in theirs.values()):
            shared = sum(len({*a} & {*b}) for a, b in zip(our_tops, tops, strict=True))
            note = f"finds {shared / sum(map(len, our_tops)):.0%} of clir's hits"
            results.append(result._replace(note=note))
        work = f"{workload.name}, {size:,} documents"
        yield Comparison(work, our_result, results, workload.target_ratio)


def time_searches(
    engine: peers.Engine, bench: Bench, size: int, workloads: list[Workload]
) -> list[tuple[Result, list[list[str]]]]:
    log.info("%s: searching %s documents", engine.name, f"{size:,}")
    request = json.dumps([(workload.k, workload.topics) for workload in workloads])
    process = engine.run("search", engine.folder(bench, size), stdin=request)
    timings = json.loads(process.output.splitlines()[-1])
    return [(Result(engine.name, seconds, process.peak_bytes), tops) for seconds, tops in timings]
