"""Data frames, dicts, integer ids and pickles."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

import clir
from clir.evaluate.measures import evaluate
from clir.translate.open import open_decoder
from clir.translate.outside.moses_export import export_moses
from tests import manual

TEXTS = {1: "kidney stones", 2: "skin cancer", 30: "kidney cancer"}


def test_the_manuals_examples(demo, tmp_path):
    frames, processes = manual.run_all(
        "python", shutil.copytree(demo.folder, tmp_path / "d"), "python"
    )
    assert "translated  1.0" in frames
    assert processes.startswith("kidney stones Hit(id='doc37'")


@pytest.mark.parametrize(
    "documents",
    [
        TEXTS,
        {id: {"title": None, "text": text} for id, text in TEXTS.items()},
        [{"docno": np.int32(id), "text": text} for id, text in TEXTS.items()],
        pd.DataFrame(
            {"docid": 0, "docno": map(float, TEXTS), "text": TEXTS.values(), "title": np.nan}
        ),
    ],
)
def test_documents_in_memory_give_the_index_of_their_file(tmp_path, documents):
    (tmp_path / "docs.tsv").write_text("".join(f"{id}\t{text}\n" for id, text in TEXTS.items()))
    clir.build_index(tmp_path / "docs.tsv", tmp_path / "file")
    clir.build_index(documents, tmp_path / "memory")
    file, memory = (clir.Index.open(tmp_path / name) for name in ("file", "memory"))
    assert memory.artefact.manifest["files"] == file.artefact.manifest["files"]
    assert memory.document(30).text == "kidney cancer"
    clir.update_index({4: "gout"}, tmp_path / "memory", delete=[1, 30])
    assert clir.Index.open(tmp_path / "memory").document_ids(np.arange(2)) == ["2", "4"]


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        (pd.DataFrame({"key": [1], "words": ["a"]}), "fields docno, text .* not key, words"),
        ([{"docno": 1, "text": "a"}, {"docno": "1", "text": "b"}], ":2: .*already used"),
        ([{"docno": 1.5, "text": "a"}], ":1: 1.5 is no id"),
        ({1: ["a"]}, "not text"),
        ({}, "no documents"),
    ],
)
def test_bad_documents_are_refused(tmp_path, documents, message):
    with pytest.raises(clir.ClirError, match=message):
        clir.build_index(documents, tmp_path / "index")


def test_integer_ids_meet_their_strings(tmp_path):
    clir.build_index(TEXTS, tmp_path / "index")
    searcher = clir.Searcher.open(tmp_path / "index")
    run = searcher.run({7: "stones", 8: "skin"})
    frame = searcher.run(pd.DataFrame({"qid": [7, 8], "query": ["stones", "skin"]})).to_pandas()
    assert list(run[7]) == ["1"] and frame.equals(run.to_pandas())
    clir.write_run(tmp_path / "run", run)
    judgments = pd.DataFrame({"qid": [7, 8], "docno": [1, 30], "label": [1.0, 1.0]})
    for qrels in (judgments, {7: {1: np.int64(1)}, "8": {"30": 1}}):
        assert evaluate(qrels, run, ["RR"]) == {"RR": {"7": 1, "8": 0}}
        runs = {"dict": run, "frame": frame, "file": tmp_path / "run"}
        assert clir.evaluate_runs(qrels, runs, "RR")["RR"].tolist() == [0.5] * 3


@pytest.mark.parametrize(
    ("qrels", "message"),
    [
        (pd.DataFrame({"qid": [1], "doc": [1], "label": [1]}), "frame of qid, docno, label, not"),
        (pd.DataFrame({"qid": [1, 1], "docno": [1, 1], "label": [1, 0]}), "document 1 twice"),
        ({1: {1: 0.5}}, "not a whole number"),
        ({"001": {1: 1}}, "share no topic"),
    ],
)
def test_bad_judgments_are_refused(qrels, message):
    with pytest.raises(clir.ClirError, match=message):
        clir.evaluate_runs(qrels, {"a": {1: {1: 1.0}}})


def test_open_takes_objects_and_the_commands_settings(clir, demo):
    from clir import Index, Reranker, Searcher, open_translator

    flags = "--k1 1.4 --b 0.8 --feedback-terms 3 --feedback-documents 2 --feedback-weight 1"
    flags += " --nbest 4 --without typo --without synonyms"
    names = (
        "--index",
        demo.index,
        "--translator",
        demo.translator("de"),
        "--reranker",
        demo.reranker,
    )
    printed = clir("search", *names, *flags.split(), "Schmerzen in der Brust").stdout
    index = Index.open(demo.index)
    translator = open_translator(demo.translator("de"), weights="retrieval", collection=index.words)
    settings = {"k1": 1.4, "b": 0.8, "feedback_terms": 3, "feedback_documents": 2, "nbest": 4}
    settings |= {"feedback_weight": 1, "without": ["typo", "synonyms"]}
    searcher = Searcher.open(index, translator, Reranker.open(demo.reranker), **settings)
    hits = searcher.search("Schmerzen in der Brust").to_pandas()
    assert [line.split("\t")[1:3] for line in printed.splitlines()] == [
        [id, f"{score:.4f}"] for id, score in zip(hits["docno"], hits["score"], strict=True)
    ]
    assert searcher.settings.items() >= {"k1": 1.4, "feedback_terms": 3}.items()


def test_a_searcher_works_in_a_pool_of_fresh_processes(demo):
    searcher = clir.Searcher.open(demo.index, demo.translator("de"), demo.reranker, b=0.7)
    assert len(pickle.dumps(searcher)) < 5000
    texts = ["Nierensteine", "Schmerzen in der Brust", ""]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        for there, here in zip(
            workers.map(searcher.search, texts), map(searcher.search, texts), strict=True
        ):
            assert (there.hits, repr(there.rewrite)) == (here.hits, repr(here.rewrite))
            assert [c.predicted for c in there.rewrite.candidates] == [
                c.predicted for c in here.rewrite.candidates
            ]


def test_other_translators_are_pickled_too(demo, tmp_path):
    ini = export_moses(open_decoder(demo.translator("de"), recovery=False), tmp_path / "moses")
    (tmp_path / "nbest").write_text("0 ||| blood ||| X0= -1 ||| -1\n")
    for name in (ini, tmp_path / "nbest", f"{demo.translator('de')} + {ini}"):
        searcher = clir.Searcher.open(demo.index, name, sources=["Blut"])
        hits = searcher.search("Blut").hits
        assert pickle.loads(pickle.dumps(searcher)).search("Blut").hits == hits != []


def test_a_pickle_of_a_rebuilt_index_is_refused_but_its_results_stand(tmp_path):
    clir.build_index(TEXTS, tmp_path / "index")
    searcher = clir.Searcher.open(tmp_path / "index")
    pickled, result = pickle.dumps(searcher), pickle.dumps(searcher.search("skin"))
    clir.build_index({5: "skin"}, tmp_path / "index")
    with pytest.raises(clir.ClirError, match="rebuilt after it was pickled"):
        pickle.loads(pickled)
    assert pickle.loads(result).hits[0].id == "2"
