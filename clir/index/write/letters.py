"""Applies the analyzer's rule for a lone `a` (`vitamin A`, or the article) to numbered chunks.

Few distinct chunks ever stand beside a lone `a`, so their signs are computed only when needed.
"""

from collections.abc import Callable

import numpy as np

from clir.index.write.chunks import FIELD_END, LETTER_CHUNK, RESERVED
from clir.index.write.growing import Growing
from clir.jit import kernel
from clir.text.analyzer import (
    LETTER_CASES,
    TEXT_END,
    TEXT_START,
    Analyzer,
    is_letter,
    signs_after,
    signs_before,
)

_NOT_ASKED = 255
_MAY_START_LETTER = np.array([chr(byte) in LETTER_CASES for byte in range(256)])


class Letters:
    """The signs of each chunk, by its number. Valid until the `ChunkTable` restarts."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._text = Growing(np.uint8, [0] * RESERVED)
        self._starts = Growing(np.int64, range(RESERVED + 1))
        self._own, self._before, self._after = (Growing(np.uint8, [0] * RESERVED) for _ in range(3))
        self._before.values[FIELD_END], self._after.values[FIELD_END] = TEXT_START, TEXT_END

    def add(self, lines: np.ndarray) -> None:
        """Take the bytes of the next chunks, one on each line."""
        starts = np.append(0, np.flatnonzero(lines == ord("\n")) + 1)
        first, initials = len(self._own.values), lines[starts[:-1]]
        self._starts.extend(len(self._text.values) + starts[1:])
        self._text.extend(lines)
        self._own.extend(np.zeros(len(initials)))
        maybe = first + np.flatnonzero(_MAY_START_LETTER[initials])
        self._own.values[maybe] = self._ask(self._analyzer.own_signs, maybe)
        for signs in (self._before, self._after):
            signs.extend(np.full(len(initials), _NOT_ASKED))

    def mark(self, numbers: np.ndarray) -> None:
        """Renumber each lone `a` that is a letter as `LETTER_CHUNK`."""
        places = _lone_places(numbers, self._own.values)
        own = self._own.values[numbers[places]]
        # For the first chunk, index -1 wraps to the last, which is always a field's end.
        before = self._signs(numbers[places - 1], self._before.values, signs_before)
        after = self._signs(numbers[places + 1], self._after.values, signs_after)
        numbers[places[is_letter(before, own, after)]] = LETTER_CHUNK

    def _signs(
        self, numbers: np.ndarray, known: np.ndarray, ask: Callable[[str], int]
    ) -> np.ndarray:
        new = np.unique(numbers[known[numbers] == _NOT_ASKED])
        known[new] = self._ask(ask, new)
        return known[numbers]

    def _ask(self, ask: Callable[[str], int], numbers: np.ndarray) -> list[int]:
        text, starts = self._text.values.data, self._starts.values
        spans = zip(starts[numbers].tolist(), starts[numbers + 1].tolist(), strict=True)
        return [ask(str(text[start : end - 1], "utf-8")) for start, end in spans]


@kernel
def _lone_places(numbers: np.ndarray, own_signs: np.ndarray) -> np.ndarray:
    places = np.empty(len(numbers), np.int32)
    count = 0
    for place in range(len(numbers)):
        if own_signs[numbers[place]]:
            places[count] = place
            count += 1
    return places[:count]
