"""Scores of finished translations, with bootstrap intervals and paired tests (Koehn 2004)."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.evaluate.sacrebleu_metrics import SACREBLEU_METRICS, SacrebleuMetric
from clir.evaluate.translation import Cder, Per, TokenMetric
from clir.runtime.progress import track
from clir.text.tokenizer import tokenize

METRICS = ("BLEU", "chrF", "TER", "1-PER", "1-CDER")
RESAMPLES = 1000
References = Sequence[Sequence[str]]


class Score(NamedTuple):
    """In percent, with a 95% interval. `p` tests the difference from the first system."""

    value: float
    low: float
    high: float
    p: float | None
    signature: str


class _Scorer(NamedTuple):
    statistics: Callable[[Sequence[str]], np.ndarray]  # a row for each sentence
    score: Callable[[np.ndarray], np.ndarray]  # a score for each row of sums
    signature: str


def score_translations(
    systems: Mapping[str, Sequence[str]],
    references: References,
    metrics: Sequence[str] = METRICS,
    *,
    seed: int = 0,
) -> dict[str, dict[str, Score]]:
    """Score each system's texts against the references of each sentence."""
    if not references:
        raise InputError("there are no references to score against")
    for system, texts in systems.items():
        if len(texts) != len(references):
            counts = f"{len(texts):,} translations for {len(references):,} references"
            raise InputError(counts, system)
    scores: dict[str, dict[str, Score]] = {system: {} for system in systems}
    for metric in [metric_name(name) for name in metrics]:
        scorer = _scorer(metric, references)
        baseline: np.ndarray | None = None
        for system, texts in track(systems.items(), f"Systems scored by {metric}"):
            values = scorer.score(_totals(scorer.statistics(texts), seed))
            low, high = np.percentile(values[1:], [2.5, 97.5]).tolist()
            p = None if baseline is None else _paired_p(values - baseline)
            scores[system][metric] = Score(float(values[0]), low, high, p, scorer.signature)
            baseline = values if baseline is None else baseline
    return scores


def metric_name(name: str) -> str:
    for metric in METRICS:
        if name.lower().removeprefix("1-") == metric.lower().removeprefix("1-"):
            return metric
    raise InputError(f"unknown metric '{name}'; choose from {', '.join(METRICS)}")


def as_tokens(texts: Sequence[str]) -> list[str]:
    """Each text as a query translator would write it: lower-case tokens joined by spaces."""
    return [" ".join(tokenize(text)) for text in texts]


def _totals(statistics: np.ndarray, seed: int) -> np.ndarray:
    """The sums over all sentences, then over each resample; the same ones for every system."""
    random, count = np.random.default_rng(seed), len(statistics)
    draws = (random.integers(count, size=count) for _ in range(RESAMPLES))
    resampled = (np.bincount(draw, minlength=count) @ statistics for draw in draws)
    return np.array([statistics.sum(axis=0), *resampled])


def _paired_p(differences: np.ndarray) -> float:
    """Two-sided: the share of centred resampled differences as large as the observed one."""
    observed, resampled = differences[0], differences[1:]
    as_far = np.abs(resampled - resampled.mean()) >= abs(observed)
    return float((as_far.sum() + 1) / (len(resampled) + 1))


def _scorer(metric: str, references: References) -> _Scorer:
    if metric in SACREBLEU_METRICS:
        return _from_sacrebleu(SACREBLEU_METRICS[metric](), references)
    return _from_tokens((Per if metric == "1-PER" else Cder)(references))


def _from_sacrebleu(metric: SacrebleuMetric, references: References) -> _Scorer:
    def statistics(texts: Sequence[str]) -> np.ndarray:
        return np.array([*map(metric.statistics, texts, references)], float)

    def score(totals: np.ndarray) -> np.ndarray:
        return np.array([*map(metric.score, totals.tolist())])

    return _Scorer(statistics, score, metric.signature(references))


def _from_tokens(metric: TokenMetric) -> _Scorer:
    def statistics(texts: Sequence[str]) -> np.ndarray:
        tokenized = as_tokens(texts)
        return np.concatenate([metric.statistics(i, [text]) for i, text in enumerate(tokenized)])

    return _Scorer(statistics, lambda totals: 100 * metric.score(totals), "case:lc|tok:clir")
