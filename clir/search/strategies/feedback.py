"""The parts of the query after feedback: the first query's parts, and terms of its top hits."""

from dataclasses import dataclass

import numpy as np

from clir.context import QueryContext
from clir.errors import InputError
from clir.learn.regressors import Columns
from clir.query import Query, group_shares
from clir.rank.learned import DEPTH
from clir.retrieval import TermVectors
from clir.search.strategies.query_parts import QueryParts, with_groups
from clir.search.strategies.relevance import beliefs_in, relevance_model
from clir.terms.statistics import TermStatistics, term_statistics
from clir.terms.vectors import term_frequencies

MOST_DOCUMENTS = MOST_TERMS = 1000
_LEAST_COVERAGE = 0.01


@dataclass(frozen=True)
class Feedback:
    documents: int = 20
    terms: int = 30
    # The new terms weigh this much over the root of the query's length, as long ones need less.
    weight: float = 7.0

    def __post_init__(self) -> None:
        counts = 1 <= self.documents <= MOST_DOCUMENTS and 1 <= self.terms <= MOST_TERMS
        if not (counts and 0 <= self.weight <= 1e6):
            problem = f"from 1 to {MOST_TERMS:,} documents and terms, and a weight of at least 0"
            raise InputError(f"feedback takes {problem}")

    def parts(self, context: QueryContext, query: Query, length: float) -> QueryParts:
        """Documents count by how much of the query they cover, and the best sets the weight."""
        retriever, concepts = context.retriever, context.concepts
        # As deep as the learned ranker will ask, which spares it a search.
        keys, scores = (
            a[: self.documents] for a in context.search(query, max(self.documents, DEPTH))
        )
        vectors = retriever.term_vectors(keys)
        coverage = (
            concepts.covered(term_frequencies(vectors, concepts.numbers)) @ concepts.importance
        )
        beliefs = beliefs_in(scores, coverage + _LEAST_COVERAGE)
        added = relevance_model(retriever, vectors, beliefs, self.terms)
        alternatives = [term for group in query.groups for term in group.alternatives]
        terms = list(dict.fromkeys([*query.terms, *alternatives, *added]))
        numbers = retriever.term_numbers(terms)
        shares = group_shares(query.groups, {term: column for column, term in enumerate(terms)})
        group_weights = np.array([group.weight for group in query.groups])
        term_weights = np.array([query.terms.get(term, 0.0) for term in terms])
        relevance = np.array([added.get(term, 0.0) for term in terms])
        scale = length / max(group_weights.sum() + term_weights.sum(), 1e-9)
        own = np.concatenate((group_weights, term_weights)) * scale
        prior = own.copy()
        prior[len(query.groups) :] += (
            self.weight * coverage.max(initial=0) / np.sqrt(length) * relevance
        )

        def features() -> Columns:
            asked = (term_weights + group_weights @ shares) * scale
            columns = _term_features(term_statistics(retriever, numbers), vectors, beliefs)
            columns = with_groups(shares, columns | {"relevance": relevance, "asked": asked})
            whole = {
                "length": length,
                "hits": len(scores),
                "top_score": scores.max(initial=0) * scale / length,
                "top_belief": beliefs.max(initial=0),
            }
            columns |= {name: np.full(len(prior), value) for name, value in whole.items()}
            is_group = np.arange(len(prior)) < len(query.groups)
            return columns | {"prior": prior, "own": own, "group": is_group}

        return QueryParts(query.groups, terms, numbers, shares, prior, features, length)


def _term_features(
    statistics: TermStatistics, vectors: TermVectors, beliefs: np.ndarray
) -> Columns:
    frequencies = term_frequencies(vectors, statistics.numbers)
    present = np.sign(frequencies)
    holders = present.sum(axis=0)
    return {
        "idf": statistics.idf,
        "burstiness": statistics.burstiness,
        "belief": beliefs @ present,
        "holders": holders,
        "top_holders": present[:3].sum(axis=0),
        "tf": frequencies.sum(axis=0) / np.maximum(holders, 1),
        "concentration": holders / np.maximum(statistics.documents, 1),
    }
