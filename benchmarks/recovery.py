"""What each method of recovery is worth, how well it is calibrated, and what it costs.

    python -m benchmarks.recovery INDEX TRANSLATOR...

INDEX holds NFCorpus. The topics are its dev topics.
"""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from clir.evaluate.measures import evaluate
from clir.formats.qrels import read_qrels
from clir.formats.tables import to_markdown
from clir.formats.topics import read_topics
from clir.index.reader import Index
from clir.search.searcher import Searcher
from clir.text.normalize import fold
from clir.text.tokenizer import tokenize
from clir.translate.recover.recovery import Recovery
from clir.translate.system import System
from clir.translate.trained import translator_of
from clir.translation import RECOVERY_METHODS

MEASURES = ["P@10", "nDCG@10"]
BINS = [0.0, 0.05, 0.2, 0.4, 0.6, 0.8, 1.0]
ABLATIONS = {
    "all methods": frozenset[str](),
    **{
        f"without {method}": frozenset({method})
        for method in sorted(RECOVERY_METHODS - {"accents"})
    },
    "without any": RECOVERY_METHODS,
}


def topics(language: str) -> dict[str, str]:
    return read_topics(Path(os.environ["CLIR_DATA"], f"nfcorpus/topics/dev.{language}.tsv"))


def scores(searcher: Searcher, texts: Mapping[str, str]) -> np.ndarray:
    qrels = read_qrels(Path(os.environ["CLIR_DATA"], "nfcorpus/qrels/dev.txt"))
    found = evaluate(qrels, searcher.run(texts, 10), MEASURES)
    return np.array([fmean(found[measure].values()) for measure in MEASURES])


def quality(index: Index, systems: list[System], strategy: str) -> Iterable[list[str]]:
    """P@10 for each language, then the means of both measures, as percent of English."""
    english = scores(Searcher(index), topics("en"))
    cases: list[tuple[str, frozenset[str], Callable[[str], str]]]
    cases = [(name, without, str) for name, without in ABLATIONS.items()]
    cases += [("typed without accents", frozenset(), fold)]
    cases += [("the same, without accents", frozenset({"accents"}), fold)]
    for name, without, typed in cases:
        found = []
        for system in systems:
            recovery = Recovery(system, index.words, without)
            translator = replace(translator_of(system), recovery=recovery)
            searcher = Searcher(index, translator, strategy=strategy, nbest=1)
            texts = {topic: typed(text) for topic, text in topics(system.source_language).items()}
            found.append(100 * scores(searcher, texts) / english)
        yield [name, *(f"{value:.1f}" for value in [*np.array(found)[:, 0], *np.mean(found, 0)])]


def calibration(index: Index, systems: list[System]) -> Iterable[list[str]]:
    """For words that the parallel text lacks: is a proposed term in the English topic?"""
    english, terms = topics("en"), index.analyzer.terms
    proposed: dict[tuple[str, str, int, str], float] = {}
    for system in systems:
        recovery, language = Recovery(system, index.words), system.source_language
        for topic, text in topics(language).items():
            tokens = recovery.respell(tokenize(text))
            for word in recovery.alternatives(tokens):
                if tokens[word.position] not in system.source:
                    for option, probability, _ in word.alternatives:
                        for term in terms(option):
                            key = language, topic, word.position, term
                            proposed[key] = proposed.get(key, 0.0) + word.weight * probability
    stated = np.array(list(proposed.values()))
    right = np.array([term in terms(english[topic]) for _, topic, _, term in proposed])
    bins = np.digitize(stated, BINS[1:-1])
    for number in np.unique(bins):
        within = bins == number
        shares = [f"{values[within].mean():.2f}" for values in (stated, right)]
        yield [f"{BINS[number]} to {BINS[number + 1]}", str(within.sum()), *shares]


def speed(index: Index, systems: list[System]) -> Iterable[list[str]]:
    """CPU milliseconds for each query, with the cache of words turned off."""

    def milliseconds(method: Callable[[list[str]], object], queries: list[list[str]]) -> float:
        start = time.process_time()
        for query in queries:
            method(query)
        return 1000 * (time.process_time() - start) / len(queries)

    for name in "respell", "options", "alternatives":
        row = [name]
        for system in systems:
            recovery = Recovery(system, index.words, remembered=0)
            queries = [
                recovery.respell(tokenize(t)) for t in topics(system.source_language).values()
            ]
            row.append(
                f"{min(milliseconds(getattr(recovery, name), queries) for _ in range(3)):.2f}"
            )
        yield row


def main(index_path: str, *translators: str) -> None:
    index, systems = Index.open(index_path), [System.open(path) for path in translators]
    languages = [system.source_language for system in systems]
    print(to_markdown(["ms a query", *languages], list(speed(index, systems))))
    print(to_markdown(["Probability", "Terms", "Mean", "Right"], list(calibration(index, systems))))
    for strategy in "structured", "first-best":
        header = [strategy, *languages, "mean", "mean nDCG@10"]
        print(to_markdown(header, list(quality(index, systems, strategy))))


if __name__ == "__main__":
    main(*sys.argv[1:])
