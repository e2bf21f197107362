"""The models that an experiment names. Rows share them, so each is checked and opened once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from clir.artefact import read_manifest
from clir.errors import InputError
from clir.experiment.recipe import is_recipe
from clir.experiment.reranker import ensure_reranker
from clir.files import StrPath
from clir.index.reader import Index
from clir.rerank.reranker import KIND, Reranker
from clir.translate.open import open_translator
from clir.translate.recover.recovery import METHODS, Recovery
from clir.translate.translator import PhraseTranslator
from clir.translation import Translator

RECOVERY = "recovery"
# The parts that `without` takes from the translator; the others are the strategy's.
TRANSLATOR_PARTS = METHODS | {RECOVERY}


class Models:
    def __init__(self, index: Index) -> None:
        self.index = index
        self.build_translator = cache(_ensure_translator)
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
        translator = self._open(path, tuple(sources), weights)
        if translator.source_language not in ("", language):
            problem = f"translates from '{translator.source_language}', not '{language}'"
            raise InputError(problem, path)
        if not without:
            return translator
        if not isinstance(translator, PhraseTranslator) or not translator.recovery:
            raise InputError(f"recovers no words, so '{min(without)}' cannot be left out", path)
        if RECOVERY in without:
            return replace(translator, recovery=None)
        assert translator.system is not None
        return replace(translator, recovery=Recovery(translator.system, self.index.words, without))

    def cross_validation(self, reranker: Path) -> dict[str, dict[str, float]]:
        facts = read_manifest(self.build_reranker(reranker), KIND)["facts"]
        return facts.get("cross_validation", {})

    def _open_translator(self, path: StrPath, sources: Sequence[str], weights: str) -> Translator:
        return open_translator(path, weights=weights, sources=sources, collection=self.index.words)


def _ensure_translator(path):
    if not is_recipe(path):
        return path
    from clir.experiment.translator import ensure_translator

    return ensure_translator(path)
