"""The default strategy: groups and merged hypotheses together, then feedback."""

import numpy as np

from clir.query import Clause, Group, Query
from clir.rerank.evidence import Evidence
from clir.rerank.pool import document_lengths
from clir.rerank.reranker import Reranker
from clir.strategies.simple import merge


def default(
    evidence: Evidence,
    reranker: Reranker | None,
    clauses: tuple[Clause, ...],
    without: frozenset[str],
) -> Query:
    terms = dict(merge(evidence, None).terms)
    groups = tuple(Group(g.weight, g.alternatives) for g in evidence.groups)
    query = Query(terms, groups, clauses)
    if "feedback" in without:
        return query
    retriever = evidence.retriever
    ranking = retriever.search([query], 10)[0]
    if not len(ranking.keys):
        return query
    vectors = retriever.term_vectors(ranking.keys)
    shares = np.repeat(ranking.scores / document_lengths(vectors), np.diff(vectors.offsets))
    numbers, places = np.unique(vectors.terms, return_inverse=True)
    model = np.bincount(places, shares * vectors.counts)
    best = np.argsort(-model)[:10]
    mass = sum(terms.values()) + sum(group.weight for group in groups)
    terms = dict(terms)
    for term, p in zip(retriever.term_texts(numbers[best]), model[best], strict=True):
        terms[term] = terms.get(term, 0) + float(mass * p / model[best].sum())
    return Query(terms, groups, clauses)
