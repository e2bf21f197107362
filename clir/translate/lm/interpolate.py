"""Linear interpolation of language models into one back-off model, as SRILM's `-mix-lm` does it.

Every n-gram of any model gets exactly the mixed probability. Other words back off, with weights
that make each distribution sum to 1.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from clir.translate.lm.automaton import to_automaton
from clir.translate.lm.model import BEGIN, RESERVED, UNKNOWN, LanguageModel
from clir.translate.lm.ngrams import Level, blank_level, blank_unigrams, number_pairs
from clir.translate.lm.score import word_scores

ROUNDS = 100
TINY = 1e-9


def fit_mixture(
    models: Iterable[LanguageModel], words: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """The weights that give a text the lowest perplexity, by expectation maximisation."""
    probabilities = np.exp([word_scores(model, words, offsets) for model in models], dtype=float)
    weights = np.full(len(probabilities), 1 / len(probabilities))
    for _ in range(ROUNDS):
        shares = weights[:, None] * probabilities
        weights = (shares / shares.sum(axis=0)).mean(axis=1)
    return weights


def interpolate(parts: Sequence[Sequence[Level]], weights: Sequence[float]) -> LanguageModel:
    """The parts must have one order, and be estimated over the whole of one vocabulary."""
    level = blank_unigrams(parts[0][0].size)
    unigrams = [part[0].log_probability for part in parts]
    logs = [np.where(np.isfinite(own), own, own[UNKNOWN + RESERVED]) for own in unigrams]
    level.log_probability[:] = _mix(logs, weights)
    level.log_probability[BEGIN + RESERVED] = unigrams[0][BEGIN + RESERVED]
    # For each part, the row in the mixture of each of its n-grams of the last order.
    mixed, rows = [level], [level.symbol] * len(parts)
    for order in range(1, len(parts[0])):
        below, levels = mixed[-1], [part[order] for part in parts]
        level, new_rows = _union(levels, rows)
        for i, part in enumerate(parts):
            backoff = np.zeros(below.size, np.float32)
            backoff[rows[i]] = part[order - 1].backoff
            logs[i] = backoff[level.context] + logs[i][level.suffix]
            logs[i][new_rows[i]] = levels[i].log_probability
        level.log_probability[:] = _mix(logs, weights)
        left = _left_over(level.context, level.log_probability, below.size)
        left_below = _left_over(level.context, below.log_probability[level.suffix], below.size)
        below.backoff[:] = np.log(left / left_below)
        mixed.append(level)
        rows = new_rows
    return to_automaton(mixed)


def _union(levels: list[Level], rows: list[np.ndarray]) -> tuple[Level, list[np.ndarray]]:
    pairs = list(zip(levels, rows, strict=True))
    contexts = np.concatenate([row[level.context] for level, row in pairs])
    suffixes = np.concatenate([row[level.suffix] for level, row in pairs])
    symbols = np.concatenate([level.symbol for level in levels])
    numbers, first = number_pairs(contexts, symbols)
    ends = np.cumsum([level.size for level in levels])
    union = blank_level(contexts[first], suffixes[first], symbols[first])
    return union, np.split(numbers, ends[:-1])


def _mix(logs: list[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    pairs = zip(logs, weights, strict=True)
    return np.log(sum(weight * np.exp(values, dtype=float) for values, weight in pairs))


def _left_over(contexts: np.ndarray, logs: np.ndarray, size: int) -> np.ndarray:
    return np.maximum(1 - np.bincount(contexts, np.exp(logs, dtype=float), size), TINY)
