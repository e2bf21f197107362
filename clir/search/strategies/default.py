"""The default strategy: weigh every term that the translation suggests, then add feedback."""

from clir.query import Clause, Query
from clir.rerank.evidence import Evidence
from clir.rerank.features import Resources
from clir.rerank.regressors import Regressor
from clir.rerank.reranker import Reranker
from clir.search.strategies.candidates import Candidates
from clir.search.strategies.feedback import TERMS, feedback_pass
from clir.search.strategies.first_pass import first_pass

# What `without` can name.
PARTS = frozenset({"structured", "merge", "synonyms", "encyclopedia", "term-models", "feedback"})
# A query keeps this many terms, and two for each term of the text.
SPARE_TERMS = 10


def default(
    evidence: Evidence,
    reranker: Reranker | None,
    clauses: tuple[Clause, ...],
    without: frozenset[str],
) -> Query:
    models = reranker.models if reranker and "term-models" not in without else {}
    candidates = first_pass(evidence, reranker.resources if reranker else Resources(), without)
    query = first_query(evidence, candidates, models.get("first_pass"), clauses)
    if "feedback" in without:
        return query
    candidates = feedback_pass(evidence.retriever, query, candidates.length)
    weights = candidates.weights(models.get("feedback"))
    return candidates.query(weights, len(query.terms) + TERMS, clauses)


def first_query(
    evidence: Evidence,
    candidates: Candidates,
    model: Regressor | None,
    clauses: tuple[Clause, ...],
) -> Query:
    size = SPARE_TERMS + 2 * int(evidence.lengths[0])
    return candidates.query(candidates.weights(model), size, clauses)
