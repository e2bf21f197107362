"""Several runs combined into one."""

import math
from collections.abc import Mapping, Sequence

from clir.errors import InputError
from clir.formats.runs import Run, Scores, ranked

METHODS = ("rrf", "combsum", "combmnz")
RRF_K = 60


def fuse(
    runs: Sequence[Mapping[str, Scores]],
    method: str = "rrf",
    weights: Sequence[float] | None = None,
    k: int = 1000,
    rrf_k: int = RRF_K,
) -> Run:
    """The best `k` documents of each topic that any run has.

    `rrf` sums weight / (rrf_k + rank). `combsum` sums weight × score, with each run's scores for a
    topic scaled to [0, 1]. `combmnz` multiplies that by the number of runs that have the document.
    """
    weights = weights or [1.0] * len(runs)
    if method not in METHODS:
        raise InputError(f"the fusion method must be one of {', '.join(METHODS)}, not {method!r}")
    if len(weights) != len(runs) or not all(0 < weight < math.inf for weight in weights):
        raise InputError(f"give one positive weight for each of the {len(runs)} runs")
    fused = Run()
    for topic in dict.fromkeys(topic for run in runs for topic in run):
        shares: dict[str, list[float]] = {}
        for run, weight in zip(runs, weights, strict=True):
            scores = run.get(topic, {})
            values = _reciprocal_ranks(scores, rrf_k) if method == "rrf" else _scaled(scores)
            for document, value in values.items():
                shares.setdefault(document, []).append(weight * value)
        # An exact sum, so that ties do not depend on the order of the runs.
        totals = {
            document: math.fsum(parts) * (len(parts) if method == "combmnz" else 1)
            for document, parts in shares.items()
        }
        fused[topic] = dict(ranked(totals)[:k])
    return fused


def _reciprocal_ranks(scores: Scores, rrf_k: int) -> Scores:
    return {document: 1 / rank for rank, (document, _) in enumerate(ranked(scores), rrf_k + 1)}


def _scaled(scores: Scores) -> Scores:
    low, high = min(scores.values(), default=0), max(scores.values(), default=0)
    if not math.isfinite(high - low):
        raise InputError("an infinite score cannot be scaled; use --method rrf")
    return {d: (score - low) / (high - low) if high > low else 1.0 for d, score in scores.items()}
