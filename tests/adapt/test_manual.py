import re
import shlex
from pathlib import Path

import pytest

from clir.experiment.adaptation_recipe import Study
from clir.experiment.recipe import load_recipe

ROOT = Path(__file__).parents[2]
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/adaptation.md").read_text("utf-8"), re.S)
FILES = {
    "queries.txt": "Fieber bei Kindern\n",
    "terms.tsv": "Fieber\tpyrexia\n",
    "thesaurus.tsv": "C1\tcough\nC1\ttussis\n",
    "old.txt": "a fever\n",
    "new.txt": "high fever\n",
    "first.txt": "high fever\n",
    "second.txt": "a high fever\n",
}


def blocks(language):
    return [text for name, text in BLOCKS if name == language]


@pytest.mark.slow
def test_the_examples_run(build, clir, folder, monkeypatch, capsys):
    first, *additions = blocks("toml")
    head = "".join(first.splitlines(keepends=True)[:5])
    for keys in additions:
        assert build(keys, FILES, head=head).facts["pairs"] > 250
    assert "query" in build("", head=first).weights
    monkeypatch.chdir(folder)
    exec(*blocks("python"))
    assert capsys.readouterr().out == "The sea is blue. The beach is long.\n"
    for command in blocks("sh")[0].splitlines():
        assert "1-CDER" in clir(*shlex.split(command)[1:]).stdout


@pytest.mark.parametrize(("name", "count"), [("adaptation", 3), ("sentences", 6)])
def test_the_shipped_studies_are_valid(data, name, count):
    path = ROOT / f"runs/{name}.toml"
    assert len(list(load_recipe(path, Study).directions(path))) == count
