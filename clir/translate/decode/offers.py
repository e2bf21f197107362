"""The queue of extensions that could enter a stack, most promising first.

An offer is a node with an option to extend it. A group of nodes and a source span make a grid of
offers, with nodes and options both sorted best first. The queue starts with each grid's corner.
Taking an offer queues the node's next option and, after its first option, the group's next node.
"""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.translate.decode.chart import Chart, promise
from clir.translate.decode.heap import HEAP, drop_top, push, replace_top
from clir.translate.decode.lattice import NONE, Lattice
from clir.translate.table import DISCONTINUOUS, MONOTONE, SWAP

# Covered words beyond the first gap are within the distortion limit of it, so one mask holds them.
LONGEST_JUMP = 62
# An estimate of the reordering model's cost for a hypothesis that still has to jump.
DETOUR = 0.5

# The node `tail` and the option ranked[rank] of a span whose options run from `first` to `stop`.
# `gap` and `mask` are the coverage that they make, and `outlook` its future score less the jump.
OFFER = np.dtype(
    [(name, np.int32) for name in ("tail", "first", "rank", "stop", "orientation", "jump")]
    + [("gap", np.int64), ("mask", np.int64), ("outlook", np.float64)]
)


class Queue(NamedTuple):
    offers: np.ndarray
    heap: np.ndarray


def empty_queue(chart: Chart, beam: int) -> Queue:
    size = beam * (1 + _most_spans_in_reach(chart.spans, chart.hole.shape[1] - 1))
    return Queue(np.empty(size, OFFER), np.empty(size, HEAP))


@kernel
def _most_spans_in_reach(spans: np.ndarray, limit: int) -> int:
    most = first = 0
    for last in range(len(spans)):
        while spans[first].end < spans[last].end - 2 * limit:
            first += 1
        most = max(most, last - first + 1)
    return most


@kernel
def offer_corners(
    chart: Chart, lattice: Lattice, queue: Queue, distortion: float, covered: int, first_span: int
) -> int:
    """Queue the groups and spans that together cover `covered` words; return their number.

    As in Moses, a phrase may skip the first gap only if it is possible to jump back to it.
    """
    limit = chart.hole.shape[1] - 1
    waiting = 0
    for number in range(first_span, len(chart.spans)):
        span = chart.spans[number]
        start, end = span.start, span.end
        if end > covered + limit:
            break
        stack, width = covered - (end - start), min(end - start, LONGEST_JUMP)
        if stack < 0:
            continue
        for group in range(lattice.groups[stack], lattice.groups[stack + 1]):
            node = lattice.nodes[lattice.leaders[group]]
            jump = abs(start - node.end)
            if start < node.gap or jump > limit:
                continue
            if start > node.gap and end > min(node.gap + limit, chart.wall[node.gap]):
                continue
            bits = ((1 << width) - 1) << (start - node.gap)
            if node.mask & bits:
                continue
            gap, mask = node.gap, node.mask | bits
            if start == gap:
                gap, mask = end, node.mask >> width
                while mask & 1:
                    gap, mask = gap + 1, mask >> 1
            future, jumps = _future(chart.hole, chart.tail, gap, mask, end)
            offer = queue.offers[waiting]
            offer.tail, offer.gap, offer.mask, offer.jump = lattice.leaders[group], gap, mask, jump
            offer.first, offer.rank, offer.stop = span.first, span.first, span.stop
            offer.orientation = SWAP if end == node.swap else DISCONTINUOUS if jump else MONOTONE
            offer.outlook = future - distortion * (jump + jumps) - DETOUR * (jumps > 0)
            waiting = push(queue.heap, waiting, _priority(chart, lattice, offer), waiting)
    return waiting


@kernel
def uncover(chart: Chart, lattice: Lattice, queue: Queue, waiting: int, spare: int) -> int:
    """Replace the best offer by its neighbours, using the free record `spare`; return the size."""
    number = queue.heap[0].item
    offer, beside = queue.offers[number], queue.offers[spare]
    next_node = lattice.nodes[offer.tail].next if offer.rank == offer.first else NONE
    offer.rank += 1
    if offer.rank < offer.stop:
        replace_top(queue.heap, waiting, _priority(chart, lattice, offer), number)
    else:
        waiting = drop_top(queue.heap, waiting)
    if next_node == NONE:
        return waiting
    queue.offers[spare] = offer
    beside.tail, beside.rank = next_node, offer.first
    return push(queue.heap, waiting, _priority(chart, lattice, beside), spare)


@kernel
def _priority(chart: Chart, lattice: Lattice, offer: np.record) -> float:
    so_far = lattice.nodes[offer.tail].score[offer.orientation]
    option = chart.options[chart.ranked[offer.rank]]
    return so_far + promise(option, offer.orientation) + offer.outlook


@kernel
def _future(hole: np.ndarray, tail: np.ndarray, gap: int, mask: int, end: int) -> tuple[float, int]:
    """The future score of the uncovered words, and the distortion of covering them in order.

    Counting the jumps early (Moore and Quirk 2007) keeps needless reorderings out of the beam.
    """
    future, jumps, start = 0.0, 0, gap
    while mask:
        width = 0
        while not mask & 1:
            width, mask = width + 1, mask >> 1
        future += hole[start, width]
        jumps += abs(start - end)
        start = end = start + width
        while mask & 1:
            start, mask = start + 1, mask >> 1
    if start < len(tail) - 1:
        jumps += abs(start - end)
    return future + tail[start], jumps
