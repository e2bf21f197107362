"""The words and terms of a collection while it is being indexed."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice

import numpy as np

from clir.index.store import join_lines
from clir.index.write.chunks import FIELD_END, LETTER_CHUNK, RESERVED, Chunked, ChunkTable
from clir.index.write.counting import NO_TERM, Analysed
from clir.index.write.growing import Growing
from clir.index.write.letters import Letters
from clir.text.analyzer import LETTER, Analyzer

_NO_WORD = 0


class Vocabulary:
    """Gives terms their serials and counts surface words. For one thread at a time.

    Another thread may call `table.number` ahead of it. `analyse` must get every result, in order.
    """

    def __init__(self, analyzer: Analyzer, terms: Iterable[str] = ()) -> None:
        self._analyzer = analyzer
        self.table = ChunkTable()
        self.serials = _numbering(["", LETTER, *terms])  # the first is NO_TERM
        self._words = _numbering([""])
        self._word_serials = Growing(np.int32, [NO_TERM])
        # Numbers the words as written inside chunks. It is several times quicker than a dict.
        self._spellings = ChunkTable()
        self._spelling_words = Growing(np.int32, [_NO_WORD] * RESERVED)
        self._closed_counts = np.zeros(0, np.int64)  # word counts from before `table` restarted
        self._forget_chunks()

    def analyse(self, chunked: Chunked) -> Analysed:
        numbers, fresh, closed = chunked
        if closed is not None:
            self._closed_counts = self._count_words(closed)
            self._forget_chunks()
        self._add_chunks(str(fresh.data, "utf-8"))
        self._letters.add(fresh)
        self._letters.mark(numbers)
        terms = self._firsts.values, self._chunk_serials.values, self._sole_serials.values
        return Analysed(numbers, *terms, len(self.serials))

    def word_counts(self) -> tuple[list[str], np.ndarray]:
        return list(self._words)[1:], self._count_words(self.table.counts())[1:]

    def _forget_chunks(self) -> None:
        reserved = [NO_TERM] * RESERVED
        reserved[LETTER_CHUNK] = self.serials[LETTER]
        self._firsts = Growing(np.int64, range(RESERVED + 1))
        self._chunk_words = Growing(np.int32, [_NO_WORD] * RESERVED)
        self._chunk_serials = Growing(np.int32, reserved)
        self._sole_serials = Growing(np.int32, reserved)
        self._letters = Letters(self._analyzer)

    def _add_chunks(self, lines: str) -> None:
        numbers, offsets = self._words_of_chunks(lines)
        serials = self._word_serials.values[numbers]
        lengths = np.diff(offsets)
        first = np.append(serials, NO_TERM)[offsets[:-1]] * (lengths > 0)
        self._sole_serials.extend(np.where(lengths > 1, -lengths, first))
        self._firsts.extend(self._firsts.values[-1] + offsets[1:])
        self._chunk_words.extend(numbers)
        self._chunk_serials.extend(serials)

    def _words_of_chunks(self, lines: str) -> tuple[np.ndarray, np.ndarray]:
        """The word numbers of all chunks in one array, and each chunk's offset in it."""
        spelled = join_lines(" ".join(self._analyzer.spellings(lines)))
        spellings, fresh, closed = self._spellings.number(spelled)
        if closed is not None:
            self._spelling_words = Growing(np.int32, [_NO_WORD] * RESERVED)
        words = [*map(self._analyzer.word, str(fresh.data, "utf-8").split())]
        self._spelling_words.extend(self._number_words(words))
        ends = np.flatnonzero(spellings == FIELD_END)
        numbers = self._spelling_words.values[np.delete(spellings, ends)]
        return numbers, np.append(0, ends - np.arange(len(ends)))

    def _number_words(self, words: list[str]) -> np.ndarray:
        old = len(self._words)
        numbers = np.fromiter(map(self._words.__getitem__, words), np.int32, len(words))
        # The newest keys come last, and only `reversed` reaches them without passing the rest.
        new = list(islice(reversed(self._words), len(self._words) - old))[::-1]
        self._word_serials.extend([*map(self.serials.__getitem__, map(self._analyzer.stem, new))])
        return numbers

    def _count_words(self, chunk_counts: np.ndarray) -> np.ndarray:
        weights = np.repeat(chunk_counts, np.diff(self._firsts.values))
        totals = np.bincount(self._chunk_words.values, weights, len(self._words)).astype(np.int64)
        totals[: len(self._closed_counts)] += self._closed_counts
        return totals


def _numbering(first: list[str]) -> dict[str, int]:
    """A dictionary that gives each new key the next number."""
    numbers = count()
    return defaultdict(numbers.__next__, zip(dict.fromkeys(first), numbers, strict=False))
