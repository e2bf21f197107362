"""The recipe of document vectors, and the `neural` key of an experiment's row."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from clir.hub import model_files
from clir.neural.models import ENCODER, CrossEncoder
from clir.neural.ranker import DEPTH, MOST_DEPTH, NeuralRanker
from clir.neural.vectors import Vectors, build_vectors, vectors_are_current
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


def ensure_vectors(path: StrPath) -> Path:
    """The vectors that `path` names: a recipe's, built if stale, or finished ones as they are."""
    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, VectorsRecipe), output_folder(path)
    arguments = ensure_index(recipe.index), out, recipe.model, recipe.multilingual
    if vectors_are_current(*arguments):
        log.debug("%s is up to date", out)
    else:
        with stage(f"Building {out}"):
            build_vectors(*arguments)
    return out


class Neural(Section):
    vectors: RecipePath | None = None
    cross_encoder: ModelName | None = None
    cross_depth: int = Field(DEPTH, ge=1, le=MOST_DEPTH)
    cross_multilingual: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        """Everything but paths: their content counts as input, wherever it lies."""
        named = {} if model_files(self.cross_encoder) else {"cross_encoder": self.cross_encoder}
        return self.model_dump(exclude={"vectors", "cross_encoder"}) | named

    @model_validator(mode="after")
    def _keys_take_effect(self) -> Self:
        if not self.cross_encoder and (self.model_fields_set - {"vectors"} or not self.vectors):
            raise ValueError("name a cross_encoder, or only vectors")
        return self


class Rankers:
    """The neural models of one experiment. Rows share them, so each is built and opened once."""

    def __init__(self) -> None:
        self._build = cache(ensure_vectors)
        self._vectors, self._cross_encoder = cache(Vectors), cache(CrossEncoder)

    def files(self, neural: Neural) -> list[Path]:
        """What to fingerprint. Stale vectors are built first."""
        vectors = [self._build(neural.vectors)] if neural.vectors else []
        return vectors + model_files(neural.cross_encoder)

    def open(self, neural: Neural) -> NeuralRanker:
        return NeuralRanker(
            self._vectors(self._build(neural.vectors)) if neural.vectors else None,
            self._cross_encoder(neural.cross_encoder) if neural.cross_encoder else None,
            neural.cross_depth,
            neural.cross_multilingual,
        )
