"""Training every model of a reranker from judged topics."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from clir.errors import InputError
from clir.learn.regressors import Regressor
from clir.rank.training import NOTHING_TO_LEARN, JudgedTopic
from clir.rerank.features import FeatureGroup, Resources, hypothesis_features
from clir.rerank.learners import LEARNERS, Learner
from clir.rerank.reranker import Reranker
from clir.rerank.training import Example, agreement, fit_hypotheses, fit_topic_level, precisions
from clir.rerank.validation import by_language, compare_groups, compare_models
from clir.runtime.progress import stage, track
from clir.search.strategies.default import first_query
from clir.search.strategies.feedback import Feedback
from clir.search.strategies.first_pass import first_pass
from clir.search.strategies.query_parts import QueryParts
from clir.search.strategies.term_weights import fit_term_weights, training_topic


def train_reranker(
    topics: Sequence[JudgedTopic],
    groups: Mapping[str, FeatureGroup],
    resources: Resources,
    learner: tuple[str, Learner],
    *,
    made: Sequence[JudgedTopic] = (),
    faithfulness: float = 0,
    term_models: bool = False,
    validate: bool = False,
    ablate: bool = False,
) -> tuple[Reranker, dict[str, Any]]:
    """The reranker, and facts about its training. `learner` comes with its name.

    The `made` topics have no translations, and train only the term models.
    """
    examples = [
        _example(topic, groups, resources, faithfulness) for topic in track(topics, "Features")
    ]
    if not any(example.precision.any() for example in examples):
        raise InputError(NOTHING_TO_LEARN)
    translated = [e for e, topic in zip(examples, topics, strict=True) if topic.context.translator]
    # The level must be predictable for any translator, so it leaves out the translator's features.
    general = [e._replace(features=_general(e, t)) for e, t in zip(examples, topics, strict=True)]
    name, method = learner
    models = fit_hypotheses(translated, method) if translated else None, fit_topic_level(general)
    weights = {}
    if term_models:
        with stage("Learning term weights"):
            weights = _term_models([*topics, *made], resources)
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
    for topic, parts in zip(track(topics, "Feedback"), first, strict=True):
        context = topic.context
        query = first_query(context, parts, models.get("first_pass"))
        second.append(Feedback().parts(context, query, parts.length))
    return models | _fit_weights("feedback", topics, second)


def _fit_weights(
    name: str, topics: Sequence[JudgedTopic], parts: Sequence[QueryParts]
) -> dict[str, Regressor]:
    pairs = zip(track(topics, "Scoring terms"), parts, strict=True)
    prepared = [training_topic(topic.context.retriever, own, topic.grades) for topic, own in pairs]
    useful = list(filter(None, prepared))
    return {name: fit_term_weights(useful)} if useful else {}


def _example(
    topic: JudgedTopic,
    groups: Mapping[str, FeatureGroup],
    resources: Resources,
    faithfulness: float,
) -> Example:
    context = topic.context
    precision = precisions(context.retriever, context.rankings, topic.grades)
    features = hypothesis_features(context, groups, resources)
    bonus = faithfulness * agreement(context, topic.original) if topic.original else 0
    return Example(topic.need, topic.language, features, precision, bonus)


def _general(example: Example, topic: JudgedTopic) -> dict[str, np.ndarray]:
    own = {f"smt:{name}" for name in topic.context.hypotheses[0].feature_names}
    return {name: column for name, column in example.features.items() if name not in own}
