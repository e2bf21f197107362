"""N-grams as a trie of flat arrays: the form in which models are estimated, mixed and written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clir.jit import kernel

NONE = -1


class Level(NamedTuple):
    """The n-grams of one order. `context` and `suffix` are rows of the order below.

    They name the n-gram without its last and without its first word; both are always present.
    The unigram level has a row for every symbol, with probability zero for those it lacks.
    """

    context: np.ndarray
    suffix: np.ndarray
    symbol: np.ndarray
    log_probability: np.ndarray
    backoff: np.ndarray

    @property
    def size(self) -> int:
        return len(self.symbol)


def blank_level(context: np.ndarray, suffix: np.ndarray, symbol: np.ndarray) -> Level:
    size = len(symbol)
    return Level(
        context, suffix, symbol, np.full(size, -np.inf, np.float32), np.zeros(size, np.float32)
    )


def blank_unigrams(symbols: int) -> Level:
    root = np.zeros(symbols, np.int32)
    return blank_level(root, root, np.arange(symbols, dtype=np.int32))


def find_ngrams(
    text: np.ndarray, starts: np.ndarray, symbols: int, order: int
) -> Iterator[tuple[Level, np.ndarray]]:
    """For each order, the distinct n-grams of a text and the row of the one ending at each place.

    No n-gram reaches back past one of the `starts`; the row is `NONE` where it would.
    """
    rows = text
    yield blank_unigrams(symbols), rows
    for _ in range(1, order):
        contexts = np.roll(rows, 1)
        contexts[starts] = NONE
        longer, first = number_pairs(contexts, text)
        yield blank_level(contexts[first], rows[first], text[first]), longer
        rows = longer


def number_pairs(contexts: np.ndarray, symbols: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct pairs in order of appearance; also give the first place of each."""
    table = np.full(2 * np.count_nonzero(contexts != NONE) + 1, NONE, np.int32)
    numbers = np.full(len(symbols), NONE, np.int32)
    first = np.empty(len(symbols), np.int32)
    count = _number_pairs(contexts, symbols, table, numbers, first)
    return numbers, first[:count]


@kernel
def _number_pairs(
    contexts: np.ndarray,
    symbols: np.ndarray,
    table: np.ndarray,
    numbers: np.ndarray,
    first: np.ndarray,
) -> int:
    """`table` is a hash table, with linear probing, of the first place of each pair."""
    count = 0
    for place in range(len(symbols)):
        context, symbol = contexts[place], symbols[place]
        if context == NONE:
            continue
        hashed = ((context * 0x3C6EF372FE94F82B + symbol * 0x5851F42D4C957F2D) >> 32) & 0xFFFFFFFF
        slot = hashed * len(table) >> 32
        seen = table[slot]
        while seen != NONE and (contexts[seen] != context or symbols[seen] != symbol):
            slot = slot + 1 if slot + 1 < len(table) else 0
            seen = table[slot]
        if seen == NONE:
            table[slot] = first[count] = place
            numbers[place] = count
            count += 1
        else:
            numbers[place] = numbers[seen]
    return count
