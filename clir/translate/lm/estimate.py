"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), as KenLM's lmplz does it."""

import numpy as np

from clir.translate.lm.automaton import to_automaton
from clir.translate.lm.model import BEGIN, END, RESERVED, UNKNOWN, LanguageModel
from clir.translate.lm.ngrams import NONE, Level, find_ngrams

FIXED_DISCOUNTS = np.array([0.0, 0.5, 1.0, 1.5])
NEVER = -99 * np.log(10)  # what ARPA files give <s>, which is never predicted


def estimate(
    words: np.ndarray,
    offsets: np.ndarray,
    vocabulary_size: int,
    order: int = 5,
    *,
    whole_vocabulary: bool = False,
) -> LanguageModel:
    """Train on sentences `words[offsets[s]:offsets[s + 1]]`.

    Probabilities sum to 1 over the words seen, the end mark and one unknown word. With
    `whole_vocabulary` they do over every word of the vocabulary instead, which makes models of
    different texts comparable.
    """
    return to_automaton(
        kneser_ney(words, offsets, vocabulary_size, order, whole_vocabulary=whole_vocabulary)
    )


def kneser_ney(
    words: np.ndarray,
    offsets: np.ndarray,
    vocabulary_size: int,
    order: int = 5,
    *,
    whole_vocabulary: bool = False,
) -> list[Level]:
    """p(w | h) = (a(hw) - D(a(hw))) / Σ a(h·) + backoff(h) p(w | h[1:]), for adjusted counts a."""
    levels, counts = _count(words, offsets, vocabulary_size + RESERVED, order)
    seen = counts[0] > 0
    seen[UNKNOWN + RESERVED] = True
    outcomes = vocabulary_size + RESERVED - 1 if whole_vocabulary else np.count_nonzero(seen)
    lower = np.array([1 / outcomes])
    for below, level in zip([None, *levels], levels, strict=False):
        adjusted = counts.pop(0)
        discount = discounts(adjusted)[np.minimum(adjusted, 3)]
        total = np.bincount(level.context, adjusted, len(lower))
        freed = np.bincount(level.context, discount, len(lower))
        backoff = np.divide(freed, total, out=np.ones(len(lower)), where=total > 0)
        lower = lower[level.suffix] * backoff[level.context]
        lower += (adjusted - discount) / np.maximum(total, 1)[level.context]
        level.log_probability[:] = np.log(lower)
        if below is not None:
            below.backoff[:] = np.log(backoff)
    levels[0].log_probability[~seen] = -np.inf
    levels[0].log_probability[BEGIN + RESERVED] = NEVER
    return levels


def discounts(counts: np.ndarray) -> np.ndarray:
    """The discount for counts of 0, 1, 2 and more; fixed ones if the data is too sparse."""
    having = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]
    if not having.all():
        return FIXED_DISCOUNTS
    k = np.arange(1, 4)
    found = k - (k + 1) * having[0] / (having[0] + 2 * having[1]) * having[1:] / having[:3]
    return np.append(0.0, found) if (found > 0).all() else FIXED_DISCOUNTS


def _count(
    words: np.ndarray, offsets: np.ndarray, symbols: int, order: int
) -> tuple[list[Level], list[np.ndarray]]:
    """The n-grams and their adjusted counts.

    That is the number of distinct words seen before the n-gram, or its plain count if it has the
    highest order or begins a sentence.
    """
    marks = offsets + 2 * np.arange(len(offsets))
    starts, ends = marks[:-1], marks[1:] - 1
    text = np.zeros(marks[-1], np.int32)
    inside = np.ones(len(text), bool)
    inside[starts] = inside[ends] = False
    text[inside], text[starts], text[ends] = words, BEGIN, END
    text += RESERVED
    levels: list[Level] = []
    counts: list[np.ndarray] = []
    for level, rows in find_ngrams(text, starts, symbols, order):
        if counts:
            before = np.bincount(level.suffix, minlength=len(counts[-1]))
            np.copyto(counts[-1], before, where=before > 0)
        levels.append(level)
        counts.append(np.bincount(rows[rows != NONE], minlength=level.size).astype(np.int32))
    counts[0][BEGIN + RESERVED] = 0
    return levels, counts
