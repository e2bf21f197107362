"""Artefacts that the first release built from the sample, with the hits that it gave."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest

from clir import Index, Searcher
from clir.neural.vectors import build_vectors


@pytest.fixture
def released(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("version-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return json.loads((tmp_path / "hits.json").read_text())


def assert_same_hits(released):
    for name, expected in released.items():
        reranker, strategy = name.split()
        models = "index/sample", "translate/sample-de-en", f"rerank/{reranker}"
        searcher = Searcher.open(*models, strategy)
        for text, hits in expected.items():
            found = searcher.search(text, 5).hits
            assert [hit.id for hit in found] == [id for id, _ in hits]
            assert dict(found) == pytest.approx(dict(hits))


def test_version_1_gives_the_hits_that_it_gave(released):
    assert len(released) == 8
    assert_same_hits(released)


def test_the_default_strategy_uses_all_of_a_version_1_reranker(released):
    searcher = Searcher.open("index/sample", "translate/sample-de-en", "rerank/sample")
    assert searcher.reranker.term_models.keys() == {"first_pass", "feedback"}
    assert all(searcher.reranker.resources)
    assert searcher.search("Nierensteine").hits[0].id == "doc37"


@pytest.mark.slow
def test_version_1_vectors_open(released):
    pytest.importorskip("sentence_transformers")
    searcher = Searcher.open("index/sample", vectors="index/sample-vectors")
    hits = searcher.search("renal calculi", 5).hits
    assert {hit.id for hit in hits[:2]} == {"doc37", "doc38"}  # the first has neither word
    build_vectors("index/sample", "fresh")
    fresh = Searcher.open("index/sample", vectors="fresh").search("renal calculi", 5).hits
    assert dict(hits) == pytest.approx(dict(fresh), abs=0.1)


@pytest.mark.parametrize("arguments", [["--upgrade"], ["same.tsv", "--replace"]])
def test_a_migrated_index_equals_a_fresh_one(released, clir, demo, tmp_path, arguments):
    def contents(folder):
        index = Index.open(folder)
        keys = np.arange(index.document_count)
        ids, (words, counts) = index.document_ids(keys), index.words()
        arrays = [*index.term_sequences(keys)[:3], counts]
        return [*map(index.document, ids), words, *(array.tolist() for array in arrays)]

    old, version = contents("index/sample"), Index.open("index/sample").version
    (tmp_path / "same.tsv").write_text("\t".join(old[0]) + "\n")
    clir("index", "--out", "index/sample", *arguments)
    assert not Index.open("index/sample").is_old
    assert contents("index/sample") == old == contents(demo.index)
    assert (Index.open("index/sample").version == version) == (arguments == ["--upgrade"])
    assert_same_hits(released)
