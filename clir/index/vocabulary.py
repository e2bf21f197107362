"""The chunks, words and terms of a collection while it is being indexed."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np

from clir.index import chunks
from clir.index.store import Joined, join_fields
from clir.retrieval import TermVectors
from clir.text.analyzer import LETTER, TEXT_END, Analyzer

# A table that fills up is started afresh, which bounds its memory.
TABLE_SLOTS = 2**22
_FULL = 0.75
_WIDE_SPACES = [chr(code).encode() for code in range(0x80, 0x3001) if chr(code).isspace()]
_MAY_START_SPACE = np.isin(np.arange(256), [space[0] for space in _WIDE_SPACES])


class Chunked(NamedTuple):
    """Titles and texts in turn, cut into chunks."""

    text: bytearray
    hashes: np.ndarray
    ends: np.ndarray


class Numbered(NamedTuple):
    """The same as chunk numbers, with all that is needed to count their terms on any thread."""

    numbers: np.ndarray
    analyses: chunks.Analyses
    serial_count: int
    most_terms: int

    def term_vectors(self, documents: int) -> TermVectors:
        offsets = np.zeros(documents + 1, np.int64)
        terms, counts = np.empty((2, self.most_terms), np.uint32)
        tally = np.zeros(self.serial_count, np.uint32)
        chunks.count_terms(self.numbers, self.analyses, tally, offsets, terms, counts)
        size = offsets[-1]
        return TermVectors(offsets, terms[:size].astype(np.int32), counts[:size].astype(np.int32))


def cut_into_chunks(joined: Joined) -> Chunked:
    text = _with_plain_spaces(joined.text)
    room = len(text) // 2 + 1
    hashes, ends = np.empty(room, np.uint64), np.empty(room, np.uint32)
    found = chunks.find_chunks(np.frombuffer(text, np.uint8), hashes, ends)
    return Chunked(text, hashes[:found], ends[:found])


class Vocabulary:
    """Gives terms their serials and counts surface words. For one thread at a time."""

    def __init__(self, analyzer: Analyzer, terms: Iterable[str] = ()) -> None:
        self._analyzer = analyzer
        self.serials = _numbering(["", LETTER, *terms])  # the first is NO_TERM
        self._words = _numbering([])
        self._word_serials = np.zeros(0, np.uint32)
        self._word_counts = np.zeros(0, np.int64)
        self._start_table(TABLE_SLOTS)

    def number(self, chunked: Chunked) -> Numbered:
        """Number the chunks, analysing those that are new."""
        text, hashes, ends = chunked
        if self._known + len(hashes) > _FULL * len(self._table):
            self._collect_counts()
            self._start_table(max(TABLE_SLOTS, 2 ** (2 * len(hashes)).bit_length()))
        numbers, fresh = self._number(hashes)
        starts = np.where(fresh > 0, ends[fresh - 1], 0)
        places = zip(starts.tolist(), ends[fresh].tolist(), strict=True)
        self._analyse(b" ".join([text[start:end] for start, end in places]).decode().split())
        analyses = chunks.Analyses(self._chunks, self._chunk_terms, self.serials[LETTER])
        return Numbered(numbers, analyses, len(self.serials), most_terms=len(text))

    def word_counts(self) -> dict[str, int]:
        self._collect_counts()
        self._start_table(TABLE_SLOTS)
        return dict(zip(self._words, self._word_counts.tolist(), strict=False))

    def _start_table(self, slots: int) -> None:
        self._table = np.zeros(slots, chunks.SLOT)
        self._chunks = np.zeros(slots, chunks.CHUNK)
        self._chunk_words = np.zeros(0, np.uint32)
        self._chunk_terms = np.zeros(0, np.uint32)
        self._known = 0
        self._number(cut_into_chunks(join_fields([""])).hashes)
        self._chunks["after"][chunks.FIELD_END] = TEXT_END
        self._known = 1

    def _number(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        numbers, fresh = np.empty(len(hashes), np.uint32), np.empty(len(hashes), np.int64)
        added = chunks.number_chunks(hashes, self._table, self._known, numbers, fresh)
        return numbers, fresh[:added]

    def _analyse(self, texts: list[str]) -> None:
        """Record the words, terms and signs of new chunks."""
        words: list[str] = []
        ends = [0]
        for found in map(self._analyzer.words, texts):
            words += found
            ends.append(len(words))
        old_words = len(self._words)
        numbers = np.fromiter(map(self._words.__getitem__, words), np.uint32)
        # The newest keys come last, and only `reversed` reaches them without passing the rest.
        new_words = list(islice(reversed(self._words), len(self._words) - old_words))[::-1]
        serials = [self.serials[self._analyzer.stem(word)] for word in new_words]
        self._word_serials = _put(self._word_serials, old_words, serials)

        first = int(self._chunks["first"][self._known])
        self._chunk_words = _put(self._chunk_words, first, numbers)
        self._chunk_terms = _put(self._chunk_terms, first, self._word_serials[numbers])
        new = self._chunks[self._known : self._known + len(texts) + 1]
        new["first"] = np.add(first, ends)
        sizes = np.diff(ends)
        new["has_more"][:-1] = sizes > 1
        worded = np.flatnonzero(sizes)
        new["term"][worded] = self._chunk_terms[new["first"][worded]]
        signs = np.fromiter(chain.from_iterable(map(self._analyzer.signs, texts)), np.uint8)
        for column, name in enumerate(("before", "signs", "after")):
            new[name][:-1] = signs[column::3]
        self._known += len(texts)

    def _collect_counts(self) -> None:
        """Pass the table's counts of chunks on to their words."""
        used = self._table[self._table["count"] > 0]
        counts = np.zeros(self._known)
        counts[used["chunk"]] = used["count"]
        weights = np.repeat(counts, np.diff(self._chunks["first"][: self._known + 1]))
        totals = np.bincount(self._chunk_words[: len(weights)], weights, len(self._words))
        totals[: len(self._word_counts)] += self._word_counts
        self._word_counts = totals.astype(np.int64)


def _with_plain_spaces(text: bytes) -> bytearray:
    """Blank out the white space beyond ASCII, which the kernel does not know."""
    copy = bytearray(text)
    codes = np.frombuffer(copy, np.uint8)
    starts = np.flatnonzero(codes >= 0x80)
    starts = starts[_MAY_START_SPACE[codes[starts]]]
    windows = codes[starts[:, None] + np.arange(3)].view("S3").ravel()
    for space in _WIDE_SPACES:
        found = starts[np.strings.startswith(windows, space)]
        codes[found[:, None] + np.arange(len(space))] = ord(" ")
    return copy


def _numbering(first: list[str]) -> dict[str, int]:
    """A dictionary that gives each new key the next number."""
    numbers = count()
    return defaultdict(numbers.__next__, zip(dict.fromkeys(first), numbers, strict=False))


def _put(array: np.ndarray, start: int, values: np.ndarray | list[int]) -> np.ndarray:
    """Write values from `start` on, moving to a larger array if need be."""
    end = start + len(values)
    if end > len(array):
        array = np.pad(array, (0, end))
    array[start:end] = values
    return array
