import time

import httpx
import pytest

from benchmarks.traffic import running_server
from clir import Index, Searcher
from clir.errors import InputError, ServiceError
from clir.formats.documents import read_documents
from clir.index.open import open_retriever
from clir.index.opensearch.bulk import index_documents
from clir.index.opensearch.client import json_lines
from clir.query import Query

pytestmark = pytest.mark.slow


def write(folder, text):
    (folder / "docs.tsv").write_text(text, "utf-8")
    return folder / "docs.tsv"


def generations(opensearch, name):
    return list(httpx.get(f"{opensearch}/{name}-clir-*").json())


def test_every_term_s_statistics_are_right_across_shards(demo, opensearch_sample):
    ours, theirs = Index.open(demo.index), open_retriever(opensearch_sample)
    terms = ours.analyzer.terms(" ".join(ours.words()[0]))
    for method in ("document_frequencies", "collection_frequencies"):
        expected, found = (
            getattr(r, method)(r.term_numbers(terms)).tolist() for r in (ours, theirs)
        )
        assert found == expected


def test_empty_shards_ties_and_awkward_ids(opensearch, tmp_path):
    ids = ["😀", "ｚ", "é", "a/b?c#%41", "_search", "9", "10"]
    documents = write(tmp_path, "".join(f"{id}\tBolest žaludku\n" for id in ids) + "empty\t\n")
    index_documents(documents, f"{opensearch}/ties", "cs", shards=9)
    index = open_retriever(f"{opensearch}/ties")
    assert [hit.id for hit in Searcher(index).search("bolesti", 6).hits] == ids[:6]
    numbers = index.term_numbers(index.analyzer.terms("žaludek bolest nic"))
    assert index.document_frequencies(numbers).tolist()[1:] == [7, 0]
    assert [index.document(id).text for id in ids] == ["Bolest žaludku"] * 7


def test_a_rebuild_replaces_the_index_only_when_it_succeeds(opensearch, tmp_path):
    address = f"{opensearch}/rebuilt"
    index_documents(write(tmp_path, "old\tfever\n"), address)
    before = Searcher.open(address)
    with pytest.raises(InputError, match=r"docs.tsv:2: the document id 'x' is used more than once"):
        index_documents(write(tmp_path, "x\tfever\nx\tcough\n"), address)
    assert before.search("fever").hits[0].id == "old"
    with running_server("--index", address) as server:
        index_documents(write(tmp_path, "new\tfever\n"), address)
        with pytest.raises(ServiceError, match="was rebuilt"):
            before.search("fever")
        deadline = time.monotonic() + 60
        while (reply := httpx.get(f"{server.url}/search?q=fever")).status_code == 502:
            assert time.monotonic() < deadline
            time.sleep(0.2)
    assert reply.json()["hits"][0]["id"] == "new"
    assert len(generations(opensearch, "rebuilt")) == 1


def test_another_s_index_is_left_alone(opensearch, tmp_path):
    httpx.put(f"{opensearch}/theirs/_doc/1", json={"text": "keep"}).raise_for_status()
    with pytest.raises(ServiceError, match="did not make"):
        index_documents(write(tmp_path, "a\tfever\n"), f"{opensearch}/theirs")
    assert httpx.get(f"{opensearch}/theirs/_doc/1").json()["found"]
    with pytest.raises(InputError, match="no such index"):
        open_retriever(f"{opensearch}/nothing")


def test_a_query_past_the_server_s_limit_is_an_error(opensearch_sample):
    query = Query({f"t{n}": 1.0 for n in range(1100)})
    with pytest.raises(ServiceError, match="1024"):
        open_retriever(opensearch_sample).search([query], 10)


def test_the_service_s_rewrite_searches_an_index_of_one_s_own(opensearch, demo, sample):
    fields = {name: {"type": "text", "analyzer": "english"} for name in ("title", "text")}
    httpx.put(f"{opensearch}/own", json={"mappings": {"properties": fields}}).raise_for_status()
    lines = json_lines(
        line
        for id, title, text, *_ in read_documents(sample)
        for line in ({"index": {"_id": id}}, {"title": title, "text": text})
    )
    kind = {"content-type": "application/x-ndjson"}
    httpx.post(f"{opensearch}/own/_bulk?refresh", content=lines, headers=kind, timeout=60)
    models = "--index", demo.index, "--translator", demo.translator("de")
    with running_server(*models, "--without", "ranker") as server:
        for text in ("Nierensteine", "Schmerzen AND Brust", "Schmerzen NOT Brust"):
            asked = {"q": text, "lang": "de", "k": 100}
            ours = [h["id"] for h in httpx.get(f"{server.url}/search", params=asked).json()["hits"]]
            body = httpx.get(f"{server.url}/rewrite", params=asked).json()["opensearch"]
            reply = httpx.post(f"{opensearch}/own/_search?size=100", json=body, timeout=60)
            theirs = [hit["_id"] for hit in reply.json()["hits"]["hits"]]
            assert theirs[0] in ours[:3]
            assert text.isalpha() or set(theirs) == set(ours)


def test_shards_that_cannot_answer_are_an_error(opensearch, sample):
    address = f"{opensearch}/closed"
    index_documents(sample, address, shards=2)
    index = open_retriever(address)
    keys = index.search([Query({"pain": 1.0})], 20)[0].keys
    index.term_numbers(["pain"])
    httpx.post(f"{address}/_close", timeout=60).raise_for_status()
    for ask in (
        lambda: index.search([Query({"pain": 1.0})], 10),
        lambda: index.term_numbers(["kidney"]),
        lambda: index.term_vectors(keys),
    ):
        with pytest.raises(ServiceError, match="index_closed_exception"):
            ask()
