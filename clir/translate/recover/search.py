"""Beam search for the words of a trie that a text can be rewritten into."""

import numpy as np

from clir.jit import kernel, uncounted_kernel
from clir.translate.recover.trie import CHILDREN, LETTER, NONE, WORD

COST_UNIT = 0.001
LONGEST_OUTPUT = 8
BEAM = 20
_BEAM_WIDTH = 6500
_END = 3
# A beam is BEAM rows of (NODE, COST), and then a row of (SIZE, its lowest COST).
_NODE = _SIZE = 0
_COST = 1
_START, _STOP, _KEPT, _WORD, _MATCH_COST = range(5)


@uncounted_kernel
def search(
    pieces: np.ndarray,
    offsets: np.ndarray,
    outputs: np.ndarray,
    trie: np.ndarray,
    text: np.ndarray,
    starts: int,
    least_kept: int,
    budget: int,
    beams: np.ndarray,
    matches: np.ndarray,
) -> int:
    """Fill `matches` and return their number.

    beams[j] holds the trie nodes that text[start:j] can be rewritten to:
    cost(j, node + output) = min of cost(i, node) + cost(text[i:j] -> output) over all i and rules.
    """
    found = 0
    for start in range(starts):
        if 0 < start <= least_kept:
            continue
        for i in range(start, len(text) + 1):
            beams[i, BEAM, _SIZE], beams[i, BEAM, _COST] = 0, budget
        beams[start, BEAM, _SIZE], beams[start, BEAM, _COST] = 1, 0
        beams[start, 0, _NODE], beams[start, 0, _COST] = 0, 0
        for i in range(start, len(text)):
            piece, j, kept = 0, i, i - max(start, 1)
            while beams[i, BEAM, _SIZE] and piece != NONE:
                number = pieces[piece, WORD]
                for rule in range(offsets[max(number, 0)], offsets[number + 1]):
                    limit = min(budget, beams[j, BEAM, _COST] + _BEAM_WIDTH)
                    if beams[i, BEAM, _COST] + outputs[rule, 0] > limit:
                        break
                    for state in range(beams[i, BEAM, _SIZE]):
                        cost = beams[i, state, _COST] + outputs[rule, 0]
                        if cost > limit:
                            continue
                        node, place = np.int64(beams[i, state, _NODE]), 1
                        while node != NONE and outputs[rule, place] > _END:
                            node = child(trie, node, outputs[rule, place])
                            place += 1
                        if node == NONE:
                            continue
                        if outputs[rule, place] != _END:
                            _keep(beams, j, node, cost)
                        elif trie[node, WORD] != NONE and kept >= least_kept:
                            match = (start, j, kept, np.int64(trie[node, WORD]), cost)
                            found += _report(matches, found, match)
                piece = child(pieces, piece, text[j]) if j < len(text) else NONE
                j += 1
    return found


@kernel
def child(trie: np.ndarray, node: int, letter: int) -> int:
    row, stop = np.int64(trie[node, CHILDREN]), trie[node + 1, CHILDREN]
    while row < stop and trie[row, LETTER] < letter:
        row += 1
    return int(row) if row < stop and trie[row, LETTER] == letter else NONE


@kernel
def _keep(beams: np.ndarray, j: int, node: int, cost: int) -> None:
    """Add a state to beam j. A node keeps its cheapest state; a full beam drops its costliest."""
    size, slot, dearest = beams[j, BEAM, _SIZE], 0, 0
    while slot < size and beams[j, slot, _NODE] != node:
        if beams[j, slot, _COST] > beams[j, dearest, _COST]:
            dearest = slot
        slot += 1
    if slot == BEAM:
        slot = dearest
    if slot == size:
        beams[j, BEAM, _SIZE] += 1
    if slot == size or cost < beams[j, slot, _COST]:
        beams[j, slot, _NODE], beams[j, slot, _COST] = node, cost
        if cost < beams[j, BEAM, _COST]:
            beams[j, BEAM, _COST] = cost


@kernel
def _report(matches: np.ndarray, found: int, match: tuple[int, int, int, int, int]) -> bool:
    """Record a match, keeping the cheapest for each span and word. True if it added a row."""
    start, stop, _, word, cost = match
    row = 0
    while row < found and not (
        matches[row, _WORD] == word
        and matches[row, _STOP] == stop
        and matches[row, _START] == start
    ):
        row += 1
    if row == len(matches) or (row < found and matches[row, _MATCH_COST] <= cost):
        return False
    for column in range(len(match)):
        matches[row, column] = match[column]
    return row == found
