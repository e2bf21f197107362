"""Beam search by cube pruning (Huang and Chiang 2007).

Stack c holds the hypotheses that cover c source words. To fill it, hypotheses of earlier stacks
offer their extensions in order of an estimate, and only the first `beam` offers are scored by the
language models.
"""

import numpy as np

from clir.jit import kernel, uncounted_kernel
from clir.translate.decode.chart import Chart
from clir.translate.decode.features import DISTORTION, FIRST_MODEL, LAST
from clir.translate.decode.lattice import (
    ENTRY,
    NONE,
    ROOT,
    Lattice,
    attach,
    empty_lattice,
    find_or_add,
    group_digest,
    group_stack,
)
from clir.translate.decode.offers import Queue, empty_queue, offer_corners, uncover
from clir.translate.decode.options import Models, mix, read_option


def search(
    chart: Chart, models: Models, model_count: int, weights: np.ndarray, beam: int
) -> Lattice:
    lattice = empty_lattice(len(chart.tail) - 1, beam, model_count)
    tables = np.zeros((2, 1 << (2 * beam).bit_length()), ENTRY)
    _fill_stacks(chart, lattice, empty_queue(chart, beam), tables, models, weights, beam)
    return lattice


@uncounted_kernel
def _fill_stacks(
    chart: Chart,
    lattice: Lattice,
    queue: Queue,
    tables: np.ndarray,
    models: Models,
    weights: np.ndarray,
    beam: int,
) -> None:
    length, limit = len(chart.tail) - 1, chart.hole.shape[1] - 1
    known_nodes, known_groups = tables[0], tables[1]
    _plant_root(lattice, models)
    node_count, arc_count, first_span = ROOT + 1, 0, 0
    for covered in range(1, length + 1):
        while chart.spans[first_span].end < covered - limit:
            first_span += 1
        waiting = offer_corners(chart, lattice, queue, weights[DISTORTION], covered, first_span)
        for spare in range(waiting, waiting + beam):
            if waiting == 0:
                break
            offer, arc = queue.offers[queue.heap[0].item], lattice.arcs[arc_count]
            digest = _extend(chart, lattice, models, weights, offer, arc, node_count)
            head = find_or_add(known_nodes, digest, lattice.stacks[covered], node_count)
            attach(lattice, arc_count, head, head == node_count, chart.options[arc.option])
            node_count += head == node_count
            arc_count += 1
            waiting = uncover(chart, lattice, queue, waiting, spare)
        lattice.stacks[covered + 1] = node_count
        if covered < length:
            group_stack(lattice, known_groups, covered)


@kernel
def _plant_root(lattice: Lattice, models: Models) -> None:
    root = lattice.nodes[ROOT]
    root.gap = root.mask = root.end = 0
    root.swap = root.arc = root.next = NONE
    for way in range(LAST + 1):
        root.score[way] = 0.0
    for number in range(lattice.states.shape[1]):
        lattice.states[ROOT, number] = models[number].start
    lattice.stacks[0] = lattice.groups[0] = lattice.leaders[0] = ROOT
    lattice.stacks[1] = lattice.groups[1] = ROOT + 1


@kernel
def _extend(
    chart: Chart,
    lattice: Lattice,
    models: Models,
    weights: np.ndarray,
    offer: np.record,
    arc: np.record,
    new: int,
) -> int:
    """Score an offer as `arc`, describe where it leads as the node `new`, and return its digest."""
    arc.tail, arc.orientation, arc.option = offer.tail, offer.orientation, chart.ranked[offer.rank]
    option, node = chart.options[arc.option], lattice.nodes[new]
    score = option.score + option.backward[arc.orientation] - weights[DISTORTION] * offer.jump
    node.gap, node.mask, node.end = offer.gap, offer.mask, option.end
    before = option.start - 1 - offer.gap
    node.swap = option.start if before >= 0 and not offer.mask >> before & 1 else NONE
    digest, complete = group_digest(node), node.gap == len(chart.tail) - 1
    for number in range(lattice.states.shape[1]):
        state = np.int64(lattice.states[arc.tail, number])
        value, state = read_option(models[number], state, option, chart.words, complete)
        score += weights[FIRST_MODEL + number] * value
        lattice.states[new, number] = state
        digest = mix(digest, state)
    arc.score = score
    # Complete hypotheses stay apart, which keeps lists of incoming arcs short.
    return mix(digest, np.int64(arc.option)) if complete else digest
