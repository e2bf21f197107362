"""Learn which changes of ending keep a word's meaning: inflection, and close derivation."""

import math

import numpy as np
from scipy import sparse

from clir.translate.arrays import pack
from clir.translate.recover.linking_letters import Meanings
from clir.translate.recover.rules import END, Costs

_MOST_WORDS = 120_000
_BLOCK = 2_000
_SHORTEST_STEM = 4
_LONGEST_ENDING = 7
_LEAST_PRECISION = 0.08
_SMOOTHING = 4.0


def learn_ending_rules(meanings: Meanings) -> Costs:
    """P(same meaning | two words differ only by these endings). The words are sorted.

    With M the matrix of stems by endings, MᵀM counts the stems that take both endings. Rows of
    (stem, meaning) in place of stems count those that also mean the same.
    """
    words = list(meanings)
    numbers: dict[tuple[str, ...], int] = {}
    meaning = np.array([numbers.setdefault(stems, len(numbers)) for stems in meanings.values()])
    # Forms of one stem are adjacent in sorted order, so sample whole blocks of words.
    step = 1 + len(words) // _MOST_WORDS
    sample = np.flatnonzero(np.arange(len(words)) // _BLOCK % step == 0).tolist()
    stem_numbers: dict[str, int] = {}
    ending_numbers: dict[str, int] = {}
    cuts = [
        (
            stem_numbers.setdefault(word[:cut], len(stem_numbers)),
            ending_numbers.setdefault(word[cut:], len(ending_numbers)),
            place,
        )
        for place in sample
        for word in [words[place]]
        for cut in range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word) + 1)
    ]
    if not cuts:
        return {}
    stems, endings, places = np.array(cuts).T
    same = _pair_counts(pack(stems, meaning[places]), endings).tocoo()
    names = list(ending_numbers)
    initials = np.array([name[:1] for name in names])
    # Skip endings with the same first letter: that change is also counted with a longer stem.
    kept = (same.data > 1) & (initials[same.row] != initials[same.col])
    old, new, agreeing = same.row[kept], same.col[kept], same.data[kept]
    if not len(old):
        return {}
    useful = np.isin(endings, old)
    precisions = agreeing / (_pair_counts(stems[useful], endings[useful])[old, new] + _SMOOTHING)
    return {
        (names[a] + END, names[b] + END): -math.log(precision)
        for a, b, precision in zip(old.tolist(), new.tolist(), precisions.tolist(), strict=True)
        if precision >= _LEAST_PRECISION
    }


def _pair_counts(groups: np.ndarray, endings: np.ndarray) -> sparse.csr_array:
    _, rows = np.unique(groups, return_inverse=True)
    table = sparse.csr_array((np.ones(len(rows), np.int32), (rows, endings)))
    counts = (table.T @ table).tocsr()
    counts.sort_indices()
    return counts
