"""Flat-array idioms that the training stages share."""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of


def read_only(values: np.ndarray, dtype: type | None = None) -> np.ndarray:
    """As an array is when memory-mapped, so that one compiled kernel serves both."""
    view = np.ascontiguousarray(values, dtype).view()
    view.flags.writeable = False
    return view


def pack(high: np.ndarray, low: np.ndarray) -> np.ndarray:
    """One key for two non-negative 32-bit numbers, which sorts as the pair does."""
    return high.astype(np.int64) << 32 | low


def unpack(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


def order_within(groups: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The order by group, then by falling merit, then by position."""
    bits = merit.astype(np.float32).view(np.uint32)
    falling = np.where(bits >> 31, bits, bits ^ np.uint32(0x7FFFFFFF))
    return np.argsort(pack(groups, falling), kind="stable")


def best_within(groups: np.ndarray, merit: np.ndarray, limit: int) -> np.ndarray:
    """The positions of each group's `limit` best members, in the order of `order_within`."""
    order = order_within(groups, merit)
    return order[np.arange(len(order)) - offsets_of(np.bincount(groups))[groups[order]] < limit]


def join_indexed(parts: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Join arrays, and the positions that point into each. An array that all share stays one."""
    arrays, positions = zip(*parts, strict=True)
    if all(array is arrays[0] for array in arrays):
        return arrays[0], np.concatenate(positions)
    shifts = accumulate(map(len, arrays), initial=0)
    return np.concatenate(arrays), np.concatenate([part + next(shifts) for part in positions])


class Phrases(NamedTuple):
    """Phrase `i` is `words[start[i]:start[i] + length[i]]`. Phrases may overlap."""

    words: np.ndarray
    start: np.ndarray
    length: np.ndarray

    def at(self, row: int) -> np.ndarray:
        return self.words[self.start[row] :][: self.length[row]]

    def take(self, rows: np.ndarray) -> "Phrases":
        return Phrases(self.words, self.start[rows], self.length[rows])

    def compact(self) -> "Phrases":
        """The same phrases, without the words that none of them uses."""
        used = np.zeros(len(self.words), np.bool_)
        start, length = self.start, self.length
        while len(start):
            used[start[length > 0]] = True
            start, length = start[length > 1] + 1, length[length > 1] - 1
        return Phrases(self.words[used], offsets_of(used)[self.start], self.length)

    @staticmethod
    def join(parts: "list[Phrases]") -> "Phrases":
        words, start = join_indexed([(part.words, part.start) for part in parts])
        return Phrases(words, start, np.concatenate([part.length for part in parts]))
