"""A web server on loopback that records what it is asked."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    """A page is HTML, or (status, headers, body), or a function of this handler."""

    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic(), self.headers))
        page = self.server.pages.get(self.path, (404, {}, ""))
        with suppress(OSError):
            if callable(page) and not (page := page(self)):
                return
            status, headers, body = (200, {}, page) if isinstance(page, str) else page
            self.send_response(status)
            for name, value in {"Content-Type": "text/html; charset=utf-8", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, pages, host):
        super().__init__((host, 0), Handler, bind_and_activate=False)
        # HTTPServer's own binding would look the host's name up.
        self.socket.bind(self.server_address)
        self.server_activate()
        self.pages, self.requests, self.connections = pages, [], 0
        self.port = self.socket.getsockname()[1]
        self.url = f"http://{host}:{self.port}"

    def verify_request(self, request, address):
        self.connections += 1
        return True

    @property
    def paths(self):
        return [path for path, *_ in self.requests]


@contextmanager
def serving(pages, host="127.0.0.1", tls=None):
    with Server(pages, host) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
