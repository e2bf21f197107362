"""Two texts, and a model of their translation that improves as it aligns them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.corpus import affinity
from clir.corpus.affinity import Matrix, WordLinks
from clir.corpus.band import Band, anchors, around, sentence_bands, touches
from clir.corpus.keys import Keys, Side
from clir.corpus.model1 import LONGEST_MERGE, Channel
from clir.corpus.path import (
    SHAPES,
    USUAL_SHARES,
    WORD_WEIGHT,
    WordScores,
    fill,
    length_score,
    trace,
)

# Widths of the band, in sentences. If the best path nears the band's edge, the search is repeated
# around that path with the next width.
WIDTHS = (16, 16, 32, 64, 128, 256, 512)
MARGIN = 4
MOST_CELLS = 30_000_000  # a larger band is not widened
SURE = 1.0  # the lexicon is learned from beads that score more than this
LENGTH_ALONE = -2.0  # the floor of the length score in `line_scores`
PRIOR_BEADS = 50  # the pseudo-count of the prior on bead shapes


class Beads(NamedTuple):
    """An alignment. A bead is a group of source and target sentences that translate each other.

    Bead `k` has `SHAPES[shapes[k]]` sentences on the two sides, starting at the lines `starts[k]`.
    """

    starts: np.ndarray
    shapes: np.ndarray
    scores: np.ndarray  # a log-likelihood ratio; 0 for a sentence left alone

    @classmethod
    def join(cls, parts: Sequence["Beads"]) -> "Beads":
        none = cls(np.zeros((0, 2), np.int64), np.zeros(0, np.int8), np.zeros(0))
        return cls(*map(np.concatenate, zip(none, *parts, strict=True)))

    def matched(self) -> tuple[np.ndarray, np.ndarray]:
        """Starts and ends of the beads that have both sides."""
        sizes = SHAPES[self.shapes]
        both = sizes.all(axis=1)
        return self.starts[both], (self.starts + sizes)[both]


class Bitext:
    def __init__(
        self, source: Sequence[str], target: Sequence[str], links: WordLinks | None = None
    ) -> None:
        keys = Keys()
        self.source, self.target = Side.of(source, keys), Side.of(target, keys)
        self.size = max(len(keys.numbers), 1)
        counts = [np.bincount(s.keys, minlength=self.size) for s in (self.source, self.target)]
        self._known = affinity.alike(*counts)
        if links and keys:
            self._known = self._known + affinity.given(links, keys, counts)
        self._priors = np.log(USUAL_SHARES)
        means = [(s.characters[-1] + 1) / (s.size + 1) for s in (self.source, self.target)]
        self.ratio = float(means[1] / means[0]) if min(len(source), len(target)) > 20 else 1.0
        self._use(self._known)

    def learn(self, beads: Beads) -> None:
        """Re-estimate the priors of bead shapes, the length ratio and the lexicon."""
        seen = np.bincount(beads.shapes, minlength=len(SHAPES)) + PRIOR_BEADS * USUAL_SHARES
        self._priors = np.log(seen / seen.sum())
        self.learn_pairs(beads.starts[(beads.shapes == 0) & (beads.scores > SURE)])

    def learn_pairs(self, lines: np.ndarray) -> None:
        if len(lines):
            source = np.diff(self.source.characters)[lines[:, 0]]
            self.ratio = float(np.median(np.diff(self.target.characters)[lines[:, 1]] / source))
            self._use(self._known + affinity.learned(self.source, self.target, lines, self.size))

    def align(self, source_lines: range, target_lines: range) -> Beads:
        source, target = self.source.part(source_lines), self.target.part(target_lines)
        points = np.zeros((0, 2), np.int64)
        if max(source.size, target.size) > 2 * WIDTHS[0]:
            points = anchors(source, target, self._translations)
        for width in WIDTHS:
            band = around(points, source.size, target.size, width)
            beads = self._search(source, target, band)
            points = beads.starts
            if band.start[-1] > MOST_CELLS or not touches(band, points, MARGIN):
                break
        return beads._replace(starts=points + np.array([source_lines.start, target_lines.start]))

    def line_scores(self) -> np.ndarray:
        """The score of each source line as a translation of the target line beside it."""
        lines = np.arange(self.source.size)
        band = Band.of(lines, lines + 1)
        words = self._forward.scores(self.source, self.target, band, 1)
        words += self._backward.scores(self.target, self.source, band, 1)
        lengths = (np.diff(side.characters).tolist() for side in (self.source, self.target))
        by_length = [length_score(*pair, self.ratio) for pair in zip(*lengths, strict=True)]
        return WORD_WEIGHT * words[:, 0] + np.maximum(by_length, LENGTH_ALONE)

    def _use(self, matrix: Matrix) -> None:
        self.affinity = matrix
        self._forward = Channel.of(matrix, self.source, self.target)
        self._backward = Channel.of(matrix.T.tocsr(), self.target, self.source)
        entries = matrix.tocoo()
        order = np.argsort(entries.data, kind="stable")
        self._translations = np.arange(self.size)
        self._translations[entries.row[order]] = entries.col[order]

    def _search(self, source: Side, target: Side, band: Band) -> Beads:
        by_source, by_target = sentence_bands(band)
        forward = WordScores(
            by_source, self._forward.scores(source, target, by_source, LONGEST_MERGE)
        )
        backward = WordScores(
            by_target, self._backward.scores(target, source, by_target, LONGEST_MERGE)
        )
        best, shapes = np.full(band.start[-1], -np.inf), np.zeros(band.start[-1], np.int8)
        fill(source, target, self.ratio, self._priors, forward, backward, band, best, shapes)
        steps = np.zeros(source.size + target.size, np.int8)
        steps = steps[trace(band, shapes, steps) :]
        points = np.cumsum(np.vstack([(0, 0), SHAPES[steps]]), axis=0)
        rows, columns = points.T
        scores = np.diff(best[band.start[rows] + columns - band.low[rows]]) - self._priors[steps]
        return Beads(points[:-1], steps, scores)
