"""The hypotheses that the search has tried, as nodes in stacks joined by arcs.

Hypotheses recombine in one node when they agree in coverage, last source span and language model
states. Their last phrases may differ, and a phrase's reordering score depends on the orientation of
the next. So a node keeps a best score for each orientation of the next phrase:

    node.score[o] = max over its arcs of tail.score[arc.orientation] + arc.score + forward[o]

Nodes of a stack that differ only in language model states form a group, listed best first.
"""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel
from clir.translate.decode.features import LAST
from clir.translate.decode.options import mix
from clir.translate.table import MONOTONE

NONE = -1
ROOT = 0

NODE = np.dtype(
    [
        ("gap", np.int64),  # the first word not covered
        ("mask", np.int64),  # bit i: word gap + i is covered
        ("end", np.int32),  # where the last phrase ends
        ("swap", np.int32),  # where it starts, if the word before it is free; else NONE
        ("arc", np.int32),  # the head of the list of incoming arcs
        ("next", np.int32),  # the next best node of the group
        ("score", np.float64, LAST + 1),
    ]
)
ARC = np.dtype(
    [(name, np.int32) for name in ("tail", "option", "orientation", "next")]
    + [("score", np.float64)]
)
# A hash table's entry, from a digest to a node or group. Entries of earlier stacks count as free.
ENTRY = np.dtype([("digest", np.int64), ("number", np.int64)])


class Lattice(NamedTuple):
    nodes: np.ndarray
    arcs: np.ndarray
    states: np.ndarray  # states[node, language model]
    stacks: np.ndarray  # nodes[stacks[c] : stacks[c + 1]] cover c source words
    leaders: np.ndarray  # the best node of each group
    groups: np.ndarray  # stack c has the groups from groups[c] to groups[c + 1]


def empty_lattice(length: int, beam: int, model_count: int) -> Lattice:
    size = length * beam + 2
    return Lattice(
        np.empty(size, NODE),
        np.empty(size, ARC),
        np.empty((size, model_count), np.int32),
        np.empty(length + 2, np.int64),
        np.empty(size, np.int32),
        np.empty(length + 2, np.int64),
    )


@kernel
def group_digest(node: np.record) -> int:
    return mix(mix(np.int64(node.end) << 40 | node.gap << 20 | node.swap + 1, node.gap), node.mask)


@kernel
def find_or_add(table: np.ndarray, digest: int, oldest: int, new: int) -> int:
    """The number stored for a digest, ignoring those below `oldest`. If none, store `new`."""
    slot = digest & len(table) - 1
    while table[slot].number >= oldest:
        if table[slot].digest == digest:
            return table[slot].number
        slot = slot + 1 & len(table) - 1
    table[slot].digest, table[slot].number = digest, new
    return new


@kernel
def attach(lattice: Lattice, number: int, head: int, is_new: bool, option: np.record) -> None:
    """Make arc `number` lead to the node `head`."""
    arc, node = lattice.arcs[number], lattice.nodes[head]
    arc.next, node.arc = NONE if is_new else node.arc, number
    score = lattice.nodes[arc.tail].score[arc.orientation] + arc.score
    for way in range(LAST + 1):
        node.score[way] = max(-np.inf if is_new else node.score[way], score + option.forward[way])


@kernel
def group_stack(lattice: Lattice, table: np.ndarray, covered: int) -> None:
    nodes, leaders = lattice.nodes, lattice.leaders
    count = oldest = lattice.groups[covered]
    # Later nodes tend to be worse, so from the last to the first most go to the front.
    for number in range(lattice.stacks[covered + 1] - 1, lattice.stacks[covered] - 1, -1):
        node = nodes[number]
        group = find_or_add(table, group_digest(node), oldest, count)
        better, node.next = NONE, NONE if group == count else leaders[group]
        count += group == count
        while node.next != NONE and nodes[node.next].score[MONOTONE] >= node.score[MONOTONE]:
            better, node.next = node.next, nodes[node.next].next
        if better == NONE:
            leaders[group] = number
        else:
            nodes[better].next = number
    lattice.groups[covered + 1] = count
