"""Word alignments, and grow-diag-final-and (Koehn et al. 2005) to make one from two directions."""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.jit import kernel, uncounted_kernel
from clir.translate.align.hmm import SOURCE, TARGET, UNALIGNED
from clir.translate.corpus import LONGEST_SENTENCE, Corpus

# Steps in (source, target): first the four sides, then the diagonals.
NEIGHBOURS = ((0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1))


class Alignment(NamedTuple):
    """The links of pair `s` are `links[offsets[s]:offsets[s + 1]]`."""

    links: np.ndarray  # uint8 [links, 2]: source position and target position, from 0
    offsets: np.ndarray

    def take(self, rows: np.ndarray) -> "Alignment":
        """The pairs with these numbers, or under this mask."""
        lengths = np.diff(self.offsets)[rows]
        return Alignment(self.links[ranges(self.offsets[:-1][rows], lengths)], offsets_of(lengths))

    def reversed(self) -> "Alignment":
        return Alignment(self.links[:, ::-1], self.offsets)

    @staticmethod
    def join(parts: "list[Alignment]") -> "Alignment":
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        return Alignment(np.concatenate([part.links for part in parts]), offsets_of(lengths))


def symmetrize(corpus: Corpus, best: np.ndarray) -> Alignment:
    """`best[side, word]` is the position on the other side that a word of `side` is linked to."""
    room = len(corpus.source.words) + len(corpus.target.words)
    out = Alignment(np.empty((room, 2), np.uint8), np.zeros(corpus.size + 1, np.int64))
    grid = np.zeros((LONGEST_SENTENCE, LONGEST_SENTENCE), np.bool_)
    covered = np.zeros((2, LONGEST_SENTENCE), np.bool_)
    _symmetrize(corpus.source.offsets, corpus.target.offsets, best, grid, covered, out)
    return out._replace(links=out.links[: out.offsets[-1]].copy())


@uncounted_kernel
def _symmetrize(
    source_offsets: np.ndarray,
    target_offsets: np.ndarray,
    best: np.ndarray,
    grid: np.ndarray,
    covered: np.ndarray,
    out: Alignment,
) -> None:
    count = 0
    for pair in range(len(source_offsets) - 1):
        of_source = best[SOURCE, source_offsets[pair] : source_offsets[pair + 1]]
        of_target = best[TARGET, target_offsets[pair] : target_offsets[pair + 1]]
        _grow_diag_final_and(of_source, of_target, grid, covered)
        for i in range(len(of_source)):
            for j in range(len(of_target)):
                if grid[j, i]:
                    out.links[count, SOURCE], out.links[count, TARGET] = i, j
                    grid[j, i] = covered[SOURCE, i] = covered[TARGET, j] = False
                    count += 1
        out.offsets[pair + 1] = count


@kernel
def _grow_diag_final_and(
    of_source: np.ndarray, of_target: np.ndarray, grid: np.ndarray, covered: np.ndarray
) -> None:
    """Start from the links of both directions; add neighbours from either that cover a new word;
    then add any link of either that covers two."""
    sources, targets = len(of_source), len(of_target)
    for j in range(targets):
        if of_target[j] != UNALIGNED and of_source[of_target[j]] == j:
            grid[j, of_target[j]] = covered[SOURCE, of_target[j]] = covered[TARGET, j] = True
    growing = True
    while growing:
        growing = False
        for target in range(targets):
            for source in range(sources):
                if not grid[target, source]:
                    continue
                for source_step, target_step in NEIGHBOURS:
                    i, j = source + source_step, target + target_step
                    if (
                        0 <= i < sources
                        and 0 <= j < targets
                        and (of_source[i] == j or of_target[j] == i)
                        and not (covered[SOURCE, i] and covered[TARGET, j])
                    ):
                        grid[j, i] = covered[SOURCE, i] = covered[TARGET, j] = growing = True
    for j in range(targets):
        i = of_target[j]
        if i != UNALIGNED and not (covered[SOURCE, i] or covered[TARGET, j]):
            grid[j, i] = covered[SOURCE, i] = covered[TARGET, j] = True
    for i in range(sources):
        j = of_source[i]
        if j != UNALIGNED and not (covered[SOURCE, i] or covered[TARGET, j]):
            grid[j, i] = covered[SOURCE, i] = covered[TARGET, j] = True
