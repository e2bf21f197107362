"""From an aligned corpus to a scored phrase table with lexicalised reordering.

Phrases are counted in shards, by their first source word. Only c(e) spans the shards.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.errors import InputError
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.translate.align.symmetrize import Alignment
from clir.translate.arrays import Phrases, best_within, pack, unpack
from clir.translate.corpus import Corpus
from clir.translate.phrases.extract import (
    BOUNDARY,
    MULTIPLIER,
    AlignedText,
    aligned_text,
    find_occurrences,
)
from clir.translate.table import (
    DIRECT_LEXICAL,
    DIRECT_PHRASE,
    INVERSE_LEXICAL,
    INVERSE_PHRASE,
    LOG_FLOOR,
    ORIENTATIONS,
    SCORES,
    Entries,
    PhraseTable,
    build_table,
)

SHARD_TOKENS = 100_000
LONGEST_SETTING = 20
GOOD_TURING_BELOW = 10
REORDERING_SMOOTHING = 0.5


@dataclass(frozen=True)
class PhraseSettings:
    length: int = 7
    # A pair seen once is kept if its source is no longer than this, or is a whole sentence.
    singleton_length: int = 2
    options: int = 50  # kept for each source phrase
    smooth: bool = True  # discount small counts by Good-Turing

    def __post_init__(self) -> None:
        if not 1 <= self.length <= LONGEST_SETTING:
            problem = f"the phrase length must be from 1 to {LONGEST_SETTING}"
            raise InputError(f"{problem}, not {self.length}")
        if self.options < 1 or self.singleton_length < 1:
            raise InputError("the options kept and the singleton length must be at least 1")


class Shard(NamedTuple):
    entries: Entries  # the pairs that are kept, with 1 / c(f) for p(e|f) and no p(f|e) yet
    counts: np.ndarray
    target_hashes: np.ndarray
    # Over all pairs, kept or not:
    targets: np.ndarray
    target_counts: np.ndarray
    counts_of_counts: np.ndarray


def extract_table(
    corpus: Corpus, alignment: Alignment, settings: PhraseSettings | None = None
) -> PhraseTable:
    return build_table(extract_entries(corpus, alignment, settings or PhraseSettings()))


def extract_entries(corpus: Corpus, alignment: Alignment, settings: PhraseSettings) -> Entries:
    """p(e|f) = c(f, e) / c(f), and likewise p(f|e), from the counts before any pruning."""
    text = aligned_text(corpus, alignment)
    words = text.source["word"].copy(), text.target["word"].copy()
    work = list(_shard_starts(words[0]))
    counted = thread_map(partial(_count, text, words, settings), work)
    shards = list(track(counted, "Extracting phrases", len(work)))
    del text, work
    counts = np.concatenate([shard.counts for shard in shards])
    if settings.smooth:
        counts = good_turing(counts, np.sum([shard.counts_of_counts for shard in shards], axis=0))
    target_counts = _target_counts(shards)
    entries = Entries.join([shard.entries for shard in shards])
    entries.scores[:, INVERSE_PHRASE] = np.log(counts / target_counts)
    entries.scores[:, DIRECT_PHRASE] += np.log(counts)
    return entries


def good_turing(counts: np.ndarray, counts_of_counts: np.ndarray) -> np.ndarray:
    """c* = (c + 1) n(c + 1) / n(c) for small c, kept between c - 1 and c (Foster et al. 2006)."""
    small = np.arange(GOOD_TURING_BELOW)
    estimate = (small + 1) * (counts_of_counts[1:-1] + 1) / (counts_of_counts[:-2] + 1)
    discounts = np.append(np.clip(small - estimate, 0, 0.95), 0)
    return counts - discounts[np.minimum(counts, GOOD_TURING_BELOW)]


def _shard_starts(words: np.ndarray) -> Iterator[np.ndarray]:
    """The token positions of each shard. All occurrences of a word are in one shard."""
    positions = unpack(np.sort(pack(words, np.arange(len(words)))))[1]
    firsts = offsets_of(np.bincount(words))[BOUNDARY + 1 :]
    cuts = firsts[np.searchsorted(firsts, np.arange(firsts[0], len(words), SHARD_TOKENS))]
    for start, end in pairwise([firsts[0], *np.unique(cuts[1:]), len(words)]):
        yield np.sort(positions[start:end])


def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The number of each key among the distinct ones, and a position where each of those stands."""
    values, numbers = np.unique(keys, return_inverse=True)
    examples = np.zeros(len(values), np.intp)
    np.maximum.at(examples, numbers, np.arange(len(keys)))
    return numbers, examples


def _count(
    text: AlignedText,
    words: tuple[np.ndarray, np.ndarray],
    settings: PhraseSettings,
    starts: np.ndarray,
) -> Shard:
    found = find_occurrences(text, starts, settings.length)
    numbers, examples = _distinct(found["source_hash"] * MULTIPLIER + found["target_hash"])
    pairs, counts = found.take(examples), np.bincount(numbers)
    sources = _distinct(pairs["source_hash"])[0]

    scores = np.full((len(pairs), SCORES), LOG_FLOOR, np.float32)
    scores[:, DIRECT_PHRASE] = -np.log(np.bincount(sources, counts))[sources]
    # A pair that is seen with several alignments takes the best weight.
    np.maximum.at(scores[:, INVERSE_LEXICAL], numbers, found["source_weight"])
    np.maximum.at(scores[:, DIRECT_LEXICAL], numbers, found["target_weight"])

    start, length = pairs["source_start"], pairs["source_length"]
    whole = (words[0][start - 1] == BOUNDARY) & (words[0][start + length] == BOUNDARY)
    kept = np.flatnonzero((counts > 1) | (length <= settings.singleton_length) | whole)
    merit = 2 * np.log(counts[kept]) + scores[kept, INVERSE_LEXICAL] + scores[kept, DIRECT_LEXICAL]
    kept = kept[best_within(sources[kept], merit, settings.options)]
    pairs = pairs.take(kept)

    entries = Entries(
        Phrases(words[0], pairs["source_start"].copy(), pairs["source_length"].copy()),
        Phrases(words[1], pairs["target_start"].copy(), pairs["target_length"].copy()),
        scores.take(kept, axis=0),
        *_reordering(found, numbers, kept),
    )
    targets, target_counts = np.unique(found["target_hash"], return_counts=True)
    return Shard(
        entries,
        counts[kept].astype(np.int32),
        pairs["target_hash"].copy(),
        targets,
        target_counts.astype(np.int32),
        np.bincount(np.minimum(counts, GOOD_TURING_BELOW + 1), minlength=GOOD_TURING_BELOW + 2),
    )


def _reordering(
    found: np.ndarray, numbers: np.ndarray, kept: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each kept pair, and the distinct rows of ln p(orientation | pair)."""
    width = 2 * ORIENTATIONS
    places = np.full(len(found), len(kept))  # one spare row takes the pairs that are not kept
    places[kept] = np.arange(len(kept))
    slots = places[numbers] * width
    slots = np.concatenate([slots + found["previous"], slots + ORIENTATIONS + found["next"]])
    counts = np.bincount(slots, minlength=width * (len(kept) + 1)).reshape(-1, width)[:-1]
    rows, examples = _distinct(counts.view(np.uint64) @ np.cumprod(np.full(width, MULTIPLIER)))
    smoothed = counts[examples].reshape(-1, 2, ORIENTATIONS) + REORDERING_SMOOTHING
    logs = np.log(smoothed / smoothed.sum(axis=2, keepdims=True))
    return rows.astype(np.int32), logs.reshape(-1, width).astype(np.float32)


def _target_counts(shards: list[Shard]) -> np.ndarray:
    """c(e) for each kept pair."""
    hashes = np.concatenate([shard.target_hashes for shard in shards])
    wanted, numbers = np.unique(hashes, return_inverse=True)
    totals = np.zeros(len(wanted), np.int32)
    for shard, places in zip(
        shards, thread_map(lambda shard: wanted.searchsorted(shard.targets), shards), strict=True
    ):
        match = np.flatnonzero(wanted.take(places, mode="clip") == shard.targets)
        totals[places[match]] += shard.target_counts[match]
    return totals[numbers]
