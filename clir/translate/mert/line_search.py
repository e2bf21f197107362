"""Och's line search: the best hypothesis of every sentence, all along a line of weights."""

import numpy as np

from clir.jit import kernel


@kernel
def totals_along(
    offsets: np.ndarray,
    counts: np.ndarray,
    statistics: np.ndarray,
    heights: np.ndarray,
    slopes: np.ndarray,
    steps: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Add to `changes[j]` how the summed statistics change between steps j - 1 and j.

    Sentence s counts `counts[s]` times, and has the hypotheses from `offsets[s]` to
    `offsets[s + 1]`. At step t a hypothesis scores `height + t * slope`, so the winners form the
    upper envelope of these lines: each gives way to the steeper line that crosses it first.
    """
    for sentence in range(len(counts)):
        if counts[sentence] == 0:
            continue
        first, stop = offsets[sentence], offsets[sentence + 1]
        winner, top = first, -np.inf
        for row in range(first, stop):
            score = heights[row] + steps[0] * slopes[row]
            if score > top:
                winner, top = row, score
        for column in range(statistics.shape[1]):
            changes[0, column] += counts[sentence] * statistics[winner, column]
        step = 0
        while True:
            successor, crossing = winner, steps[-1]
            for row in range(first, stop):
                gain, lead = slopes[row] - slopes[winner], heights[winner] - heights[row]
                if lead < crossing * gain and gain > 0:
                    successor, crossing = row, lead / gain
            if successor == winner:
                break
            while step < len(steps) - 1 and steps[step] <= crossing:
                step += 1
            for column in range(statistics.shape[1]):
                change = statistics[successor, column] - statistics[winner, column]
                changes[step, column] += counts[sentence] * change
            winner = successor
