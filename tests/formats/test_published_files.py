"""Files as their publishers ship them."""

import json

import pytest

from clir.formats.documents import read_documents
from clir.formats.parallel import read_parallel
from clir.formats.qrels import read_qrels
from clir.formats.thesaurus import read_thesaurus
from clir.formats.topics import read_topics

TOPIC_COUNTS = {
    "topics/clef2015.test.*": 66,
    "topics/clef2015.training.*": 5,
    "topics/queries2016*": 300,
    "topics/queries.clef2013*": 50,
    "topics/topics.[acw]*": 50,
    "topics/topics.robust04.txt": 250,
    "topics/hc4.*": 15,
    "vaswani/query-text.trec": 93,
    "beir/nfcorpus.zip": 3237,
}
DOCUMENT_COUNTS = {
    "documents/clef14.dat": 2,
    "documents/shakespeare-merchant.trec.1": 14,
    "documents/example.warc.gz": 1,
    "documents/whirlwind.warc.gz": 1,
    "vaswani": 11_429,
    "beir/nfcorpus.zip": 3633,
}


@pytest.fixture
def folder(data):
    return data / "formats"


@pytest.mark.parametrize("pattern", TOPIC_COUNTS)
def test_topics(folder, pattern):
    read = [read_topics(path) for path in folder.glob(pattern)]
    assert {len(topics) for topics in read} == {TOPIC_COUNTS[pattern]}
    assert all(text and "</" not in text for topics in read for text in topics.values())


def test_fields_and_languages(folder):
    adhoc = read_topics(folder / "topics/topics.adhoc.51-100.txt", "title,desc")
    assert adhoc["051"].startswith("Airbus Subsidies Document will discuss")
    misspelt = read_topics(folder / "topics/clef2015.test.queries-FR-auto.xml", "translation")
    assert all(text and "<" not in text for text in misspelt.values())
    assert (
        read_topics(folder / "topics/hc4.dev.topics.jsonl", language="zh")["1"] == "小行星危害地球"
    )


@pytest.mark.parametrize("name", DOCUMENT_COUNTS)
def test_documents(folder, name):
    records = list(read_documents(folder / name))
    assert len(records) == len({record.id for record in records}) == DOCUMENT_COUNTS[name]
    assert not any(code in record.text for record in records for code in ("typeof ", "</div"))


def test_judgments(folder):
    for name, count in (("vaswani/qrels", 2083), ("beir/nfcorpus.zip", 134_294)):
        assert sum(map(len, read_qrels(folder / name, split="all").values())) == count


def test_parallel_text(folder):
    assert len(list(read_parallel(folder / "parallel/tico19.en-fr.tmx", "fr", "en"))) == 200
    assert len(list(read_parallel(folder.glob("parallel/*.sgm"), "en", "ru"))) == 100


def test_thesauri(folder):
    obo = folder / "thesaurus/hp-head.obo"
    obsolete = obo.read_text(encoding="utf-8").count("is_obsolete: true")
    assert len({term.concept for term in read_thesaurus(obo)}) == 300 - obsolete
    assert len(list(read_thesaurus(folder / "thesaurus/MRCONSO.RRF"))) == 3


@pytest.mark.parametrize(
    ("documents", "topics", "qrels", "measure", "expected"),
    [
        # Anserini scores 0.3218 on NFCorpus; the Vaswani figure guards against regressions.
        ("vaswani/doc-text.trec.gz", "vaswani/query-text.trec", "vaswani/qrels", "MAP", 0.29),
        (*["beir/nfcorpus.zip"] * 3, "nDCG@10", 0.32),
    ],
)
def test_indexed_searched_and_scored(
    clir, folder, tmp_path, documents, topics, qrels, measure, expected
):
    index, run = tmp_path / "index", tmp_path / "bm25.run"
    split = ["--split", "test"] * topics.endswith(".zip")
    clir("index", folder / documents, "--out", index)
    clir("search", "--index", index, "--topics", folder / topics, *split, "--out", run)
    scores = json.loads(clir("evaluate", folder / qrels, run, "-m", measure, "--json").stdout)
    assert scores["bm25.run"][measure] == pytest.approx(expected, abs=0.01)
