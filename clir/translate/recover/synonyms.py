"""Target words that translate the same source words: synonyms, variant spellings, derivations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler
from scipy import sparse

from clir.translate.arrays import best_within
from clir.translate.recover.senses import Senses
from clir.translate.recover.weights import Weights
from clir.translate.vocabulary import UNKNOWN

_LEAST_SENSE = 0.03
_LEAST_PROBABILITY = 0.005
_MOST_SYNONYMS = 4
_UNLIKE = 0.7


class Synonyms(NamedTuple):
    """One row for each pair of target words, sorted by the first."""

    source: np.ndarray
    target: np.ndarray  # one column
    forward: np.ndarray  # ln p(second | first)
    backward: np.ndarray  # ln p(first | second)
    likeness: np.ndarray  # of their spelling, from 0 to 1

    def weigh(self, weights: Weights) -> np.ndarray:
        return np.exp(
            weights.synonym_forward * self.forward
            + weights.synonym_backward * self.backward
            + weights.synonym_likeness * self.likeness
        ).astype(np.float32)


def collect_synonyms(
    senses: Senses,
    source_counts: np.ndarray,
    words: Sequence[str],
    terms: np.ndarray,
    no_term: np.ndarray,
    weights: Weights,
) -> Synonyms:
    """p(e' | e) = Σ p(f | e) p(e' | f) over source words f, for words of different `terms`."""
    single = (senses.target[:, 1] == UNKNOWN) & ~no_term[senses.target[:, 0]] & ~senses.identical
    senses = senses.take(single & (senses.phrase >= _LEAST_SENSE))
    # Frequent source words are more reliable pivots, but their counts are damped heavily.
    counts = np.maximum(source_counts[senses.source], 1)
    pivots = sparse.csr_array(
        (senses.phrase * counts**0.25, (senses.source, senses.target[:, 0])),
        shape=(len(source_counts), len(words)),
    )
    joint = (pivots.T @ pivots).tocoo()
    totals = np.bincount(joint.row, joint.data, len(words)) + 1.0
    kept = (terms[joint.row] != terms[joint.col]) & (
        joint.data >= _LEAST_PROBABILITY * totals[joint.row]
    )
    first, second, shared = joint.row[kept], joint.col[kept], joint.data[kept]
    spellings = [[words[number] for number in column.tolist()] for column in (first, second)]
    similarity = process.cpdist(*spellings, scorer=JaroWinkler.normalized_similarity)
    likeness = np.maximum(similarity.ravel() - _UNLIKE, 0) / (1 - _UNLIKE)
    forward, backward = np.log(shared / totals[first]), np.log(shared / totals[second])
    synonyms = Synonyms(first, second[:, None], forward, backward, likeness)
    rows = best_within(first, synonyms.weigh(weights), _MOST_SYNONYMS)
    return Synonyms(*(column[rows] for column in synonyms))
