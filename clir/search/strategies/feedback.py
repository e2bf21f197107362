"""Candidates for the query after feedback: the first query's parts, and terms of its top hits."""

from dataclasses import dataclass

import numpy as np

from clir.errors import InputError
from clir.query import Query
from clir.retrieval import Retriever
from clir.search.strategies.candidates import Candidates, group_shares, with_groups
from clir.search.strategies.relevance import relevance_model
from clir.terms.statistics import term_statistics
from clir.terms.vectors import term_frequencies

MOST_DOCUMENTS = MOST_TERMS = 1000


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

    def candidates(self, retriever: Retriever, query: Query, length: float) -> Candidates:
        model = relevance_model(retriever, query, self.documents, self.terms)
        alternatives = [term for group in query.groups for term in group.alternatives]
        terms = list(dict.fromkeys([*query.terms, *alternatives, *model.terms]))
        statistics = term_statistics(retriever, retriever.term_numbers(terms))
        shares = group_shares(query.groups, terms)
        frequencies = term_frequencies(model.vectors, statistics.numbers)
        present = np.sign(frequencies)
        group_weights = np.array([group.weight for group in query.groups])
        term_weights = np.array([query.terms.get(term, 0.0) for term in terms])
        relevance = np.array([model.terms.get(term, 0.0) for term in terms])
        scale = length / max(group_weights.sum() + term_weights.sum(), 1e-9)
        own = np.concatenate((group_weights, term_weights)) * scale
        prior = own.copy()
        prior[len(query.groups) :] += self.weight / np.sqrt(length) * relevance
        holders = present.sum(axis=0)
        columns = {
            "idf": statistics.idf,
            "burstiness": statistics.burstiness,
            "relevance": relevance,
            "asked": (term_weights + group_weights @ shares) * scale,
            "belief": model.beliefs @ present,
            "holders": holders,
            "top_holders": present[:3].sum(axis=0),
            "tf": frequencies.sum(axis=0) / np.maximum(holders, 1),
            "concentration": holders / np.maximum(statistics.documents, 1),
        }
        top = float(model.scores[0]) * scale if len(model.scores) else 0.0
        whole = {
            "length": length,
            "hits": len(model.scores),
            "top_score": top / length,
            "top_belief": model.beliefs.max(initial=0),
        }
        features = with_groups(shares, columns) | {
            n: np.full(len(prior), v) for n, v in whole.items()
        }
        features |= {"prior": prior, "own": own, "group": np.arange(len(prior)) < len(query.groups)}
        return Candidates(query.groups, terms, statistics.numbers, shares, prior, features, length)
