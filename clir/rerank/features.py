"""Feature groups. Each turns a topic's hypotheses into named columns, a value per hypothesis."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from clir.errors import InputError
from clir.learn.regressors import Columns
from clir.plugins import FEATURE_GROUP, Named, Plugin, Plugins
from clir.rerank.encyclopedia import ARTICLES, Encyclopedia
from clir.rerank.thesaurus import LONGEST_NAME, Thesaurus
from clir.rerank.topic import DEPTH, TranslatedTopic
from clir.terms.vectors import document_lengths, term_frequencies


class Resources(NamedTuple):
    encyclopedia: Encyclopedia | None = None
    thesaurus: Thesaurus | None = None


def smt(topic: TranslatedTopic, _: Resources) -> Columns:
    hypotheses = topic.hypotheses
    values = np.array([hypothesis.feature_values for hypothesis in hypotheses]).T
    return {
        **dict(zip(hypotheses[0].feature_names, values, strict=True)),
        "score": topic.scores,
        "posterior": topic.posterior,
        "rank": np.arange(len(hypotheses), dtype=float),
    }


def idf(topic: TranslatedTopic, _: Resources) -> Columns:
    counts, statistics = topic.counts, topic.statistics
    total = counts @ statistics.idf
    missing = counts @ (statistics.documents == 0)
    return {
        "sum": total,
        "mean": total / topic.lengths,
        "max": (np.sign(counts) * statistics.idf).max(axis=1, initial=0),
        "terms": counts.sum(axis=1),
        "repeats": (counts - np.sign(counts)).sum(axis=1),
        "missing": missing / topic.lengths,
        "burstiness": counts @ statistics.burstiness / topic.lengths,
    }


def feedback(topic: TranslatedTopic, _: Resources) -> Columns:
    """How well the hypothesis' own top documents, and those of all hypotheses, hold its terms."""
    top, counts = topic.top, topic.counts
    vectors = topic.retriever.term_vectors(top.keys)
    frequencies = term_frequencies(vectors, topic.statistics.numbers)
    occurrences = top.retrieved @ frequencies * counts
    coverage = (top.retrieved @ np.sign(frequencies) * counts).sum(axis=1) / DEPTH
    belief = topic.posterior @ top.retrieved
    return {
        "tf": occurrences.sum(axis=1) / topic.lengths,
        "tf_idf": occurrences @ topic.statistics.idf / topic.lengths,
        "matched": coverage,
        "coverage": coverage / topic.lengths,
        "shared_tf": counts @ (belief @ np.sqrt(frequencies)) / topic.lengths,
        "agreement": top.retrieved @ belief / DEPTH,
        "length": top.retrieved @ document_lengths(vectors) / DEPTH,
    }


def pool(topic: TranslatedTopic, _: Resources) -> Columns:
    """How far the other hypotheses share the hypothesis' terms."""
    present = np.sign(topic.counts)
    share, belief = present.mean(axis=0), topic.posterior @ present
    weighted = belief * topic.statistics.idf
    return {
        "sum": present @ share,
        "mean": present @ share / topic.lengths,
        "precision": present @ belief / topic.lengths,
        "recall": present @ weighted / max(weighted.sum(), 1e-9),
    }


def encyclopedia(topic: TranslatedTopic, resources: Resources) -> Columns:
    assert resources.encyclopedia
    articles = topic.once(resources.encyclopedia.articles)
    retrieved, scale = articles.top.retrieved, ARTICLES * topic.lengths
    return {
        "titles": (retrieved @ articles.in_title * topic.counts).sum(axis=1) / scale,
        "abstracts": (retrieved @ articles.in_text * topic.counts).sum(axis=1) / scale,
        "coverage": (retrieved @ np.sign(articles.in_text) * topic.counts).sum(axis=1) / scale,
        "score": articles.top.scores.max(axis=1, initial=0),
    }


def thesaurus(topic: TranslatedTopic, resources: Resources) -> Columns:
    assert resources.thesaurus
    hits = (resources.thesaurus.find([list(query.terms) for query in topic.queries]) >= 0).sum(1)
    return {
        "concepts": hits.sum(axis=1),
        "phrases": hits[:, 1:].sum(axis=1),
        "coverage": hits @ np.arange(1, LONGEST_NAME + 1) / topic.lengths,
    }


def rsv(topic: TranslatedTopic, _: Resources) -> Columns:
    """Retrieval status values: the scores of the top documents."""
    scores = topic.top.scores
    best, mean = scores.max(axis=1, initial=0), scores.sum(axis=1) / DEPTH
    return {
        "top": best,
        "mean": mean,
        "per_term": mean / topic.lengths,
        "per_idf": mean / np.maximum(topic.counts @ topic.statistics.idf, 1e-9),
        "hits": topic.top.retrieved.sum(axis=1),
    }


FeatureGroup = Callable[[TranslatedTopic, Resources], Columns]
OUR_GROUPS = (smt, idf, feedback, pool, encyclopedia, thesaurus, rsv)
GROUPS: dict[str, FeatureGroup] = {group.__name__: group for group in OUR_GROUPS}


def group_names(plugins: Plugins) -> list[str]:
    return [*GROUPS, *plugins.of_kind(FEATURE_GROUP)]


def make_groups(names: Iterable[str], plugins: Plugins) -> dict[str, FeatureGroup]:
    return {name: plugins.make(FEATURE_GROUP, Named(name), GROUPS) for name in names}


def plugin_groups(plugins: Plugins) -> dict[str, Plugin]:
    """The groups that are the user's, be they plug-ins or added to `GROUPS`."""
    added = {n: Plugin.of(FEATURE_GROUP, g) for n, g in GROUPS.items() if g not in OUR_GROUPS}
    return added | plugins.of_kind(FEATURE_GROUP)


def hypothesis_features(
    topic: TranslatedTopic, groups: Mapping[str, FeatureGroup], resources: Resources
) -> Columns:
    """Columns named `group:feature`."""
    features: Columns = {}
    for name, group in groups.items():
        columns = group(topic, resources)
        if group not in OUR_GROUPS:
            columns = _checked(name, columns, len(topic.hypotheses))
        features |= {f"{name}:{feature}": column for feature, column in columns.items()}
    return features


def _checked(group: str, columns: Any, hypotheses: int) -> Columns:
    with suppress(AttributeError, TypeError, ValueError):
        arrays = {name: np.asarray(column, np.float64) for name, column in columns.items()}
        if all(a.shape == (hypotheses,) and np.isfinite(a).all() for a in arrays.values()):
            return arrays
    problem = "must return a dict of features, each with a finite number for every hypothesis"
    raise InputError(f"the feature group {group} {problem}")
