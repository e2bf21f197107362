import itertools
import json

import pytest

from clir.index import build, store
from clir.index.reader import Index
from clir.index.write import chunks, segments


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Save `{id: text}` or `{id: (title, text)}` as a new JSONL file."""
    folder, numbers = tmp_path_factory.mktemp("documents"), itertools.count()

    def write(documents):
        path = folder / f"{next(numbers)}.jsonl"
        with path.open("w") as file:
            for name, fields in documents.items():
                title, text = ("", fields) if isinstance(fields, str) else fields
                print(json.dumps({"id": name, "title": title, "text": text}), file=file)
        return path

    return write


@pytest.fixture(scope="session")
def indexed(write):
    def indexed(documents, **options):
        path = write(documents)
        build.build_index([path], path.with_suffix(""), **options)
        return Index.open(path.with_suffix(""))

    return indexed


@pytest.fixture(scope="module")
def small_parts():
    """Give a small collection many batches, segments, blocks and chunk tables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "BATCH_DOCUMENTS", 4)
        patch.setattr(segments, "SEGMENT_POSTINGS", 30)
        patch.setattr(store, "BLOCK_BYTES", 64)
        patch.setattr(chunks, "TABLE_SLOTS", 64)
        yield
