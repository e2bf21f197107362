"""The configuration in the manual, with only its addresses and log folder changed."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest

from benchmarks.traffic import generate_load, running_server
from tests import manual

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@contextmanager
def running_nginx(folder, first, second):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    [site] = manual.blocks("service", "nginx")
    for old, new in {
        "10.0.0.1:8000": f"127.0.0.1:{first}",
        "10.0.0.2:8000": f"127.0.0.1:{second}",
        "listen 80;": f"listen 127.0.0.1:{port};",
        "/var/log/nginx": str(folder),
    }.items():
        assert old in site
        site = site.replace(old, new)
    assert set(re.findall(r"\d+\.\d+\.\d+\.\d+", site)) == {"127.0.0.1"}
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        "daemon off; pid nginx.pid; error_log error.log info; events {}\n"
        f"http {{ access_log access.log; {temporary}\n{site} }}"
    )
    process = subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
    try:
        while not (folder / "nginx.pid").exists():
            assert process.poll() is None, (folder / "error.log").read_text()
            time.sleep(0.05)
        yield port
    finally:
        process.terminate()
        process.wait()


def test_no_request_fails_when_an_instance_is_killed(server, demo, index, tmp_path):
    options = ("--index", index, "--translator", demo.translator("de"), "--workers", 1)
    with (
        running_server(*options, env={"TMPDIR": str(tmp_path)}) as victim,
        running_nginx(tmp_path, server.port, victim.port) as port,
    ):

        def kill(second):
            if second == 1:
                os.kill(victim.process.pid, signal.SIGSTOP)  # so that it dies holding requests
                time.sleep(0.3)
                victim.process.kill()

        answers = generate_load(port, ["/search?q=Fieber+canary&lang=de"], 40, 3, kill)
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as client:
            assert client.get("/search", params={"q": "canary " + "ä" * 5000}).status_code == 200
            assert client.post("/translate?canary", content=b" " * 300_000).status_code == 413
    assert [answer.status for answer in answers] == [200] * 120
    log = (tmp_path / "clir.log").read_text()
    assert f"127.0.0.1:{victim.port} 200" in log
    assert f"127.0.0.1:{victim.port}, 127.0.0.1:{server.port} 502, 200" in log
    assert not [file for file in tmp_path.glob("*.log") if "canary" in file.read_text()]
