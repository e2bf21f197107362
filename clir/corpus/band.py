"""Where to look for an alignment: near a chain of anchors, so that time grows linearly."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from clir.corpus.keys import Side


class Band(NamedTuple):
    """Row `i` has the columns from `low[i]` up to `high[i]`; its cells start at `start[i]`."""

    low: np.ndarray
    high: np.ndarray
    start: np.ndarray

    @classmethod
    def of(cls, low: np.ndarray, high: np.ndarray) -> "Band":
        return cls(low, high, np.append(0, np.cumsum(high - low)))


def anchors(source: Side, target: Side, translations: np.ndarray) -> np.ndarray:
    """The longest monotone chain of sentence pairs that share a key.

    Where a key is equally frequent on both sides, its occurrences are matched in order.
    """
    sides = [(translations[source.tokens], source.token_lines), (target.tokens, target.token_lines)]
    counts = [np.bincount(keys, minlength=len(translations)) for keys, _ in sides]
    even = counts[0] == counts[1]
    lines = [at[even[keys]][np.argsort(keys[even[keys]], kind="stable")] for keys, at in sides]
    points = np.stack(lines, axis=1)[np.lexsort(lines[::-1])]
    return points[_longest_rise(points[:, 1].tolist())]


def _longest_rise(values: list[int]) -> list[int]:
    """Positions of a longest subsequence that never falls, by patience sorting."""
    tops: list[int] = []
    ends, before = [-1], []
    for position, value in enumerate(values):
        pile = bisect_right(tops, value)
        tops[pile : pile + 1], ends[pile + 1 : pile + 2] = [value], [position]
        before.append(ends[pile])
    chain = [ends[-1]]
    while chain[-1] >= 0:
        chain.append(before[chain[-1]])
    return chain[-2::-1]


def around(points: np.ndarray, rows: int, columns: int, width: int) -> Band:
    """The cells within `width` of the line from (0, 0) through the points to the last cell."""
    across, down = np.vstack([(0, 0), points, (rows, columns)]).T
    every = np.arange(rows + 1)
    low = np.interp(every - width, across, down, left=0).astype(np.int64) - width
    high = np.interp(every + width, across, down).astype(np.int64) + width
    return Band.of(np.maximum(low, 0), np.minimum(high, columns) + 1)


def sentence_bands(band: Band) -> tuple[Band, Band]:
    """The sentence pairs that a path in the band can align, with rows by source and by target."""
    low, high = band.low[:-1], band.high[1:] - 1
    targets = np.arange(band.high[-1] - 1)
    turned = np.searchsorted(high, targets, "right"), np.searchsorted(low, targets, "right")
    return Band.of(low, high), Band.of(*turned)


def touches(band: Band, points: np.ndarray, margin: int) -> bool:
    """Whether a path comes so near an inner edge that a better one may lie outside."""
    rows, columns = points.T
    low, high = band.low[rows], band.high[rows]
    left = (low > 0) & (columns < low + margin)
    return bool(np.any(left | (high < band.high[-1]) & (columns >= high - margin)))
