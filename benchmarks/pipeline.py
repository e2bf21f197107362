"""Whole searches on one thread: from a German text to its top 10."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import collection, decoding, moses2, peers, retrieval
from benchmarks.harness import ROOT, Bench, Comparison, Result, seconds_per_item
from clir.experiment.demo import Demo
from clir.formats.topics import read_topics
from clir.index.reader import Index
from clir.recipes.reranker import ensure_reranker
from clir.recipes.translator import ensure_translator
from clir.rerank.reranker import Reranker
from clir.runtime.threads import thread_count
from clir.search.searcher import Searcher
from clir.text.tokenizer import tokenize
from clir.translate.open import open_decoder
from clir.translation import RETRIEVAL

DEFAULT_SECONDS = 0.005
# The steps of one search share what they recover, but no later round may find it remembered.
WORDS_OF_A_QUERY = 16


def measure(bench: Bench) -> Iterator[Comparison]:
    if bench.small:
        demo = Demo(bench.work / "demo")
        demo.build()
        translator, reranker = demo.translator("de"), demo.reranker
    else:
        translator = ensure_translator(ROOT / "translate/de-en.toml")
        reranker = ensure_reranker(ROOT / "rerank/medical.toml")
    topics = read_topics(bench.data / "nfcorpus/topics/test.de.tsv")
    texts = list(topics.values())[: 20 if bench.small else None]
    index = Index.open(collection.index(bench))
    opened = decoding.forgetful(Path(translator), RETRIEVAL, index.words, WORDS_OF_A_QUERY)
    searcher = Searcher(index, opened, Reranker.open(reranker))
    documents = f"{collection.usual_size(bench):,} documents"

    ours = Result("clir", seconds_per_item(replace(searcher, strategy="rerank").search, texts))
    work = f"translate, features, rerank and search, {documents}"
    yield Comparison(work, ours, [_moses_and_bm25s(bench, texts)], 2)

    default = Searcher(index, opened)
    ours = Result("clir", seconds_per_item(default.search, texts))
    yield Comparison(f"default strategy, {documents}", ours, target_seconds=DEFAULT_SECONDS)

    seconds = seconds_per_item(lambda text: searcher.search(text).rewrite.candidates, texts)
    work = "the same, with a reranker's P@10 for every hypothesis"
    yield Comparison(work, Result("clir", seconds), target_seconds=2 * DEFAULT_SECONDS)

    batch = {str(place): text for place, text in enumerate(texts * 10)}
    seconds = seconds_per_item(lambda topics: default.run(topics, 10), [batch], rounds=3)
    work = f"default strategy, each topic of a batch of {len(batch):,} on {thread_count()} cores"
    yield Comparison(work, Result("clir", seconds / len(batch)))


def _moses_and_bm25s(bench: Bench, texts: list[str]) -> Result:
    """The 20 best and the top 10 of each, with no features and no reranking."""
    name = "Moses2 + bm25s"
    if not peers.BM25S.python():
        return Result(name, 0.0077, note=decoding.STATED)
    size = collection.usual_size(bench)
    peers.build(peers.BM25S, bench, size, reuse=True)
    workload = retrieval.Workload("", 10, retrieval.moses_hypotheses(bench)[: len(texts)], 0)
    [(search, _)] = retrieval.time_searches(peers.BM25S, bench, size, [workload])
    system = open_decoder(decoding.untuned_system(bench))
    decoders = moses2.peers(system, bench.work / "decoding" / "moses")
    if not decoders:
        return Result(name, 0.0016 + (search.seconds or 0), note=f"Moses2: {decoding.STATED}")
    tokens = [tokenize(text) for text in texts] * decoding.PEER_REPEATS
    seconds = min(peer.decode(tokens, decoding.NBEST).seconds for peer in decoders) / len(tokens)
    return Result(name, seconds + (search.seconds or 0), note="no features")
