import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from benchmarks.traffic import running_server
from clir.index.build import build_index
from clir.translate.system import save_weights
from clir.translate.train import train_translator

ROOT = Path(__file__).parents[2]
AWKWARD = [
    {
        "id": "a#2/b?c=%41",
        "title": "🩺 𝒜 Zebra <b>fever</b>",
        "text": "𠮷😀 The zebra 😀 has zebras.",
    },
    {
        "id": "<i>markup</i>",
        "title": "<img src=x onerror=\"document.title='run'\"> okapi",
        "text": "<script>document.title='run'</script> okapi &amp; </p> " + "w" * 200,
    },
    *({"id": f"llama{n:02}", "title": f"Llama {n}", "text": "llama " * n} for n in range(1, 24)),
]


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """The sample's documents, and some awkward ones."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "more.jsonl").write_text("".join(json.dumps(d) + "\n" for d in AWKWARD))
    build_index([ROOT / "index" / "sample.jsonl", folder / "more.jsonl"], folder / "index")
    return folder / "index"


@pytest.fixture(scope="session")
def server(demo, index):
    back = index.with_name("en-de")
    train_translator("en", "de", [ROOT / "translate" / "sample.de-en.tsv"], back, reverse=True)
    save_weights(back, "query", {"WordPenalty0": [-2.0]})
    models = ("--translator", *demo.translators, back, "--reranker", demo.reranker)
    with running_server("--index", index, *models, "--workers", 2) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    with httpx.Client(base_url=server.url, timeout=30) as client:
        yield client


class Monkey(ThreadingHTTPServer):
    """Answers as MTMonkey's own server does, by `script(task)`: a reply, bytes, or a status."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/khresmoi?sourceLang=sv&targetLang=en"
        self.reset()

    def reset(self):
        self.tasks, self.script = [], self.echo

    @staticmethod
    def reply(*variants):
        translated = [{"text": t, "score": s, "rank": r} for r, (t, s) in enumerate(variants)]
        return {"errorCode": 0, "errorMessage": "OK", "translation": [{"translated": translated}]}

    def echo(self, task):
        return self.reply((task["text"], -1.0))

    def handle_error(self, *_):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        task = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.tasks.append(task)
        answer = self.server.script(task)
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Type", "application/javascript")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def running_monkey():
    with Monkey() as monkey:
        threading.Thread(target=monkey.serve_forever, args=(0.05,), daemon=True).start()
        yield monkey
        monkey.shutdown()


@pytest.fixture
def monkey(running_monkey):
    running_monkey.reset()
    return running_monkey
