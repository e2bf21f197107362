import asyncio
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.traffic import generate_load, running_server
from clir.index.build import build_index
from clir.server import guard
from clir.translate.open import open_decoder
from clir.translate.outside.moses_export import export_moses

KEY = {"X-API-Key": "sesame"}
ORIGIN = "https://frontend.example"
TASK = {"action": "translate", "sourceLang": "sv", "targetLang": "en", "text": "feber"}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def index_one(folder, id):
    (folder / "documents.tsv").write_text(f"{id}\tfever and cough\nother\tsalt\n")
    build_index([folder / "documents.tsv"], folder / "index")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("private")


@pytest.fixture(scope="module")
def private(folder, running_monkey, demo):
    """One worker with a key and a short queue, a remote translator and a moses.ini."""
    index_one(folder, "first")
    export_moses(open_decoder(demo.translator("de"), recovery=False), folder / "moses")
    running_monkey.reset()
    translators = (f"{running_monkey.address}&attempts=1", f"de={folder / 'moses' / 'moses.ini'}")
    options = ("--workers", 1, "--queue", 1, "--cors", ORIGIN, "--allow-host", "search.example")
    with running_server(
        *("--index", folder / "index", "--translator", *translators, *options),
        env={"CLIR_API_KEY": "sesame"},
    ) as running:
        yield running
    assert running.process.returncode == 0


@pytest.fixture(scope="module")
def caller(private):
    with httpx.Client(base_url=private.url, headers=KEY, timeout=30) as client:
        yield client


def test_the_key_is_needed_for_all_but_health(private):
    with httpx.Client(base_url=private.url) as client:
        for path in ("/", "/search?q=x", "/documents/first", "/metrics", "/openapi.json"):
            assert client.get(path).status_code == 401
        assert client.get("/health").status_code == 200
        assert client.get("/", headers={"X-API-Key": "sesam"}).status_code == 401
        assert client.get("/", headers={"Authorization": b"Basic \xff"}).status_code == 401
        assert client.get("/", headers={"Authorization": "Bearer sesame"}).status_code == 200
        assert client.get("/", auth=("anyone", "sesame")).status_code == 200


def test_cors_is_off_unless_configured(client, caller):
    def allowed(http, origin):
        reply = http.get("/languages", headers={"Origin": origin})
        return reply.headers.get("access-control-allow-origin")

    assert allowed(client, ORIGIN) is allowed(caller, "https://other.example") is None
    assert allowed(caller, ORIGIN) == ORIGIN


def test_only_named_domains_may_address_a_local_service(client, caller):
    assert client.get("/languages", headers={"Host": "search.example"}).status_code == 400
    assert client.get("/languages", headers={"Host": "localhost:8000"}).status_code == 200
    assert caller.get("/languages", headers={"Host": "search.example:80"}).status_code == 200


def test_an_endless_request_head_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nX: " + b"x" * 2**16)
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_a_request_head_is_bounded_even_if_it_arrives_whole(client):
    assert client.get("/languages", headers={"X": "x" * 65_000}).status_code == 200
    assert client.get("/languages", headers={"X": "x" * 2**16}).status_code == 400
    assert client.get("/languages?" + "x" * 40_000, headers={"X": "x" * 40_000}).status_code == 400


def test_a_reply_arrives_in_one_piece(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        for _ in range(50):
            connection.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert connection.recv(2**16).endswith(b"}")


def test_a_moses_ini_and_a_remote_translator_serve_searches(caller, monkey):
    monkey.script = lambda _: monkey.reply(("salt", 0))
    for query in ({"q": "salz", "lang": "de"}, {"q": "koksalt"}):
        assert caller.get("/search", params=query).json()["hits"][0]["id"] == "other"


def test_overload_is_refused_while_health_still_answers(caller, monkey):
    released = threading.Event()
    monkey.script = lambda task: released.wait(60) and monkey.echo(task)
    with ThreadPoolExecutor(24) as executor:
        searches = [executor.submit(caller.get, "/search?q=feber&lang=sv") for _ in range(12)]
        tasks = [executor.submit(caller.post, "/translate", json=TASK) for _ in range(12)]
        # In each queue eight are at work, one gives up waiting, and three find no room.
        eventually(lambda: sum(future.done() for future in searches + tasks) == 8)
        assert caller.get("/health").json()["status"] == "ok"
        released.set()
    replies = [future.result() for future in searches]
    assert sorted(reply.status_code for reply in replies) == [200] * 8 + [503] * 4
    assert sum("retry-after" in reply.headers for reply in replies) == 4
    assert sorted(future.result().json()["errorCode"] for future in tasks) == [0] * 8 + [2] * 4
    assert len(monkey.tasks) == 16


def test_no_query_text_is_logged(private, caller, monkey):
    monkey.script = lambda task: {"errorCode": 8, "errorMessage": f"cannot do {task['text']}"}
    assert caller.get("/search?q=canary&lang=sv").status_code == 502
    assert caller.post("/translate", json=TASK | {"text": "canary"}).json()["errorCode"] == 1
    for path in ("/?q=canary", "/search?q=canary&lang=de", "/search?q=canary&k=x", "/canary"):
        caller.get(path)
    caller.get("/documents/canary", headers={"Upgrade": "websocket", "Connection": "Upgrade"})
    caller.get("/rewrite?q=canary", headers={"X-API-Key": "canary"})
    assert "canary" not in private.log.read_text() + caller.get("/metrics").text


def test_a_fault_is_logged_without_its_message(caplog):
    async def broken(scope, *_):
        raise KeyError(scope["query_string"])

    metrics = SimpleNamespace(count=lambda *_: None)
    transport = httpx.ASGITransport(guard.Guard(broken, metrics, "", None))
    request = httpx.Request("GET", "http://localhost/?q=canary")
    reply = asyncio.run(transport.handle_async_request(request))
    [message] = [r.getMessage() for r in caplog.records if r.name == guard.log.name]
    assert (reply.status_code, "KeyError" in message) == (500, True)
    assert "canary" not in message + asyncio.run(reply.aread()).decode()


def test_a_rebuilt_index_is_picked_up_and_a_damaged_one_is_not(caller, folder, monkey):
    def best():
        return caller.get("/search?q=fever&lang=en").raise_for_status().json()["hits"][0]["id"]

    before = caller.get("/health").json()["indexes"]
    with ThreadPoolExecutor() as executor:
        asking = executor.submit(eventually, lambda: best() == "second")
        index_one(folder, "second")
        asking.result()
    eventually(lambda: caller.get("/health").json()["indexes"] != before)

    (folder / "index" / "manifest.json").write_text("{")
    eventually(lambda: caller.get("/health").json()["status"] == "degraded")
    assert best() == "second"
    index_one(folder, "third")
    eventually(lambda: caller.get("/health").json()["status"] == "ok")
    assert best() == "third"


def test_health_and_metrics_cover_all_workers_and_outlive_one(server):
    def get(path):
        return httpx.get(server.url + path, timeout=30, verify=False)  # a new connection each

    def searches():
        samples = [
            s for f in text_string_to_metric_families(get("/metrics").text) for s in f.samples
        ]
        return sum(s.value for s in samples if s.name == "clir_searches_total")

    workers = server.workers()
    before = searches()
    for paused in workers:  # so that the other must answer
        os.kill(paused, signal.SIGSTOP)
        try:
            get("/search?q=fever")
        finally:
            os.kill(paused, signal.SIGCONT)
    assert searches() == before + 2

    os.kill(workers[0], signal.SIGKILL)
    eventually(lambda: get("/health").json()["workers"] == 1)
    assert get("/health").json()["status"] == "degraded"
    assert searches() == before + 2
    eventually(lambda: get("/health").json()["status"] == "ok")


@pytest.mark.slow
def test_workers_follow_rebuilds_survive_damage_and_end_with_their_parent(tmp_path):
    def health():
        return httpx.get(f"{server.url}/health").json()

    def rebuild(second):
        if second == 1:
            index_one(tmp_path, "second")

    index_one(tmp_path, "first")
    options = ("--index", tmp_path / "index", "--workers", 2)
    with running_server(*options, env={"TMPDIR": str(tmp_path)}) as server:
        answers = generate_load(server.port, ["/search?q=fever"], 50, 4, rebuild)
        assert {answer.status for answer in answers} == {200}
        eventually(lambda: server.log.read_text().count("Reloaded") == 2)
        for maps in (Path(f"/proc/{pid}/maps") for pid in server.workers()):
            eventually(lambda maps=maps: "npy (deleted)" not in maps.read_text())

        (tmp_path / "index" / "manifest.json").write_text("{")
        os.kill(server.workers()[0], signal.SIGKILL)
        eventually(lambda: "A worker cannot start yet" in server.log.read_text())
        assert (health()["status"], health()["workers"]) == ("degraded", 1)
        index_one(tmp_path, "third")
        eventually(lambda: health()["status"] == "ok")

        workers = [Path(f"/proc/{pid}/exe") for pid in server.workers()]
        server.process.kill()
        eventually(lambda: not any(worker.exists() for worker in workers))


def test_no_kernel_is_loaded_after_the_warm_up(demo):
    script = """if True:
        import gc, sys
        from numba.core.dispatcher import Dispatcher
        from clir.server import replies
        from clir.server.service import Service
        from clir.server.settings import Settings

        def loaded():
            return sum(len(d.signatures) for d in gc.get_objects() if isinstance(d, Dispatcher))

        service = Service(Settings(sys.argv[1], (sys.argv[2],), {"reranker": sys.argv[3]}))
        before, modules = loaded(), set(sys.modules)
        for text in ("Nierensteine", "Osteoporose", "Fiebr", "Krebs NOT Haut", "fever", "", "zq"):
            replies.search(service, text, "", "", 10, 0, True)
            replies.rewrite(service, text, "de", "cancer OR salt", ())
            service.systems["de", "en"]["sentence"].translate(f"Dr. {text} misst. Ja.", 3)
        assert 0 < before == loaded()
        assert modules == set(sys.modules), set(sys.modules) - modules
    """
    arguments = (demo.index, demo.translator("de"), demo.reranker)
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)


def test_a_bad_start_is_one_line(clir, server, tmp_path):
    taken = clir("serve", "--index", tmp_path, "--port", server.port, fails=True)
    assert taken.stderr.startswith(f"clir: cannot listen on 127.0.0.1:{server.port}")
    missing = clir("-q", "serve", "--index", tmp_path, "--port", 0, fails=True)
    assert missing.stderr == f"clir: {tmp_path}: no index here (manifest.json not found)\n"
