"""Paired comparison of two systems over the same topics."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

TopicScores = Mapping[str, float]

# In floating point 0.3 - 0.2 is not 0.1, and the test ranks differences: equal ones must tie.
DECIMALS = 9


class Comparison(NamedTuple):
    wins: int
    ties: int
    losses: int
    p: float


def differences(scores: TopicScores, baseline: TopicScores) -> list[float]:
    """The change on each of the baseline's topics."""
    return [round(scores[topic] - value, DECIMALS) for topic, value in baseline.items()]


def compare(scores: TopicScores, baseline: TopicScores) -> Comparison:
    """Counts of topics, and the two-sided Wilcoxon signed-rank test over those that differ."""
    changes = [change for change in differences(scores, baseline) if change]
    wins = sum(change > 0 for change in changes)
    p = _wilcoxon(tuple(sorted(changes))) if len(changes) > 1 else 1.0
    return Comparison(wins, len(baseline) - len(changes), len(changes) - wins, p)


@lru_cache
def _wilcoxon(changes: tuple[float, ...]) -> float:
    """Remembered, because for few topics SciPy tries every assignment of signs."""
    from scipy.stats import wilcoxon

    return float(wilcoxon(changes).pvalue)


def average_by_topic(variants: Sequence[TopicScores]) -> dict[str, float]:
    """One score a topic. Its languages are not independent, so a test may count it only once."""
    return {topic: fmean(scores[topic] for scores in variants) for topic in variants[0]}
