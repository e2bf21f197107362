"""The commands of docs/service.md, with only the port changed."""

import json
import shutil
import subprocess
import sys

import pytest

from benchmarks.harness import ROOT
from benchmarks.traffic import running_server
from tests import manual


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_commands_run(demo, monkeypatch):
    monkeypatch.chdir(demo.folder)
    serve, *others = (b for b in manual.blocks("service", "sh") if b.startswith(("clir", "curl")))
    arguments = manual.run(serve.replace("clir serve", "echo"), demo.folder).split()
    with running_server(*arguments) as server:
        search, rewrite, translate, remote = (
            manual.run(command.replace("http://127.0.0.1:8000", server.url), demo.folder)
            for command in others
        )
    assert json.loads(search)["hits"][0]["title"] == "Kidney stones"
    assert json.loads(rewrite)["opensearch"]["query"]["bool"]["filter"]
    assert len(json.loads(translate)["translation"][0]["translated"]) == 2
    assert "doc37" in remote


@pytest.mark.slow
def test_the_measurements_run(data, demo):
    def cells(module, *arguments):
        command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
        output = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
        return [cell.strip() for cell in output.splitlines()[-1].strip("|").split("|")]

    models = ("--translator", demo.translator("de"), "--reranker", demo.reranker)
    until, rate, _, _, errors, *_ = cells(
        "load", "--index", demo.index, *models, "--rate", 20, "--seconds", 2
    )
    assert (until, rate, errors) == ("all", "20.0", "0")
    language, detected, *_ = cells("detection", demo.index, demo.translator("de"))
    assert language == "de"
    assert float(detected) > 50
