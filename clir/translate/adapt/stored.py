"""Groups of named arrays within a system's extras."""

from collections.abc import Mapping

import numpy as np

Arrays = Mapping[str, np.ndarray]


def nest(name: str, arrays: Arrays) -> dict[str, np.ndarray]:
    return {f"{name}-{key}": array for key, array in arrays.items()}


def group(name: str, arrays: Arrays) -> dict[str, np.ndarray]:
    """The inverse of `nest`; empty if there is no such group."""
    prefix = f"{name}-"
    return {key[len(prefix) :]: array for key, array in arrays.items() if key.startswith(prefix)}
