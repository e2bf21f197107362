"""Nothing that other code built, or that a command changed, counts as up to date."""

import json
import os
import shutil
from pathlib import Path
from subprocess import check_output
from sys import executable

import pytest

import clir as package


@pytest.fixture
def work(demo, tmp_path):
    return shutil.copytree(demo.folder, tmp_path / "work")


def test_a_change_to_clirs_code_makes_stale_what_that_code_built(work, tmp_path):
    site = shutil.copytree(Path(package.__file__).parent, tmp_path / "site/clir")
    code = """if True:
        import clir.recipes.reranker, clir.recipes.translator
        from clir.runtime.source_code import code_digest
        print(*(code_digest(f"clir.recipes.{kind}") for kind in ("translator", "reranker")))"""

    def digests(changed=None):
        if changed:
            (site / changed).write_text((site / changed).read_text() + "CHANGED = 1\n")
        environment = os.environ | {"PYTHONPATH": str(site.parent)}
        return check_output([executable, "-c", code], cwd=work, env=environment, text=True).split()

    translator, reranker = digests()
    assert translator in (work / "translate/sample-de-en/manifest.json").read_text()
    assert reranker in (work / "rerank/sample/manifest.json").read_text()
    assert digests("server/routes.py") == [translator, reranker]
    after = digests("rerank/features.py")
    assert after[0] == translator and after[1] != reranker
    assert digests("translate/align/hmm.py")[0] != translator


def test_a_recipe_does_not_undo_tuning(clir, work):
    arguments = "tune --translator translate/sample-de-en translate/sample.tuning.de-en.tsv"
    assert "no longer builds it" in clir(*arguments.split(), "--metric", "cder", cwd=work).stderr
    tuned = (work / "translate/sample-de-en/manifest.json").read_bytes()
    assert "would undo" in clir("run", "runs/sample.toml", cwd=work, fails=True).stderr
    assert (work / "translate/sample-de-en/manifest.json").read_bytes() == tuned


def test_the_command_and_a_recipe_train_the_same_system(clir, work):
    arguments = "train --source de --target en --parallel translate/sample.de-en.tsv --out mine"
    arguments += " --monolingual index/sample.jsonl --tune translate/sample.tuning.de-en.tsv"
    clir(*arguments.split(), cwd=work)
    command, recipe = (
        json.loads((work / folder / "manifest.json").read_text())
        for folder in ("mine", "translate/sample-de-en")
    )
    assert command["files"] == recipe["files"]
    assert command["facts"].items() <= recipe["facts"].items()
