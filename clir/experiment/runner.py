"""Makes and scores the runs of an experiment, opening only the models that stale runs need."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from clir.artefact import read_manifest
from clir.bm25 import BM25
from clir.errors import InputError
from clir.evaluate.measures import evaluate
from clir.evaluate.runs import score_run
from clir.experiment import store
from clir.experiment.keys import ExperimentRecipe, System
from clir.experiment.oracle import oracle_run
from clir.experiment.report import JUDGED, Outcome
from clir.formats.in_memory import Run
from clir.formats.qrels import Qrels
from clir.formats.runs import read_run, write_run
from clir.formats.topic_ids import check_shared_topics, rewrite_topic_ids
from clir.hub import model_files
from clir.index.open import index_files
from clir.learn.folds import FOLDS
from clir.plugins import Plugins
from clir.rank.learned import LearnedRanker
from clir.rank.model import KIND as RANKING_MODEL
from clir.rank.model import RankingModel, shipped_model, topic_digest
from clir.recipes.index import ensure_engine
from clir.recipes.ranking_model import ensure_ranking_model
from clir.recipes.reranker import ensure_reranker
from clir.recipes.topics import TopicSet
from clir.recipes.translator import ensure_translator
from clir.recipes.vectors import ensure_vectors
from clir.rerank.reranker import KIND as RERANKER
from clir.runtime.files import fingerprint
from clir.runtime.progress import log, stage
from clir.search.models import Models
from clir.search.searcher import Searcher
from clir.translate.names import TranslatorName

RERANKERS = "rerankers"
_IN_SAMPLE = "%s was trained on %s, so its scores there are too good"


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
        self.translator, self._vectors = cache(ensure_translator), cache(ensure_vectors)
        self._ranking_model = cache(lambda path: ensure_ranking_model(path, given))
        self._fingerprint, self._warn = cache(fingerprint), cache(log.warning)

    def outcome(self, system: System, language: str, topics: Topics, path: Path) -> Outcome:
        """The scores of a row's run at `path`. Its models and the run are made first if stale."""
        names = self._built(system, language, topics)
        translator: TranslatorName | None = names["translator"]
        inputs = [
            *index_files(names["index"]),
            *(translator.files() if translator else ()),
            *filter(None, [names["reranker"], names["ranking_model"], names.get("vectors")]),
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
            if system.queries == "oracle":
                run, ranks = oracle_run(searcher, texts, topics.qrels, depth)
            else:
                run, ranks = self._run(searcher, names, texts, topics), {}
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

    def _run(
        self, searcher: Searcher, names: dict[str, Any], texts: dict[str, str], topics: Topics
    ) -> Run:
        """A topic that trained a cross-validated ranking model gets one that never saw it."""
        reranker, qrels, depth = searcher.reranker, topics.keys.qrels, self.recipe.depth
        has_a_say = reranker and (reranker.term_models or searcher.strategy.uses_predictions)
        if has_a_say and self._fingerprint(qrels) in _input_digests(names["reranker"]):
            self._warn(_IN_SAMPLE, names["reranker"], qrels)
        ranker, path = searcher.learned or searcher.strategy.ranker, names["ranking_model"]
        if not isinstance(ranker, LearnedRanker):
            return searcher.run(texts, depth)
        models = [ranker.model or shipped_model()]
        if path and read_manifest(path, RANKING_MODEL)["settings"]["cross_validate"]:
            models += [self.models.ranking_model(path, number) for number in range(FOLDS)]
        shares: dict[RankingModel, dict[str, str]] = {}
        for topic, text in texts.items():
            digest = topic_digest(topic, topics.qrels.get(topic, {}))
            model = next((model for model in models if digest not in model.seen), None)
            if model is None:
                self._warn(_IN_SAMPLE, path or "the shipped ranking model", f"topics of {qrels}")
            shares.setdefault(model or models[0], {})[topic] = text
        run = Run({topic: {} for topic in texts})
        for model, own in shares.items():
            run.update(replace(searcher, learned=replace(ranker, model=model)).run(own, depth))
        return run

    def _built(self, system: System, language: str, topics: Topics) -> dict[str, Any]:
        """The arguments of `Searcher.open` that name models."""
        named = {**topics.translators, **system.translators}.get(language)
        names = {
            "index": self.index(system.index),
            "translator": self.translator(named) if named and system.translates else None,
            "reranker": system.reranker and self.reranker(system.reranker, system.k1, system.b),
            "ranking_model": system.ranking_model and self._ranking_model(system.ranking_model),
        }
        if neural := system.neural:
            names |= neural.model_dump(exclude_unset=True)
            names["vectors"] = neural.vectors and self._vectors(neural.vectors)
        return names

    def _settings(
        self, system: System, language: str, topics: Topics, names: dict[str, Any]
    ) -> dict[str, Any]:
        """Everything but paths: their content counts as input, wherever it lies."""
        paths = {"index", "reranker", "ranking_model", "translators", "neural", "run"}
        settings = system.model_dump(
            mode="json", exclude={*paths, "rewrite_ids", "choose", "expect"}
        )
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


def _input_digests(reranker: Path) -> list[str]:
    return [digest for _, digest in read_manifest(reranker, RERANKER)["inputs"]]
