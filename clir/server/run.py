"""Starts the service: one socket, and one or more worker processes that answer on it."""

import gc
import ipaddress
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from clir.errors import ClirError, InputError
from clir.runtime.progress import log, stage
from clir.server.roster import Roster
from clir.server.service import Service
from clir.server.settings import HEAD_BYTES, Settings

RESTART_SECONDS = 5
KEEP_ALIVE_SECONDS = 75  # longer than a proxy's, so that the proxy closes first


def serve(settings: Settings) -> None:
    """Serve until interrupted. `CLIR_API_KEY`, if set, is the key that callers must give."""
    if os.environ.get("CLIR_API_KEY") == "":
        raise InputError("CLIR_API_KEY is empty; unset it to serve without a key")
    with _bind(settings) as listener, tempfile.TemporaryDirectory(prefix="clir-serve-") as folder:
        # Loading first in this process reports an error once, and compiles the kernels once.
        with stage("Loading and warming up"):
            loaded = [Service(settings)]  # popped by the worker, so that a reload can free it
        if settings.workers > 1:
            loaded.clear()
            gc.collect()
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        roster = Roster(Path(folder), settings.workers)
        host, port = listener.getsockname()[:2]
        is_local = ipaddress.ip_address(host).is_loopback
        config = uvicorn.Config(
            partial(_worker_app, settings, roster, is_local, loaded),
            factory=True,
            workers=settings.workers,
            loop="clir.server.protocol:Loop",
            http="h11",  # httptools would buffer an endless request head
            h11_max_incomplete_event_size=HEAD_BYTES,
            ws="none",
            log_level="info" if settings.log_queries else "warning",
            access_log=settings.log_queries,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=10,
            timeout_worker_healthcheck=20,
        )
        threading.Thread(target=_announce, args=(roster, host, port), daemon=True).start()
        if settings.workers > 1:
            supervisor = Multiprocess(config, sockets=[listener])
            supervisor.run()
            if any(p.exitcode == uvicorn.config.STARTUP_FAILURE for p in supervisor.processes):
                raise ClirError("a worker could not start")
        else:
            # Uvicorn raises the signal again once it has stopped. Exit, to remove the folder.
            for number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(number, lambda *_: sys.exit())
            uvicorn.Server(config).run([listener])


def _bind(settings: Settings) -> socket.socket:
    """Take the port before the slow loading. It refuses connections until a worker is ready."""
    listener = socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((settings.host, settings.port))
    except OSError as error:
        listener.close()
        place = f"{settings.host}:{settings.port}"
        raise InputError(f"cannot listen on {place}: {error.strerror}") from error
    return listener


def _worker_app(settings: Settings, roster: Roster, is_local: bool, loaded: list[Service]) -> Any:
    from clir.server.app import create_app  # prometheus_client reads the environment on import

    if not log.handlers:
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.INFO)
    try:
        service = loaded.pop() if loaded else Service(settings)
    except (ClirError, OSError) as error:
        # After status 1 the supervisor starts this worker again, and the others go on serving.
        log.warning("A worker cannot start yet: %s", error)
        time.sleep(RESTART_SECONDS)
        # A process that is slowly exiting answers no ping, and the supervisor would wait 20 s.
        os._exit(1)
    return create_app(settings, roster, is_local, service)


def _announce(roster: Roster, host: str, port: int) -> None:
    while len(roster.workers()) < roster.expected:
        time.sleep(0.05)
    log.info("Serving on http://%s:%d/", f"[{host}]" if ":" in host else host, port)
