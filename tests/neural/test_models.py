"""Neural ranking with real models, on the sample."""

import httpx
import numpy as np
import pytest

from benchmarks.traffic import running_server
from clir import Index, Searcher
from clir.artefact import read_manifest
from clir.errors import InputError
from clir.experiment.run import run_experiment
from clir.index.update import update_index
from clir.neural.models import CROSS_ENCODER, ENCODER, CrossEncoder
from clir.neural.ranker import NeuralRanker
from clir.neural.vectors import KIND, Vectors, build_vectors, vectors_are_current
from clir.search.explain import explanation
from tests import manual

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("models")]


@pytest.fixture(scope="module")
def vectors(models, demo, tmp_path_factory):
    out = tmp_path_factory.mktemp("vectors") / "sample"
    build_vectors(demo.index, out)
    return out


def test_vectors_are_the_librarys_own_in_key_order(demo, vectors):
    from sentence_transformers import SentenceTransformer

    index, keys = Index.open(demo.index), np.array([0, 17, 63])
    texts = [f"{d.title} {d.text}" for d in map(index.document, index.document_ids(keys))]
    wanted = SentenceTransformer(ENCODER).encode(texts, normalize_embeddings=True)
    assert np.vecdot(Vectors(vectors).matrix[keys], wanted).min() > 0.999


def test_a_query_that_shares_no_word_finds_its_document(demo, vectors):
    assert not Searcher.open(demo.index).search("sleeplessness").hits
    searcher = Searcher.open(demo.index, neural=NeuralRanker.open(vectors, CROSS_ENCODER))
    best = searcher.search("sleeplessness").hits[0]
    assert "insomnia" in searcher.retriever.document(best.id).title.lower()
    assert searcher.search("fever " * 1600).hits


def test_the_thread_count_changes_no_byte(demo, vectors, tmp_path, monkeypatch):
    neural = NeuralRanker.open(vectors, CROSS_ENCODER, 5)
    topics = dict(enumerate(["chest pain", "a cough at night", "iron", "sleep"]))
    runs = []
    monkeypatch.setattr("clir.neural.vectors._CHUNK", 16)
    for threads in "13":
        monkeypatch.setenv("CLIR_THREADS", threads)
        build_vectors(demo.index, tmp_path / threads)
        run = Searcher.open(demo.index, neural=neural).run(topics)
        runs.append((read_manifest(tmp_path / threads, KIND), run))
    assert runs[0] == runs[1]


def test_vectors_go_stale_with_their_index(workspace, vectors):
    assert vectors_are_current("index/sample", vectors)
    update_index([], "index/sample", delete=["doc37"])
    assert not vectors_are_current("index/sample", vectors)
    with pytest.raises(InputError, match="run clir embed again"):
        Searcher.open("index/sample", neural=NeuralRanker.open(vectors))


def test_a_model_that_changed_under_its_name_is_noticed(demo, tmp_path):
    import torch
    from sentence_transformers import SentenceTransformer

    model, folder = SentenceTransformer(ENCODER), str(tmp_path / "model")
    model.save(folder, create_model_card=False)
    build_vectors(demo.index, tmp_path / "vectors", folder)
    torch.nn.init.zeros_(next(model.parameters()))
    model.save(folder, create_model_card=False)
    with pytest.raises(InputError, match="has changed"):
        Vectors(tmp_path / "vectors")


def test_unfit_models_are_refused(demo, tmp_path):
    with pytest.raises(InputError, match="not a cross-encoder"):
        CrossEncoder(ENCODER)
    with pytest.raises(InputError, match="knows only English"):
        build_vectors(demo.index, tmp_path / "out", multilingual=True)
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="cannot load this model"):
        build_vectors(demo.index, tmp_path / "out", str(tmp_path / "empty"))
    assert not (tmp_path / "out").exists()


def test_the_manual(workspace):
    _install, *examples = manual.blocks("neural", "sh")
    search, translation = (manual.run(example, workspace) for example in examples)
    assert search.splitlines()[0].endswith("Kidney stones")
    assert translation.startswith("0 ||| ")
    assert "blutdruck" in translation
    assert "doc37" in manual.run_all("neural", workspace, "python")[0]

    vectors, experiment = manual.blocks("neural", "toml")
    (workspace / "index/dense.toml").write_text(vectors)
    (workspace / "runs/dense.toml").write_text(experiment)
    report = run_experiment("runs/dense.toml")
    assert report.mean("English, neural", "nDCG@10") > report.mean("English", "nDCG@10")
    assert report.mean("neural", "nDCG@10") > report.mean("first-best", "nDCG@10")
    written = (workspace / "runs/dense/neural.de.run").stat().st_mtime_ns
    run_experiment("runs/dense.toml")
    assert (workspace / "runs/dense/neural.de.run").stat().st_mtime_ns == written


def test_e5_gets_the_prompts_of_its_model_card_unless_others_are_given(demo, clir, tmp_path):
    from sentence_transformers import SentenceTransformer

    name, index = "intfloat/e5-small-v2", Index.open(demo.index)
    model, document = SentenceTransformer(name), index.document("doc01")
    for options, query, passage in (
        ([], "query: ", "passage: "),
        (["--query-prompt", "find: ", "--passage-prompt", ""], "find: ", ""),
    ):
        clir("embed", "--index", demo.index, "--out", tmp_path / "e5", "--model", name, *options)
        vectors = Vectors(tmp_path / "e5")
        texts = [f"{query}gout", f"{passage}{document.title} {document.text}"]
        found = np.array([vectors.encoder.queries(["gout"])[0], vectors.matrix[0]])
        assert np.vecdot(found, model.encode(texts, normalize_embeddings=True)).min() > 0.999
        assert vectors.encoder.prompts == (query, passage)


def test_a_static_model_with_a_passage_prompt(demo, tmp_path):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from transformers import AutoTokenizer

    torch.manual_seed(0)
    module = StaticEmbedding(AutoTokenizer.from_pretrained(ENCODER), embedding_dim=256)
    model = SentenceTransformer(modules=[module], prompts={"passage": "text: "})
    model.save(str(tmp_path / "static"), create_model_card=False)
    build_vectors(demo.index, tmp_path / "vectors", str(tmp_path / "static"))
    assert Vectors(tmp_path / "vectors").encoder.prompts == ("", "text: ")
    searcher = Searcher.open(demo.index, vectors=tmp_path / "vectors")
    assert searcher.search("kidney stones").hits[0].id == "doc37"
    assert not searcher.search("").hits


def test_the_service_ranks_as_the_library_does(demo, vectors):
    options = {"vectors": vectors, "cross_encoder": CROSS_ENCODER}
    searcher = Searcher.open(demo.index, demo.translator("de"), **options)
    flags = "--translator", demo.translator("de"), "--vectors", vectors, "--workers", 1
    with running_server("--index", demo.index, *flags, "--cross-encoder", CROSS_ENCODER) as server:
        reply = httpx.get(f"{server.url}/search?q=Fieber&lang=de", trust_env=False).json()
    assert [hit["id"] for hit in reply["hits"]] == [
        hit.id for hit in searcher.search("Fieber").hits
    ]
    assert {"dense", "cross"} <= explanation(searcher, "Fieber")["documents"][0]["reasons"].keys()
