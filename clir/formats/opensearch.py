"""A query in OpenSearch's query DSL.

Our terms are stems, which another analyser would stem again or not find at all. So each term goes
out as a word that has this stem, in a `multi_match` that the engine analyses as it did its fields.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from clir.query import Clause, Condition, Query

Json = dict[str, Any]


def term_weights(query: Query) -> Counter[str]:
    """One weight for each term; a group's weight is shared out by probability."""
    weights = Counter(query.terms)
    for group in query.groups:
        for term, probability in group.alternatives.items():
            weights[term] += group.weight * probability  # type: ignore[assignment]
    return +weights


def to_opensearch(
    query: Query, words: Mapping[str, str], fields: Sequence[str] = (), limit: int | None = None
) -> Json:
    """The value of `query` in a search request, scoring with the `limit` heaviest terms.

    A term that `words` lacks goes out as it is. No fields means the index's default fields.
    The DSL cannot combine the tf and df of a group's alternatives, so it adds their scores.
    """

    def any_of(terms: Sequence[str], **options: Any) -> Json:
        match = {"query": " ".join(words.get(term, term) for term in terms), "type": "cross_fields"}
        return {"multi_match": match | ({"fields": list(fields)} if fields else {}) | options}

    def meets(condition: Condition, negated: bool = False) -> Json:
        # A word that the engine's stop list drops must neither empty the result nor exclude all.
        if not all(condition):
            return {"match_none": {}}
        each = [any_of(sorted(terms), zero_terms_query="all") for terms in condition]
        if negated and condition:
            each.append(any_of(sorted(frozenset().union(*condition))))
        return {"bool": {"filter": each}} if each else {"match_all": {}}

    def holds(clause: Clause) -> Json:
        excluded = [meets(condition, negated=True) for condition in clause.excluded]
        return {"bool": {"filter": [meets(clause.required)], "must_not": excluded}}

    scored = [
        any_of([term], operator="and", boost=weight)
        for term, weight in term_weights(query).most_common(limit)
    ]
    if not scored:
        return {"match_none": {}}
    # Beside a filter, `should` would otherwise be optional.
    body: Json = {"should": scored, "minimum_should_match": 1}
    if query.clauses:
        clauses = [holds(clause) for clause in query.clauses]
        body["filter"] = [{"bool": {"should": clauses, "minimum_should_match": 1}}]
    return {"bool": body}
