"""Small aligned corpora, as lists of (source words, target words, links)."""

import numpy as np
from hypothesis import strategies as st

from clir.arrays import offsets_of
from clir.translate.align.symmetrize import Alignment
from clir.translate.corpus import Corpus, Text
from clir.translate.table import table_entries


@st.composite
def aligned_pairs(draw):
    source, target = (draw(st.lists(st.integers(1, 3), min_size=1, max_size=6)) for _ in "fe")
    link = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, sorted(draw(st.sets(link, min_size=1, max_size=6)))


aligned_corpora = st.lists(aligned_pairs(), min_size=1, max_size=6)


def text_of(sentences):
    words = np.array([word for sentence in sentences for word in sentence], np.int32)
    return Text(words, offsets_of(np.array([len(sentence) for sentence in sentences])))


def arrays_of(pairs):
    sources, targets, links = zip(*pairs, strict=True)
    flat = np.array([link for each in links for link in each], np.uint8).reshape(-1, 2)
    offsets = offsets_of(np.array([len(each) for each in links]))
    return Corpus(text_of(sources), text_of(targets)), Alignment(flat, offsets)


def links_of(alignment):
    return [
        set(map(tuple, part.tolist()))
        for part in np.split(alignment.links, alignment.offsets[1:-1])
    ]


def rows_of(table):
    """The four scores and six reordering scores of each pair, as probabilities."""
    entries = table_entries(table)
    values = np.exp(np.hstack([entries.scores, entries.reordering[entries.reordering_row]]))
    rows = {
        (tuple(entries.source.at(row).tolist()), tuple(entries.target.at(row).tolist())): scores
        for row, scores in enumerate(values)
    }
    assert len(rows) == len(values)
    return rows
