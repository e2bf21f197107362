"""The things that a query asks for, and how far a document covers each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.bm25 import idf
from clir.query import Group
from clir.retrieval import Retriever
from clir.terms.statistics import BURSTINESS_POWER, term_statistics

# An alternative stands for its word in full if it is this likely, relative to the likeliest.
FULL_SHARE = 0.3
_TINY = 1e-9


class Concepts(NamedTuple):
    """A concept is a word of the query. It has a group for each term that its translation needs."""

    words: list[str]
    terms: list[str]
    numbers: np.ndarray  # of the terms
    matches: np.ndarray  # terms by groups: how far the term stands for the group, from 0 to 1
    parts: np.ndarray  # groups by concepts: the group's share of the concept
    sizes: np.ndarray  # of the concepts, in terms: near 0 for a function word
    importance: np.ndarray  # of the concepts, by size, idf and burstiness; it sums to 1

    @classmethod
    def of(
        cls, concepts: Sequence[tuple[str, Sequence[Group]]], retriever: Retriever
    ) -> "Concepts":
        groups = [(column, group) for column, (_, own) in enumerate(concepts) for group in own]
        terms = list(dict.fromkeys(term for _, group in groups for term in group.alternatives))
        rows = {term: row for row, term in enumerate(terms)}
        matches, weights = (
            np.zeros((len(rows), len(groups))),
            np.zeros((len(groups), len(concepts))),
        )
        for place, (column, (weight, shares)) in enumerate(groups):
            weights[place, column], full = weight, FULL_SHARE * max(shares.values())
            for term, share in shares.items():
                matches[rows[term], place] = min(1.0, share / full)
        numbers, documents, _, burstiness = term_statistics(
            retriever, retriever.term_numbers(terms)
        )
        holders, count = documents @ matches, retriever.document_count
        emphasis = (burstiness * documents @ matches / holders) ** BURSTINESS_POWER
        importance = idf(np.minimum(holders, count), count, np.log) * emphasis @ weights
        sizes = weights.sum(axis=0)
        measures = weights / sizes, sizes, importance / max(importance.sum(), _TINY)
        return cls([word for word, _ in concepts], terms, numbers, matches, *measures)

    def covered(self, frequencies: np.ndarray) -> np.ndarray:
        """From documents by `terms`, documents by concepts, from 0 to 1."""
        return np.minimum(np.sign(frequencies) @ self.matches, 1) @ self.parts
