"""What both outside engines must do, against the embedded index."""

import json
import shutil
from statistics import mean

import httpx
import pytest

from benchmarks.traffic import running_server
from clir import Index, Searcher
from clir.evaluate.measures import evaluate
from clir.experiment.run import run_experiment
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics
from clir.index.open import open_retriever
from clir.index.opensearch.bulk import index_documents
from clir.recipes.index import ensure_index
from clir.recipes.reranker import ensure_reranker
from clir.recipes.translator import ensure_translator
from tests.ecosystem.conftest import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "text",
    [
        "kidney stones stones",
        "blood AND pressure",
        "pain NOT chest pain OR fever",
        'kidney^9 title:(stones* "pain~2 \\ \0 😀',
        "NOT pain",
        "the zyxwv",
        "",
    ],
)
def test_hits_and_scores_are_the_embedded_index_s(demo, engine, text):
    ours, theirs = (Searcher.open(index).search(text, 100).hits for index in (demo.index, engine))
    assert dict(theirs) == pytest.approx(dict(ours), rel=0.03)
    assert theirs == sorted(theirs, key=lambda hit: (hit.score, hit.id), reverse=True)


def test_statistics_and_documents_are_the_embedded_index_s(demo, engine):
    ours, theirs = Index.open(demo.index), open_retriever(engine)
    terms = ["kidney", "pain", "blood", "zyxwv"]
    for method in ("document_frequencies", "collection_frequencies"):
        expected, found = (
            getattr(r, method)(r.term_numbers(terms)).tolist() for r in (ours, theirs)
        )
        assert found == expected
    assert theirs.document_count == ours.document_count
    assert theirs.document("doc37") == ours.document("doc37")
    assert [theirs.document(id) for id in ("nothing", "", "clir words")] == [None] * 3
    assert [list(part) for part in theirs.words()] == [list(part) for part in ours.words()]


def test_a_run_does_not_depend_on_what_was_asked_before(demo, engine):
    topics = read_topics(demo.folder / "topics/sample.test.de.tsv")
    first, second = (
        Searcher.open(engine, demo.translator("de"), demo.reranker).run(dict(order))
        for order in (topics.items(), reversed(topics.items()))
    )
    assert first == second


def test_commands(demo, engine, clir, tmp_path):
    models = ("--index", engine, "--translator", demo.translator("de"), "--reranker", demo.reranker)
    assert clir("search", *models, "Nierensteine").stdout.startswith("1\tdoc37\t")
    assert "kidney" in json.dumps(json.loads(clir("explain", *models, "Niere", "--json").stdout))
    topics = demo.folder / "topics/sample.test.de.tsv"
    clir("search", *models, "--topics", topics, "--out", tmp_path / "de.run")
    assert "valid" in clir("check", tmp_path / "de.run", "--index", engine).stdout
    with running_server(*models) as server:
        found = httpx.get(f"{server.url}/search", params={"q": "Nierensteine"}).json()["hits"][0]
        assert httpx.get(f"{server.url}/health").json()["status"] == "ok"
    assert found["id"] == "doc37"
    assert found["title"][slice(*found["title_highlights"][0])].startswith("Kidney")


def test_a_reranker_and_an_experiment_are_built_on_the_engine(demo, engine, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "work")
    for recipe in (folder / "runs/sample.toml", folder / "rerank/sample.toml"):
        assert "../index/sample.toml" in recipe.read_text()
        recipe.write_text(recipe.read_text().replace("../index/sample.toml", str(engine)))
    expected = run_experiment(demo.recipe).mean("default", "nDCG@10")
    found = run_experiment(folder / "runs/sample.toml").mean("default", "nDCG@10")
    assert found == pytest.approx(expected, abs=0.05)
    run = folder / "runs/sample/default.de.run"
    assert "engine" in json.loads(run.with_suffix(".run.settings.json").read_text())["settings"]
    written = run.stat().st_mtime_ns
    run_experiment(folder / "runs/sample.toml")
    assert run.stat().st_mtime_ns == written


@pytest.mark.parametrize("name", ["lucene", "opensearch"])
def test_nfcorpus_precision_agrees_with_the_embedded_index(data, request, name):
    documents = data / "nfcorpus/docs.jsonl.gz"
    if name == "lucene":
        engine = request.getfixturevalue("anserini")(documents, "-storeRaw", "-storeDocvectors")
    else:
        engine = request.getfixturevalue("opensearch") + "/nfcorpus"
        index_documents(documents, engine, shards=3)
    indexes = [*map(open_retriever, (ensure_index(ROOT / "index/nfcorpus.toml"), engine))]
    translator = ensure_translator(ROOT / "translate/de-en.toml")
    reranker = ensure_reranker(ROOT / "rerank/medical.toml")
    topics = read_topics(data / "nfcorpus/topics/test.de.tsv")
    qrels = read_qrels(data / "nfcorpus/qrels/test.txt")
    for strategy, tolerance in {"first-best": 0.005, "rerank": 0.005, "default": 0.01}.items():
        runs = [Searcher.open(i, translator, reranker, strategy).run(topics, 10) for i in indexes]
        ours, theirs = (mean(evaluate(qrels, run, ["P@10"])["P@10"].values()) for run in runs)
        assert theirs == pytest.approx(ours, abs=tolerance), strategy
