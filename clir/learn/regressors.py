"""Regression models as flat arrays. Predicting needs none of the libraries that fit them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from clir.errors import ArtefactError
from clir.jit import kernel

# A row of a forest. At a leaf `feature` is -1 and `value` is the output. Elsewhere a sample goes
# to `left` if its feature is at most `value`, and otherwise to the row after `left`.
NODE = np.dtype([("feature", np.int32), ("left", np.int32), ("value", np.float64)])
Columns = dict[str, np.ndarray]


class MissingFeature(ArtefactError):
    """A model was trained on a feature that this translator's hypotheses do not have."""


class Regressor(NamedTuple):
    """A linear part plus a sum of trees; either may be empty."""

    features: tuple[str, ...]
    coefficients: np.ndarray  # one for each feature, then the intercept
    roots: np.ndarray
    nodes: np.ndarray

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {"coefficients": self.coefficients, "roots": self.roots, "nodes": self.nodes}

    def samples(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        return select(columns, self.features)

    def predict(self, samples: np.ndarray) -> np.ndarray:
        outputs = self.coefficients[:-1] @ samples + self.coefficients[-1]
        _add_trees(self.roots, self.nodes, samples, outputs)
        return outputs


def select(columns: Mapping[str, np.ndarray], features: Sequence[str]) -> np.ndarray:
    """A matrix of features by samples."""
    try:
        return np.array([columns[name] for name in features], np.float64)
    except KeyError as missing:
        raise MissingFeature(
            f"the reranker needs the feature {missing}, which this translator does not give; "
            "train a reranker with this translator"
        ) from None


def stack(tables: Sequence[Mapping[str, np.ndarray]], features: Sequence[str]) -> np.ndarray:
    """The rows of all tables as one matrix of samples by features."""
    return np.stack([np.concatenate([table[name] for table in tables]) for name in features], 1)


def fit_linear(features: Sequence[str], samples: np.ndarray, targets: np.ndarray) -> Regressor:
    """Ordinary least squares."""
    from sklearn.linear_model import LinearRegression

    model = LinearRegression().fit(samples, targets)
    return _regressor(features, np.append(model.coef_, model.intercept_), [], [])


def fit_trees(
    features: Sequence[str],
    samples: np.ndarray,
    targets: np.ndarray,
    parameters: Mapping[str, Any],
) -> Regressor:
    """LightGBM, with the same trees whatever the number of cores."""
    import lightgbm

    fixed = {"verbosity": -1, "num_threads": 1, "deterministic": True, "force_col_wise": True}
    # Without this, LightGBM fails when a small sample leaves no feature to split on.
    fixed |= {"feature_pre_filter": False, "use_missing": False}
    data = lightgbm.Dataset(samples, targets)
    return from_lightgbm(features, lightgbm.train({**fixed, **parameters}, data).dump_model())


def from_lightgbm(features: Sequence[str], dump: Mapping[str, Any]) -> Regressor:
    queue = [tree["tree_structure"] for tree in dump["tree_info"]]
    roots = list(range(len(queue)))
    nodes = []
    for node in queue:  # grows as children are found
        if "leaf_value" in node:
            nodes.append((-1, -1, node["leaf_value"]))
        else:
            nodes.append((node["split_feature"], len(queue), node["threshold"]))
            queue += [node["left_child"], node["right_child"]]
    return _regressor(features, np.zeros(dump["max_feature_idx"] + 2), roots, nodes)


def _regressor(
    features: Sequence[str],
    coefficients: np.ndarray,
    roots: list[int],
    nodes: list[tuple[int, int, float]],
) -> Regressor:
    arrays = coefficients, np.array(roots, np.int32), np.array(nodes, NODE)
    for array in arrays:
        array.flags.writeable = False  # like mapped arrays, so that the kernel compiles once
    return Regressor(tuple(features), *arrays)


@kernel
def _add_trees(
    roots: np.ndarray, nodes: np.ndarray, samples: np.ndarray, outputs: np.ndarray
) -> None:
    """`samples` is features by samples."""
    for root in roots:
        for sample in range(len(outputs)):
            node = nodes[root]
            while node.feature >= 0:
                node = nodes[node.left + (samples[node.feature, sample] > node.value)]
            outputs[sample] += node.value
