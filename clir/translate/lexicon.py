"""Word translation probabilities in both directions, from counts of alignment links."""

from typing import NamedTuple

import numpy as np

from clir.translate.arrays import offsets_of, order_within, read_only
from clir.translate.vocabulary import UNKNOWN

NULL = UNKNOWN  # what an unaligned word is counted against


class WordTable(NamedTuple):
    """The translations of word `w` run from `offsets[w]` to `offsets[w + 1]`, best first.

    Their probabilities sum to less than one by the share of `w` that stays unaligned.
    """

    offsets: np.ndarray  # int64 [vocabulary + 1]
    words: np.ndarray  # int32
    probabilities: np.ndarray  # float32
    links: np.ndarray  # int32: how often the two words were aligned
    counts: np.ndarray  # int32 [vocabulary]: how often `w` occurs in the parallel text

    def translations(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """Word ids and their probabilities."""
        start, end = self.offsets[word], self.offsets[word + 1]
        return self.words[start:end], self.probabilities[start:end]


class Lexicon(NamedTuple):
    forward: WordTable  # p(target word | source word)
    backward: WordTable  # p(source word | target word)

    @property
    def source_counts(self) -> np.ndarray:
        return self.forward.counts

    @property
    def target_counts(self) -> np.ndarray:
        return self.backward.counts


def build_lexicon(
    sources: np.ndarray,
    targets: np.ndarray,
    links: np.ndarray,
    source_counts: np.ndarray,
    target_counts: np.ndarray,
) -> Lexicon:
    """From distinct word pairs, how often each was linked, and the count of every word."""
    return Lexicon(
        _word_table(sources, targets, links, source_counts),
        _word_table(targets, sources, links, target_counts),
    )


def _word_table(
    given: np.ndarray, other: np.ndarray, links: np.ndarray, counts: np.ndarray
) -> WordTable:
    totals = np.bincount(given, links, len(counts))
    rows = np.flatnonzero((given != NULL) & (other != NULL))
    rows = rows[order_within(given[rows], links[rows])]
    return WordTable(
        read_only(offsets_of(np.bincount(given[rows], minlength=len(counts)))),
        read_only(other[rows], np.int32),
        read_only(links[rows] / totals[given[rows]], np.float32),
        read_only(links[rows], np.int32),
        read_only(counts, np.int32),
    )
