"""The documents that a topic's hypotheses retrieve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.retrieval import Ranking


class TopDocuments(NamedTuple):
    """The distinct documents of several rankings. Matrices are rankings by documents."""

    keys: np.ndarray
    scores: np.ndarray  # 0 where the ranking lacks the document
    retrieved: np.ndarray  # 1 or 0


def top_documents(rankings: Sequence[Ranking]) -> TopDocuments:
    all_keys = np.concatenate([r.keys for r in rankings])
    # `np.unique` takes several times as long on a few hundred keys.
    ordered = np.sort(all_keys)
    keys = np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
    columns = keys.searchsorted(all_keys)
    rows = np.repeat(np.arange(len(rankings)), [len(r.keys) for r in rankings])
    scores = np.zeros((len(rankings), len(keys)))
    scores[rows, columns] = np.concatenate([r.scores for r in rankings])
    return TopDocuments(keys, scores, np.sign(scores))
