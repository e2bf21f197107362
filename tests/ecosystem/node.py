"""A real OpenSearch node on loopback, with all that it writes in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

NOBODY = 65534  # OpenSearch refuses to run as root


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def opensearch_node(installed):
    """Yields the node's address and process."""
    port, transport_port = free_ports(2)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        for name in ("bin", "config"):
            shutil.copytree(installed / name, home / name)
        for name in ("lib", "modules", "agent"):
            (home / name).symlink_to(installed / name)
        for name in ("logs", "plugins", "tmp"):
            (home / name).mkdir()
        (home / "config/opensearch.yml").write_text(
            f"network.host: 127.0.0.1\nhttp.port: {port}\ntransport.port: {transport_port}\n"
            "discovery.type: single-node\n"
            "cluster.routing.allocation.disk.threshold_enabled: false\n"
        )
        user = {}
        if os.geteuid() == 0:
            user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (home, *home.rglob("*")):
                os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        environment = {name: os.environ[name] for name in ("PATH", "JAVA_HOME")} | {
            "OPENSEARCH_JAVA_OPTS": "-Xms512m -Xmx512m",
            "OPENSEARCH_TMPDIR": str(home / "tmp"),
        }
        output = home / "output.txt"
        with output.open("w") as log:
            process = subprocess.Popen(
                [home / "bin/opensearch"], env=environment, cwd=home, stdout=log, stderr=log, **user
            )
        try:
            address = f"http://127.0.0.1:{port}"
            deadline = time.monotonic() + 300
            while not _is_ready(address):
                assert process.poll() is None and time.monotonic() < deadline, output.read_text()
                time.sleep(0.5)
            yield address, process
        finally:
            process.kill()
            process.wait()


def _is_ready(address):
    with suppress(httpx.TransportError):
        return httpx.get(f"{address}/_cluster/health", trust_env=False).is_success
    return False
