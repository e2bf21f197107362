"""How likely a source key and a target key are to be translations, as sparse matrices of 0 to 1."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from clir.corpus.keys import Keys, Side

Matrix: TypeAlias = sparse.csr_array

WEAKEST = 0.03
FEWEST_MEETINGS = 2
LEARNING_CELLS = 40_000_000  # pairs of tokens; bounds the memory of learning
LONGEST_SENTENCE = 150  # tokens of a sentence to learn from


class WordLinks(NamedTuple):
    """A lexicon: `source_words[sources[k]]` was aligned `counts[k]` times with its target."""

    source_words: Sequence[str]
    target_words: Sequence[str]
    sources: np.ndarray
    targets: np.ndarray
    counts: np.ndarray


def alike(source_counts: np.ndarray, target_counts: np.ndarray) -> Matrix:
    """Each key with itself, by the ratio of its two counts. That discounts false friends (`on`)."""
    fewer, more = np.sort([source_counts, target_counts], axis=0)
    return _strong(sparse.diags_array(fewer / np.maximum(more, 1)))


def given(links: WordLinks, keys: Keys, counts: Sequence[np.ndarray]) -> Matrix:
    """From a lexicon, in whichever direction fits the two texts."""
    size = len(keys.numbers)
    # Words outside the texts share one more key, so that their links still count in the totals.
    rows = keys.known(links.source_words)[links.sources] % (size + 1)
    columns = keys.known(links.target_words)[links.targets] % (size + 1)
    linked = Matrix((links.counts.astype(float), (rows, columns)), (size + 1, size + 1)).tocoo()
    linked.data /= np.sqrt((linked.sum(1)[linked.row] + 1) * (linked.sum(0)[linked.col] + 1))
    matrix = _strong(linked.tocsr()[:size, :size])
    source, target = np.sqrt(counts)
    return matrix if source @ matrix @ target >= target @ matrix @ source else matrix.T.tocsr()


def learned(source: Side, target: Side, lines: np.ndarray, size: int) -> Matrix:
    """From the sentence pairs `lines[k]`, by Dice's coefficient of co-occurring keys.

    One co-occurrence is subtracted, so that a misaligned pair does not raise its own score.
    """
    lengths = np.stack([np.diff(source.offsets)[lines[:, 0]], np.diff(target.offsets)[lines[:, 1]]])
    usable = lengths.max(axis=0) <= LONGEST_SENTENCE
    lines = lines[usable][:: 1 + lengths.prod(axis=0)[usable].sum() // LEARNING_CELLS]
    left = presence(source.token_lines, source.keys, source.size, size)[lines[:, 0]]
    right = presence(target.token_lines, target.keys, target.size, size)[lines[:, 1]]
    met = (left.T @ right).tocoo()
    often = met.data >= FEWEST_MEETINGS
    rows, columns, meetings = met.row[often], met.col[often], met.data[often]
    in_source, in_target = left.sum(0)[rows], right.sum(0)[columns]
    chance = in_source * in_target / max(len(lines), 1)
    dice = 2 * (meetings - 1 - chance) / (in_source + in_target)
    # Discount all but a key's best partner: the others mostly just occur near its translation.
    best = np.full((2, size), WEAKEST)
    np.maximum.at(best[0], rows, dice)
    np.maximum.at(best[1], columns, dice)
    merit = dice * (dice / best[0, rows]) * (dice / best[1, columns])
    return _strong(Matrix((merit, (rows, columns)), (size, size)))


def presence(groups: np.ndarray, keys: np.ndarray, count: int, size: int) -> Matrix:
    """A binary matrix of groups of tokens (sentences or pages) by the keys that they contain."""
    return Matrix((np.ones(len(keys), np.float32), (groups, keys)), (count, size)).sign()


def _strong(values: sparse.sparray) -> Matrix:
    matrix = Matrix(values)
    matrix.data[matrix.data < WEAKEST] = 0
    matrix.eliminate_zeros()
    return matrix
