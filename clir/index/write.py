"""Writing an index: large arrays stream to disk, and their directories follow at the end."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from clir.artefact import Writer
from clir.index.layout import FREQUENCY_BASE, offsets_of
from clir.index.segments import Batch, Runs, fill_segments, invert
from clir.index.strings import write_strings
from clir.threads import thread_map


def write_documents(writer: Writer, batches: Iterable[Batch], serials: Mapping[str, int]) -> None:
    """Write all but the surface words. `serials` may grow until the batches run out."""
    ids: list[str] = []
    segment_starts = [0]
    runs: list[Runs] = []
    row_counts = [np.zeros((3, 0), np.int32)]
    block_documents: list[int] = []
    block_bytes: list[int] = []
    with (
        writer.raw("posting_rows").open("wb") as rows,
        writer.raw("posting_frequencies").open("wb") as frequencies,
        writer.raw("forward").open("wb") as forward,
        writer.raw("stored").open("wb") as stored,
    ):
        for segment in thread_map(invert, fill_segments(batches), most=1):
            rows.write(segment.rows.data)
            frequencies.write(segment.frequencies.data)
            for names, _, (code, *counts), blocks in segment.batches:
                ids += names
                forward.write(code.data)
                row_counts.append(np.stack(counts))
                stored.write(b"".join(block.compressed for block in blocks))
                block_documents += (block.documents for block in blocks)
                block_bytes += (len(block.compressed) for block in blocks)
            segment_starts.append(len(ids))
            runs.append(segment.runs)
    code_sizes, sizes, lengths = np.concatenate(row_counts, axis=1)
    writer.array("segment_starts", np.array(segment_starts, np.int64))
    writer.array("lengths", lengths)
    writer.array("forward_sizes", sizes)
    writer.array("forward_offsets", offsets_of(code_sizes))
    writer.array("block_rows", offsets_of(block_documents))
    writer.array("block_offsets", offsets_of(block_bytes))
    writer.facts |= {"documents": len(ids), "tokens": int(lengths.sum())}
    _write_ids(writer, ids)
    _write_terms(writer, runs, list(serials))


def write_words(writer: Writer, counts: Mapping[str, int]) -> None:
    words = sorted(word for word, count in counts.items() if count)
    write_strings(writer, "words", words)
    writer.array("word_counts", np.array([counts[word] for word in words], np.int64))


def _write_ids(writer: Writer, ids: list[str]) -> None:
    rows, keys = _write_sorted(writer, "ids", ids, range(len(ids)))
    writer.array("rows", rows)
    writer.array("keys", keys)


def _write_terms(writer: Writer, segments: list[Runs], terms: list[str]) -> None:
    runs = Runs(*map(np.concatenate, zip(*segments, strict=True)))
    frequencies = np.bincount(runs.lists, runs.sizes, 2 * len(terms)).astype(np.int64)[::2]
    sums = np.bincount(runs.lists, runs.sums, 2 * len(terms)).astype(np.int64)
    occurrences = sums[::2] + FREQUENCY_BASE * sums[1::2]
    serials, numbers = _write_sorted(writer, "terms", terms, np.flatnonzero(frequencies).tolist())
    writer.array("numbers", numbers)
    # The closing 0 answers for the number -1.
    writer.array("document_frequencies", np.append(frequencies[serials], 0))
    writer.array("collection_frequencies", np.append(occurrences[serials], 0))
    writer.facts["terms"] = len(serials)

    run_lists = 2 * numbers[runs.lists // 2] + runs.lists % 2
    order = np.argsort(run_lists, kind="stable")
    run_counts = [len(segment.lists) for segment in segments]
    run_segments = np.repeat(np.arange(len(segments), dtype=np.int32), run_counts)
    writer.array("list_runs", offsets_of(np.bincount(run_lists, minlength=2 * len(serials))))
    writer.array("run_segments", run_segments[order])
    writer.array("run_starts", offsets_of(runs.sizes)[order])
    writer.array("run_sizes", runs.sizes[order])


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
