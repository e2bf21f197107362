import multiprocessing
import os
import pickle
import shutil

import pytest

from clir import ClirError, Index, Searcher
from clir.errors import ArtefactError
from clir.formats.topics import read_topics
from clir.index.open import ANALYZER_FILE, open_retriever
from clir.query import Group, Query

pytestmark = pytest.mark.slow


def test_scores_are_pyserini_s_own(demo, lucene_sample):
    ours = Searcher.open(open_retriever(lucene_sample, k1=1.2, b=0.7))
    from clir.index.lucene.java import in_java, java

    @in_java
    def theirs(text):
        searcher = java("io.anserini.search.SimpleSearcher")(str(lucene_sample))
        searcher.set_bm25(1.2, 0.7)
        return {hit.docid: hit.score for hit in searcher.search(text, 100)}

    for text in read_topics(demo.folder / "topics/sample.test.en.tsv").values():
        assert dict(ours.search(text, 100).hits) == pytest.approx(theirs(text), abs=2e-4)


def test_a_group_pools_its_tf_and_df(demo, lucene_sample):
    query = Query(groups=(Group(2.0, {"kidney": 0.5, "pain": 0.3, "blood": 0.1, "zyxwv": 0.1}),))
    found = []
    for index in (Index.open(demo.index, b=0), open_retriever(lucene_sample, b=0)):
        keys, scores = index.search([query], 100)[0]
        found.append([*zip(index.document_ids(keys), scores.round(4), strict=True)])
    assert found[0] == found[1]


def test_terms_have_the_names_that_a_reranker_knows(lucene_sample):
    index = open_retriever(lucene_sample)
    assert index.identity["analyzer"] == "porter"
    assert index.analyzer.terms("Kidneys") == ["kidney"]
    assert index.analyzer.rename("kidney") == "kidnei"


@pytest.mark.parametrize(
    ("options", "analyzer"),
    [
        (["-stemmer", "krovetz"], "krovetz"),
        (["-stemmer", "none", "-keepStopwords"], "none+stopwords"),
        (["-language", "de"], "de"),
    ],
)
def test_the_analyzer_is_found_from_stored_text(anserini, sample, options, analyzer):
    index = open_retriever(anserini(sample, "-storeContents", *options))
    assert index.identity["analyzer"] == analyzer
    assert Searcher(index, strategy="default").search("kidney stones").hits[0].id == "doc37"


def test_an_index_that_stores_nothing(anserini, data, demo):
    index = open_retriever(anserini(data / "cf/docs.jsonl.gz", "-stemmer", "krovetz"))
    assert index.identity["analyzer"] == "krovetz"
    assert Searcher.open(index, demo.translator("de"), feedback=False).search("Kinder").hits
    with pytest.raises(ArtefactError, match="--no-feedback"):
        Searcher.open(index, demo.translator("de")).search("Kinder")


def test_an_analyzer_that_cannot_be_found_must_be_named(anserini, sample):
    folder = anserini(sample, "-language", "fi")
    with pytest.raises(ArtefactError, match=ANALYZER_FILE):
        open_retriever(folder)
    (folder / ANALYZER_FILE).write_text("fi\n")
    assert Searcher.open(folder).search("kidney stones").hits[0].id == "doc37"


def test_a_damaged_index_and_a_missing_java_are_one_line_each(lucene_sample, tmp_path, clir):
    folder = shutil.copytree(lucene_sample, tmp_path / "index")
    next(folder.glob("segments_*")).write_bytes(b"nonsense")
    with pytest.raises(ClirError, match=str(folder)):
        open_retriever(folder)
    environment = os.environ | {"JAVA_HOME": str(tmp_path)}
    error = clir("search", "--index", lucene_sample, "x", fails=True, env=environment).stderr
    assert "needs Java 21" in error


@pytest.mark.slow
def test_a_forked_process_is_told_to_spawn(lucene_sample):
    searcher = Searcher.open(lucene_sample)
    with multiprocessing.get_context("fork").Pool(1) as workers:
        asked = workers.apply_async(
            exec, [f"import clir; clir.Searcher.open({str(lucene_sample)!r})"]
        )
        with pytest.raises(ClirError, match="spawn"):
            asked.get(60)
    assert pickle.loads(pickle.dumps(searcher)).search("pain").hits == searcher.search("pain").hits
