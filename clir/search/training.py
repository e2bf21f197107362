"""Training every model of a reranker from judged topics."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from clir.context import QueryContext
from clir.errors import InputError
from clir.learn.regressors import Regressor
from clir.rerank.features import FeatureGroup, Resources, hypothesis_features
from clir.rerank.learners import LEARNERS, Learner
from clir.rerank.reranker import Reranker
from clir.rerank.training import Example, fit_hypotheses, fit_topic_level, precisions
from clir.rerank.validation import by_language, compare_groups, compare_models
from clir.runtime.progress import stage, track
from clir.search.strategies.candidates import Candidates
from clir.search.strategies.default import first_query
from clir.search.strategies.feedback import Feedback
from clir.search.strategies.first_pass import first_pass
from clir.search.strategies.term_weights import fit_term_weights, training_topic


class JudgedTopic(NamedTuple):
    """One topic in one language. `need` is the same for all its translations and variants."""

    need: str
    language: str
    context: QueryContext
    grades: Mapping[str, int]


def train_reranker(
    topics: Sequence[JudgedTopic],
    groups: Mapping[str, FeatureGroup],
    resources: Resources,
    learner: tuple[str, Learner],
    *,
    term_models: bool = True,
    validate: bool = False,
    ablate: bool = False,
) -> tuple[Reranker, dict[str, Any]]:
    """The reranker, and facts about its training. `learner` comes with its name."""
    examples = [_example(topic, groups, resources) for topic in track(topics, "Features")]
    if not any(example.precision.any() for example in examples):
        raise InputError(
            "no topic finds a relevant document, so there is nothing to learn; "
            "do the qrels name the documents of this index?"
        )
    translated = [e for e, topic in zip(examples, topics, strict=True) if topic.context.translator]
    # The level must be predictable for any translator, so it leaves out the translator's features.
    general = [e._replace(features=_general(e, t)) for e, t in zip(examples, topics, strict=True)]
    name, method = learner
    models = fit_hypotheses(translated, method) if translated else None, fit_topic_level(general)
    weights = {}
    if term_models:
        with stage("Learning term weights"):
            weights = _term_models(topics, resources)
    report: dict[str, Any] = {"topics": len(topics)}
    if (validate or ablate) and translated:
        with stage("Cross-validating by topic"):
            rows = compare_models(translated, LEARNERS | {name: method}) if validate else {}
            rows |= compare_groups(translated, method, list(groups)) if ablate else {}
            report["cross_validation"] = by_language(translated, rows)
    language = topics[0].context.retriever.analyzer.language
    return Reranker(language, groups, *models, weights, resources), report


def _term_models(topics: Sequence[JudgedTopic], resources: Resources) -> dict[str, Regressor]:
    first = [first_pass(topic.context, resources, frozenset()) for topic in topics]
    models = _fit_weights("first_pass", topics, first)
    second = []
    for topic, candidates in zip(track(topics, "Feedback"), first, strict=True):
        context = topic.context
        query = first_query(context, candidates, models.get("first_pass"))
        second.append(Feedback().candidates(context.retriever, query, candidates.length))
    return models | _fit_weights("feedback", topics, second)


def _fit_weights(
    name: str, topics: Sequence[JudgedTopic], candidates: Sequence[Candidates]
) -> dict[str, Regressor]:
    pairs = zip(track(topics, "Scoring terms"), candidates, strict=True)
    prepared = [
        training_topic(topic.context.retriever, parts, topic.grades) for topic, parts in pairs
    ]
    useful = list(filter(None, prepared))
    return {name: fit_term_weights(useful)} if useful else {}


def _example(
    topic: JudgedTopic, groups: Mapping[str, FeatureGroup], resources: Resources
) -> Example:
    context = topic.context
    precision = precisions(context.retriever, context.rankings, topic.grades)
    features = hypothesis_features(context, groups, resources)
    return Example(topic.need, topic.language, features, precision)


def _general(example: Example, topic: JudgedTopic) -> dict[str, np.ndarray]:
    own = {f"smt:{name}" for name in topic.context.hypotheses[0].feature_names}
    return {name: column for name, column in example.features.items() if name not in own}
