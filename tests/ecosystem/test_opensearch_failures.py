import base64
import shutil
import ssl
import subprocess
import threading
import time

import pytest

from clir.errors import InputError, ServiceError
from clir.index.open import open_retriever
from clir.index.opensearch import client
from clir.index.opensearch.bulk import index_documents
from clir.query import Query
from tests.ecosystem.mock import ALL_SHARDS, BUSY, HANG_UP, Mock, hits

pytest.importorskip("opensearchpy")
QUERY = Query({"fever": 1.0})


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(client, "SEARCH_WAITS", (0, 0))
    monkeypatch.setattr(client, "BULK_WAITS", (0, 0))
    with Mock() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def documents(tmp_path):
    (tmp_path / "docs.tsv").write_text("a\tFevers\nb\tcough\nc\tpain\n")
    return tmp_path / "docs.tsv"


def sent_ids(lines):
    return [action["create"]["_id"] for action in lines[::2]]


def test_only_the_documents_that_the_server_was_too_busy_for_are_sent_again(mock, documents):
    mock.cues["_bulk"] = [
        lambda _: (429, {"error": BUSY, "status": 429}),
        lambda lines: mock.bulk(lines, {"b": (429, BUSY)}),
    ]
    assert index_documents(documents, mock.address) == 3
    assert [*map(sent_ids, mock.requests["_bulk"][:3])] == [[*"abc"], [*"abc"], ["b"]]
    assert mock.documents["a"]["terms"] == "fever"
    (swap,) = mock.requests["_aliases"]
    assert swap[0]["actions"][1] == {"remove_index": {"index": "docs-clir-0"}}


def test_a_lost_reply_neither_loses_nor_repeats_documents(mock, documents):
    mock.cues["_bulk"] = [lambda lines: mock.bulk(lines) and HANG_UP]
    assert index_documents(documents, mock.address) == 3


def test_a_repeated_id_is_refused_even_after_a_lost_reply(mock, documents):
    documents.write_text("a\tfever\na\tcough\n")
    mock.cues["_bulk"] = [lambda lines: mock.bulk(lines) and HANG_UP]
    with pytest.raises(ServiceError, match="holds 1 of the 2 documents"):
        index_documents(documents, mock.address)
    assert not mock.requests["_aliases"]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, r"docs.tsv:2: OpenSearch refused the document 'b': too odd \(some_exception\)"),
        (429, r"/docs: too odd"),
    ],
)
def test_a_refused_document_stops_the_load_and_keeps_the_old_index(
    mock, documents, status, message
):
    refused = {"b": (status, {"type": "some_exception", "reason": "too\nodd"})}
    mock.cues["_bulk"] = [lambda lines: mock.bulk(lines, refused)] * 3
    with pytest.raises((InputError, ServiceError), match=message):
        index_documents(documents, mock.address)
    (unfinished,) = mock.deleted
    assert unfinished != "docs-clir-0"
    assert not mock.requests["_aliases"]


def test_an_older_server_is_refused(mock, documents):
    mock.cues[""] = [lambda _: {"version": {"distribution": "opensearch", "number": "2.19.0"}}]
    with pytest.raises(ServiceError, match="not OpenSearch 3"):
        index_documents(documents, mock.address)


def test_distinct_hypotheses_go_in_one_request_that_is_retried(mock):
    mock.cues["_msearch"] = [lambda _: HANG_UP, lambda _: (503, b"<html>down</html>")]
    index = open_retriever(mock.address)
    rankings = index.search([QUERY, Query({"cough": 1.0}), QUERY], 5)
    assert [index.document_ids(ranking.keys) for ranking in rankings] == [["d1"]] * 3
    assert [len(lines) for lines in mock.requests["_msearch"]] == [4] * 3


FAILURE = {"shard": 1, "reason": {"type": "node_not_connected_exception", "reason": "away"}}
PARTIAL = {
    "timed out": [hits(("d1", 2.0), timed_out=True)],
    "only 1 of 2 shards answered$": [hits(("d1", 2.0), _shards=ALL_SHARDS | {"successful": 1})],
    "answered: away": [
        hits(_shards=ALL_SHARDS | {"successful": 1, "failed": 1, "failures": [FAILURE]})
    ],
    "queue is full": [{"error": {"root_cause": [BUSY]}, "status": 429}],
    "answered 0 of the 1 parts": [],
}


@pytest.mark.parametrize("message", PARTIAL)
def test_a_partial_reply_is_an_error(mock, message):
    mock.cues["_msearch"] = [lambda _: {"responses": PARTIAL[message]}] * 3
    with pytest.raises(ServiceError, match=message):
        open_retriever(mock.address).search([QUERY], 5)


def test_statistics_that_lack_a_shard_are_an_error(mock):
    mock.cues["_search_shards"] = [lambda _, n=n: {"shards": [[{"shard": n}]]} for n in (1, 1, 0)]
    found = {"term_vectors": {"terms": {"terms": {"fever": {"doc_freq": 2, "ttf": 3}}}}}
    away = {"error": {"type": "no_shard_available_action_exception", "reason": "no shard"}}
    mock.cues["_mtermvectors"] = [lambda _: {"docs": [found, away]}] * 3
    mock.cues["_mtermvectors"].append(lambda _: {"docs": [found, found]})
    index = open_retriever(mock.address)
    with pytest.raises(ServiceError, match="no shard"):
        index.term_numbers(["fever"])
    assert index.document_frequencies(index.term_numbers(["fever", "x"])).tolist() == [4, 0]


def test_silence_and_other_services_are_errors(mock, monkeypatch):
    mock.cues["docs"] = [lambda _: b"<html>Welcome</html>"]
    with pytest.raises(ServiceError, match="not OpenSearch's"):
        open_retriever(mock.address)
    monkeypatch.setenv("OPENSEARCH_TIMEOUT", "0.05")
    mock.cues["docs"] = [lambda _: time.sleep(1)] * 3
    with pytest.raises(ServiceError, match=r"no reply in 0\.05 s"):
        open_retriever(mock.address)


def test_other_bm25_parameters_are_refused(mock):
    with pytest.raises(InputError, match=r"scores with k1 0\.9 and b 0\.4"):
        open_retriever(mock.address, k1=1.2)


@pytest.mark.parametrize("name", ["", "*", "a,b", "_all", "Docs", "docs?x=1"])
def test_an_address_names_one_index(mock, name):
    with pytest.raises(InputError, match="HOST:PORT/NAME"):
        open_retriever(mock.address.replace("docs", name))
    assert not mock.headers


def test_a_password_in_the_address_is_refused_and_not_shown(mock, clir):
    address = mock.address.replace("//", "//admin:secret@")
    error = clir("search", "--index", address, "fever", fails=True).stderr
    assert "OPENSEARCH_PASSWORD" in error
    assert "secret" not in error


def test_a_password_travels_in_the_clear_only_on_loopback(mock, monkeypatch):
    monkeypatch.setenv("OPENSEARCH_USERNAME", "ann")
    monkeypatch.setenv("OPENSEARCH_PASSWORD", "secret")
    mock.cues["docs"] = [lambda _: (401, b"Unauthorized")]
    with pytest.raises(ServiceError, match="check OPENSEARCH_USERNAME"):
        open_retriever(mock.address)
    assert len(mock.headers) == 1
    monkeypatch.setattr(client, "_is_loopback", lambda _: False)
    with pytest.raises(InputError, match="in the clear"):
        open_retriever(mock.address)
    assert len(mock.headers) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_tls_is_verified_and_credentials_come_from_the_environment(monkeypatch, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_REQUIRED
    settings = {
        "USERNAME": "ann",
        "PASSWORD": "hesło",
        "CLIENT_CERT": certificate,
        "CLIENT_KEY": key,
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"OPENSEARCH_{name}", str(value))
    with Mock() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = server.address.replace("http", "https")
        with pytest.raises(ServiceError, match="TLS failed"):
            open_retriever(address)
        assert not server.headers
        monkeypatch.setenv("OPENSEARCH_CA_CERTS", str(certificate))
        assert open_retriever(address).document_count == 9
        server.shutdown()
    assert base64.b64decode(server.headers[0]["Authorization"].split()[1]).decode() == "ann:hesło"
