"""How alike the candidates of one query are, since relevant documents resemble each other."""

import numpy as np

from clir.jit import kernel

NEIGHBOURS = 8
# Documents are compared by their beginnings, so long ones cost no more.
READ_TERMS = 300


@kernel
def similarities(offsets: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cosines of √tf × weight, and 0 between a document and itself. `terms` index `weights`.

    Each term has a list of the documents so far that hold it, chained through `before`.
    """
    count = len(offsets) - 1
    cosines = np.zeros((count, count), np.float32)
    tally, last = np.zeros(len(weights), np.int32), np.full(len(weights), -1, np.int32)
    room = min(len(terms), count * READ_TERMS)
    owners, before = np.empty(room, np.uint32), np.empty(room, np.int32)
    values, own = np.empty(room, np.float32), np.empty(READ_TERMS + 1, np.uint32)
    entry = 0
    for document in range(count):
        size = 0
        for at in range(
            offsets[document], min(offsets[document + 1], offsets[document] + READ_TERMS)
        ):
            own[size] = terms[at]
            size += tally[terms[at]] == 0
            tally[terms[at]] += 1
        square = 1e-9
        for term in own[:size]:
            square += tally[term] * weights[term] ** 2
        for term in own[:size]:
            value = np.float32(np.sqrt(tally[term] / square) * weights[term])
            other, tally[term] = last[term], 0
            owners[entry], values[entry], before[entry], last[term] = document, value, other, entry
            entry += 1
            while other >= 0:
                cosines[document, owners[np.uint32(other)]] += value * values[np.uint32(other)]
                other = before[np.uint32(other)]
        for other in range(document):
            cosines[other, document] = cosines[document, other]
    return cosines


def nearest(cosines: np.ndarray) -> np.ndarray:
    """The cosines with all but each row's `NEIGHBOURS` highest set to 0."""
    least = np.sort(cosines, axis=1)[:, -min(NEIGHBOURS, len(cosines)), None]
    return np.maximum(cosines, 0) * (cosines >= least)


def mean_over(links: np.ndarray, values: np.ndarray, prior: float = 1e-9) -> np.ndarray:
    """For each candidate, the mean of the others' values, weighed by its links to them."""
    return links @ values / (links.sum(axis=1) + prior)


def likeness_to(cosines: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """For each candidate, its mean cosine with the others, weighed by the belief in them."""
    beliefs = beliefs / max(beliefs.sum(), 1e-12)
    return cosines @ beliefs / np.maximum(1 - beliefs, 0.05)
