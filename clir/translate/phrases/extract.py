"""Finding the phrase pairs that are consistent with a word alignment (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.jit import kernel, uncounted_kernel
from clir.translate.align.symmetrize import Alignment
from clir.translate.corpus import Corpus, Text
from clir.translate.lexicon import NULL, count_links
from clir.translate.table import DISCONTINUOUS, MONOTONE, SWAP

BOUNDARY = NULL
NO_FIRST, NO_LAST = np.iinfo(np.int32).max, -1

# `first` and `last` are the outermost links. A consistent phrase holds all links of its words, so
# its lexical weight is the sum of theirs: ln of the mean of w(word | linked word).
TOKEN = np.dtype([("word", "i4"), ("first", "i4"), ("last", "i4"), ("weight", "f4")])
# Phrases are told apart by 64-bit hashes.
OCCURRENCE = np.dtype(
    [
        ("source_hash", "u8"),
        ("target_hash", "u8"),
        ("source_start", "i4"),
        ("target_start", "i4"),
        ("source_weight", "f4"),
        ("target_weight", "f4"),
        ("source_length", "u1"),
        ("target_length", "u1"),
        ("previous", "u1"),
        ("next", "u1"),
    ],
    align=True,
)
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class AlignedText(NamedTuple):
    """Each side as one run of tokens, with a boundary around every sentence.

    Matching boundaries are linked, which gives the orientation at the ends of a sentence. Source
    token `i` is linked to `links[first_link[i]:first_link[i + 1]]`.
    """

    source: np.ndarray
    target: np.ndarray
    first_link: np.ndarray
    links: np.ndarray


def aligned_text(corpus: Corpus, alignment: Alignment) -> AlignedText:
    counts = count_links(corpus, alignment)
    sentences = np.repeat(np.arange(corpus.size, dtype=np.int32), np.diff(alignment.offsets))
    ends = [
        np.concatenate([_boundaries(text), tokens + sentences + 1], dtype=np.int32)
        for text, tokens in zip(corpus, counts.tokens, strict=True)
    ]
    source, target = (
        _tokens(text, counts.token_weights(side, len(text.words)), ends[side], ends[1 - side])
        for side, text in enumerate(corpus)
    )
    first_link = offsets_of(np.bincount(ends[0], minlength=len(source)))
    return AlignedText(source, target, first_link, ends[1][np.argsort(ends[0], kind="stable")])


def _boundaries(text: Text) -> np.ndarray:
    return text.offsets + np.arange(len(text.offsets))


def _tokens(text: Text, weights: np.ndarray, linked: np.ndarray, others: np.ndarray) -> np.ndarray:
    tokens = np.zeros(len(text.words) + len(text.offsets), TOKEN)
    inside = np.ones(len(tokens), np.bool_)
    inside[_boundaries(text)] = False
    tokens["word"][inside], tokens["weight"][inside] = text.words, weights
    tokens["first"], tokens["last"] = NO_FIRST, NO_LAST
    np.minimum.at(tokens["first"], linked, others)
    np.maximum.at(tokens["last"], linked, others)
    return tokens


def find_occurrences(text: AlignedText, starts: np.ndarray, longest: int) -> np.ndarray:
    """Every phrase pair whose source phrase begins at one of these tokens."""
    out = np.empty(8 * len(starts), OCCURRENCE)
    if (count := _extract(text, starts, longest, out)) > len(out):
        out = np.empty(count, OCCURRENCE)
        _extract(text, starts, longest, out)
    return out[:count]


@kernel
def _hashed(so_far: np.uint64, word: int) -> np.uint64:
    mixed = (so_far + np.uint64(word) + np.uint64(1)) * MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


@kernel
def _orientation(text: AlignedText, target: int, in_order: int, swapped: int) -> int:
    """A phrase pair's orientation, from the links of the adjacent target token, `target`.

    It is monotone if that is linked to the source token `in_order`, and swap if to `swapped`.
    """
    monotone = swap = False
    for link in range(text.first_link[in_order], text.first_link[in_order + 1]):
        monotone |= text.links[link] == target
    for link in range(text.first_link[swapped], text.first_link[swapped + 1]):
        swap |= text.links[link] == target
    return DISCONTINUOUS if monotone == swap else MONOTONE if monotone else SWAP


@uncounted_kernel
def _extract(text: AlignedText, starts: np.ndarray, longest: int, out: np.ndarray) -> int:
    """Write as many phrase pairs as fit in `out`, and count them all. Ends are inclusive."""
    source, target = text.source, text.target
    count = 0
    for start in starts:
        low, high, source_hash, source_weight = NO_FIRST, NO_LAST, np.uint64(0), 0.0
        for end in range(start, start + longest):
            token = source[end]
            low, high = min(low, token["first"]), max(high, token["last"])
            if token["word"] == BOUNDARY or high - low >= longest:
                break
            source_hash = _hashed(source_hash, token["word"])
            source_weight += token["weight"]
            consistent = high != NO_LAST
            for inside in range(low, high + 1):
                consistent &= start <= target[inside]["first"] and target[inside]["last"] <= end
            if not consistent:
                continue
            # The target phrase may take in unaligned words on either side.
            for first in range(low, high - longest, -1):
                if first < low and target[first]["last"] != NO_LAST:
                    break
                target_hash, target_weight = np.uint64(0), 0.0
                for last in range(first, first + longest):
                    if last > high and target[last]["last"] != NO_LAST:
                        break
                    target_hash = _hashed(target_hash, target[last]["word"])
                    target_weight += target[last]["weight"]
                    if last >= high and count < len(out):
                        pair = out[count]
                        pair["source_hash"], pair["target_hash"] = source_hash, target_hash
                        pair["source_weight"], pair["target_weight"] = source_weight, target_weight
                        pair["source_start"], pair["source_length"] = start, end - start + 1
                        pair["target_start"], pair["target_length"] = first, last - first + 1
                        pair["previous"] = _orientation(text, first - 1, start - 1, end + 1)
                        pair["next"] = _orientation(text, last + 1, end + 1, start - 1)
                    count += last >= high
    return count
