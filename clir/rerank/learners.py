"""Learners: from the features and P@10 of hypotheses to a model that ranks them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from clir.adapter import adapt
from clir.errors import InputError
from clir.learn.regressors import Columns, Regressor, fit_linear, fit_trees, select
from clir.plugins import LEARNER, Named, Plugins

Arrays = Mapping[str, np.ndarray]
TREES = {
    "num_iterations": 150,
    "learning_rate": 0.04,
    "num_leaves": 15,
    "feature_fraction": 0.5,
    "max_bin": 63,
}


class Learner(Protocol):
    """A model is named arrays of numbers, so that it is stored without pickle."""

    def fit(
        self, features: Sequence[np.ndarray], labels: Sequence[np.ndarray]
    ) -> Arrays | np.ndarray:
        """Each topic has a matrix of hypotheses by features, and the P@10 of each hypothesis.

        A single array stands for `{"weights": array}`.
        """

    def predict(self, model: Arrays, features: np.ndarray) -> np.ndarray:
        """A score for each hypothesis of one topic, on the scale of P@10 but for a constant."""
        return features @ model["weights"]


class Linear(Learner):
    """Saleh and Pecina's model: least squares from raw features to P@10 less the topic's best."""

    def fit(self, features: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> Arrays:
        targets = np.concatenate([each - each.max() for each in labels])
        return fit_linear((), np.hstack([each.T for each in features]).T, targets).arrays

    def predict(self, model: Arrays, features: np.ndarray) -> np.ndarray:
        return Regressor((), **model).predict(features.T)


class LightGBM(Learner):
    """Boosted trees, with features and P@10 both centred within each topic."""

    def fit(self, features: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> Arrays:
        targets = np.concatenate([each - each.mean() for each in labels])
        samples = np.hstack([_centred(each.T) for each in features]).T
        return fit_trees((), samples, targets, TREES | least_leaf(targets)).arrays

    def predict(self, model: Arrays, features: np.ndarray) -> np.ndarray:
        return Regressor((), **model).predict(_centred(features.T))


LEARNERS: dict[str, Learner] = {"linear": Linear(), "lightgbm": LightGBM()}


class HypothesisModel(NamedTuple):
    learner: Learner
    features: tuple[str, ...]
    arrays: Arrays
    # Brings the scores back to the scale of P@10, if the labels held more than that.
    scale: float = 1.0

    def predict(self, columns: Columns) -> np.ndarray:
        samples = select(columns, self.features).T
        scores = np.asarray(self.learner.predict(self.arrays, samples), np.float64)
        if scores.shape != (len(samples),) or not np.isfinite(scores).all():
            raise InputError("a learner must predict one finite score for each hypothesis")
        return self.scale * scores


def make_learner(named: Named, plugins: Plugins) -> Learner:
    return adapt(Learner, "fit", plugins.make(LEARNER, named, LEARNERS))


def least_leaf(targets: np.ndarray) -> dict[str, int]:
    return {"min_data_in_leaf": int(np.clip(len(targets) // 40, 5, 200))}


def _centred(samples: np.ndarray) -> np.ndarray:
    """Features by hypotheses, less each feature's mean within the topic."""
    return samples - samples.mean(axis=1, keepdims=True)
