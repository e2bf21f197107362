"""Word translation probabilities in both directions, from counts of alignment links."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.translate.arrays import order_within, pack, read_only, unpack
from clir.translate.vocabulary import UNKNOWN

if TYPE_CHECKING:
    from clir.translate.align.symmetrize import Alignment
    from clir.translate.corpus import Corpus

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

    def grown(self, size: int) -> "WordTable":
        """For a vocabulary of at least this size."""
        more = (0, max(0, size - len(self.counts)))
        offsets, counts = np.pad(self.offsets, more, "edge"), np.pad(self.counts, more)
        return self._replace(offsets=read_only(offsets), counts=read_only(counts))


class Lexicon(NamedTuple):
    forward: WordTable  # p(target word | source word)
    backward: WordTable  # p(source word | target word)

    @property
    def source_counts(self) -> np.ndarray:
        return self.forward.counts

    @property
    def target_counts(self) -> np.ndarray:
        return self.backward.counts


class LinkCounts(NamedTuple):
    """Pairs of words and how often each is linked. Each tuple is (source, target)."""

    words: tuple[np.ndarray, np.ndarray]
    counts: np.ndarray
    tokens: list[np.ndarray]  # the ends of each link
    unaligned: list[np.ndarray]  # the tokens with no link
    pairs: list[np.ndarray]  # the pair of each link, unaligned source token and unaligned target

    def token_weights(self, side: int, size: int) -> np.ndarray:
        """For each token, ln of the mean of p(its word | a word that it is linked to, or null)."""
        given = self.words[1 - side]
        probabilities = self.counts / np.bincount(given, self.counts)[given]
        tokens = np.concatenate([self.tokens[side], self.unaligned[side]])
        pairs = np.concatenate([self.pairs[0], self.pairs[1 + side]])
        sums, links = (
            np.bincount(tokens, probabilities[pairs], size),
            np.bincount(tokens, None, size),
        )
        return np.log(np.divide(sums, links, out=np.ones(size), where=links > 0))


def count_links(corpus: "Corpus", alignment: "Alignment") -> LinkCounts:
    sizes = np.diff(alignment.offsets)
    tokens, unaligned = [], []
    for side, text in enumerate(corpus):
        tokens.append(
            np.repeat(text.offsets[:-1].astype(np.int32), sizes) + alignment.links[:, side]
        )
        free = np.repeat(sizes > 0, text.lengths)
        free[tokens[side]] = False
        unaligned.append(np.flatnonzero(free))
    source, target = corpus.source.words, corpus.target.words
    keys = [
        pack(source[tokens[0]], target[tokens[1]]),
        pack(source[unaligned[0]], np.array(NULL)),
        pack(np.array(NULL), target[unaligned[1]]),
    ]
    words, pairs, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    cuts = np.cumsum([len(keys[0]), len(keys[1])])
    return LinkCounts(unpack(words), counts, tokens, unaligned, np.split(pairs, cuts))


def estimate_lexicon(
    corpus: "Corpus", alignment: "Alignment", source_size: int, target_size: int
) -> Lexicon:
    """The sizes are those of the finished vocabularies."""
    (sources, targets), links, *_ = count_links(corpus, alignment)
    return build_lexicon(
        sources,
        targets,
        links,
        np.bincount(corpus.source.words, minlength=source_size),
        np.bincount(corpus.target.words, minlength=target_size),
    )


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


def empty_lexicon() -> Lexicon:
    return build_lexicon(*[np.zeros(0, np.int32)] * 5)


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
