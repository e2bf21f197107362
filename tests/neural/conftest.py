import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(scope="session")
def models():
    """Skips a test that needs the extra."""
    pytest.importorskip("sentence_transformers")


@pytest.fixture
def workspace(demo, tmp_path, monkeypatch):
    """A copy of the built sample, as the working folder."""
    folder = shutil.copytree(demo.folder, tmp_path / "workspace")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def serving():
    """Runs a loopback server. `answer(path)` gives status and body, and may claim a length."""

    @contextmanager
    def serve(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.asked.append(self.path)
                status, body, *length = answer(self.path)
                self.send_response(status)
                self.send_header("Content-Length", str(length[0] if length else len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield server
            finally:
                server.shutdown()

    return serve
