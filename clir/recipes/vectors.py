"""The recipe of document vectors."""

from pathlib import Path
from typing import Literal

from clir.neural.models import ENCODER
from clir.neural.vectors import build_vectors, vectors_are_current
from clir.recipes.index import ensure_index
from clir.recipes.sections import (
    ModelName,
    RecipePath,
    Section,
    is_recipe,
    load_recipe,
    output_folder,
)
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage


class VectorsRecipe(Section):
    kind: Literal["vectors"]
    index: RecipePath
    model: ModelName = ENCODER
    multilingual: bool = False
    query_prompt: str | None = None
    passage_prompt: str | None = None


def ensure_vectors(path: StrPath) -> Path:
    """The vectors that `path` names: a recipe's, built if stale, or finished ones as they are."""
    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, VectorsRecipe), output_folder(path)
    prompts = recipe.query_prompt, recipe.passage_prompt
    arguments = ensure_index(recipe.index), out, recipe.model, recipe.multilingual, *prompts
    if vectors_are_current(*arguments):
        log.debug("%s is up to date", out)
    else:
        with stage(f"Building {out}"):
            build_vectors(*arguments)
    return out
