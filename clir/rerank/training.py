"""Fitting the models that rank hypotheses."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clir.errors import InputError
from clir.rerank.evidence import DEPTH, Evidence
from clir.rerank.regressors import Columns, Regressor, fit_linear, fit_trees
from clir.rerank.reranker import centre
from clir.retrieval import Ranking, Retriever

TREES = {
    "num_iterations": 150,
    "learning_rate": 0.04,
    "num_leaves": 15,
    "feature_fraction": 0.5,
    "max_bin": 63,
}


class JudgedTopic(NamedTuple):
    """One topic in one language. `need` is the same for all its translations and variants."""

    need: str
    language: str
    evidence: Evidence
    grades: Mapping[str, int]


class Example(NamedTuple):
    need: str
    language: str
    features: Columns
    precision: np.ndarray  # true P@10 of each hypothesis


def precisions(
    retriever: Retriever, rankings: Sequence[Ranking], grades: Mapping[str, int]
) -> np.ndarray:
    """P@10 of each ranking."""
    tops = (retriever.document_ids(ranking.keys[:DEPTH]) for ranking in rankings)
    return np.array([sum(grades.get(id, 0) > 0 for id in top) / DEPTH for top in tops])


def fit_thesis(examples: Sequence[Example]) -> Regressor:
    """Linear regression from raw features to P@10 less the topic's best P@10."""
    names = _shared_features(examples)
    samples = np.hstack([_matrix(example, names) for example in examples])
    targets = np.concatenate([e.precision - e.precision.max() for e in examples])
    return fit_linear(names, samples.T, targets)


def fit_lightgbm(examples: Sequence[Example]) -> Regressor:
    """Boosted trees, with features and P@10 both centred within each topic."""
    names = _shared_features(examples)
    samples = np.hstack([centre(_matrix(example, names)) for example in examples])
    targets = np.concatenate([e.precision - e.precision.mean() for e in examples])
    return fit_trees(names, samples.T, targets, TREES | {"min_data_in_leaf": _leaf(targets)})


class Method(NamedTuple):
    fit: Callable[[Sequence[Example]], Regressor]
    centred: bool


METHODS = {"linear": Method(fit_thesis, False), "lightgbm": Method(fit_lightgbm, True)}


def fit_topic_level(examples: Sequence[Example]) -> Regressor:
    """From a topic's mean features to its hypotheses' mean P@10, for any translator or none."""
    names = _shared_features(examples)
    samples = np.array([_matrix(example, names).mean(axis=1) for example in examples])
    targets = np.array([example.precision.mean() for example in examples])
    settings = {"num_iterations": 80, "num_leaves": 6, "min_data_in_leaf": _leaf(targets)}
    return fit_trees(names, samples, targets, TREES | settings)


def _shared_features(examples: Sequence[Example]) -> list[str]:
    """The features that every example has: translators may differ in theirs."""
    if not examples:
        raise InputError("there are no judged topics to train on")
    shared = set.intersection(*(set(example.features) for example in examples))
    return [name for name in examples[0].features if name in shared]


def _matrix(example: Example, names: Sequence[str]) -> np.ndarray:
    return np.array([example.features[name] for name in names], np.float64)


def _leaf(targets: np.ndarray) -> int:
    return int(np.clip(len(targets) // 40, 5, 200))
