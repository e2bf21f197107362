"""PER, CDER and BLEU over tokens, as statistics that add up over sentences.

Keeping the statistics apart from the score makes tuning and the bootstrap cheap.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from clir.text.tokenizer import tokenize


class TokenMetric(ABC):
    """Scores from 0 to 1, higher is better, ignoring case. A sentence may have many references."""

    def __init__(self, references: Sequence[Sequence[str]]) -> None:
        self.references = [[tokenize(text) for text in texts] for texts in references]

    def statistics(self, sentence: int, hypotheses: Sequence[str]) -> np.ndarray:
        """A row for each hypothesis, whose text must be tokens joined by spaces."""
        tokens = [text.lower().split() for text in hypotheses]
        return self._statistics(self.references[sentence], tokens).astype(float)

    @abstractmethod
    def _statistics(self, references: list[list[str]], hypotheses: list[list[str]]) -> np.ndarray:
        pass

    @abstractmethod
    def score(self, totals: np.ndarray) -> np.ndarray:
        """A score for each row of statistics summed over the sentences."""


class Per(TokenMetric):
    """1 - position-independent error rate, against the reference with the fewest errors."""

    def _statistics(self, references: list[list[str]], hypotheses: list[list[str]]) -> np.ndarray:
        wanted, found = next(_ngram_counts(references, hypotheses, 1))
        matches = np.minimum(found[:, None], wanted).sum(axis=2)
        lengths, reference_lengths = _lengths(hypotheses), _lengths(references)
        best = (np.maximum(lengths[:, None], reference_lengths) - matches).argmin(axis=1)
        return np.column_stack(
            [matches[np.arange(len(best)), best], lengths, reference_lengths[best]]
        )

    def score(self, totals: np.ndarray) -> np.ndarray:
        matches, length, reference_length = totals.T
        surplus = np.maximum(0, length - reference_length)
        return (matches - surplus) / np.maximum(reference_length, 1)


class Cder(TokenMetric):
    """1 - cover-disjoint error rate (Leusch et al. 2006), against the closest reference."""

    def _statistics(self, references: list[list[str]], hypotheses: list[list[str]]) -> np.ndarray:
        return np.array(
            [min((_cover(words, ref), len(ref)) for ref in references) for words in hypotheses]
        )

    def score(self, totals: np.ndarray) -> np.ndarray:
        errors, reference_length = totals.T
        return 1 - errors / np.maximum(reference_length, 1)


class Bleu(TokenMetric):
    """BLEU with sacreBLEU's smoothing, scoring thousands of candidates at once for tuning."""

    ORDER = 4

    def _statistics(self, references: list[list[str]], hypotheses: list[list[str]]) -> np.ndarray:
        matches = [
            np.minimum(found, wanted.max(axis=0)).sum(axis=1)
            for wanted, found in _ngram_counts(references, hypotheses, self.ORDER)
        ]
        lengths, reference_lengths = _lengths(hypotheses), np.sort(_lengths(references))
        closest = reference_lengths[np.abs(lengths[:, None] - reference_lengths).argmin(axis=1)]
        ngrams = np.maximum(lengths[:, None] - np.arange(self.ORDER), 0)
        return np.column_stack([*matches, ngrams, closest])

    def score(self, totals: np.ndarray) -> np.ndarray:
        matches, ngrams = totals[..., : self.ORDER], np.maximum(totals[..., self.ORDER : -1], 1)
        if not matches.all():
            matches = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        brevity = np.minimum(0, 1 - totals[..., -1] / ngrams[..., 0])
        return np.exp(brevity + np.log((matches / ngrams).prod(axis=-1)) / self.ORDER)


OBJECTIVES: dict[str, type[TokenMetric]] = {"per": Per, "bleu": Bleu, "cder": Cder}


def _lengths(texts: list[list[str]]) -> np.ndarray:
    return np.fromiter(map(len, texts), np.int64, len(texts))


def _ngram_counts(
    references: list[list[str]], hypotheses: list[list[str]], order: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each order, how often each reference and each hypothesis has each reference n-gram."""
    ids = {word: id for id, word in enumerate(dict.fromkeys(chain(*references)), 1)}
    texts = references + hypotheses
    rows = np.repeat(np.arange(len(texts)), _lengths(texts))
    words = np.fromiter(map(ids.get, chain(*texts), repeat(0)), np.int64, len(rows))
    ngrams, columns = words, len(ids) + 1  # id 0 is any n-gram that no reference has
    for n in range(order):
        if n:
            whole = (ngrams[:-1] > 0) & (rows[n:] == rows[:-n])
            keys = whole * (ngrams[:-1] * (len(ids) + 1) + words[n:])
            known = np.unique(np.append(keys[rows[n:] < len(references)], 0))
            places = np.searchsorted(known, keys, side="right") - 1
            ngrams, columns = places * (known[places] == keys), len(known)
        counts = np.bincount(rows[n:] * columns + ngrams, minlength=len(texts) * columns)
        counts = counts.reshape(len(texts), columns)[:, 1:]
        yield counts[: len(references)], counts[len(references) :]


def _cover(hypothesis: list[str], reference: list[str]) -> int:
    """Edit distance where a jump to any place in the hypothesis costs 1, as a deletion does."""
    words = np.array(hypothesis, str)
    costs = np.minimum(np.arange(len(words) + 1), 1)
    for word in reference:
        substituted = costs[:-1] + (words != word)
        costs = costs + 1
        costs[1:] = np.minimum(costs[1:], substituted)
        costs = np.minimum(costs, costs.min() + 1)
    return int(costs[-1])
