"""For each page, the few pages of the other language that share most of its rare words."""

from collections.abc import Iterator, Sequence

import numpy as np

from clir.corpus.affinity import Matrix, presence
from clir.corpus.bitext import Bitext
from clir.corpus.keys import Side

CANDIDATES = 3
MOST_PAGES = 200  # a key in more pages is ignored, which keeps the time linear
BLOCK = 512


def similar_pages(
    bitext: Bitext, sources: Sequence[range], targets: Sequence[range]
) -> set[tuple[int, int]]:
    """By the cosine of idf-weighted keys, after translating the source pages."""
    translated = _pages(bitext.source, sources, bitext.size) @ bitext.affinity
    translated.data = np.minimum(translated.data, 1)
    target = _pages(bitext.target, targets, bitext.size)
    pages = np.maximum(translated.sum(0), target.sum(0))
    idf = np.where(pages <= MOST_PAGES, np.log1p(len(targets) / np.maximum(pages, 1)), 0)
    left, right = _unit(translated, idf), _unit(target, idf)
    return {*_nearest(left, right), *((i, j) for j, i in _nearest(right, left))}


def _pages(side: Side, pages: Sequence[range], size: int) -> Matrix:
    page_of_line = np.repeat(np.arange(len(pages)), [len(lines) for lines in pages])
    return presence(page_of_line[side.token_lines], side.keys, len(pages), size)


def _unit(pages: Matrix, idf: np.ndarray) -> Matrix:
    weighted = Matrix(pages.multiply(idf))
    weighted.eliminate_zeros()
    lengths = np.sqrt(weighted.power(2).sum(1))
    return Matrix(weighted.multiply(1 / np.maximum(lengths, 1e-9)[:, None]))


def _nearest(pages: Matrix, others: Matrix) -> Iterator[tuple[int, int]]:
    by_key = others.T.tocsr()
    for first in range(0, pages.shape[0], BLOCK):
        cosines = pages[first : first + BLOCK] @ by_key
        for row in range(cosines.shape[0]):
            found = slice(*cosines.indptr[row : row + 2])
            best = np.argsort(-cosines.data[found], kind="stable")[:CANDIDATES]
            yield from ((first + row, other) for other in cosines.indices[found][best].tolist())
