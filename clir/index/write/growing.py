"""An array that grows at its end."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


class Growing:
    """Views taken earlier stay valid, so other threads may read them while it grows."""

    def __init__(self, dtype: DTypeLike, first: ArrayLike = ()) -> None:
        self.values = self._room = np.array(first, dtype)

    def extend(self, more: np.ndarray | list[int]) -> None:
        start, end = len(self.values), len(self.values) + len(more)
        if end > len(self._room):
            self._room = np.pad(self.values, (0, end))
        self._room[start:end] = more
        self.values = self._room[:end]
