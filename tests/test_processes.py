import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
START = (
    "import os, time\nfrom clir.errors import *\nfrom clir.runtime.processes import process_map\n"
)


def run(code):
    """It ends only when every process has closed its output."""
    command, environment = [sys.executable, "-c", START + code], os.environ | {"CLIR_THREADS": "3"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=30)


def test_results_keep_their_order_across_processes():
    code = """found = list(process_map(lambda n: (n, os.getpid()), range(500)))
print([n for n, _ in found] == list(range(500)), len({pid for _, pid in found}) > 1)"""
    assert run(code).stdout.split() == ["True", "True"]


def test_an_error_keeps_its_kind_and_message():
    code = """def check(n):
    if n == 300: raise InputError("bad", "topics.tsv", n)
try: list(process_map(check, range(500)))
except InputError as error: print(error)"""
    assert run(code).stdout == "topics.tsv:300: bad\n"


def test_workers_end_with_a_killed_parent():
    code = """for n in process_map(lambda n: time.sleep(60 * (n > 100)) or n, range(500)):
    if n == 50: os.kill(os.getpid(), 9)"""
    assert run(code).returncode == -9
