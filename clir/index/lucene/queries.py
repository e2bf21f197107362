"""Lucene's query objects, built term by term: no query text is ever parsed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from clir.index.lucene.java import lucene
from clir.query import Clause, Condition, Group

# Anserini's field names.
ID, CONTENTS = "id", "contents"


class BoostedQuery(NamedTuple):
    """A query in the index's own terms, whose weights are Lucene's boosts."""

    terms: Mapping[str, float]
    groups: list[Group]
    clauses: list[Clause]


def lucene_query(query: BoostedQuery) -> Any:
    boosted = lucene("search.BoostQuery")
    scored = [boosted(_term(term), weight) for term, weight in query.terms.items()]
    scored += [boosted(_synonyms(shares), weight) for weight, shares in query.groups]
    if not query.clauses:
        return _boolean(SHOULD=scored)
    holds = [
        _boolean(FILTER=[_meets(required)], MUST_NOT=map(_meets, excluded))
        for required, excluded in query.clauses
    ]
    return _boolean(MUST=[_boolean(SHOULD=scored)], FILTER=[_boolean(SHOULD=holds)])


def all_of(id: str, terms: Iterable[str]) -> Any:
    return _boolean(FILTER=[_term(id, ID), *map(_term, terms)])


def _meets(condition: Condition) -> Any:
    if not condition:
        return lucene("search.MatchAllDocsQuery")()
    return _boolean(FILTER=[_boolean(SHOULD=map(_term, terms)) for terms in condition])


def _synonyms(shares: Mapping[str, float]) -> Any:
    """Scores as one term, with tf = Σ share × tf and the largest of the dfs."""
    builder = lucene("search.SynonymQuery$Builder")(CONTENTS)
    for term, share in shares.items():
        builder.addTerm(lucene("index.Term")(CONTENTS, term), share)
    return builder.build()


def _term(term: str, field: str = CONTENTS) -> Any:
    return lucene("search.TermQuery")(lucene("index.Term")(field, term))


def _boolean(**parts: Iterable[Any]) -> Any:
    builder = lucene("search.BooleanQuery$Builder")()
    for name, queries in parts.items():
        occurrence = getattr(lucene("search.BooleanClause$Occur"), name)
        for query in queries:
            builder.add(query, occurrence)
    return builder.build()
