"""Telling the letter `a` from the article, in numbered chunks.

Few distinct chunks ever stand beside a lone `a`, so only those are asked for their signs.
"""

from collections.abc import Callable

import numpy as np

from clir.index.write.chunks import FIELD_END, LETTER_CHUNK, RESERVED
from clir.index.write.growing import Growing
from clir.jit import kernel
from clir.text.analyzer import LETTER_CASES, TEXT_END, Analyzer, signs_after, signs_before

_NOT_ASKED = 255
_MAY_START_LETTER = np.array([chr(byte) in LETTER_CASES for byte in range(256)])


class Letters:
    """Holds the signs of the chunks of one numbering."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._text = Growing(np.uint8, [0] * RESERVED)
        self._starts = Growing(np.int64, range(RESERVED + 1))
        self._own, self._before, self._after = (Growing(np.uint8, [0] * RESERVED) for _ in range(3))
        self._after.values[FIELD_END] = TEXT_END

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
        signs = self._own.values[numbers[places]]
        # Before the first chunk, -1 finds the last, which is a field's end as well.
        signs &= self._signs(numbers[places - 1], self._before.values, signs_before)
        signs &= self._signs(numbers[places + 1], self._after.values, signs_after)
        numbers[places[signs > 0]] = LETTER_CHUNK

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
