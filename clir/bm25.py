"""Lucene's BM25, for the embedded index and for methods that score documents themselves.

score = Σ weight × idf × tf / (tf + norm),    norm = k1 (1 − b + b × length / mean length)
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clir.errors import InputError

_MOST_K1 = 1e6


@dataclass(frozen=True)
class BM25:
    """The defaults are Anserini's."""

    k1: float = 0.9
    b: float = 0.4

    def __post_init__(self) -> None:
        if not (0 <= self.k1 <= _MOST_K1 and 0 <= self.b <= 1):
            given = f"{self.k1}, {self.b}"
            raise InputError(f"k1 must be from 0 to {_MOST_K1:g} and b from 0 to 1, not {given}")

    def norms(self, lengths: np.ndarray, mean_length: float) -> np.ndarray:
        norms = (self.k1 * (1 - self.b + self.b * lengths / (mean_length or 1))).astype(np.float32)
        return np.maximum(norms, np.finfo(np.float32).tiny)  # 0 / 0 would be NaN


def idf(frequency: Any, documents: int, log: Callable[[Any], Any] = math.log) -> Any:
    """Equal to ln(1 + (N − df + 0.5) / (df + 0.5)). For an array, give `np.log`."""
    return log((documents + 1) / (frequency + 0.5))


def term_score(weight: Any, frequency: Any, norm: Any) -> Any:
    """`weight` includes the idf. It takes arrays, and the index compiles it for single numbers."""
    return weight * (frequency / (frequency + norm))
