"""Word alignment: both directions trained together by EM, then symmetrised."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of, ranges
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.text.normalize import fold
from clir.translate.align.hmm import SOURCE, TARGET, Expectations, Jumps, Model, expect, new_lattice
from clir.translate.align.symmetrize import Alignment, symmetrize
from clir.translate.align.word_pairs import add_counts, find_word_pairs, normalize_counts
from clir.translate.corpus import Corpus, Text
from clir.translate.lexicon import Lexicon, WordTable, empty_lexicon, estimate_lexicon
from clir.translate.vocabulary import WordIds

FLAT_JUMPS = Jumps(*[1.0] * 7)  # which makes the HMM into IBM Model 1
# Only a mild preference for monotone order. Terms are often reordered (`calculs rénaux`), and their
# words are too rare to outweigh a strong one.
JUMPS = Jumps(
    back_decay=0.8, back=0.06, back_one=0.15, stay=0.15, next=0.35, ahead=0.12, ahead_decay=0.7
)
SCHEDULE = (FLAT_JUMPS, FLAT_JUMPS, JUMPS, JUMPS)
NULL_ODDS = 0.1  # that a word has no counterpart
RESERVE = 1.0  # added to each word's total count, as mass for unseen translations
PREFIX_LETTERS = 5

BATCH_CELLS = 200_000
PART_CELLS = 400_000_000  # about 4 GB


class Batch(NamedTuple):
    corpus: Corpus
    cells: np.ndarray


def align_words(corpus: Corpus, source_ids: WordIds, target_ids: WordIds) -> Alignment:
    """Align words cut to their first letters, so that inflected forms share their counts."""
    prefixes = WordIds()
    sides = []
    for text, ids in zip(corpus, (source_ids, target_ids), strict=True):
        numbers = prefixes.encode(fold(word[:PREFIX_LETTERS]) for word in ids.words())
        sides.append(text._replace(words=numbers[text.words]))
    return align(Corpus(*sides))


def align(corpus: Corpus, lexicon: Lexicon | None = None) -> Alignment:
    """Links for every pair; a pair that is not `alignable` gets none.

    The counts of a `lexicon` are added at each pass, which helps to align a small corpus. To bound
    the memory, a very large corpus is aligned in parts, each with the lexicon of the one before.
    """
    rows = np.flatnonzero(corpus.alignable())
    count = -(-int(_cell_counts(corpus)[rows].sum()) // PART_CELLS)
    sizes = [int(side.words.max(initial=0)) + 1 for side in corpus]
    lexicon = lexicon or empty_lexicon()
    places = np.zeros(corpus.size, np.int64)
    aligned = [Alignment(np.empty((0, 2), np.uint8), np.zeros(2, np.int64))]  # place 0: no links
    for number in range(count):
        part = corpus.take(rows[number::count])
        places[rows[number::count]] = places.max() + 1 + np.arange(part.size)
        name = f"Aligning part {number + 1} of {count}" if count > 1 else "Aligning"
        known = lexicon.forward.grown(sizes[SOURCE])
        aligned.append(
            _align_part(part, known, max(sizes[TARGET], len(lexicon.target_counts)), name)
        )
        if number + 1 < count:
            lexicon = estimate_lexicon(part, aligned[-1], *sizes)
    return Alignment.join(aligned).take(places)


def _align_part(corpus: Corpus, known: WordTable, target_size: int, name: str) -> Alignment:
    pairs = find_word_pairs(corpus, known, target_size)
    seen = ranges(pairs.first[:-1], np.diff(known.offsets))
    batches = list(_batches(corpus, pairs.cells))
    emission = np.ones((len(pairs.targets), 2), np.float32)
    nulls = [np.full(size, NULL_ODDS) for size in (len(known.counts), target_size)]
    for number, jumps in enumerate(SCHEDULE, 1):
        model = Model(emission, nulls[0], nulls[1], jumps)
        emission, nulls = _count(model, batches, f"{name}, pass {number}")
        emission[seen] += known.links[:, None]
        normalize_counts(emission, pairs, np.zeros(target_size), RESERVE)
        nulls = [NULL_ODDS * null / (RESERVE + null.sum()) + 1e-12 for null in nulls]
    model = Model(emission, nulls[0], nulls[1], JUMPS)
    links = thread_map(lambda batch: symmetrize(batch.corpus, _expect(model, batch).best), batches)
    return Alignment.join(list(track(links, f"{name}, last pass", len(batches))))


def _count(model: Model, batches: list[Batch], name: str) -> tuple[np.ndarray, list[np.ndarray]]:
    """Expected links and nulls, added in batch order whatever the number of threads."""
    counts = np.zeros(model.emission.shape, np.float32)
    nulls = [np.zeros(len(model.source_null)), np.zeros(len(model.target_null))]
    results = thread_map(partial(_expect, model), batches)
    for batch, expected in zip(track(batches, name), results, strict=True):
        add_counts(counts, batch.cells, expected.links)
        for side in SOURCE, TARGET:
            words = batch.corpus[side].words
            np.add.at(nulls[side], words, expected.unaligned[side, : len(words)])
    return counts, nulls


def _expect(model: Model, batch: Batch) -> Expectations:
    shape = (2, max(len(side.words) for side in batch.corpus))
    links = np.empty((len(batch.cells), 2), np.float32)
    out = Expectations(links, np.empty(shape), np.empty(shape, np.int8))
    expect(batch.corpus, batch.cells, model, new_lattice(), out)
    return out


def _cell_counts(corpus: Corpus) -> np.ndarray:
    return corpus.source.lengths * corpus.target.lengths


def _batches(corpus: Corpus, cells: np.ndarray) -> Iterator[Batch]:
    starts = offsets_of(_cell_counts(corpus))
    cuts = np.searchsorted(starts, np.arange(0, starts[-1], BATCH_CELLS))
    for first, end in pairwise(np.unique(np.append(cuts, corpus.size))):
        sides = (
            Text(words[offsets[first] : offsets[end]], offsets[first : end + 1] - offsets[first])
            for words, offsets in corpus
        )
        yield Batch(Corpus(*sides), cells[starts[first] : starts[end]])
