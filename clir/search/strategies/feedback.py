"""Candidates for the query after feedback: the first query's parts, and terms of its top hits."""

import numpy as np

from clir.query import Query
from clir.rerank.pool import term_frequencies
from clir.rerank.terms import term_statistics
from clir.retrieval import Retriever
from clir.search.strategies.candidates import Candidates, group_shares, with_groups
from clir.search.strategies.relevance import relevance_model

DOCUMENTS = 20
TERMS = 30
# The new terms weigh this much over the root of the query's length: a long query needs less help.
MASS = 7.0


def feedback_pass(retriever: Retriever, query: Query, length: float) -> Candidates:
    model = relevance_model(retriever, query, DOCUMENTS, TERMS)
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
    prior[len(query.groups) :] += MASS / np.sqrt(length) * relevance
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
    features = with_groups(shares, columns) | {n: np.full(len(prior), v) for n, v in whole.items()}
    features |= {"prior": prior, "own": own, "group": np.arange(len(prior)) < len(query.groups)}
    return Candidates(query.groups, terms, statistics.numbers, shares, prior, features, length)
