"""The models that an experiment names. Rows share them, so each is checked and opened once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from clir.artefact import read_manifest
from clir.errors import InputError
from clir.experiment.keys import RECOVERY, ExperimentRecipe, System
from clir.index.open import Engine
from clir.recipes.reranker import RerankerRecipe, ensure_reranker
from clir.recipes.sections import is_recipe, load_recipe
from clir.recipes.translator import ensure_translator
from clir.recipes.translator.keys import TranslatorRecipe
from clir.recipes.vectors import VectorsRecipe
from clir.rerank.reranker import KIND, Reranker
from clir.runtime.files import StrPath
from clir.translate.open import open_translator
from clir.translate.recover.recovery import METHODS, Recovery
from clir.translate.translator import PhraseTranslator
from clir.translation import Translator


def check_model_recipes(recipe: ExperimentRecipe) -> None:
    """Read the recipes of the experiment's models, so that a fault in the last shows at once."""
    owners: list[ExperimentRecipe | System] = [recipe, *recipe.systems]
    for owner in owners:
        for translator in filter(is_recipe, owner.translators.values()):
            load_recipe(translator, TranslatorRecipe)
        if owner.reranker and is_recipe(owner.reranker):
            load_recipe(owner.reranker, RerankerRecipe)
    for system in recipe.systems:
        if system.neural and system.neural.vectors and is_recipe(system.neural.vectors):
            load_recipe(system.neural.vectors, VectorsRecipe)


class Models:
    def __init__(self, index: Engine) -> None:
        self.index = index
        self.build_translator = cache(ensure_translator)
        self.build_reranker = cache(ensure_reranker)
        self.reranker = cache(Reranker.open)
        self._open = cache(self._open_translator)

    def translator(
        self,
        path: StrPath,
        language: str,
        sources: Sequence[str],
        weights: str,
        without: frozenset[str],
    ) -> Translator:
        translator = self._open(str(path), tuple(sources), weights)
        if translator.source_language not in ("", language):
            problem = f"translates from '{translator.source_language}', not '{language}'"
            raise InputError(problem, path)
        if not without:
            return translator
        whole = getattr(translator, "recovery", None)
        if not isinstance(translator, PhraseTranslator) or not isinstance(whole, Recovery):
            raise InputError(f"recovers no words, so '{min(without)}' cannot be left out", path)
        # With no method left it still gives the lexicon's alternatives and a reranker's features.
        methods = METHODS if RECOVERY in without else whole.without | without
        fewer = Recovery(whole.system, whole.collection, methods)
        return replace(translator, recovery=fewer)

    def cross_validation(self, reranker: Path) -> dict[str, dict[str, float]]:
        facts = read_manifest(self.build_reranker(reranker), KIND)["facts"]
        return facts.get("cross_validation", {})

    def _open_translator(self, path: str, sources: Sequence[str], weights: str) -> Translator:
        return open_translator(path, weights=weights, sources=sources, collection=self.index.words)
