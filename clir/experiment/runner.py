"""Makes and scores the runs of an experiment, opening only the models that stale runs need."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from clir.bm25 import BM25
from clir.errors import InputError
from clir.evaluate.measures import evaluate
from clir.evaluate.runs import score_run
from clir.experiment import store
from clir.experiment.keys import ExperimentRecipe, System
from clir.experiment.oracle import oracle_run
from clir.experiment.report import JUDGED, Outcome
from clir.formats.qrels import Qrels
from clir.formats.runs import read_run, write_run
from clir.formats.topic_ids import check_shared_topics, rewrite_topic_ids
from clir.hub import model_files
from clir.index.open import index_files
from clir.plugins import Plugins
from clir.recipes.index import ensure_engine
from clir.recipes.reranker import ensure_reranker
from clir.recipes.topics import TopicSet
from clir.recipes.translator import ensure_translator
from clir.recipes.vectors import ensure_vectors
from clir.runtime.files import MANIFEST, fingerprint
from clir.runtime.progress import log, stage
from clir.search.models import Models
from clir.search.searcher import Searcher
from clir.translate.names import TranslatorName

RERANKERS = "rerankers"


class Topics(NamedTuple):
    """A set of topics, read."""

    keys: TopicSet
    qrels: Qrels
    texts: dict[str, dict[str, str]]  # by language, then by id
    translators: Mapping[str, TranslatorName]

    @classmethod
    def read(cls, keys: TopicSet, translators: Mapping[str, TranslatorName]) -> "Topics":
        qrels = keys.judgments()
        texts = {code: keys.texts_to_score(code, qrels) for code in keys.files}
        return cls(keys, qrels, texts, translators)


class Runner:
    def __init__(
        self, recipe: ExperimentRecipe, folder: Path, models: Models, given: Plugins
    ) -> None:
        """`given` are the plug-ins that the experiment names, which its rerankers get too."""
        self.recipe, self.folder, self.models, self._given = recipe, folder, models, given
        self.measures = [*recipe.measures, JUDGED]
        # Rows share what they name, so each thing is checked once.
        self.index, self.reranker = cache(ensure_engine), cache(self._reranker)
        self._translator, self._vectors = cache(ensure_translator), cache(ensure_vectors)
        self._fingerprint, self._warn = cache(fingerprint), cache(self._warn_if_in_sample)

    def outcome(self, system: System, language: str, topics: Topics, path: Path) -> Outcome:
        """The scores of a row's run at `path`. Its models and the run are made first if stale."""
        names = self._built(system, language, topics)
        translator: TranslatorName | None = names["translator"]
        inputs = [
            *index_files(names["index"]),
            *(translator.files() if translator else ()),
            *filter(None, [names["reranker"], names.get("vectors")]),
            *model_files(names.get("cross_encoder")),
            topics.keys.files[language],
            topics.keys.qrels,
        ]
        settings = self._settings(system, language, topics, names)
        stamp = store.stamp([settings, self.measures, *map(self._fingerprint, inputs)])
        # Nothing here shows that a service has changed its model, or that a plug-in object has.
        is_known = all(settings["plugins"].values()) and not (translator and translator.is_remote)
        if is_known and (saved := store.saved_outcome(path, stamp)):
            return saved

        with stage(f"Searching: {system.name} ({language})"):
            texts, depth = topics.texts[language], self.recipe.depth
            searcher = self._searcher(system, language, names, list(texts.values()))
            if names["reranker"]:
                self._warn(names["reranker"], topics.keys.qrels)
            if system.queries == "oracle":
                run, ranks = oracle_run(searcher, texts, topics.qrels, depth)
            else:
                run, ranks = searcher.run(texts, depth), {}
            outcome = Outcome(evaluate(topics.qrels, run, self.measures), ranks)
            store.claim_folder(self.folder)
            write_run(path, run, path.stem, settings=settings, inputs=inputs)
            store.save_outcome(path, stamp, outcome)
        return outcome

    def outside_outcome(self, system: System, path: Path, topics: Topics) -> Outcome:
        run = rewrite_topic_ids(read_run(path, topics.keys.encoding), system.rewrite_ids)
        check_shared_topics(topics.qrels, run, str(path), "rewrite_ids =", str(topics.keys.qrels))
        return Outcome(score_run(topics.qrels, run, str(path), self.measures), {})

    def _reranker(self, path: Path, k1: float, b: float) -> Path:
        store.claim_folder(self.folder)
        return ensure_reranker(path, self._given, BM25(k1, b), self.folder / RERANKERS)

    def _warn_if_in_sample(self, model: Path, qrels: Path) -> None:
        inputs = json.loads((model / MANIFEST).read_bytes()).get("inputs", ())
        if self._fingerprint(qrels) in (digest for _, digest in inputs):
            log.warning("%s was trained on %s, so its scores there are too good", model, qrels)

    def _built(self, system: System, language: str, topics: Topics) -> dict[str, Any]:
        """The arguments of `Searcher.open` that name models."""
        named = {**topics.translators, **system.translators}.get(language)
        names = {
            "index": self.index(system.index),
            "translator": self._translator(named) if named and system.translates else None,
            "reranker": system.reranker and self.reranker(system.reranker, system.k1, system.b),
        }
        if neural := system.neural:
            names |= neural.model_dump(exclude_unset=True)
            names["vectors"] = neural.vectors and self._vectors(neural.vectors)
        return names

    def _settings(
        self, system: System, language: str, topics: Topics, names: dict[str, Any]
    ) -> dict[str, Any]:
        """Everything but paths: their content counts as input, wherever it lies."""
        paths = {"index", "reranker", "translators", "neural", "run", "rewrite_ids"}
        settings = system.model_dump(mode="json", exclude={*paths, "choose", "expect"})
        if neural := system.neural:
            folder = {"cross_encoder"} if model_files(neural.cross_encoder) else set()
            settings |= neural.model_dump(exclude={"vectors", *folder})
        settings |= topics.keys.model_dump(exclude={"qrels", "files", "translators"})
        settings |= self.models.retriever(names["index"], system.k1, system.b).identity
        translator = names["translator"] and names["translator"].settings()
        settings |= {"translator": translator, "plugins": self.models.plugins.editions}
        return settings | {"language": language, "depth": self.recipe.depth}

    def _searcher(
        self, system: System, language: str, names: dict[str, Any], sources: list[str]
    ) -> Searcher:
        keys = ("strategy", "rankers", "k1", "b", "feedback", "without", "nbest", "weights")
        settings = {key: dict(system)[key] for key in keys} | system.feedback_settings
        searcher = Searcher.open(**names, **settings, sources=sources, models=self.models)
        if searcher.translator and searcher.translator.source_language not in ("", language):
            problem = f"translates from '{searcher.translator.source_language}', not '{language}'"
            raise InputError(problem, str(names["translator"]))
        return searcher
