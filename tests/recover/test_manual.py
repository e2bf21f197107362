"""The examples in docs/unknown-words.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from clir.index.build import build_index
from clir.translate.recover.weights import Weights
from clir.translate.train import train_translator
from tests import manual

ROOT = Path(__file__).parents[2]
PAGE = manual.page("unknown-words")


def test_the_example_prints_what_it_says(tmp_path, monkeypatch, capsys):
    documents = [ROOT / "index" / "sample.jsonl"]
    monkeypatch.chdir(tmp_path)
    build_index(documents, "index/sample")
    pairs = [ROOT / "translate" / "sample.de-en.tsv"]
    train_translator("de", "en", pairs, "translate/sample-de-en", documents)
    [example] = manual.blocks("unknown-words", "python")
    exec(example, {})
    assert f"# {capsys.readouterr().out.splitlines()[0]}\n" in example


@pytest.mark.slow
def test_the_figures_and_the_fit_on_swedish(data, tmp_path):
    build_index([data / "nfcorpus" / "docs.jsonl.gz"], tmp_path / "index")
    train_translator("sv", "en", [data / "parallel" / "sv"], tmp_path / "sv-en")
    outputs = {}
    for module in re.findall(r"^python -m (\S+) ", PAGE, re.MULTILINE):
        command = [sys.executable, "-m", module, tmp_path / "index", tmp_path / "sv-en"]
        outputs[module] = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")

    assert re.findall(r"(\w+): float = ", outputs["benchmarks.recovery_fit"]) == [*Weights._fields]
    whole, bare = (
        float(re.search(rf"\| {row} +\| +([\d.]+)", outputs["benchmarks.recovery"])[1])
        for row in ("all methods", "without any")
    )
    assert whole > 90 > bare
