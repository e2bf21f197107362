"""Candidates and signals from document vectors."""

import numpy as np

from clir.learn.regressors import Columns
from clir.rank.neighbours import NEIGHBOURS, likeness_to, mean_over, nearest

_TINY = 1e-9


def standard_cosines(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """In standard deviations over the collection, since each model has its own range of cosines."""
    # Row by row, since a threaded matrix product would round by the thread count.
    cosines = np.vecdot(matrix, vector)
    return (cosines - cosines.mean()) / max(cosines.std(), _TINY)


def best_places(scores: np.ndarray, size: int) -> np.ndarray:
    """The places of the highest scores; of equal ones, the later first, as ids are ordered."""
    size = min(size, len(scores))
    places = np.flatnonzero(scores >= np.partition(scores, -size)[-size])
    return places[np.argsort(scores[places], kind="stable")[::-1][:size]]


def dense_signals(centred: np.ndarray, cosines: np.ndarray, lexical: Columns) -> Columns:
    """`centred` are the candidates' vectors less the collection's mean, and `cosines` standard."""
    units = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), _TINY)
    between = np.vecdot(units[:, None], units)
    np.fill_diagonal(between, 0)
    links, feedback = nearest(between), lexical["feedback:score/best"]
    belief = 4 * feedback + 0.7 * cosines
    columns = {
        "dense:cosine": cosines,
        "dense:likeness": links.sum(axis=1) / NEIGHBOURS,
        "dense:best": likeness_to(between, np.exp(belief - belief.max())),
        "dense:neighbours": mean_over(links, cosines),
        "dense:neighbours_score": mean_over(links, lexical["score:plain/best"]),
        "dense:neighbours_feedback": mean_over(links, feedback),
    }
    columns |= {f"{name}-best": column - column.max() for name, column in columns.items()}
    columns["dense:rank"] = np.log1p((cosines[:, None] < cosines).sum(axis=1))
    return columns | {"query:cosine": np.full(len(cosines), cosines.max())}
