"""Makes and scores the runs of an experiment, opening only the models that stale runs need."""

from functools import cache
from pathlib import Path
from typing import Any

from clir.evaluate.measures import evaluate
from clir.experiment import store
from clir.experiment.keys import TRANSLATOR_PARTS, ExperimentRecipe, System
from clir.experiment.models import Models
from clir.experiment.oracle import oracle_run
from clir.experiment.report import JUDGED, Outcome
from clir.formats.qrels import Qrels
from clir.formats.runs import write_run
from clir.index.open import Engine, engine_settings
from clir.names import is_remote
from clir.recipes.inputs import translator_files
from clir.recipes.vectors import Rankers
from clir.runtime.files import StrPath, fingerprint
from clir.runtime.progress import stage
from clir.search.searcher import Searcher


class Runner:
    def __init__(
        self,
        recipe: ExperimentRecipe,
        index: Engine,
        index_files: list[Path],
        topics: dict[str, dict[str, str]],
        qrels: Qrels,
        folder: Path,
    ) -> None:
        self.recipe, self.index, self.topics, self.qrels = recipe, index, topics, qrels
        self.index_files, self.folder = index_files, folder
        self.models, self.rankers = Models(index), Rankers()
        self._fingerprint = cache(fingerprint)

    def outcome(self, system: System, language: str) -> Outcome:
        """The scores of a row in one language. Its models and its run are made first if stale."""
        named = (self.recipe.translators | system.translators).get(language)
        translator = self.models.build_translator(named) if named and system.translates else None
        reranker = self.models.build_reranker(system.reranker) if system.reranker else None

        path = self.folder / f"{system.slug}.{language}.run"
        settings = self._settings(system, language)
        inputs = [
            *self.index_files,
            *translator_files(translator),
            *filter(None, [reranker]),
            *(self.rankers.files(system.neural) if system.neural else ()),
        ]
        inputs += [self.recipe.topics.files[language], self.recipe.topics.qrels]
        stamp = store.stamp([settings, self.recipe.measures, *map(self._fingerprint, inputs)])
        # A service may have changed its model, and nothing here would show it.
        remote = is_remote(translator or "")
        if not remote and (saved := store.saved_outcome(path, stamp)):
            return saved

        with stage(f"Searching: {system.name} ({language})"):
            searcher = self._searcher(system, language, translator, reranker)
            topics, depth = self.topics[language], self.recipe.depth
            if system.queries == "oracle":
                run, ranks = oracle_run(searcher, topics, self.qrels, depth)
            else:
                run, ranks = searcher.run(topics, depth), {}
            outcome = Outcome(evaluate(self.qrels, run, [*self.recipe.measures, JUDGED]), ranks)
            store.claim_folder(self.folder)
            write_run(path, run, path.stem, settings=settings, inputs=inputs)
            store.save_outcome(path, stamp, outcome)
        return outcome

    def _settings(self, system: System, language: str) -> dict[str, Any]:
        """Everything but paths: their content counts as input, wherever it lies."""
        settings = system.model_dump(exclude={"reranker", "translators", "neural", "expect"})
        settings |= system.neural.settings if system.neural else {}
        settings |= self.recipe.model_dump(include={"depth", "k1", "b"})
        settings |= self.recipe.topics.model_dump(exclude={"qrels", "files"})
        settings |= engine_settings(self.index)
        return settings | {"language": language, "feedback": system.uses_feedback}

    def _searcher(
        self, system: System, language: str, translator: StrPath | None, reranker: Path | None
    ) -> Searcher:
        without, opened = frozenset(system.without), None
        if translator:
            sources = list(self.topics[language].values())
            parts = without & TRANSLATOR_PARTS
            opened = self.models.translator(translator, language, sources, system.weights, parts)
        return Searcher(
            self.index,
            opened,
            self.models.reranker(reranker) if reranker else None,
            system.strategy,
            system.feedback,
            system.nbest,
            without - TRANSLATOR_PARTS,
            self.rankers.open(system.neural) if system.neural else None,
        )
