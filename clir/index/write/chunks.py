"""Cutting text into chunks and numbering them, so that each distinct chunk is analysed once.

A chunk is a run of bytes between white space, known by its 64-bit hash. Finding, hashing and
numbering are separate loops, none with a branch that is hard to predict.
"""

from typing import NamedTuple

import numpy as np

from clir.index.store import WINDOW, join_fields
from clir.jit import lowest_bit, prefetch, uncounted_kernel

# A table that fills up is started afresh, which bounds its memory.
TABLE_SLOTS = 2**22
_FIRST_SLOTS = 2**16  # enough for a small job
_FULL = 0.75
_SLOT = np.dtype([("hash", np.uint64), ("chunk", np.int32), ("count", np.uint32)], align=True)

# Reserved chunk numbers: the mark that ends each title and text, and an `a` that is a letter.
FIELD_END, LETTER_CHUNK, RESERVED = range(3)
_AHEAD = 24  # a slot is prefetched this many chunks before it is needed

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])
_FIRST_BYTES = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ONE, _HALF = np.uint64(1), np.uint64(32)


class Chunked(NamedTuple):
    """Each document's title and then its text, as chunk numbers."""

    numbers: np.ndarray
    fresh: np.ndarray  # the bytes of the chunks that had no number yet, one on each line
    closed: np.ndarray | None  # if the table restarted for this text, the old table's counts


class _Cut(NamedTuple):
    """Chunk c is `text[edges[2 * c]:edges[2 * c + 1]]`."""

    text: np.ndarray
    edges: np.ndarray
    hashes: np.ndarray


class ChunkTable:
    """Numbers chunks in order of first appearance, and counts them. For one thread at a time."""

    _known: int  # the next number

    def __init__(self) -> None:
        self._edges, self._hashes = np.empty(0, np.uint32), np.empty(0, np.uint64)
        text, edges, hashes = self._cut(join_fields([""]).text)
        self._field_end = _Cut(text, edges.copy(), hashes.copy())
        self._start(min(_FIRST_SLOTS, TABLE_SLOTS))

    def number(self, padded: bytes) -> Chunked:
        """The text is UTF-8 with ends of fields, as `join_fields` and `join_lines` make it."""
        cut, closed = self._cut(padded), None
        count = len(cut.hashes)
        if self._known + count > _FULL * len(self._slots):
            closed = self.counts()
            self._start(max(TABLE_SLOTS, 2 ** (2 * count).bit_length()))
        return Chunked(*self._number(cut), closed)

    def counts(self) -> np.ndarray:
        """How often each chunk has occurred, by its number."""
        counts = np.zeros(self._known, np.int64)
        _copy_counts(self._slots, counts)
        return counts

    def _start(self, slots: int) -> None:
        self._slots, self._known = np.zeros(slots, _SLOT), FIELD_END
        self._number(self._field_end)
        self._known = RESERVED

    def _cut(self, padded: bytes) -> _Cut:
        """The next call overwrites the edges and hashes."""
        text = np.frombuffer(padded, np.uint8)
        if len(text) >= len(self._edges):
            room = len(text) + len(text) // 4
            self._edges, self._hashes = np.empty(room, np.uint32), np.empty(room // 2, np.uint64)
        count = _find_chunks(text, self._edges, self._hashes)
        return _Cut(text, self._edges[: 2 * count], self._hashes[:count])

    def _number(self, cut: _Cut) -> tuple[np.ndarray, np.ndarray]:
        numbers, fresh = np.empty(len(cut.hashes), np.uint32), np.empty(len(cut.text), np.uint8)
        self._known, size = _number_chunks(*cut, self._slots, self._known, numbers, fresh)
        return numbers, fresh[:size]


@uncounted_kernel
def _find_chunks(text: np.ndarray, edges: np.ndarray, hashes: np.ndarray) -> int:
    """Fill in each chunk's start and end, in turn, and its hash. Return the count of chunks."""
    count, spaces, blank_until = 0, ~np.uint64(0), 0
    for start in range(0, len(text) - WINDOW + 1, WINDOW):
        before = spaces >> np.uint64(WINDOW - 1)
        spaces, blank_until = _spaces(text, start, blank_until)
        changes = spaces ^ (spaces << _ONE | before)
        while changes:
            edges[np.uint64(count)] = start + lowest_bit(changes)
            changes &= changes - _ONE
            count += 1
    for chunk in range(count // 2):
        hashes[chunk] = _hash(text, edges[2 * chunk], edges[2 * chunk + 1])
    return count // 2


@uncounted_kernel
def _spaces(text: np.ndarray, start: int, blank_until: int) -> tuple[np.uint64, int]:
    """A bit mask of a window's white space, and the end of the last multi-byte space so far."""
    spaces, unusual = np.uint64(0), blank_until > start
    for offset in range(WINDOW):  # vectorised
        byte = text[np.uint64(start + offset)]
        spaces |= np.uint64(byte == ord(" ")) << np.uint64(offset)
        unusual |= (byte < ord(" ")) | _may_start_wide_space(byte)
    for offset in range(WINDOW if unusual else 0):
        place = start + offset
        if _may_start_wide_space(text[place]):
            blank_until = place + _space_width(text, place)
        is_space = (place < blank_until) | (text[place] < 0x80) & _IS_SPACE[text[place]]
        spaces |= np.uint64(is_space) << np.uint64(offset)
    return spaces, blank_until


@uncounted_kernel
def _may_start_wide_space(byte: int) -> bool:
    return (byte == 0xC2) | (byte >= 0xE1) & (byte <= 0xE3)


@uncounted_kernel
def _space_width(text: np.ndarray, place: int) -> int:
    """The bytes of a two- or three-byte UTF-8 character if it is white space, or else 0."""
    code, width = (text[place] & 0x1F) << 6 | text[place + 1] & 0x3F, 2
    if text[place] >= 0xE0:
        code, width = code << 6 | text[place + 2] & 0x3F, 3
    return width if code < len(_IS_SPACE) and _IS_SPACE[code] else 0


@uncounted_kernel
def _hash(text: np.ndarray, start: int, end: int) -> np.uint64:
    """Takes sixteen bytes at a step, so nearly every chunk needs just one."""
    place, size = np.int64(start), np.int64(end) - np.int64(start)
    digest = np.uint64(size) * _GOLDEN
    while True:
        digest = _mix(digest ^ _word(text, place, size))
        digest = _mix(digest ^ _word(text, place + 8, size - 8))
        place, size = place + 16, size - 16
        if size <= 0:
            return digest


@uncounted_kernel
def _word(text: np.ndarray, place: int, size: int) -> np.uint64:
    """Up to eight bytes as one integer. The compiler makes one load of the loop."""
    word = np.uint64(0)
    for byte in range(8):
        word |= np.uint64(text[np.uint64(place) + np.uint64(byte)]) << np.uint64(8 * byte)
    return word & _FIRST_BYTES[np.uint64(min(max(size, 0), 8))]


@uncounted_kernel
def _mix(value: np.uint64) -> np.uint64:
    value *= _GOLDEN
    return (value ^ value >> _HALF) * _GOLDEN


@uncounted_kernel
def _number_chunks(
    text: np.ndarray,
    edges: np.ndarray,
    hashes: np.ndarray,
    slots: np.ndarray,
    known: int,
    numbers: np.ndarray,
    fresh: np.ndarray,
) -> tuple[int, int]:
    """Look chunks up in an open-addressed table whose size is a power of two.

    New chunks are numbered from `known` on. Return the next number, and the size of `fresh`.
    """
    mask, size = np.uint64(len(slots) - 1), 0
    for place in range(len(numbers)):
        prefetch(slots, hashes[min(place + _AHEAD, len(numbers) - 1)] >> _HALF & mask)
        digest = hashes[place]
        at = digest >> _HALF & mask
        while slots[at].count and slots[at].hash != digest:
            at = (at + _ONE) & mask
        if not slots[at].count:
            slots[at].hash, slots[at].chunk = digest, known
            for byte in range(edges[2 * place], edges[2 * place + 1]):
                fresh[size] = text[byte]
                size += 1
            fresh[size] = ord("\n")
            known, size = known + 1, size + 1
        slots[at].count += 1
        numbers[place] = slots[at].chunk
    return known, size


@uncounted_kernel
def _copy_counts(slots: np.ndarray, counts: np.ndarray) -> None:
    for slot in slots:
        counts[slot.chunk] += slot.count
