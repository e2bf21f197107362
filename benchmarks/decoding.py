"""Tuning, start-up, 20-best lists of queries and sentence translation, German to English."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks import collection, moses2
from benchmarks.harness import CLIR, Bench, Comparison, Result, run_process, seconds_per_item
from benchmarks.training import parallel_text
from clir.formats.parallel import read_references
from clir.formats.topics import read_topics
from clir.index.reader import Index
from clir.text.tokenizer import tokenize
from clir.translate.recover.recovery import Recovery
from clir.translate.recover.targets import Collection
from clir.translate.system import System
from clir.translate.train import train_translator
from clir.translate.trained import translator_of
from clir.translate.translator import PhraseTranslator
from clir.translation import QUERY, SENTENCE

STATED = "stated baseline, not measured in this run"
WORD = "kopfschmerzen"
NBEST = 20
PEER_REPEATS = 10


def untuned_system(bench: Bench) -> Path:
    """One phrase table and one language model, from all the parallel text."""
    out = bench.work / "decoding" / "de-en"
    if not out.exists():
        train_translator("de", "en", [parallel_text(bench)], out)
    return out


def measure(bench: Bench) -> Iterator[Comparison]:
    if bench.rebuild:
        shutil.rmtree(bench.work / "decoding", ignore_errors=True)
    system = bench.work / "decoding" / "de-en-tuned"
    yield _tuning(bench, untuned_system(bench), system)
    exported = bench.work / "decoding" / "moses"
    words = Index.open(collection.index(bench)).words
    queries = forgetful(system, QUERY, words)
    peers = moses2.peers(queries, exported)
    yield _start(system, peers)
    yield from _queries(bench, queries, peers)
    sentences = forgetful(system, SENTENCE)
    yield from _sentences(bench, sentences, moses2.peers(sentences, exported))


def forgetful(
    path: Path, weights: str, words: Collection | None = None, remembered: int = 0
) -> PhraseTranslator:
    """A translator that remembers few words, or none, from one timed call to the next."""
    system = System.open(path)
    recovery = Recovery(system, words, remembered=remembered)
    return replace(translator_of(system, weights=weights), recovery=recovery)


def _tuning(bench: Bench, system: Path, out: Path) -> Comparison:
    pairs = bench.data / "tuning/de/queries.dev.tsv"
    run_process(*CLIR, "translate", "--translator", system, stdin=WORD)  # compile
    run = run_process(*CLIR, "tune", "--translator", system, pairs, "--out", out)
    ours = Result("clir", run.cpu_seconds, run.peak_bytes)
    return Comparison(
        "tune on 300 queries, CPU time", ours, [Result("Moses", 352, note=STATED)], 10
    )


def _start(system: Path, peers: list[moses2.Peer]) -> Comparison:
    ours = run_process(*CLIR, "translate", "--translator", system, stdin=WORD, repeats=3)
    theirs = [peer.one_word(WORD).result(peer.name) for peer in peers]
    stated = Result("Moses2", 6.5, 1_800_000_000, note=STATED)
    return Comparison("a fresh process translates one word", ours.result(), theirs or [stated], 4)


def _queries(
    bench: Bench, translator: PhraseTranslator, peers: list[moses2.Peer]
) -> Iterator[Comparison]:
    topics = read_topics(bench.data / "nfcorpus/topics/test.de.tsv")
    texts = list(topics.values())[: 20 if bench.small else None]
    tokens = [tokenize(text) for text in texts]
    runs = {peer.name: peer.decode(tokens * PEER_REPEATS, NBEST) for peer in peers}
    theirs = [
        Result(name, run.seconds / PEER_REPEATS / len(texts), note=_score_note(run.mean_score))
        for name, run in runs.items()
    ] or [Result("Moses2", 0.0016, note=STATED)]
    for suffix, variant, note in _variants(translator, tokens):
        seconds = seconds_per_item(partial(variant.translate, n=NBEST), texts)
        ours = Result("clir", seconds, note=note)
        yield Comparison(f"{NBEST} best for a query{suffix}", ours, theirs, 2)


def _sentences(
    bench: Bench, translator: PhraseTranslator, peers: list[moses2.Peer]
) -> Iterator[Comparison]:
    pairs = read_references(bench.data / "tuning/de/sentences.test.tsv", "de", "en")
    tokens = [tokenize(source) for source, _ in pairs[: 10 if bench.small else None]]
    words = sum(map(len, tokens))

    def result(name: str, seconds: float, note: str) -> Result:
        return Result(name, 1000 * seconds / words, note=f"{words / seconds:,.0f} words/s; {note}")

    runs = {peer.name: min(peer.decode(tokens) for _ in range(2)) for peer in peers}
    theirs = [
        result(name, run.seconds, _score_note(run.mean_score)) for name, run in runs.items()
    ] or [result("Moses2", words / 1950, STATED)]
    for suffix, variant, note in _variants(translator, tokens):
        ours = result(
            "clir", seconds_per_item(variant.translate_tokens, tokens) * len(tokens), note
        )
        yield Comparison(f"1,000 words of sentences{suffix}", ours, theirs, 2)


def _variants(
    translator: PhraseTranslator, sentences: list[list[str]]
) -> Iterator[tuple[str, PhraseTranslator, str]]:
    """The model that Moses decodes, whose scores compare; and the translator that users get."""
    plain = replace(translator, recovery=None)
    score = fmean(plain.translate_tokens(tokens).hypotheses[0].score for tokens in sentences)
    yield "", plain, _score_note(score)
    yield ", with recovery", translator, "Moses only copies unknown words"


def _score_note(score: float) -> str:
    return f"mean model score {score:.3f}"
