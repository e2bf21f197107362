"""The senses of each source word: its short translations in the lexicon and the phrase tables."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clir.arrays import ranges
from clir.translate.arrays import Phrases, best_within, pack
from clir.translate.lexicon import Lexicon
from clir.translate.recover.weights import Weights
from clir.translate.table import DIRECT_PHRASE, PhraseTable
from clir.translate.vocabulary import UNKNOWN

_LONGEST = 3
_MOST_SENSES = 10
_LEAST_PROBABILITY = 0.005
_LEAST_SHARE = 0.01
_UNLINKED = 1e-6


class Senses(NamedTuple):
    """One row for each pair of a source word and a short target phrase."""

    source: np.ndarray
    target: np.ndarray  # [rows, _LONGEST] word ids, padded with UNKNOWN
    phrase: np.ndarray  # p(target | source) in the phrase table
    lexical: np.ndarray  # the same in the lexicon
    backward: np.ndarray  # the mean of ln p(source | target word)
    identical: np.ndarray
    fragment: np.ndarray  # for a one-word target, how often the source needs several words

    def take(self, rows: np.ndarray) -> "Senses":
        return Senses(*(column[rows] for column in self))

    def weigh(self, weights: Weights) -> np.ndarray:
        forward = self.phrase + np.exp(weights.sense_lexicon) * self.lexical
        return np.exp(
            weights.sense_forward * np.log(forward)
            + weights.sense_backward * self.backward
            + weights.sense_words * (self.target[:, 1:] != UNKNOWN).sum(axis=1)
            + weights.sense_identical * self.identical
            + weights.sense_fragment * self.fragment
        ).astype(np.float32)


def collect_senses(
    lexicon: Lexicon,
    tables: Sequence[PhraseTable],
    no_term: np.ndarray,
    identical_ids: np.ndarray,
    weights: Weights,
) -> Senses:
    """Each word's best senses, by source word and then by falling weight.

    `no_term` marks the target words that give no index term. `identical_ids` holds, for each source
    word, the id of the target word with the same spelling.
    """
    forward = lexicon.forward
    linked = np.repeat(np.arange(len(forward.counts)), np.diff(forward.offsets))
    parts = [(linked, np.pad(forward.words[:, None], ((0, 0), (0, _LONGEST - 1))))]
    probabilities = [forward.probabilities]
    for table in tables:
        source, target, probability = _one_word_entries(table, no_term)
        parts.append((source, target))
        probabilities.append(probability / len(tables))
    source, target = map(np.concatenate, zip(*parts, strict=True))
    probability = np.concatenate(probabilities)

    likely = np.flatnonzero(probability >= _LEAST_PROBABILITY)
    numbers = source[likely]
    for column in target[likely].T:
        _, firsts, numbers = np.unique(
            pack(numbers, column), return_index=True, return_inverse=True
        )
    lexical = np.bincount(numbers, probability[likely] * (likely < len(linked)))
    phrase = np.bincount(numbers, probability[likely] * (likely >= len(linked)))
    source, target = source[likely[firsts]], target[likely[firsts]]
    identical = (target[:, 0] == identical_ids[source]) & (target[:, 1] == UNKNOWN)
    backward = _backward(lexicon, source, target, no_term)
    several = target[:, 1] != UNKNOWN
    fragment = np.bincount(source, phrase * several)[source] * ~several
    senses = Senses(source, target, phrase, lexical, backward, identical, fragment)

    weight = senses.weigh(weights)
    rows = best_within(source, weight, _MOST_SENSES)
    return senses.take(
        rows[weight[rows] >= _LEAST_SHARE * np.bincount(source, weight)[source[rows]]]
    )


def _one_word_entries(
    table: PhraseTable, no_term: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Source word, target words and p(target | source); `of the liver ,` counts as `liver`."""
    nodes = np.arange(*table.first_child[:2])
    counts = np.diff(table.first_option)[nodes]
    options = ranges(table.first_option[nodes], counts)
    start = table.target_start[options].astype(np.int64)
    length = table.target_length[options].astype(np.int64)
    while (trim := (length > 1) & no_term[table.target_words[start]]).any():
        start, length = start + trim, length - trim
    while (trim := (length > 1) & no_term[table.target_words[start + length - 1]]).any():
        length -= trim
    short = (length > 0) & (length <= _LONGEST)
    phrases = Phrases(table.target_words, start, length).take(short)
    target = np.full((len(phrases.start), _LONGEST), UNKNOWN, np.int32)
    within = np.arange(_LONGEST) < phrases.length[:, None]
    target[within] = phrases.words[ranges(phrases.start, phrases.length)]
    source = np.repeat(table.node_word[nodes], counts)
    # Renormalise: smoothing discounts rare words heavily, and their count is a separate feature.
    probability = np.exp(table.scores[options, DIRECT_PHRASE].astype(np.float64))
    probability /= np.bincount(source, probability)[source]
    return source[short], target, probability[short]


def _backward(
    lexicon: Lexicon, source: np.ndarray, target: np.ndarray, no_term: np.ndarray
) -> np.ndarray:
    """The mean ln p(source | target word). It is low for words that are aligned by accident."""
    table = lexicon.backward
    keys = pack(table.words, np.repeat(np.arange(len(table.counts)), np.diff(table.offsets)))
    order = np.argsort(keys)
    keys = np.append(keys[order], np.iinfo(np.int64).max)
    probabilities = np.append(table.probabilities[order], _UNLINKED)
    counted = (target != UNKNOWN) & ~no_term[target]
    counted[:, 0] = True
    rows, columns = np.nonzero(counted)
    wanted = pack(source[rows], target[rows, columns])
    places = np.searchsorted(keys, wanted)
    logs = np.log(np.where(keys[places] == wanted, probabilities[places], _UNLINKED))
    return np.bincount(rows, logs, len(source)) / counted.sum(axis=1)
