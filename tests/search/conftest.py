import json

import pytest

from clir import Index, build_index


@pytest.fixture(scope="session")
def index_of(tmp_path_factory):
    """An index of `{id: text}`."""

    def build(texts, language="en"):
        folder = tmp_path_factory.mktemp("collection")
        lines = [json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()]
        (folder / "documents.jsonl").write_text("".join(lines))
        build_index([folder / "documents.jsonl"], folder / "index", language=language)
        return Index.open(folder / "index")

    return build
