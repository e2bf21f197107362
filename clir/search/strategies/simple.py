"""The strategies that use one source of evidence each."""

import numpy as np

from clir.query import Query
from clir.rerank.evidence import Evidence
from clir.rerank.reranker import Prediction

# A hypothesis that is predicted to be better by this much P@10 gets e times the weight.
PRECISION_SCALE = 0.01


def hypothesis_weights(evidence: Evidence, prediction: Prediction | None) -> np.ndarray:
    if prediction is None:
        return evidence.posterior
    odds = np.exp((prediction.precision - prediction.precision.max()) / PRECISION_SCALE)
    return odds / odds.sum()


def merge(evidence: Evidence, prediction: Prediction | None) -> Query:
    """All hypotheses as one query, weighted by predicted P@10 or else by posterior."""
    weights = hypothesis_weights(evidence, prediction) @ evidence.counts
    return Query({t: w for t, w in zip(evidence.terms, weights.tolist(), strict=True) if w > 0})


def structured(evidence: Evidence) -> Query:
    """A group for each source word. A translator with no lexicon gives the merged hypotheses."""
    return Query(groups=tuple(evidence.groups)) if evidence.groups else merge(evidence, None)
