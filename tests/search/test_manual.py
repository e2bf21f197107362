"""The examples and tables of docs/search.md."""

import re
import shutil

from clir.formats.runs import read_run
from clir.recipes.reranker import RerankerRecipe
from clir.rerank.features import GROUPS
from clir.search.strategies import STRATEGIES
from tests import manual


def test_the_examples_run(demo, tmp_path):
    folder = shutil.copytree(demo.folder, tmp_path / "demo")
    searches, explanation = manual.run_all("search", folder)
    assert len(re.findall(r"^1\tdoc37\t[\d.]+\tKidney stones$", searches, re.MULTILINE)) == 2
    assert "18" in read_run(folder / "de.run")
    assert (folder / "de.run.settings.json").is_file()
    assert re.search(r"predicted P@10.*Untranslated: .*P@10 of the query", explanation, re.DOTALL)
    [printed] = manual.run_all("search", folder, "python")
    hits, *candidates = printed.splitlines()
    assert hits.count("Hit(") == 5 and "pain" in hits
    assert candidates and all(0 <= float(line.split()[-1]) <= 1 for line in candidates)


def test_the_tables_name_every_strategy_key_and_group():
    named = set(re.findall(r"^\| `\[*([\w-]+)", manual.page("search"), re.MULTILINE))
    assert {*STRATEGIES, *GROUPS, *RerankerRecipe.model_fields} - named == {"kind"}
