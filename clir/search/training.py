"""Training every model of a reranker from judged topics."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clir.errors import InputError
from clir.rerank.features import Resources, hypothesis_features
from clir.rerank.regressors import Regressor
from clir.rerank.reranker import Reranker
from clir.rerank.training import (
    METHODS,
    Example,
    JudgedTopic,
    fit_topic_level,
    precisions,
)
from clir.rerank.validation import by_language, compare_groups, compare_models
from clir.runtime.progress import stage, track
from clir.search.strategies.candidates import Candidates
from clir.search.strategies.default import first_query
from clir.search.strategies.feedback import feedback_pass
from clir.search.strategies.first_pass import first_pass
from clir.search.strategies.term_weights import fit_worth, lesson


def train_reranker(
    topics: Sequence[JudgedTopic],
    groups: Sequence[str],
    resources: Resources,
    model: str = "lightgbm",
    *,
    term_models: bool = True,
    validate: bool = False,
    ablate: bool = False,
) -> tuple[Reranker, dict[str, Any]]:
    """The reranker, and facts about its training."""
    examples = [_example(topic, groups, resources) for topic in track(topics, "Features")]
    if not any(example.precision.any() for example in examples):
        raise InputError(
            "no topic finds a relevant document, so there is nothing to learn; "
            "do the qrels name the documents of this index?"
        )
    translated = [e for e, topic in zip(examples, topics, strict=True) if topic.evidence.translator]
    method = METHODS[model]
    # The level must be predictable for any translator, so it leaves out the translator's features.
    general = [e._replace(features=_general(e, t)) for e, t in zip(examples, topics, strict=True)]
    models = {"topic": fit_topic_level(general)}
    if translated:
        models["hypothesis"] = method.fit(translated)
    if term_models:
        with stage("Learning the worth of terms"):
            models |= _term_models(topics, resources)
    report: dict[str, Any] = {"topics": len(topics)}
    if (validate or ablate) and translated:
        with stage("Cross-validating by topic"):
            rows = compare_models(translated) if validate else {}
            rows |= compare_groups(translated, method, groups) if ablate else {}
            report["cross_validation"] = by_language(translated, rows)
    language = topics[0].evidence.retriever.analyzer.language
    return Reranker(language, tuple(groups), method.centred, models, resources), report


def _term_models(topics: Sequence[JudgedTopic], resources: Resources) -> dict[str, Regressor]:
    first = [first_pass(topic.evidence, resources, frozenset()) for topic in topics]
    models = _fit_worth("first_pass", topics, first)
    second = []
    for topic, candidates in zip(track(topics, "Feedback"), first, strict=True):
        evidence = topic.evidence
        clauses = evidence.queries[0].clauses
        query = first_query(evidence, candidates, models.get("first_pass"), clauses)
        second.append(feedback_pass(evidence.retriever, query, candidates.length))
    return models | _fit_worth("feedback", topics, second)


def _fit_worth(
    name: str, topics: Sequence[JudgedTopic], candidates: Sequence[Candidates]
) -> dict[str, Regressor]:
    pairs = zip(track(topics, "Scoring terms"), candidates, strict=True)
    lessons = [lesson(topic.evidence.retriever, parts, topic.grades) for topic, parts in pairs]
    useful = list(filter(None, lessons))
    return {name: fit_worth(useful)} if useful else {}


def _example(topic: JudgedTopic, groups: Sequence[str], resources: Resources) -> Example:
    evidence = topic.evidence
    precision = precisions(evidence.retriever, evidence.rankings, topic.grades)
    features = hypothesis_features(evidence, groups, resources)
    return Example(topic.need, topic.language, features, precision)


def _general(example: Example, topic: JudgedTopic) -> dict[str, np.ndarray]:
    own = {f"smt:{name}" for name in topic.evidence.hypotheses[0].feature_names}
    return {name: column for name, column in example.features.items() if name not in own}
