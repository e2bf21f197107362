"""Beam search by cube pruning, which leaves a lattice of the hypotheses that it tried.

Stack c holds the nodes that cover c source words. To fill it, each node of an earlier stack is
paired with each span that brings it to c words. The pairs wait in one queue, each offering its
span's options in turn, and only the first `beam` offers are scored by the language models.

Hypotheses recombine when they agree in coverage, last source position and language model states.
Their last phrases may differ, and the reordering model scores that phrase by how the next one
lies. So a node keeps a best score for each orientation of the next phrase:

    node.score[o] = max over its arcs of tail.score[arc.orientation] + arc.score + forward[o]
"""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.translate.decode.chart import Chart, promise
from clir.translate.decode.features import (
    DISCONTINUOUS,
    DISTORTION,
    FIRST_MODEL,
    LAST,
    MONOTONE,
    SWAP,
)
from clir.translate.decode.heap import HEAP, drop_top, push, replace_top
from clir.translate.decode.options import Models, mix, read_option

# Words beyond the first gap lie within the distortion limit of it, so one integer holds them.
LONGEST_JUMP = 62
NONE = -1
ROOT = 0

NODE = np.dtype(
    [
        ("gap", np.int64),  # the first word not covered
        ("mask", np.int64),  # bit i: word gap + i is covered
        ("end", np.int64),  # where the last phrase ends
        ("swap", np.int64),  # where it starts, if the word before it is free; else NONE
        ("digest", np.int64),  # of all the above and the language model states
        ("arc", np.int64),  # the head of the list of incoming arcs
        ("score", np.float64, LAST + 1),
    ]
)
ARC = np.dtype(
    [(name, np.int32) for name in ("tail", "option", "orientation", "next")]
    + [("score", np.float64)]
)
# A node and a span, with the coverage that they make together.
PAIR = np.dtype(
    [(name, np.int32) for name in ("tail", "rank", "stop", "orientation", "gap", "jump")]
    + [("mask", np.int64), ("outlook", np.float64)]
)


class Lattice(NamedTuple):
    nodes: np.ndarray
    arcs: np.ndarray
    states: np.ndarray  # states[node, language model]
    stacks: np.ndarray  # stack c is nodes[stacks[c] : stacks[c + 1]]


class Queue(NamedTuple):
    pairs: np.ndarray
    heap: np.ndarray
    seen: np.ndarray  # a hash table of nodes by digest; those of earlier stacks count as free


def search(
    chart: Chart, models: Models, model_count: int, weights: np.ndarray, beam: int
) -> Lattice:
    length = len(chart.tail) - 1
    size = length * beam + 2
    lattice = Lattice(
        np.empty(size, NODE),
        np.empty(size, ARC),
        np.empty((size, model_count), np.int32),
        np.empty(length + 2, np.int64),
    )
    pairs = beam * _most_spans_in_reach(chart.spans, chart.hole.shape[1] - 1)
    seen = np.zeros(4 << beam.bit_length(), np.int32)
    queue = Queue(np.empty(pairs, PAIR), np.empty(pairs, HEAP), seen)
    _fill_stacks(chart, lattice, queue, models, weights, beam)
    return lattice


@kernel
def _most_spans_in_reach(spans: np.ndarray, limit: int) -> int:
    most = first = 0
    for last in range(len(spans)):
        while spans[first].end < spans[last].end - 2 * limit:
            first += 1
        most = max(most, last - first + 1)
    return most


@kernel
def _fill_stacks(
    chart: Chart, lattice: Lattice, queue: Queue, models: Models, weights: np.ndarray, beam: int
) -> None:
    nodes, arcs, states, stacks = lattice
    length, limit = len(chart.tail) - 1, chart.hole.shape[1] - 1
    root = nodes[ROOT]
    root.gap, root.mask, root.end, root.swap, root.arc = 0, 0, 0, NONE, NONE
    for way in range(LAST + 1):
        root.score[way] = 0.0
    for number in range(states.shape[1]):
        states[ROOT, number] = models[number].start
    stacks[0], stacks[1] = ROOT, ROOT + 1
    node_count, arc_count, first_span = ROOT + 1, 0, 0
    for covered in range(1, length + 1):
        while chart.spans[first_span].end < covered - limit:
            first_span += 1
        waiting = _pair_up(chart, lattice, queue, weights[DISTORTION], covered, first_span)
        for _ in range(beam):
            if waiting == 0:
                break
            pair, arc = queue.pairs[queue.heap[0].item], arcs[arc_count]
            _extend(chart, lattice, models, weights, pair, arc, node_count)
            head = _recombine(nodes, queue.seen, stacks[covered], node_count)
            _attach(nodes, arcs, arc_count, head, chart.options[arc.option])
            node_count += head == node_count
            arc_count += 1
            waiting = _next_offer(chart, queue, waiting)
        stacks[covered + 1] = node_count


@kernel
def _next_offer(chart: Chart, queue: Queue, waiting: int) -> int:
    """Move the best pair on to its next option; return the queue's size."""
    number = queue.heap[0].item
    pair = queue.pairs[number]
    pair.rank += 1
    if pair.rank == pair.stop:
        return drop_top(queue.heap, waiting)
    offer = promise(chart.options[chart.ranked[pair.rank]], pair.orientation)
    replace_top(queue.heap, waiting, pair.outlook + offer, number)
    return waiting


@kernel
def _extend(
    chart: Chart,
    lattice: Lattice,
    models: Models,
    weights: np.ndarray,
    pair: np.record,
    arc: np.record,
    new: int,
) -> None:
    """Score the pair's offer as `arc`, and describe where it leads as the node `new`."""
    arc.tail, arc.orientation, arc.option = pair.tail, pair.orientation, chart.ranked[pair.rank]
    option, node = chart.options[arc.option], lattice.nodes[new]
    score = option.score + option.backward[arc.orientation] - weights[DISTORTION] * pair.jump
    node.gap, node.mask, node.end = pair.gap, pair.mask, option.end
    before = option.start - 1 - pair.gap
    node.swap = option.start if before >= 0 and not pair.mask >> before & 1 else NONE
    digest = mix(mix(node.gap << 40 | node.end << 20 | node.swap + 1, node.end), node.mask)
    complete = node.gap == len(chart.tail) - 1
    for number in range(lattice.states.shape[1]):
        state = np.int64(lattice.states[arc.tail, number])
        value, state = read_option(models[number], state, option, chart.words, complete)
        score += weights[FIRST_MODEL + number] * value
        lattice.states[new, number] = state
        digest = mix(digest, state)
    arc.score = score
    # Complete hypotheses stay apart, which keeps lists of incoming arcs short.
    node.digest = mix(digest, np.int64(arc.option)) if complete else digest


@kernel
def _pair_up(
    chart: Chart, lattice: Lattice, queue: Queue, distortion: float, covered: int, first_span: int
) -> int:
    """Queue the pairs of a node and a span that cover `covered` words; return their number."""
    limit = chart.hole.shape[1] - 1
    waiting = 0
    for number in range(first_span, len(chart.spans)):
        span = chart.spans[number]
        start, end = span.start, span.end
        if end > covered + limit:
            break
        stack = covered - (end - start)
        if stack < 0:
            continue
        best = chart.options[chart.ranked[span.first]]
        for tail in range(lattice.stacks[stack], lattice.stacks[stack + 1]):
            node = lattice.nodes[tail]
            jump = abs(start - node.end)
            if start < node.gap or jump > limit:
                continue
            if start > node.gap and end > min(node.gap + limit, chart.wall[node.gap]):
                continue
            bits = (1 << min(end - start, LONGEST_JUMP)) - 1 << start - node.gap
            if node.mask & bits:
                continue
            gap, mask = node.gap, node.mask | bits
            if start == gap:
                gap, mask = end, node.mask >> min(end - start, LONGEST_JUMP)
                while mask & 1:
                    gap, mask = gap + 1, mask >> 1
            orientation = MONOTONE if jump == 0 else SWAP if end == node.swap else DISCONTINUOUS
            future, jumps = _future(chart.hole, chart.tail, gap, mask, end)
            pair = queue.pairs[waiting]
            pair.tail, pair.rank, pair.stop = tail, span.first, span.stop
            pair.orientation, pair.gap, pair.mask, pair.jump = orientation, gap, mask, jump
            pair.outlook = node.score[orientation] - distortion * (jump + jumps) + future
            waiting = push(queue.heap, waiting, pair.outlook + promise(best, orientation), waiting)
    return waiting


@kernel
def _future(hole: np.ndarray, tail: np.ndarray, gap: int, mask: int, end: int) -> tuple[float, int]:
    """The promise of the words not covered, and the jumps that taking them in order would need.

    Counting the jumps early (Moore and Quirk 2007) keeps idle reorderings out of the beam.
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


@kernel
def _recombine(nodes: np.ndarray, seen: np.ndarray, stack_start: int, new: int) -> int:
    """The node of this stack that has the digest of `new`, or else `new`, made ready for arcs."""
    slot = nodes[new].digest & len(seen) - 1
    while seen[slot] >= stack_start:
        if nodes[seen[slot]].digest == nodes[new].digest:
            return seen[slot]
        slot = slot + 1 & len(seen) - 1
    seen[slot] = new
    nodes[new].arc = NONE
    for way in range(LAST + 1):
        nodes[new].score[way] = -np.inf
    return new


@kernel
def _attach(nodes: np.ndarray, arcs: np.ndarray, number: int, head: int, option: np.record) -> None:
    arc, node = arcs[number], nodes[head]
    arc.next, node.arc = node.arc, number
    score = nodes[arc.tail].score[arc.orientation] + arc.score
    for way in range(LAST + 1):
        node.score[way] = max(node.score[way], score + option.forward[way])
