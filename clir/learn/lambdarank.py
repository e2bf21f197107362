"""Fitting a network by LambdaRank (Burges et al. 2006), with AdamW's steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.jit import kernel
from clir.learn.network import Network

# Networks from several random starts are averaged, which makes one network of all their units.
STARTS, UNITS = 3, 64
EPOCHS, BATCH_TOPICS = 12, 32
STEP, DECAY = 6e-3, 0.3
# A network that goes on from another takes small steps, and decays towards that one. The decay
# is halved at so many topics, since a prior should give way to evidence.
LATER_STEP, LATER_DECAY, HALVING_TOPICS = 1e-3, 10.0, 1000
# Only pairs with a document in the top so many count.
CUTOFF = 20
_MOMENTUM, _SQUARED_MOMENTUM = 0.9, 0.999
_LEAST_DEVIATION = 0.01


class CandidateList(NamedTuple):
    samples: np.ndarray  # candidates by signals
    gains: np.ndarray
    weight: float


def fit_network(signals: Sequence[str], lists: Sequence[CandidateList]) -> Network:
    samples = np.vstack([each.samples for each in lists])
    scales = samples.mean(axis=0), np.maximum(samples.std(axis=0), _LEAST_DEVIATION)
    fitted = []
    for seed in range(STARTS):
        random, size = np.random.default_rng(seed), len(signals)
        inner = random.uniform(-1, 1, (size + 1, UNITS)) / np.sqrt(size)
        weights = inner[1:], inner[0], random.uniform(-1, 1, UNITS) / np.sqrt(UNITS)
        start = Network(tuple(signals), *scales, *(each.astype(np.float32) for each in weights))
        fitted.append(_descend(start, lists, STEP, DECAY, [0, 0, 0], random))
    hidden, bias, output = (np.concatenate(part, axis=-1) for part in zip(*fitted, strict=True))
    return Network(tuple(signals), *scales, hidden, bias, output / STARTS)


def refit_network(start: Network, lists: Sequence[CandidateList]) -> Network:
    """With few topics it stays near `start`."""
    decay = LATER_DECAY / (1 + len(lists) / HALVING_TOPICS)
    weights = _descend(start, lists, LATER_STEP, decay, start[3:], np.random.default_rng(0))
    return Network(*start[:3], *weights)


def _descend(
    start: Network,
    lists: Sequence[CandidateList],
    step: float,
    decay: float,
    anchors: Sequence[np.ndarray | float],
    random: np.random.Generator,
) -> list[np.ndarray]:
    """The step falls to 0 in a straight line. The weights decay towards the `anchors`."""
    inputs = [start.standardised(each.samples) for each in lists]
    weights = [each.copy() for each in start[3:]]
    means, squares = ([np.zeros_like(each) for each in weights] for _ in range(2))
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(random.permutation(len(lists)), -(-len(lists) // BATCH_TOPICS))
    ]
    for done, batch in enumerate(batches, 1):
        slopes = _slopes(weights, np.vstack([inputs[n] for n in batch]), [lists[n] for n in batch])
        size = step * (1 - (done - 1) / len(batches))
        for weight, anchor, mean, square, slope in zip(
            weights, anchors, means, squares, slopes, strict=True
        ):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SQUARED_MOMENTUM) * (slope**2 - square)
            spread = np.sqrt(square / (1 - _SQUARED_MOMENTUM**done)) + 1e-8
            weight -= size * (mean / (1 - _MOMENTUM**done) / spread + decay * (weight - anchor))
    return weights


def _slopes(
    weights: Sequence[np.ndarray], inputs: np.ndarray, lists: Sequence[CandidateList]
) -> list[np.ndarray]:
    """Of the loss in `hidden`, `bias` and `output`."""
    hidden, bias, output = weights
    units = np.maximum(inputs @ hidden + bias, 0)
    scores, offsets = units @ output, offsets_of([len(each.gains) for each in lists])
    pulls = np.concatenate(
        [
            each.weight * lambdas(scores[start:end], each.gains, np.argsort(-scores[start:end]))
            for each, start, end in zip(lists, offsets, offsets[1:], strict=False)
        ]
    )
    inner = pulls[:, None] * output * (units > 0)
    return [inputs.T @ inner, inner.sum(axis=0), pulls @ units]


@kernel
def lambdas(scores: np.ndarray, gains: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The slope in each score of a logistic loss on pairs, each weighed by the DCG of its swap."""
    slopes = np.zeros(len(scores), np.float32)
    for upper in range(min(CUTOFF, len(order))):
        for lower in range(upper + 1, len(order)):
            better, worse = order[upper], order[lower]
            if gains[better] < gains[worse]:
                better, worse = worse, better
            if gains[better] > gains[worse]:
                swap = (gains[better] - gains[worse]) * (
                    1 / np.log2(upper + 2) - 1 / np.log2(lower + 2)
                )
                pull = swap / (1 + np.exp(scores[better] - scores[worse]))
                slopes[better] -= pull
                slopes[worse] += pull
    return slopes
