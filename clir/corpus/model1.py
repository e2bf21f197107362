"""IBM Model 1 scores for sentence pairs, as log-likelihood ratios against chance."""

from typing import NamedTuple

import numpy as np

from clir.corpus.affinity import Matrix
from clir.corpus.band import Band
from clir.corpus.keys import Side
from clir.jit import kernel

LONGEST_MERGE = 3
TRANSLATED = 0.8  # how often a word with known translations comes from one of them
PASSAGE = 12  # sentences
LOCAL = 0.5  # the weight of the surrounding passage in a word's background probability
UNLISTED = 0.1  # mass reserved for translations that the lexicon lacks


class Channel(NamedTuple):
    """One direction of translation: p(key | given key) as sparse rows, and constants by token."""

    offsets: np.ndarray
    keys: np.ndarray
    probabilities: np.ndarray
    floor: np.ndarray  # float32 [tokens]: ln of the ratio when nothing translates the token
    gain: np.ndarray  # float32 [tokens]

    @classmethod
    def of(cls, affinity: Matrix, given: Side, other: Side) -> "Channel":
        size = affinity.shape[0]
        counts = np.bincount(other.keys, minlength=size)
        table = Matrix(affinity.multiply(counts > 0))
        table = Matrix(table.multiply(1 / (table.sum(1)[:, None] + UNLISTED)))
        expected = np.bincount(given.keys, minlength=size) @ table / max(len(given.keys), 1)
        share = counts / max(len(other.keys), 1)
        usual = np.maximum(share, expected)[other.keys]
        unexplained = 1 - TRANSLATED * expected[other.keys] / usual
        # Nearby sentences share a topic, so a match on a locally frequent word says little.
        passages = other.token_lines // PASSAGE
        _, which, repeats = np.unique(
            passages * size + other.keys, return_inverse=True, return_counts=True
        )
        usual += LOCAL * (repeats[which] / np.bincount(passages)[passages] - usual)
        return cls(
            table.indptr.astype(np.int64),
            table.indices.astype(np.int32),
            table.data.astype(np.float32),
            np.log(unexplained).astype(np.float32),
            (TRANSLATED / usual / unexplained).astype(np.float32),
        )

    def scores(self, given: Side, other: Side, band: Band, merge: int) -> np.ndarray:
        """`[cell (i, j), k]` scores sentence `j` of `other` against `given`'s `i - k` to `i`."""
        out = np.zeros((band.start[-1], merge), np.float32)
        mass = np.zeros((len(self.offsets), merge), np.float32)
        _weigh(self, given, other, band, mass, out)
        return out


@kernel
def _weigh(
    channel: Channel, given: Side, other: Side, band: Band, mass: np.ndarray, out: np.ndarray
) -> None:
    """The log-likelihood ratio of IBM Model 1, mixed with chance, to chance alone:

        sum over tokens t of  floor(t) + ln(1 + gain(t) * mean over given s of p(t | s))

    A word that no lexicon knows has floor 0, so it never counts against a pair.
    """
    for i in range(len(given.offsets) - 1):
        spans = min(out.shape[1], i + 1)
        for k in range(spans):
            _spread(channel, given, i - k, mass, k, 1.0)
        for j in range(band.low[i], band.high[i]):
            cell = band.start[i] + j - band.low[i]
            for token in range(other.offsets[j], other.offsets[j + 1]):
                total = 0.0
                for k in range(spans):
                    total += mass[other.keys[token], k]
                    out[cell, k] += channel.floor[token]
                    if total > 0:
                        length = given.offsets[i + 1] - given.offsets[i - k]
                        out[cell, k] += np.log(1 + channel.gain[token] * total / length)
        for k in range(spans):
            _spread(channel, given, i - k, mass, k, 0.0)


@kernel
def _spread(channel: Channel, given: Side, i: int, mass: np.ndarray, k: int, keep: float) -> None:
    """Add the translations of sentence `i` to column `k`, or with `keep` 0 clear them."""
    for token in range(given.offsets[i], given.offsets[i + 1]):
        key = given.keys[token]
        for entry in range(channel.offsets[key], channel.offsets[key + 1]):
            other = channel.keys[entry]
            mass[other, k] = keep * (mass[other, k] + channel.probabilities[entry])
