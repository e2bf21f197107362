"""A binary max-heap of (priority, item) in `heap[:size]`. The caller keeps the size."""

import numpy as np

from clir.jit import kernel

HEAP = np.dtype([("priority", np.float64), ("item", np.int64)])


@kernel
def push(heap: np.ndarray, size: int, priority: float, item: int) -> int:
    """Add an item and return the new size."""
    slot = size
    while slot > 0 and heap[(slot - 1) >> 1].priority < priority:
        heap[slot] = heap[(slot - 1) >> 1]
        slot = (slot - 1) >> 1
    heap[slot].priority, heap[slot].item = priority, item
    return size + 1


@kernel
def replace_top(heap: np.ndarray, size: int, priority: float, item: int) -> None:
    slot = 0
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        child += child + 1 < size and heap[child + 1].priority > heap[child].priority
        if heap[child].priority <= priority:
            break
        heap[slot] = heap[child]
        slot = child
    heap[slot].priority, heap[slot].item = priority, item


@kernel
def drop_top(heap: np.ndarray, size: int) -> int:
    """Remove the best item and return the new size."""
    replace_top(heap, size - 1, heap[size - 1].priority, heap[size - 1].item)
    return size - 1
