"""The expectation step of two HMM aligners (Vogel et al. 1996), one for each direction.

A *cell* is a source position with a target position of the same sentence pair. Cells are stored
pair by pair, then by source position, and each holds the number of its pair of words.
"""

from typing import NamedTuple

import numpy as np

from clir.jit import kernel, uncounted_kernel
from clir.translate.corpus import LONGEST_SENTENCE, Corpus

# A direction is named after the side whose words it emits.
SOURCE, TARGET = 0, 1
UNALIGNED = -1
START = 0  # the position before the first word; words are at 1, 2, ...

# In `agree`, a link is weighted by the other direction's posterior plus the first of these, and
# null by the second.
LINK_SUPPORT, NULL_SUPPORT = 0.1, 0.3


class Jumps(NamedTuple):
    """The weights of jumps of -1, 0 and 1 words, and of longer ones, which decay geometrically.

    That makes a step of the recurrence linear in the sentence length, not quadratic.
    """

    back_decay: float
    back: float
    back_one: float
    stay: float
    next: float
    ahead: float
    ahead_decay: float


class Model(NamedTuple):
    emission: np.ndarray  # float32 [word pairs, 2]: p(f | e) and p(e | f)
    source_null: np.ndarray  # p(f | null), times the prior odds of null
    target_null: np.ndarray
    jumps: Jumps


class Expectations(NamedTuple):
    """The posteriors for a batch of sentence pairs."""

    links: np.ndarray  # float32 [cells, 2]: the posterior of each link, in each direction
    unaligned: np.ndarray  # [direction, words]: the posterior of null
    best: np.ndarray  # int8 [direction, words]: the likeliest position, or UNALIGNED


class Lattice(NamedTuple):
    """Work arrays for one sentence pair. Words are emitted by positions of the other side."""

    emission: np.ndarray  # [direction, word, position]
    null: np.ndarray  # [direction, word]
    posterior: np.ndarray  # [direction, word, position]; null is at START
    rows: np.ndarray


# The lattice's working rows: α or β; what `spread` writes and reads; 1 / Z; each word's scale.
PATHS, FLOW, LEAVING, SHARE, SCALE = range(5)


def new_lattice() -> Lattice:
    size = LONGEST_SENTENCE + 2
    square = (2, size, size)
    return Lattice(np.zeros(square), np.zeros((2, size)), np.zeros(square), np.zeros((5, size)))


@kernel
def spread(rows: np.ndarray, last: int, jumps: Jumps) -> None:
    """FLOW[i] = Σ LEAVING[k] jump(i - k), over the positions from START to `last`."""
    previous = tail = 0.0
    for i in range(last + 1):
        here = rows[LEAVING, i]
        rows[FLOW, i] = jumps.stay * here + jumps.next * previous + jumps.ahead * tail
        tail, previous = jumps.ahead_decay * tail + previous, here
    previous = tail = 0.0
    for i in range(last, -1, -1):
        rows[FLOW, i] += jumps.back_one * previous + jumps.back * tail
        tail, previous = jumps.back_decay * tail + previous, rows[LEAVING, i]


@kernel
def forward_backward(lattice: Lattice, jumps: Jumps, side: int, words: int, last: int) -> None:
    """Fill in the posteriors of one direction. A word emitted by null keeps the position.

        α_j(i) = emission_j(i) Σ_k α_j-1(k) jump(i - k) / Z(k) + null_j α_j-1(i)
        β_j-1(k) = Σ_i jump(i - k) / Z(k) emission_j(i) β_j(i) + null_j β_j(k)

    Both are rescaled at each word. The posterior of a link is the first term of α, times β.
    """
    emission, null, posterior, rows = lattice
    mirrored = Jumps(*jumps[::-1])
    for i in range(last + 1):
        rows[LEAVING, i], rows[PATHS, i] = i != START, i == START
    spread(rows, last, mirrored)
    for i in range(last + 1):
        rows[SHARE, i] = 1 / rows[FLOW, i]

    scale = 1.0
    for word in range(words):
        for i in range(last + 1):
            rows[LEAVING, i] = rows[PATHS, i] * rows[SHARE, i]
        spread(rows, last, jumps)
        total, skip = 0.0, null[side, word]
        for i in range(last + 1):
            linked = scale * emission[side, word, i] * rows[FLOW, i]
            posterior[side, word, i] = linked
            rows[PATHS, i] = paths = linked + scale * skip * rows[PATHS, i]
            total += paths
        rows[SCALE, word] = scale = 1 / total

    for i in range(last + 1):
        rows[PATHS, i] = 1.0
    for word in range(words - 1, -1, -1):
        total, skip, scale = 0.0, null[side, word], rows[SCALE, word]
        for i in range(last + 1):
            rows[PATHS, i] = paths = scale * rows[PATHS, i]
            rows[LEAVING, i] = emission[side, word, i] * paths
            posterior[side, word, i] = linked = posterior[side, word, i] * paths
            total += linked
        posterior[side, word, START] = max(1 - total, 0.0)
        spread(rows, last, mirrored)
        for i in range(last + 1):
            rows[PATHS, i] = rows[SHARE, i] * rows[FLOW, i] + skip * rows[PATHS, i]


@kernel
def agree(
    lattice: Lattice, out: Expectations, side: int, words: int, last: int, token: int, cell: int
) -> None:
    """Reweigh each word's links by the other direction's posteriors (after Liang et al. 2006).

    A link that only this direction supports keeps some weight, so that a compound can still emit
    several words.
    """
    posterior, rows = lattice.posterior, lattice.rows
    word_step, position_step = (last, 1) if side == SOURCE else (1, words)
    for word in range(words):
        total = highest = null = NULL_SUPPORT * posterior[side, word, START]
        best = UNALIGNED
        for i in range(last):
            support = LINK_SUPPORT + posterior[1 - side, i, word + 1]
            rows[FLOW, i] = weight = support * posterior[side, word, i + 1]
            total += weight
            if weight > highest:
                highest, best = weight, i
        scale = 1 / total
        for i in range(last):
            out.links[cell + word * word_step + i * position_step, side] = scale * rows[FLOW, i]
        out.unaligned[side, token + word], out.best[side, token + word] = scale * null, best


@uncounted_kernel
def expect(
    corpus: Corpus, cells: np.ndarray, model: Model, lattice: Lattice, out: Expectations
) -> None:
    source, target = corpus
    cell = 0
    for pair in range(len(source.offsets) - 1):
        starts = source.offsets[pair], target.offsets[pair]
        lengths = (
            source.offsets[pair + 1] - starts[SOURCE],
            target.offsets[pair + 1] - starts[TARGET],
        )
        for j in range(lengths[TARGET]):
            lattice.null[TARGET, j] = model.target_null[target.words[starts[TARGET] + j]]
        for i in range(lengths[SOURCE]):
            lattice.null[SOURCE, i] = model.source_null[source.words[starts[SOURCE] + i]]
            for j in range(lengths[TARGET]):
                words = cells[cell + i * lengths[TARGET] + j]
                lattice.emission[SOURCE, i, j + 1] = model.emission[words, SOURCE]
                lattice.emission[TARGET, j, i + 1] = model.emission[words, TARGET]
        for side in range(2):
            forward_backward(lattice, model.jumps, side, lengths[side], lengths[1 - side])
        for side in range(2):
            agree(lattice, out, side, lengths[side], lengths[1 - side], starts[side], cell)
        cell += lengths[SOURCE] * lengths[TARGET]
