"""Keeping the k best hits, each packed into one integer that sorts in the one tie order."""

import numpy as np

from clir.jit import kernel

# Positive floats sort as their bits do, so a hit is its score's bits above its document's key.
HIT = np.dtype([("key", "<i4"), ("score", "<f4")])


def room_for(k: int) -> int:
    """How many hits to collect before selecting among them."""
    return 2 * k + 16


@kernel
def hit(score: float, key: int) -> np.int64:
    return np.int64(np.float32(score).view(np.int32)) << 32 | key


@kernel
def kth_score(hits: np.ndarray, size: int, k: int) -> np.float32:
    """A score that k of the hits reach, or 0 while there are fewer."""
    return np.int32(hits[k - 1] >> 32 if size >= k else 0).view(np.float32)


@kernel
def offer(
    hits: np.ndarray,
    size: int,
    k: int,
    rows: np.ndarray,
    scores: np.ndarray,
    start: int,
    keys: np.ndarray,
    allowed: np.ndarray,
) -> int:
    """Add the rows of the segment at `start` that may be among the k best. Return the new size.

    Whenever there are k hits or more, `hits[k - 1]` is the least of the first k.
    """
    floor = kth_score(hits, size, k)
    for row in rows:
        if scores[row] >= floor and (len(allowed) == 0 or allowed[start + row]):
            hits[size] = hit(scores[row], keys[start + row])
            size += 1
            if size == k or size == len(hits):
                keep_best(hits, size, k)
                size, floor = k, kth_score(hits, size, k)
    if size > k + k // 4:
        keep_best(hits, size, k)
        size = k
    return size


@kernel
def keep_best(hits: np.ndarray, size: int, k: int) -> None:
    """Quickselect: put the k largest of `size` distinct integers first, the least of them last."""
    low, high = 0, size - 1
    seed = 1
    while low < high:
        seed = seed * 48271 % 2147483647
        chosen = low + seed % (high - low + 1)
        pivot = hits[chosen]
        hits[chosen] = hits[high]
        split = low
        for place in range(low, high):  # Lomuto's partition, swapping always to spare a branch
            value = hits[np.uint64(place)]
            hits[np.uint64(place)] = hits[np.uint64(split)]
            hits[np.uint64(split)] = value
            split += value > pivot
        hits[high] = hits[split]
        hits[split] = pivot
        if split >= k - 1:
            high = split - 1
        if split <= k - 1:
            low = split + 1
