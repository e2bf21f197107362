"""The shipped experiments at full size. Each recipe holds the scores that it must reach."""

import os
from pathlib import Path

import pytest

RECIPES = sorted((Path(__file__).parents[2] / "runs").glob("*.toml"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipe", [r for r in RECIPES if "expect" in r.read_text("utf-8")], ids=lambda r: r.stem
)
def test_expected_scores(clir, data, recipe):
    if "neural" in recipe.read_text("utf-8"):
        pytest.importorskip("sentence_transformers")
    environment = os.environ | {"CLIR_DATA": str(data)}
    assert "English" in clir("run", recipe, "--check", env=environment).stdout
