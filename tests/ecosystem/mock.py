"""A server that replies as OpenSearch's REST documentation says, and fails on cue."""

import json
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clir.index.opensearch.layout import definition

ALL_SHARDS = {"total": 2, "successful": 2, "skipped": 0, "failed": 0}
BUSY = {"type": "rejected_execution_exception", "reason": "queue is full"}
HANG_UP = object()


def hits(*found, **changes):
    listed = [{"_score": None, "sort": [score, id]} for id, score in found]
    answer = {"timed_out": False, "_shards": ALL_SHARDS, "hits": {"hits": listed}, "status": 200}
    return answer | changes


class Mock(ThreadingHTTPServer):
    """`cues[endpoint]` are functions from a request's lines to a reply, each used once."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/docs"
        self.cues, self.requests, self.headers = defaultdict(list), defaultdict(list), []
        self.documents, self.deleted = {}, []

    def bulk(self, lines, refused=None):
        items = []
        for action, source in zip(lines[::2], lines[1::2], strict=True):
            id = action["create"]["_id"]
            if id in (refused or {}):
                item = dict(zip(("status", "error"), refused[id], strict=True))
            elif id in self.documents:
                error = {"type": "version_conflict_engine_exception", "reason": "already exists"}
                item = {"status": 409, "error": error}
            else:
                self.documents[id], item = source, {"status": 201}
            items.append({"create": item})
        return {"items": items}

    def reply(self, method, endpoint, lines):
        self.requests[endpoint].append(lines)
        if self.cues[endpoint]:
            return self.cues[endpoint].pop(0)(lines)
        match method, endpoint:
            case "GET", "":
                return {"version": {"distribution": "opensearch", "number": "3.5.0"}}
            case "GET", "docs":
                made = definition("en", 2)
                made["mappings"]["_meta"]["clir"]["documents"] = 9
                return {"docs-clir-0": made | {"settings": {"index": made["settings"]}}}
            case _, "_bulk":
                return self.bulk(lines)
            case _, "_count":
                return {"count": len(self.documents), "_shards": ALL_SHARDS}
            case _, "_msearch":
                return {"responses": [hits(("d1", 2.0))] * (len(lines) // 2)}
            case "DELETE", name:
                self.deleted.append(name)
        return {"acknowledged": True}

    def handle_error(self, *_):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.headers.append(self.headers)
        endpoint = self.path.partition("?")[0].rpartition("/")[2]
        reply = self.server.reply(self.command, endpoint, [*map(json.loads, body.splitlines())])
        if reply is HANG_UP:
            return
        status, reply = reply if isinstance(reply, tuple) else (200, reply)
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_PUT = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass
