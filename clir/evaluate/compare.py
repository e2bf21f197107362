"""Paired comparison of two systems over the same topics, by SciPy's tests."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from statistics import fmean, stdev
from typing import NamedTuple

from clir.errors import InputError

TopicScores = Mapping[str, float]
Changes = tuple[float, ...]

# In floating point 0.3 - 0.2 is not 0.1, and Wilcoxon ranks differences: equal ones must tie.
DECIMALS = 9
RESAMPLES = 9_999
CONFIDENCE = 0.95


class Comparison(NamedTuple):
    """`change` is the mean difference, and `low` and `high` its interval by Student's t."""

    wins: int
    ties: int
    losses: int
    p: float
    change: float
    low: float | None
    high: float | None


def differences(scores: TopicScores, baseline: TopicScores) -> list[float]:
    """The change on each of the baseline's topics."""
    return [round(scores[topic] - value, DECIMALS) for topic, value in baseline.items()]


def compare(scores: TopicScores, baseline: TopicScores, test: str = "wilcoxon") -> Comparison:
    """Counts of topics, and a two-sided test."""
    check_test(test)
    changes = tuple(sorted(differences(scores, baseline)))
    wins, losses = sum(c > 0 for c in changes), sum(c < 0 for c in changes)
    p = TESTS[test].p(changes)
    return Comparison(wins, len(changes) - wins - losses, losses, p, *_interval(changes))


def holm(values: Sequence[float]) -> list[float]:
    """The p values of a family of tests, corrected by Holm's step-down method."""
    corrected, highest = [1.0] * len(values), 0.0
    for step, place in enumerate(sorted(range(len(values)), key=values.__getitem__)):
        corrected[place] = highest = min(1.0, max(highest, (len(values) - step) * values[place]))
    return corrected


def average_by_topic(variants: Sequence[TopicScores]) -> dict[str, float]:
    """One score a topic. Its languages are not independent, so a test may count it only once."""
    return {topic: fmean(scores[topic] for scores in variants) for topic in variants[0]}


def check_test(test: str) -> None:
    if test not in TESTS:
        raise InputError(f"unknown test {test!r}; choose from {', '.join(TESTS)}")


def shown_p(p: float) -> str:
    return f"{p:.4f}" if p >= 0.0001 else f"{p:.0e}"


def _interval(changes: Changes) -> tuple[float, float | None, float | None]:
    from scipy.special import stdtrit

    mean, count = fmean(changes), len(changes)
    if count < 2:
        return mean, None, None
    margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * stdev(changes) / count**0.5
    return mean, mean - margin, mean + margin


def _paired_t(changes: Changes) -> float:
    from scipy.stats import ttest_1samp

    if len(changes) < 2 or not any(changes):
        return 1.0
    return float(ttest_1samp(changes, 0).pvalue) if len(set(changes)) > 1 else 0.0


@lru_cache
def _wilcoxon(changes: Changes) -> float:
    """Ties are dropped. Remembered, because for few topics SciPy tries every choice of signs."""
    from scipy.stats import wilcoxon

    changed = [change for change in changes if change]
    return float(wilcoxon(changed).pvalue) if len(changed) > 1 else 1.0


@lru_cache
def _randomisation(changes: Changes) -> float:
    """Exact for up to 13 topics that differ; otherwise from seeded samples of their signs."""
    import numpy as np
    from scipy.stats import permutation_test

    changed = np.rint(np.array([change for change in changes if change]) * 10**DECIMALS)
    if len(changed) < 2:
        return 1.0
    options = {"n_resamples": RESAMPLES, "batch": 500, "rng": 0, "vectorized": True}
    return float(permutation_test([changed], np.sum, permutation_type="samples", **options).pvalue)


class Test(NamedTuple):
    title: str
    p: Callable[[Changes], float]


TESTS = {
    "wilcoxon": Test("Wilcoxon", _wilcoxon),
    "t": Test("paired t", _paired_t),
    "randomisation": Test("randomisation", _randomisation),
}
