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
from clir.translate.open import QUERY, SENTENCE, translator_of
from clir.translate.recover.recovery import Recovery
from clir.translate.recover.targets import Collection
from clir.translate.system import System
from clir.translate.train import train_translator
from clir.translate.translator import PhraseTranslator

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
    queries = _forgetful(system, QUERY, words)
    peers = moses2.peers(queries, exported)
    yield _start(system, peers)
    yield _queries(bench, queries, peers)
    sentences = _forgetful(system, SENTENCE)
    yield _sentences(bench, sentences, moses2.peers(sentences, exported))


def _forgetful(path: Path, weights: str, words: Collection | None = None) -> PhraseTranslator:
    """A translator that remembers no word from one timed call to the next."""
    system = System.open(path)
    recovery = Recovery(system, words, remembered=0)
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


def _queries(bench: Bench, translator: PhraseTranslator, peers: list[moses2.Peer]) -> Comparison:
    """Our time includes tokenising and the recovery of unknown words; Moses does neither."""
    topics = read_topics(bench.data / "nfcorpus/topics/test.de.tsv")
    texts = list(topics.values())[: 20 if bench.small else None]
    tokens = [tokenize(text) for text in texts]
    seconds = seconds_per_item(partial(translator.translate, n=NBEST), texts)
    ours = Result("clir", seconds, note=_score_note(_mean_score(translator, tokens, NBEST)))
    theirs = []
    for peer in peers:
        run = peer.decode(tokens * PEER_REPEATS, NBEST)
        each = run.seconds / PEER_REPEATS / len(tokens)
        theirs.append(Result(peer.name, each, note=_score_note(run.mean_score)))
    stated = Result("Moses2", 0.0016, note=STATED)
    return Comparison(f"{NBEST} best for a query", ours, theirs or [stated], 2)


def _sentences(bench: Bench, translator: PhraseTranslator, peers: list[moses2.Peer]) -> Comparison:
    pairs = read_references(bench.data / "tuning/de/sentences.test.tsv", "de", "en")
    tokens = [tokenize(source) for source, _ in pairs[: 10 if bench.small else None]]
    words = sum(map(len, tokens))

    def result(name: str, seconds: float, score: float) -> Result:
        note = f"{words / seconds:,.0f} words/s; {_score_note(score)}"
        return Result(name, 1000 * seconds / words, note=note)

    seconds = seconds_per_item(translator.translate_tokens, tokens) * len(tokens)
    ours = result("clir", seconds, _mean_score(translator, tokens, 1))
    theirs = [result(peer.name, *min(peer.decode(tokens) for _ in range(2))) for peer in peers]
    stated = Result("Moses2", 1000 / 1950, note=STATED)
    return Comparison("1,000 words of sentences", ours, theirs or [stated], 2)


def _mean_score(translator: PhraseTranslator, sentences: list[list[str]], n: int) -> float:
    """Of the best hypotheses under the model that Moses has, which recovers no unknown words."""
    plain = replace(translator, recovery=None)
    return fmean(plain.translate_tokens(tokens, n).hypotheses[0].score for tokens in sentences)


def _score_note(score: float) -> str:
    return f"mean model score {score:.3f}"
