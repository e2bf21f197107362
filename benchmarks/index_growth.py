"""Indexing ten times the usual collection, with a vocabulary that keeps growing; and appending."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import collection
from benchmarks.harness import CLIR, Bench, Comparison, run_process

_MOST_BYTES = 4e9


def measure(bench: Bench) -> Iterator[Comparison]:
    usual = collection.usual_size(bench)
    with tempfile.TemporaryDirectory(dir=bench.work) as name:
        folder = Path(name)
        documents, out, extra = folder / "documents.jsonl", folder / "index", folder / "extra.tsv"
        collection.write_documents(bench, documents, usual, new_words=True)
        base = run_process(*CLIR, "index", documents, "--out", out)
        yield Comparison(f"index {usual:,} documents", base.result(folder=out))

        extra.write_text("extra\tOne more document.\n")
        appended = run_process(*CLIR, "index", extra, "--out", out, "--append")
        yield Comparison("append one document to them", appended.result())

        shutil.rmtree(out)
        documents.unlink()
        collection.write_documents(bench, documents, 10 * usual, new_words=True)
        large = run_process(*CLIR, "index", documents, "--out", out)
        outcome = "met" if large.peak_bytes < _MOST_BYTES else "missed"
        note = f"{large.seconds / base.seconds:.1f} times as long; target 4 GB: {outcome}"
        yield Comparison(f"index {10 * usual:,} documents", large.result(folder=out, note=note))
