"""The examples of docs/training.md."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from clir.text.tokenizer import tokenize
from tests import manual

ROOT = Path(__file__).parents[2]
PAGE = manual.page("training")


def test_the_examples_run(clir, tmp_path, monkeypatch):
    clir("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    assert "".join(manual.run_all("training", tmp_path)) == "sugar and blood pressure\n"
    for block in manual.blocks("training", "python"):
        exec(block, {})
    assert "\nzucker ||| sugar ||| " in (tmp_path / "phrase-table").read_text(encoding="utf-8")


def test_the_table_of_tokens():
    rows = re.findall(r"\| `(.+)` \| `(.+)` \|", PAGE.split("## Tokens")[1].split("## ")[0])
    assert len(rows) == 5
    assert [" ".join(tokenize(text)) for text, _ in rows] == [tokens for _, tokens in rows]


@pytest.mark.slow
def test_the_benchmarks_run(data, tmp_path):
    command = re.search(r"`python (-m benchmarks .+?)`", PAGE)[1].split()
    done = subprocess.run(
        [sys.executable, *command, "--small", "--work", tmp_path],
        cwd=ROOT,
        env={**os.environ, "CLIR_DATA": str(data)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "Moses" in done.stdout
    assert "synthetic pairs" in done.stdout
