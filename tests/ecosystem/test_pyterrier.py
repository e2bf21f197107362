import os

import ir_measures
import pandas as pd
import pytest

from clir import Searcher
from clir.errors import InputError
from clir.evaluate.frames import to_ir_measures, to_pandas
from clir.evaluate.measures import evaluate
from clir.formats.qrels import read_qrels
from clir.formats.topics import read_topics
from tests.ecosystem.conftest import ROOT

pt = pytest.importorskip("pyterrier")

from clir.pyterrier import Retrieve, Translate  # noqa: E402


@pytest.fixture(scope="module")
def searcher(demo):
    return Searcher.open(demo.index, demo.translator("de"), demo.reranker)


def test_an_experiment_gives_our_own_scores(demo, searcher):
    topics = read_topics(demo.folder / "topics/sample.test.de.tsv")
    path = demo.folder / "qrels/sample.test.txt"
    first_best = Searcher.open(demo.index, demo.translator("de"), strategy="first-best")
    piped = Translate(first_best.translator) >> Retrieve(Searcher.open(demo.index))
    frame = pd.DataFrame(topics.items(), columns=["qid", "query"])
    table = pt.Experiment(
        [piped, Retrieve(searcher)], frame, pt.io.read_qrels(str(path)), ["map"], validate="error"
    )
    for system, found in zip((first_best, searcher), table["map"], strict=True):
        run, qrels = system.run(topics), read_qrels(path)
        expected = pd.Series(evaluate(qrels, run, ["AP"])["AP"]).mean()
        assert found == pytest.approx(expected)
        theirs = ir_measures.calc_aggregate([ir_measures.AP], qrels, to_ir_measures(run))
        assert theirs[ir_measures.AP] == pytest.approx(expected)


def test_frames_follow_pyterrier_s_data_model(demo, searcher):
    topics = pd.DataFrame({"qid": [7, 8], "query": ["Nierensteine", ""], "note": ["a", "b"]})
    translated = Translate(str(demo.translator("de")))(topics)
    assert translated["query_0"].tolist() == ["Nierensteine", ""]
    assert "kidney" in translated["query"][0]
    assert Translate(searcher)(topics)["query"][0] == searcher.rewrite("Nierensteine").reranked
    hits = Retrieve(searcher, 2, text=True)(topics)
    assert hits[["qid", "note", "rank"]].values.tolist() == [["7", "a", 0], ["7", "a", 1]]
    assert (hits["docno"][0], hits["title"][0]) == ("doc37", "Kidney stones")
    assert list(Retrieve(searcher, 2, text=True)(topics[:0])) == list(hits)
    with pytest.raises(InputError, match="topic 7 has two different queries"):
        Retrieve(searcher)(topics.assign(qid=7))


def test_a_frame_ranks_as_trec_eval_does():
    frame = to_pandas({"01": {"a": 1.0, "b": 1.0, "007": 2.0}, "2": {}})
    assert frame.values.tolist() == [
        ["01", "007", 2.0, 0],
        ["01", "b", 1.0, 1],
        ["01", "a", 1.0, 2],
    ]


@pytest.mark.slow
def test_the_notebook_runs(tmp_path):
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    notebook = nbformat.read(ROOT / "docs/pyterrier.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=600).execute(cwd=tmp_path, env=dict(os.environ))
    shown = str([cell.get("outputs") for cell in notebook.cells])
    assert all(text in shown for text in ("Kidney stones", "p-value", "query_0"))
