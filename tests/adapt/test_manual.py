from pathlib import Path

import pytest

from clir.experiment.adaptation.keys import Study
from clir.recipes.sections import load_recipe
from tests.manual import blocks, run_all

ROOT = Path(__file__).parents[2]
FILES = {
    "queries.txt": "Fieber bei Kindern\n",
    "terms.tsv": "Fieber\tpyrexia\n",
    "thesaurus.tsv": "C1\tcough\nC1\ttussis\n",
    "old.txt": "a fever\n",
    "new.txt": "high fever\n",
    "first.txt": "high fever\n",
    "second.txt": "a high fever\n",
}


@pytest.mark.slow
def test_the_examples_run(build, folder):
    first, *additions = blocks("adaptation", "toml")
    head = "".join(first.splitlines(keepends=True)[:5])
    for keys in additions:
        assert build(keys, FILES, head=head).facts["pairs"] > 250
    assert "query" in build("", head=first).weights
    assert run_all("adaptation", folder, "python") == ["The sea is blue. The beach is long.\n"]
    assert run_all("adaptation", folder)[0].count("1-CDER") == 3


@pytest.mark.parametrize(("name", "count"), [("adaptation", 3), ("sentences", 6)])
def test_the_shipped_studies_are_valid(data, name, count):
    path = ROOT / f"runs/{name}.toml"
    assert len(list(load_recipe(path, Study).directions(path))) == count
