"""Feature groups. Each turns a topic's evidence into named columns, a value per hypothesis."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from clir.rerank.encyclopedia import ARTICLES, Encyclopedia
from clir.rerank.evidence import DEPTH, Evidence
from clir.rerank.pool import document_lengths, term_frequencies
from clir.rerank.regressors import Columns
from clir.rerank.thesaurus import LONGEST_NAME, Thesaurus


class Resources(NamedTuple):
    encyclopedia: Encyclopedia | None = None
    thesaurus: Thesaurus | None = None


def smt(evidence: Evidence, _: Resources) -> Columns:
    hypotheses = evidence.hypotheses
    values = np.array([hypothesis.feature_values for hypothesis in hypotheses]).T
    return {
        **dict(zip(hypotheses[0].feature_names, values, strict=True)),
        "score": evidence.scores,
        "posterior": evidence.posterior,
        "rank": np.arange(len(hypotheses), dtype=float),
    }


def idf(evidence: Evidence, _: Resources) -> Columns:
    counts, statistics = evidence.counts, evidence.statistics
    total = counts @ statistics.idf
    missing = counts @ (statistics.documents == 0)
    return {
        "sum": total,
        "mean": total / evidence.lengths,
        "max": (np.sign(counts) * statistics.idf).max(axis=1, initial=0),
        "terms": counts.sum(axis=1),
        "repeats": (counts - np.sign(counts)).sum(axis=1),
        "missing": missing / evidence.lengths,
        "burstiness": counts @ statistics.burstiness / evidence.lengths,
    }


def feedback(evidence: Evidence, _: Resources) -> Columns:
    """How well the hypothesis' own top documents, and those of all hypotheses, hold its terms."""
    pool, counts = evidence.pool, evidence.counts
    vectors = evidence.retriever.term_vectors(pool.keys)
    frequencies = term_frequencies(vectors, evidence.statistics.numbers)
    occurrences = pool.retrieved @ frequencies * counts
    coverage = (pool.retrieved @ np.sign(frequencies) * counts).sum(axis=1) / DEPTH
    belief = evidence.posterior @ pool.retrieved
    return {
        "tf": occurrences.sum(axis=1) / evidence.lengths,
        "tf_idf": occurrences @ evidence.statistics.idf / evidence.lengths,
        "matched": coverage,
        "coverage": coverage / evidence.lengths,
        "shared_tf": counts @ (belief @ np.sqrt(frequencies)) / evidence.lengths,
        "agreement": pool.retrieved @ belief / DEPTH,
        "length": pool.retrieved @ document_lengths(vectors) / DEPTH,
    }


def pool(evidence: Evidence, _: Resources) -> Columns:
    """How far the other hypotheses share the hypothesis' terms."""
    present = np.sign(evidence.counts)
    share, belief = present.mean(axis=0), evidence.posterior @ present
    weighted = belief * evidence.statistics.idf
    return {
        "sum": present @ share,
        "mean": present @ share / evidence.lengths,
        "precision": present @ belief / evidence.lengths,
        "recall": present @ weighted / max(weighted.sum(), 1e-9),
    }


def encyclopedia(evidence: Evidence, resources: Resources) -> Columns:
    assert resources.encyclopedia
    articles = evidence.once(resources.encyclopedia.articles)
    retrieved, scale = articles.pool.retrieved, ARTICLES * evidence.lengths
    return {
        "titles": (retrieved @ articles.in_title * evidence.counts).sum(axis=1) / scale,
        "abstracts": (retrieved @ articles.in_text * evidence.counts).sum(axis=1) / scale,
        "coverage": (retrieved @ np.sign(articles.in_text) * evidence.counts).sum(axis=1) / scale,
        "score": articles.pool.scores.max(axis=1, initial=0),
    }


def thesaurus(evidence: Evidence, resources: Resources) -> Columns:
    assert resources.thesaurus
    hits = (resources.thesaurus.find([list(query.terms) for query in evidence.queries]) >= 0).sum(1)
    return {
        "concepts": hits.sum(axis=1),
        "phrases": hits[:, 1:].sum(axis=1),
        "coverage": hits @ np.arange(1, LONGEST_NAME + 1) / evidence.lengths,
    }


def rsv(evidence: Evidence, _: Resources) -> Columns:
    """Retrieval status values: the scores of the top documents."""
    scores = evidence.pool.scores
    top, mean = scores.max(axis=1, initial=0), scores.sum(axis=1) / DEPTH
    return {
        "top": top,
        "mean": mean,
        "per_term": mean / evidence.lengths,
        "per_idf": mean / np.maximum(evidence.counts @ evidence.statistics.idf, 1e-9),
        "hits": evidence.pool.retrieved.sum(axis=1),
    }


GROUPS: dict[str, Callable[[Evidence, Resources], Columns]] = {
    group.__name__: group for group in (smt, idf, feedback, pool, encyclopedia, thesaurus, rsv)
}


def hypothesis_features(evidence: Evidence, groups: Iterable[str], resources: Resources) -> Columns:
    """Columns named `group:feature`."""
    return {
        f"{group}:{name}": column
        for group in groups
        for name, column in GROUPS[group](evidence, resources).items()
    }
