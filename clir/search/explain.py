"""Why one query got its results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from clir.context import QueryContext
from clir.errors import InputError
from clir.formats.tables import one_line, to_text
from clir.rank.ranker import Hits
from clir.rerank.topic import DEPTH
from clir.rerank.training import precisions
from clir.retrieval import Ranking
from clir.search.searcher import Searcher

HYPOTHESES_ACROSS = 7
SEARCHED = 1000  # the ranks that are shown
TITLE_CHARACTERS = 70
# A concept of less than this many terms is a function word. A document lacks one below `COVERED`.
LEAST_SIZE, COVERED = 0.3, 0.5


def explanation(
    searcher: Searcher,
    text: str,
    grades: Mapping[str, int] | None = None,
    documents: Sequence[str] = (),
) -> dict[str, Any]:
    """Plain data, on the top hits and any other `documents`. Without `grades`, no true P@10."""
    rewrite = searcher.rewrite(text)
    stages = searcher.stages(rewrite.context, rewrite.query, SEARCHED)
    rankings = [*rewrite.context.rankings, Ranking(stages[-1].keys, stages[-1].scores)]
    true: list[float | None] = [None] * len(rankings)
    if grades is not None:
        true = precisions(searcher.retriever, rankings, grades).tolist()
    ids = dict.fromkeys([*stages[-1][:DEPTH].ids, *documents])
    return {
        "text": text,
        "translation": rewrite.translation,
        "untranslated": list(rewrite.untranslated),
        "terms": dict(rewrite.query.terms),
        "groups": [group._asdict() for group in rewrite.query.groups],
        "precision": true.pop(),
        "documents": list(_documents(searcher, rewrite.context, stages, ids, grades)),
        "hypotheses": [
            {
                "text": candidate.hypothesis.text,
                "score": candidate.hypothesis.score,
                "predicted": candidate.predicted,
                "precision": precision,
                "features": candidate.features,
            }
            for candidate, precision in zip(rewrite.candidates, true, strict=True)
        ],
    }


def _documents(
    searcher: Searcher,
    context: QueryContext,
    stages: list[Hits],
    ids: Iterable[str],
    grades: Mapping[str, int] | None,
) -> Iterator[dict[str, Any]]:
    """Each one's rank at every stage, the concepts that it covers, and the rankers' reasons."""
    retriever, concepts, query = searcher.retriever, context.concepts, stages[0].query
    ranks = {"query": _ranks(stages[0].ids)}
    if first := query.before_feedback:
        before = retriever.document_ids(context.search(first, SEARCHED).keys)
        ranks = {"query": _ranks(before), "with feedback": ranks["query"]}
    final, scores = _ranks(stages[-1].ids), dict(iter(stages[-1]))
    reasons = [
        ranker.explain(context, hits[: ranker.depth])
        for ranker, hits in zip(searcher.all_rankers, stages, strict=False)
        if len(hits) or ranker.finds_more
    ]
    for id in ids:
        if (document := retriever.document(id)) is None:
            raise InputError(f"the index has no document {id!r}")
        held = {term for field in document[1:] for term in retriever.analyzer.terms(field)}
        if not held and id in final and retriever.knows_documents:  # it stores no text
            key = stages[-1].keys[[final[id] - 1]]
            held = {*retriever.term_texts(retriever.term_vectors(key).terms)}
        covered = concepts.covered(np.array([term in held for term in concepts.terms], float))
        shares = zip(concepts.words, covered.tolist(), concepts.sizes >= LEAST_SIZE, strict=True)
        yield {
            "id": id,
            "title": document.title or document.text[:TITLE_CHARACTERS],
            "rank": final.get(id),
            "score": scores.get(id),
            "grade": grades.get(id, 0) if grades is not None else None,
            "ranks": {name: each.get(id) for name, each in ranks.items()},
            "concepts": {word: share for word, share, counts in shares if counts and held},
            "reasons": {name: x for each in reasons for name, x in each.get(id, {}).items()},
        }


def _ranks(ids: Sequence[str]) -> dict[str, int]:
    return {id: rank for rank, id in enumerate(ids[:SEARCHED], 1)}


def _document_tables(documents: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    stages = list(documents[0]["ranks"])
    rows = [
        [
            *(d[key] for key in ("rank", "id", "grade")),
            *d["ranks"].values(),
            " ".join(word for word, share in d["concepts"].items() if share < COVERED),
            d["title"][:TITLE_CHARACTERS],
        ]
        for d in documents
    ]
    yield to_text(["rank", "document", "grade", *stages, "lacks", "title"], rows)
    if groups := list(dict.fromkeys(name for d in documents for name in d["reasons"])):
        rows = [
            [d["rank"], d["id"], *(_signed(d["reasons"].get(name)) for name in groups)]
            for d in documents
            if d["reasons"]
        ]
        yield to_text(["rank", "document", *groups], rows)
        if others := [d["id"] for d in documents if not d["reasons"]]:
            yield f"Not among the ranker's candidates: {one_line(', '.join(others))}"


def render(facts: Mapping[str, Any]) -> str:
    """The hypotheses, then their features, the query that was searched for, and the documents."""
    hypotheses = facts["hypotheses"]
    rows = [
        [
            f"#{rank}",
            h["text"],
            _number(h["score"]),
            _number(h["predicted"]),
            _number(h["precision"]),
        ]
        for rank, h in enumerate(hypotheses, 1)
    ]
    parts = [to_text(["", "hypothesis", "score", "predicted P@10", "true P@10"], rows)]
    for start in range(0, len(hypotheses) if hypotheses[0]["features"] else 0, HYPOTHESES_ACROSS):
        shown = [h["features"] for h in hypotheses[start : start + HYPOTHESES_ACROSS]]
        header = ["feature", *(f"#{start + place + 1}" for place in range(len(shown)))]
        parts.append(to_text(header, [[n, *(_number(f[n]) for f in shown)] for n in shown[0]]))
    query = [[_number(g["weight"]), _weighted(g["alternatives"])] for g in facts["groups"]]
    query += [[_number(weight), term] for term, weight in facts["terms"].items()]
    parts.append(to_text(["weight", "term, or group of alternatives"], query))
    parts += _document_tables(facts["documents"]) if facts["documents"] else ()
    summary = [
        f"Searched for: {one_line(facts['translation'])}",
        f"Untranslated: {one_line(', '.join(facts['untranslated'])) or 'none'}",
    ]
    if facts["precision"] is not None:
        summary.append(f"P@10 of the query: {facts['precision']:.1f}")
    return "\n\n".join([*(part.rstrip() for part in parts), "\n".join(summary)])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _signed(value: float | None) -> str:
    return "" if value is None else f"{value:+.2f}"


def _weighted(shares: Mapping[str, float]) -> str:
    return " | ".join(f"{term} {share:.2f}" for term, share in shares.items())
