"""Writing an index: large arrays stream to disk, and their directories follow at the end."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from clir.artefact import Writer
from clir.index.layout import offsets_of
from clir.index.segments import Batch, Rows, Runs, fill_segments, invert
from clir.index.strings import write_strings
from clir.threads import thread_map


def write_documents(writer: Writer, batches: Iterable[Batch], serials: Mapping[str, int]) -> None:
    """Write all but the surface words. `serials` may grow until the batches run out."""
    ids: list[str] = []
    runs: list[Runs] = []
    rows: list[Rows] = []
    block_documents: list[int] = []
    block_bytes: list[int] = []
    with (
        writer.raw("postings").open("wb") as postings,
        writer.raw("forward").open("wb") as forward,
        writer.raw("stored").open("wb") as stored,
    ):
        for segment in thread_map(invert, fill_segments(batches)):
            postings.write(segment.postings.data)
            forward.write(segment.code.data)
            stored.write(b"".join(block.compressed for block in segment.blocks))
            block_documents += (block.documents for block in segment.blocks)
            block_bytes += (len(block.compressed) for block in segment.blocks)
            ids += segment.ids
            runs.append(segment.runs)
            rows.append(segment.rows)
    writer.array("block_rows", offsets_of(block_documents))
    writer.array("block_offsets", offsets_of(block_bytes))
    _write_rows(writer, rows)
    _write_ids(writer, ids)
    _write_terms(writer, runs, list(serials))


def write_words(writer: Writer, counts: Mapping[str, int]) -> None:
    words = sorted(word for word, count in counts.items() if count)
    write_strings(writer, "words", words)
    writer.array("word_counts", np.array([counts[word] for word in words], np.int64))


def _write_rows(writer: Writer, segments: list[Rows]) -> None:
    rows = Rows(*map(np.concatenate, zip(*segments, strict=True)))
    writer.array("segment_starts", offsets_of([len(segment.lengths) for segment in segments]))
    writer.array("lengths", rows.lengths)
    writer.array("forward_sizes", rows.sizes)
    writer.array("forward_offsets", offsets_of(rows.code_sizes))
    writer.facts |= {"documents": len(rows.lengths), "tokens": int(rows.lengths.sum())}


def _write_ids(writer: Writer, ids: list[str]) -> None:
    rows, keys = _write_sorted(writer, "ids", ids, range(len(ids)))
    writer.array("rows", rows)
    writer.array("keys", keys)


def _write_terms(writer: Writer, segments: list[Runs], terms: list[str]) -> None:
    runs = Runs(*map(np.concatenate, zip(*segments, strict=True)))
    frequencies = np.bincount(runs.serials, runs.sizes, len(terms)).astype(np.int64)
    occurrences = np.bincount(runs.serials, runs.occurrences, len(terms)).astype(np.int64)
    serials, numbers = _write_sorted(writer, "terms", terms, np.flatnonzero(frequencies).tolist())
    writer.array("numbers", numbers)
    # The closing 0 answers for the number -1.
    writer.array("document_frequencies", np.append(frequencies[serials], 0))
    writer.array("collection_frequencies", np.append(occurrences[serials], 0))
    writer.facts["terms"] = len(serials)

    run_terms = numbers[runs.serials]
    order = np.argsort(run_terms, kind="stable")
    run_counts = [len(segment.serials) for segment in segments]
    run_segments = np.repeat(np.arange(len(segments), dtype=np.int32), run_counts)
    writer.array("term_runs", offsets_of(np.bincount(run_terms)))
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
