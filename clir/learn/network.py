"""A network of one hidden layer that scores the candidates of a topic."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from clir.jit import kernel
from clir.learn.regressors import select

# A signal counts as at most so many standard deviations, so an odd collection cannot derail it.
REACH = 5
DIGITS = 4


class Network(NamedTuple):
    """score = output · max(0, bias + standardised signals × hidden), all in `float32`."""

    signals: tuple[str, ...]
    mean: np.ndarray
    deviation: np.ndarray
    hidden: np.ndarray  # signals by units
    bias: np.ndarray
    output: np.ndarray

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Network":
        arrays = (np.array(stored[name], np.float32) for name in cls._fields[1:])
        return cls(tuple(stored["signals"]), *arrays)

    def as_json(self) -> dict[str, Any]:
        arrays = {n: np.round(np.float64(a), DIGITS) for n, a in list(self._asdict().items())[1:]}
        return {"signals": self.signals} | {name: each.tolist() for name, each in arrays.items()}

    def standardised(self, samples: np.ndarray) -> np.ndarray:
        """Candidates by signals."""
        return np.clip((samples - self.mean) / self.deviation, -REACH, REACH).astype(
            np.float32, "C"
        )

    def predict(self, columns: Mapping[str, np.ndarray]) -> np.ndarray:
        inputs = self.standardised(select(columns, self.signals).T)
        return _forward(inputs, self.hidden, self.bias, self.output)


@kernel
def _forward(
    inputs: np.ndarray, hidden: np.ndarray, bias: np.ndarray, output: np.ndarray
) -> np.ndarray:
    """Not a matrix product, for which BLAS would start threads and round by their number."""
    scores, units = np.zeros(len(inputs), np.float32), np.empty_like(bias)
    for candidate in range(len(inputs)):
        for unit in range(len(units)):
            units[unit] = bias[unit]
        for signal in range(len(hidden)):
            value = inputs[candidate, signal]
            for unit in range(len(units)):
                units[unit] += value * hidden[signal, unit]
        for unit in range(len(units)):
            scores[candidate] += max(units[unit], np.float32(0)) * output[unit]
    return scores
