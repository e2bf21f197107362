"""The n best distinct paths of a lattice, by A* from the last phrase back to the first.

A step is an arc and a pointer to the step after it, so it stands for a suffix of a path. Each node
holds the best score of any prefix, which is an exact heuristic: steps leave the queue in the order
of the best whole path through them. Two suffixes that reach a node with the same key would give
duplicate hypotheses, so only the first is extended. At most n are extended from any node.
"""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel, uncounted_kernel
from clir.translate.decode.features import LAST
from clir.translate.decode.heap import HEAP, drop_top, push
from clir.translate.decode.lattice import NONE, ROOT, Lattice
from clir.translate.decode.options import mix

STEP = np.dtype(
    [
        ("arrival", np.float64),  # the best score from the root to the head by this arc
        ("head", np.int64),
        ("arc", np.int32),
        ("rest", np.int32),  # the step that follows in the sentence, or NONE
        ("phrases", np.int32),  # this and the fields below are totals over the suffix
        ("words", np.int32),
        ("key", np.uint64),
        ("score", np.float64),
    ]
)
# Where paths tie, the one that is nearer completion goes first.
TIE_BREAK = 1e-9
# Only a thousand hypotheses of a very long, repetitive text need more; the list is then shorter.
MOST_STEPS = 2**23 - 1


class Agenda(NamedTuple):
    steps: np.ndarray
    heap: np.ndarray
    seen: np.ndarray  # a hash set of (node, orientation, key); 0 is a free slot
    visits: np.ndarray  # by node and orientation


def best_paths(lattice: Lattice, options: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """All steps, and the first step of each path, best path first."""
    firsts = np.empty(n, STEP)
    room = int(lattice.stacks[-1] - lattice.stacks[-2]) + 24 * n * len(lattice.stacks)
    while True:
        room = min(room, MOST_STEPS)
        agenda = Agenda(
            np.empty(room, STEP),
            np.empty(room, HEAP),
            np.zeros(1 << room.bit_length(), np.int64),
            np.zeros(lattice.stacks[-1] * LAST, np.int16),
        )
        found, is_full = _enumerate(lattice, options, agenda, firsts)
        if not is_full or room == MOST_STEPS:
            return agenda.steps, firsts[:found]
        room *= 4


@uncounted_kernel
def _enumerate(
    lattice: Lattice, options: np.ndarray, agenda: Agenda, firsts: np.ndarray
) -> tuple[int, bool]:
    """Fill `firsts`; return how many there are, and whether room for steps ran out."""
    steps, heap, seen, visits = agenda
    count = waiting = found = 0
    for node in range(lattice.stacks[-2], lattice.stacks[-1]):
        steps[count].head, steps[count].arc, steps[count].rest = node, NONE, NONE
        waiting = _offer_next_arc(lattice, options, agenda, waiting, count)
        count += 1
    while waiting and found < len(firsts):
        if count + 2 > len(steps):
            return found, True
        number = heap[0].item
        waiting = drop_top(heap, waiting)
        step = steps[number]
        steps[count] = step
        waiting = _offer_next_arc(lattice, options, agenda, waiting, count)
        count += 1

        arc = lattice.arcs[step.arc]
        place = ROOT if arc.tail == ROOT else arc.tail * LAST + arc.orientation
        if visits[place] == len(firsts) or not _add(seen, mix(np.int64(step.key), place) | 1):
            continue
        visits[place] += 1
        if arc.tail == ROOT:
            firsts[found] = step
            # Sums in another order round differently; the list must not rise.
            firsts[found].score = min(step.score, firsts[found - 1].score if found else np.inf)
            found += 1
        else:
            steps[count].head, steps[count].arc, steps[count].rest = arc.tail, NONE, number
            waiting = _offer_next_arc(lattice, options, agenda, waiting, count)
            count += 1
    return found, False


@kernel
def _offer_next_arc(
    lattice: Lattice, options: np.ndarray, agenda: Agenda, waiting: int, number: int
) -> int:
    """Move a step on to the next best arc into its head, and queue it. Return the queue's size."""
    step = agenda.steps[number]
    following = LAST
    if step.rest != NONE:
        following = lattice.arcs[agenda.steps[step.rest].arc].orientation
    ceiling = np.inf if step.arc == NONE else step.arrival
    best, arrival = NONE, -np.inf
    candidate = lattice.nodes[step.head].arc
    while candidate != NONE:
        arc = lattice.arcs[candidate]
        score = lattice.nodes[arc.tail].score[arc.orientation] + arc.score
        score += options[arc.option].forward[following]
        # Ties go in the order of the list, in which arc numbers fall.
        if score > arrival and (score < ceiling or (score == ceiling and candidate < step.arc)):
            best, arrival = candidate, score
        candidate = arc.next
    if best == NONE:
        return waiting
    option = options[lattice.arcs[best].option]
    step.arc, step.arrival, step.key = best, arrival, option.key
    step.phrases, step.words = 1, option.length
    step.score = lattice.arcs[best].score + option.forward[following]
    if step.rest != NONE:
        rest = agenda.steps[step.rest]
        step.phrases += rest.phrases
        step.words += rest.words
        step.key += option.shift * rest.key
        step.score += rest.score
        arrival += rest.score
    return push(agenda.heap, waiting, arrival + TIE_BREAK * step.phrases, number)


@kernel
def _add(seen: np.ndarray, digest: int) -> bool:
    """Add to the set; say whether the digest is new."""
    slot = digest >> 1 & len(seen) - 1
    while seen[slot] and seen[slot] != digest:
        slot = slot + 1 & len(seen) - 1
    new = seen[slot] == 0
    seen[slot] = digest
    return new
