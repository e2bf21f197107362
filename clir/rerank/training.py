"""Fitting the models that predict the P@10 of hypotheses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.learn.regressors import Columns, Regressor, fit_trees, select
from clir.rerank.learners import TREES, HypothesisModel, Learner, least_leaf
from clir.rerank.topic import DEPTH, TranslatedTopic
from clir.retrieval import Ranking, Retriever

_LEAST_SCALE = 0.01


class Example(NamedTuple):
    """One topic in one language. `need` is the same for all its translations and variants."""

    need: str
    language: str
    features: Columns
    precision: np.ndarray  # true P@10 of each hypothesis
    # Added to it in the labels. P@10 alone rewards words that drift to a wider subject.
    bonus: np.ndarray | float = 0.0


def precisions(
    retriever: Retriever, rankings: Sequence[Ranking], grades: Mapping[str, int]
) -> np.ndarray:
    """P@10 of each ranking."""
    tops = (retriever.document_ids(ranking.keys[:DEPTH]) for ranking in rankings)
    return np.array([sum(grades.get(id, 0) > 0 for id in top) / DEPTH for top in tops])


def agreement(topic: TranslatedTopic, original: str) -> np.ndarray:
    """For each hypothesis, the F1 of its terms against those of the topic's original."""
    wanted = Counter(topic.retriever.analyzer.terms(original))
    shared = np.minimum(topic.counts, [wanted[term] for term in topic.terms]).sum(axis=1)
    return 2 * shared / np.maximum(topic.counts.sum(axis=1) + wanted.total(), 1)


def fit_hypotheses(examples: Sequence[Example], learner: Learner) -> HypothesisModel:
    names = _shared_features(examples)
    features = [select(example.features, names).T for example in examples]
    model = learner.fit(features, [each.precision + each.bonus for each in examples])
    named = model if isinstance(model, Mapping) else {"weights": model}
    arrays = {name: np.atleast_1d(values) for name, values in named.items()}
    for name, values in arrays.items():
        if values.dtype.hasobject or not str(name).isidentifier():
            raise InputError(f"a learner must return arrays of numbers by name; {name!r} is not")
    fitted = HypothesisModel(learner, names, arrays)
    try:  # a fault shows now, and not at the first search
        fitted.predict(examples[0].features)
    except (KeyError, ValueError) as error:
        raise InputError(f"the learner cannot predict with its own model: {error!r}") from error
    if not any(np.any(example.bonus) for example in examples):
        return fitted
    predicted = np.concatenate([(p := fitted.predict(e.features)) - p.mean() for e in examples])
    slope = (
        predicted
        @ np.concatenate([e.precision for e in examples])
        / max(predicted @ predicted, 1e-9)
    )
    return fitted._replace(scale=max(float(slope), _LEAST_SCALE))


def fit_topic_level(examples: Sequence[Example]) -> Regressor:
    """From a topic's mean features to its hypotheses' mean P@10, for any translator or none."""
    names = _shared_features(examples)
    samples = np.array([select(example.features, names).mean(axis=1) for example in examples])
    targets = np.array([example.precision.mean() for example in examples])
    settings = {"num_iterations": 80, "num_leaves": 6} | least_leaf(targets)
    return fit_trees(names, samples, targets, TREES | settings)


def _shared_features(examples: Sequence[Example]) -> tuple[str, ...]:
    """The features that every example has: translators may differ in theirs."""
    if not examples:
        raise InputError("there are no judged topics to train on")
    shared = set.intersection(*(set(example.features) for example in examples))
    return tuple(name for name in examples[0].features if name in shared)
