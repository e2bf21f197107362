"""The best sequence of beads through a band. A bead joins some source and target sentences."""

from typing import NamedTuple

import numpy as np

from clir.corpus.band import Band
from clir.corpus.keys import Side
from clir.jit import kernel

SHAPES = np.array([(1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3)])
USUAL_SHARES = np.array([0.8, 0.06, 0.06, 0.035, 0.035, 0.004, 0.003, 0.003])

# The log ratio of two lengths has variance STEADY + NOISE / characters in a translation.
STEADY, NOISE = 0.012, 2.0
UNRELATED = 0.5  # its variance otherwise
FREE = 0.02  # the share of translations whose length says nothing
WORD_WEIGHT = 0.5  # the weight of each direction's Model 1 score


class WordScores(NamedTuple):
    """The Model 1 scores of one direction, for the sentence pairs of a band."""

    band: Band
    scores: np.ndarray


@kernel
def length_score(source: int, target: int, ratio: float) -> float:
    """The log-likelihood ratio of two lengths in characters; `ratio` is target to source."""
    gap = np.log((target + 1) / (source * ratio + 1)) ** 2
    variance = min(STEADY + 2 * NOISE / (source + target + 1), UNRELATED)
    odds = np.sqrt(UNRELATED / variance) * np.exp(gap / 2 * (1 / UNRELATED - 1 / variance))
    return np.log(FREE + (1 - FREE) * odds)


@kernel
def _word_score(words: WordScores, end: int, count: int, other_end: int, others: int) -> float:
    row, total = end - 1, 0.0
    for column in range(other_end - others, other_end):
        if not words.band.low[row] <= column < words.band.high[row]:
            return -np.inf
        total += words.scores[words.band.start[row] + column - words.band.low[row], count - 1]
    return total


@kernel
def fill(
    source: Side,
    target: Side,
    ratio: float,
    priors: np.ndarray,
    forward: WordScores,
    backward: WordScores,
    band: Band,
    best: np.ndarray,
    shapes: np.ndarray,
) -> None:
    """Cell (i, j) is the best alignment of the first i and j sentences:

    best(i, j) = max over shapes (a, b) of  best(i - a, j - b) + prior(a, b) + the bead's score
    """
    best[0] = 0
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            cell = band.start[i] + j - band.low[i]
            for shape in range(len(SHAPES)):
                a, b = SHAPES[shape, 0], SHAPES[shape, 1]
                if a > i or not band.low[i - a] <= j - b < band.high[i - a]:
                    continue
                score = best[band.start[i - a] + j - b - band.low[i - a]] + priors[shape]
                if a and b:
                    score += WORD_WEIGHT * _word_score(forward, i, a, j, b)
                    score += WORD_WEIGHT * _word_score(backward, j, b, i, a)
                    score += length_score(
                        source.characters[i] - source.characters[i - a],
                        target.characters[j] - target.characters[j - b],
                        ratio,
                    )
                if score > best[cell]:
                    best[cell], shapes[cell] = score, shape


@kernel
def trace(band: Band, shapes: np.ndarray, steps: np.ndarray) -> int:
    """Write the best path's shapes at the end of `steps`, and return where they start."""
    i, j, first = len(band.low) - 1, band.high[-1] - 1, len(steps)
    while i or j:
        first -= 1
        steps[first] = shape = shapes[band.start[i] + j - band.low[i]]
        i, j = i - SHAPES[shape, 0], j - SHAPES[shape, 1]
    return first
