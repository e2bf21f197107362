"""The arithmetic of neural ranking, with tables in place of the models."""

import subprocess
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from clir import Searcher
from clir.errors import InputError
from clir.experiment.keys import ExperimentRecipe
from clir.experiment.rows import table_rows
from clir.neural import ranker
from clir.neural.ranker import NeuralRanker
from clir.plugins import Plugins
from clir.recipes.sections import check_recipe, read_toml


class Dense:
    def __init__(self, documents, multilingual=False):
        vectors = np.random.default_rng(0).normal(size=(documents + 1, 8)).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        self.matrix, self.vector = vectors[:-1], vectors[-1]
        self.encoder, self.multilingual, self.read = self, multilingual, []

    def query(self, text):
        self.read.append(text)
        return self.vector

    def check(self, index):
        assert index.document_count == len(self.matrix)


@pytest.fixture(scope="module")
def plain(demo):
    return Searcher.open(demo.index)


@pytest.fixture
def dense(plain):
    return replace(plain, rankers=[NeuralRanker(Dense(plain.retriever.document_count))])


def ids(result):
    return [hit.id for hit in result.hits]


def test_fusion_against_its_definition(plain, dense):
    vectors, count = dense.rankers[0].vectors, plain.retriever.document_count
    rows = dict(zip(plain.retriever.document_ids(np.arange(count)), vectors.matrix, strict=True))
    bm25 = dict(plain.search("chest pain", count).hits)

    def scores(vector):
        lexical = {id: bm25.get(id, 0) / max(bm25.values()) for id in rows}
        return {id: lexical[id] + ranker.DENSE_WEIGHT * (rows[id] @ vector) for id in rows}

    first = scores(vectors.vector)
    best = sorted(first, key=first.get)[-ranker.FEEDBACK_DOCUMENTS :]
    centre = np.mean([rows[id] for id in best], axis=0)
    hits = dense.search("chest pain", 1000).hits
    wanted = scores(vectors.vector + ranker.FEEDBACK_WEIGHT * centre)
    assert dict(hits) == pytest.approx(wanted, abs=1e-5)
    assert [hit.score for hit in hits] == sorted(dict(hits).values(), reverse=True)
    assert dense.search("chest pain", 3).hits == hits[:3]
    assert list(dense.run({"1": "chest pain"})["1"].items()) == hits


def test_ties_fall_to_the_greater_id(dense):
    dense.rankers[0].vectors.matrix[:] = 0
    every = dense.retriever.document_ids(np.arange(dense.retriever.document_count))
    assert ids(dense.search("zyxwv", 3)) == sorted(every, reverse=True)[:3]


@pytest.mark.parametrize("query", ["pain NOT chest", "pain AND chest", "pain AND zyxwv", "", "the"])
def test_dense_retrieval_adds_nothing_to_a_filter_or_an_empty_query(plain, dense, query):
    assert set(ids(dense.search(query, 100))) == set(ids(plain.search(query, 100)))


def test_what_the_model_reads(demo, dense):
    dense.search("pain NOT chest OR back")
    assert dense.rankers[0].vectors.read == ["pain back"]
    for multilingual, wanted in ((False, "fever"), (True, "Fieber")):
        vectors = Dense(dense.retriever.document_count, multilingual)
        Searcher.open(demo.index, demo.translator("de"), neural=NeuralRanker(vectors)).search(
            "Fieber"
        )
        assert vectors.read == [wanted]


def test_a_cross_encoder_reorders_only_its_depth(plain):
    contrary = SimpleNamespace(scores=lambda _, documents: 1e3 * np.arange(len(documents)) - 1e4)
    crossed = replace(plain, rankers=[NeuralRanker(cross_encoder=contrary, cross_depth=3)])
    before = ids(plain.search("pain", 6))
    assert len(before) == 6
    assert ids(crossed.search("pain", 6)) == [*before[2::-1], *before[3:]]
    assert ids(crossed.search("pain", 1)) == [before[2]]
    assert not crossed.search("zyxwv").hits
    with pytest.raises(InputError, match="depth must be"):
        NeuralRanker(cross_encoder=contrary, cross_depth=0)


def rows_with(demo, neural):
    row = {"name": "n", "strategy": "default", "without": ["typo", "synonyms"], "neural": neural}
    table = read_toml(demo.recipe) | {"systems": [row]}
    return table_rows(
        check_recipe(table, ExperimentRecipe, demo.recipe), "en", Plugins(), demo.recipe
    ).systems


def test_english_is_given_the_same_treatment(demo):
    *_, row, twin = rows_with(demo, {"cross_encoder": "org/model"})
    assert (twin.name, twin.queries, twin.without) == ("English, n", "monolingual", ["synonyms"])
    assert (twin.neural, twin.reranker, twin.strategy) == (row.neural, row.reranker, row.strategy)
    with pytest.raises(InputError, match="name a cross_encoder"):
        rows_with(demo, {"cross_depth": 5})


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_the_default_path_imports_no_extra(demo):
    paths = str(demo.index), str(demo.translator("de"))
    result = python(
        "import sys, clir.experiment.run, clir\n"
        f"clir.Searcher.open{paths!r}.search('Fieber')\n"
        "print({'torch', 'transformers', 'sentence_transformers', 'ir_datasets'} & {*sys.modules})"
    )
    assert result.stdout == "set()\n", result.stderr


@pytest.mark.parametrize(
    ("extra", "arguments"),
    [
        ("neural", ["search", "fever", "--cross-encoder", "org/model"]),
        ("neural", ["search", "fever", "--translator", "hf:org/model"]),
        ("datasets", ["search", "--topics", "irds:vaswani", "--out", "unwritten.run"]),
    ],
)
def test_a_missing_extra_is_answered_with_its_command(demo, extra, arguments):
    result = python(
        "import sys, runpy\nsys.modules['torch'] = sys.modules['ir_datasets'] = None\n"
        f"sys.argv = {['clir', *arguments, '--index', str(demo.index)]!r}\n"
        "runpy.run_module('clir', run_name='__main__')"
    )
    assert result.returncode != 0
    assert result.stderr.count("\n") == 1
    assert f"pip install '.[{extra}]'" in result.stderr
