"""Why one query got its results."""

from collections.abc import Mapping
from typing import Any

from clir.formats.tables import one_line, to_text
from clir.rerank.topic import DEPTH
from clir.rerank.training import precisions
from clir.search.searcher import Searcher

HYPOTHESES_ACROSS = 7


def explanation(
    searcher: Searcher, text: str, grades: Mapping[str, int] | None = None
) -> dict[str, Any]:
    """Plain data. Without `grades`, the true P@10 is None."""
    rewrite = searcher.rewrite(text)
    rankings = [*rewrite.context.rankings, *searcher.retriever.search([rewrite.query], DEPTH)]
    true: list[float | None] = [None] * len(rankings)
    if grades is not None:
        true = precisions(searcher.retriever, rankings, grades).tolist()
    return {
        "text": text,
        "translation": rewrite.translation,
        "untranslated": list(rewrite.untranslated),
        "terms": dict(rewrite.query.terms),
        "groups": [group._asdict() for group in rewrite.query.groups],
        "precision": true.pop(),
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


def render(facts: Mapping[str, Any]) -> str:
    """The hypotheses, then their features, then the query that was searched for."""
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
    summary = [
        f"Searched for: {one_line(facts['translation'])}",
        f"Untranslated: {one_line(', '.join(facts['untranslated'])) or 'none'}",
    ]
    if facts["precision"] is not None:
        summary.append(f"P@10 of the query: {facts['precision']:.1f}")
    return "\n\n".join([*(part.rstrip() for part in parts), "\n".join(summary)])


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _weighted(shares: Mapping[str, float]) -> str:
    return " | ".join(f"{term} {share:.2f}" for term, share in shares.items())
