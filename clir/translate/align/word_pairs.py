"""The pairs of words that occur together, and the counts that alignment keeps for them."""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.jit import kernel
from clir.translate.align.hmm import SOURCE, TARGET
from clir.translate.arrays import pack, unpack
from clir.translate.corpus import Corpus, Text
from clir.translate.lexicon import WordTable

LEAST_PROBABILITY = 1e-7
NEGLIGIBLE = 1e-3  # most posteriors are below this, and skipping one saves a cache miss


class WordPairs(NamedTuple):
    """Source word `f` has the pairs from `first[f]` up to `first[f + 1]`."""

    first: np.ndarray
    targets: np.ndarray  # the target word of each pair
    cells: np.ndarray  # the pair of each cell


def find_word_pairs(corpus: Corpus, known: WordTable, target_size: int) -> WordPairs:
    """A source word's pairs begin with its `known` translations, in their order."""
    source_size = len(known.counts)
    source, target = corpus
    sentences = np.repeat(np.arange(corpus.size, dtype=np.int32), source.lengths)
    row_starts = offsets_of(target.lengths[sentences])
    occurrences = unpack(np.sort(pack(source.words, np.arange(len(source.words)))))[1]
    size = row_starts[-1]
    # There are far fewer pairs than cells, and memory that is never written costs nothing.
    pairs = WordPairs(
        np.zeros(source_size + 1, np.int64),
        np.empty(size + len(known.words), np.int32),
        np.empty(size, np.int32),
    )
    _number_pairs(
        offsets_of(np.bincount(source.words, minlength=source_size)),
        sentences[occurrences],
        row_starts[occurrences],
        target,
        known,
        np.full(target_size, -1, np.int32),
        pairs,
    )
    return pairs._replace(targets=pairs.targets[: pairs.first[-1]])


@kernel
def _number_pairs(
    first_occurrence: np.ndarray,
    sentences: np.ndarray,
    row_starts: np.ndarray,
    text: Text,
    known: WordTable,
    latest: np.ndarray,
    pairs: WordPairs,
) -> None:
    """Visit one source word at a time, so that an array by target word replaces a hash table."""
    count = 0
    for source in range(len(first_occurrence) - 1):
        first = count
        for entry in range(known.offsets[source], known.offsets[source + 1]):
            target = known.words[entry]
            latest[target], pairs.targets[count] = count, target
            count += 1
        for occurrence in range(first_occurrence[source], first_occurrence[source + 1]):
            cell, sentence = row_starts[occurrence], sentences[occurrence]
            for token in range(text.offsets[sentence], text.offsets[sentence + 1]):
                target = text.words[token]
                if latest[target] < first:
                    latest[target], pairs.targets[count] = count, target
                    count += 1
                pairs.cells[cell] = latest[target]
                cell += 1
        pairs.first[source + 1] = count


@kernel
def add_counts(counts: np.ndarray, cells: np.ndarray, links: np.ndarray) -> None:
    for cell in range(len(cells)):
        if links[cell, SOURCE] + links[cell, TARGET] > NEGLIGIBLE:
            counts[cells[cell], SOURCE] += links[cell, SOURCE]
            counts[cells[cell], TARGET] += links[cell, TARGET]


@kernel
def normalize_counts(
    counts: np.ndarray, pairs: WordPairs, target_totals: np.ndarray, reserve: float
) -> None:
    """Turn counts into p(f | e) and p(e | f), in place.

    Each total starts from `reserve`, which keeps a rare word from aligning to a whole sentence
    (Moore 2004).
    """
    for pair in range(len(counts)):
        target_totals[pairs.targets[pair]] += counts[pair, SOURCE]
    for source in range(len(pairs.first) - 1):
        source_total = reserve
        for pair in range(pairs.first[source], pairs.first[source + 1]):
            source_total += counts[pair, TARGET]
        for pair in range(pairs.first[source], pairs.first[source + 1]):
            target_total = reserve + target_totals[pairs.targets[pair]]
            counts[pair, SOURCE] = counts[pair, SOURCE] / target_total + LEAST_PROBABILITY
            counts[pair, TARGET] = counts[pair, TARGET] / source_total + LEAST_PROBABILITY
