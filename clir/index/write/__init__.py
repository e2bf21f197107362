"""Writing an index: large arrays stream to disk, and their offset tables follow at the end.

`clir.index.layout` describes the arrays, and defines serial, row, segment and run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from functools import partial
from typing import NamedTuple

import numpy as np

from clir.arrays import offsets_of
from clir.artefact import Writer
from clir.index.layout import FREQUENCY_BASE
from clir.index.strings import write_strings
from clir.index.write.segments import Batch, Runs, fill_segments, invert
from clir.runtime.files import sync
from clir.runtime.threads import thread_map

_BUFFER_BYTES = 2**21  # few writes, since each return to Python waits for the GIL


class _Written(NamedTuple):
    """What the offset tables need of a segment, once its large arrays are on disk."""

    ids: list[str]
    row_counts: list[
        np.ndarray
    ]  # for each batch: its documents' lengths, then the sizes of `Encoded`
    blocks: list[tuple[int, int]]  # the documents and bytes of each
    runs: Runs


def write_index(
    writer: Writer,
    batches: Iterable[Batch],
    serials: Mapping[str, int],
    word_counts: Callable[[], tuple[list[str], np.ndarray]],
) -> None:
    """`serials` and `word_counts` may grow until the batches run out."""

    def segments() -> Iterator[list[Batch]]:
        yield from fill_segments(batches)
        _write_words(writer, *word_counts())  # while the last segment is being written

    ids: list[str] = []
    segment_starts = [0]
    row_counts = [np.zeros((4, 0), np.int32)]
    blocks: list[tuple[int, int]] = []
    runs: list[Runs] = []
    for segment in thread_map(partial(_append, writer, serials), segments(), most=1):
        ids += segment.ids
        segment_starts.append(len(ids))
        row_counts += segment.row_counts
        blocks += segment.blocks
        runs.append(segment.runs)
    lengths, code_sizes, sizes, title_sizes = np.concatenate(row_counts, axis=1)
    block_documents, block_bytes = np.array(blocks, np.int64).reshape(-1, 2).T
    writer.array("segment_starts", np.array(segment_starts, np.int64))
    writer.array("lengths", lengths)
    writer.array("forward_sizes", sizes)
    writer.array("title_sizes", title_sizes)
    writer.array("forward_offsets", offsets_of(code_sizes))
    writer.array("block_rows", offsets_of(block_documents))
    writer.array("block_offsets", offsets_of(block_bytes))
    writer.facts |= {"documents": len(ids), "tokens": int(lengths.sum())}
    _write_ids(writer, ids)
    del ids  # frees millions of strings before memory peaks
    _write_terms(writer, runs, list(serials))


def _write_words(writer: Writer, words: list[str], counts: np.ndarray) -> None:
    order, _ = _write_sorted(writer, "words", words, np.flatnonzero(counts).tolist())
    writer.array("word_counts", counts[order])


def _append(writer: Writer, serials: Sized, batches: list[Batch]) -> _Written:
    """Add a segment to the large arrays."""
    rows, frequencies, runs = invert(batches, len(serials))
    blocks = [block for batch in batches for block in batch.blocks]
    parts: dict[str, list[bytes | memoryview]] = {
        "posting_rows": [rows.data],
        "posting_frequencies": [frequencies.data],
        "forward": [batch.encoded.code.data for batch in batches],
        "stored": [block.compressed for block in blocks],
    }
    for name, pieces in parts.items():
        with writer.raw(name).open("ab", buffering=_BUFFER_BYTES) as file:
            file.writelines(pieces)
        sync(writer.raw(name))  # now, while the other threads have work
    return _Written(
        [name for batch in batches for name in batch.ids],
        [np.stack([batch.lengths, *batch.encoded[1:]]) for batch in batches],
        [(block.documents, len(block.compressed)) for block in blocks],
        runs,
    )


def _write_ids(writer: Writer, ids: list[str]) -> None:
    rows, keys = _write_sorted(writer, "ids", ids, range(len(ids)))
    writer.array("rows", rows)
    writer.array("keys", keys)


def _write_terms(writer: Writer, segments: list[Runs], terms: list[str]) -> None:
    sizes, sums = np.zeros((2, 2 * len(terms)), np.int64)  # of each list
    for runs in segments:
        sizes[runs.lists] += runs.sizes
        sums[runs.lists] += runs.sums
    frequencies, occurrences = sizes[::2], sums[::2] + FREQUENCY_BASE * sums[1::2]
    serials, numbers = _write_sorted(writer, "terms", terms, np.flatnonzero(frequencies).tolist())
    writer.array("numbers", numbers)
    # The final 0 is the frequency of an unknown term, whose number is -1.
    writer.array("document_frequencies", np.append(frequencies[serials], 0))
    writer.array("collection_frequencies", np.append(occurrences[serials], 0))
    writer.facts["terms"] = len(serials)
    _write_runs(writer, segments, numbers, 2 * len(serials))


def _write_runs(writer: Writer, segments: list[Runs], numbers: np.ndarray, lists: int) -> None:
    """A counting sort of the runs by list. A segment has at most one run of each."""
    renumbered = [2 * numbers[runs.lists // 2] + (runs.lists % 2 == 1) for runs in segments]
    counts = np.zeros(lists, np.int64)
    for members in renumbered:
        counts[members] += 1
    next_places = offsets_of(counts)
    writer.array("list_runs", next_places)
    run_segments, run_sizes = np.empty((2, next_places[-1]), np.int32)
    run_starts = np.empty(next_places[-1], np.int64)
    start = 0
    for segment, (members, runs) in enumerate(zip(renumbered, segments, strict=True)):
        places, starts = next_places[members], start + offsets_of(runs.sizes)
        run_segments[places], run_sizes[places] = segment, runs.sizes
        run_starts[places], start = starts[:-1], starts[-1]
        next_places[members] += 1
    writer.array("run_segments", run_segments)
    writer.array("run_starts", run_starts)
    writer.array("run_sizes", run_sizes)


def _write_sorted(
    writer: Writer, name: str, strings: list[str], chosen: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """Write the chosen strings sorted. Return each one's old place, and each string's new one."""
    order = sorted(chosen, key=strings.__getitem__)
    write_strings(writer, name, map(strings.__getitem__, order))
    old_places = np.array(order, np.int32)
    new_places = np.full(len(strings), -1, np.int32)
    new_places[old_places] = np.arange(len(order))
    return old_places, new_places
