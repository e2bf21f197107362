"""Neural ranking, with tables in place of the models."""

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
from clir.neural.ranker import NeuralRanker
from clir.plugins import Plugins
from clir.rank.learned import LearnedRanker
from clir.rank.model import RankingModel, shipped_model
from clir.recipes.sections import check_recipe, read_toml


class Dense:
    def __init__(self, documents, multilingual=False):
        vectors = np.random.default_rng(0).normal(size=(documents + 1, 8)).astype(np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        self.matrix, self.vector = vectors[:-1], vectors[-1]
        self.encoder, self.multilingual, self.read = self, multilingual, []

    @property
    def mean(self):
        return self.matrix.mean(axis=0)

    def queries(self, texts):
        self.read += texts
        return np.array([self.vector] * len(texts))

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


def test_vectors_find_documents_whatever_their_range_of_cosines(plain, dense):
    vectors = dense.rankers[0].vectors
    (id,) = plain.retriever.document_ids(np.array([9]))
    vectors.vector = vectors.matrix[9].copy()
    assert id in ids(dense.search("zyxwv", 3))
    hits = dense.search("chest pain", 1000).hits
    assert len(hits) == plain.retriever.document_count
    assert hits == sorted(hits, key=lambda hit: (hit.score, hit.id), reverse=True)
    assert dense.search("chest pain", 3).hits == hits[:3]
    assert list(dense.run({"1": "chest pain"})["1"].items()) == hits
    # As with E5, all cosines now lie between 0.8 and 1.
    vectors.matrix = np.c_[0.3 * vectors.matrix, np.full(len(vectors.matrix), 0.91**0.5, "f4")]
    vectors.vector = vectors.matrix[9].copy()
    assert ids(dense.search("chest pain", 10)) == [hit.id for hit in hits[:10]]


@pytest.mark.parametrize("query", ["pain NOT chest", "pain AND chest", "pain AND zyxwv", "", "the"])
def test_dense_retrieval_adds_nothing_to_a_filter_or_an_empty_query(plain, dense, query):
    assert set(ids(dense.search(query, 100))) == set(ids(plain.search(query, 100)))


def test_a_ranking_model_without_a_network_for_vectors_is_refused(plain, dense):
    model = RankingModel({"terms": shipped_model().networks["terms"]})
    with pytest.raises(InputError, match="trained without vectors"):
        replace(plain, learned=replace(dense.rankers[0], model=model))


def test_what_the_model_reads(demo, dense):
    dense.search("pain NOT chest OR back")
    assert dense.rankers[0].vectors.read == ["pain back"]
    for multilingual, wanted in ((False, "fever"), (True, "Fieber")):
        vectors = Dense(dense.retriever.document_count, multilingual)
        Searcher.open(demo.index, demo.translator("de"), neural=NeuralRanker(vectors)).search(
            "Fieber"
        )
        assert vectors.read[0] == wanted and (len(vectors.read) == 1 or not multilingual)


def test_a_cross_encoder_reorders_only_its_depth(plain):
    before = ids(Searcher(plain.retriever, rankers=[LearnedRanker()]).search("pain", 6))
    assert len(before) == 6

    def scores(_, documents):
        return np.array([10 if each.id in (before[2], before[4]) else -10 for each in documents])

    contrary = SimpleNamespace(scores=scores)
    crossed = replace(plain, rankers=[NeuralRanker(cross_encoder=contrary, cross_depth=3)])
    assert ids(crossed.search("pain", 6)) == [before[2], *before[:2], *before[3:]]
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
