import shutil
from pathlib import Path

import pytest

from clir.recipes.translator import ensure_translator
from clir.translate.system import System

ROOT = Path(__file__).parents[2]
HEAD = 'kind = "translator"\nsource = "de"\ntarget = "en"\n'

GENERAL = """\
Der Krebs lebt im Meer.\tThe crab lives in the sea.
Der Krebs hat Scheren.\tThe crab has claws.
Ein Krebs läuft am Strand.\tA crab walks on the beach.
Das Meer ist blau.\tThe sea is blue.
Der Strand ist lang.\tThe beach is long.
Wir fahren an das Meer.\tWe drive to the sea.
Krebs\tcrab
Strand\tbeach
"""


@pytest.fixture
def folder(tmp_path):
    """The German sample, and a general corpus in which Krebs is a crab."""
    for name, file in {
        "medical.tsv": "translate/sample.de-en.tsv",
        "dev.tsv": "translate/sample.tuning.de-en.tsv",
        "docs.jsonl": "index/sample.jsonl",
        "topics.de.tsv": "topics/sample.train.de.tsv",
        "topics.en.tsv": "topics/sample.train.en.tsv",
        "qrels.txt": "qrels/sample.train.txt",
    }.items():
        shutil.copyfile(ROOT / file, tmp_path / name)
    (tmp_path / "general.tsv").write_text(GENERAL * 5, "utf-8")
    (tmp_path / "index.toml").write_text('kind = "index"\ndocuments = "docs.jsonl"')
    return tmp_path


@pytest.fixture
def build(folder):
    """Write a recipe and any other files, build it, and open the system."""

    def run(keys, files=None, *, name="system", head=HEAD):
        for file, text in (files or {}).items():
            (folder / file).write_text(text, "utf-8")
        (folder / f"{name}.toml").write_text(head + keys, "utf-8")
        return System.open(ensure_translator(folder / f"{name}.toml"))

    return run
