"""What the recipes of rerankers and ranking models share: judged topics and their translators."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from clir.bm25 import BM25
from clir.context import QueryContext
from clir.errors import InputError
from clir.formats.topic_ids import check_shared_topics
from clir.index.build import build_index
from clir.index.open import index_files
from clir.index.reader import Index
from clir.learn.folds import WHOLE_ID, need_of
from clir.limits import NBEST
from clir.plugins import TRANSLATOR
from clir.rank.made_topics import LEAST_SENTENCES, from_sentences, from_titles, joined
from clir.rank.model import topic_digest
from clir.rank.training import JudgedTopic
from clir.recipes.index import ensure_engine, ensure_index
from clir.recipes.sections import IndexPath, RecipePath, RecipePaths, Section, TranslatorPath
from clir.recipes.topics import TopicSet
from clir.recipes.translator import ensure_translator
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import track
from clir.runtime.threads import thread_map
from clir.search.models import Models
from clir.translation import RETRIEVAL, Translator

# Where an artefact keeps the collections that its made topics search.
COLLECTIONS = "collections"


class TrainingSet(TopicSet):
    name: str | None = None
    index: IndexPath | None = None
    weight: float = Field(default=1, gt=0, le=1000)


class MadeTopics(Section):
    index: RecipePath | None = None
    documents: int = Field(default=6000, ge=1)
    sentences: int = Field(default=500, ge=0)
    titles: int = Field(default=500, ge=0)
    join: int = Field(default=1, ge=1, le=1000)
    weight: float = Field(default=1, gt=0, le=1000)


class TrainingRecipe(Section):
    index: IndexPath
    k1: float = Field(BM25.k1, ge=0)
    b: float = Field(BM25.b, ge=0, le=1)
    topics: list[TrainingSet] = []
    made_topics: list[MadeTopics] = []
    translators: dict[str, TranslatorPath] = {}
    plugins: RecipePaths = []
    nbest: int = Field(20, ge=1, le=NBEST)
    cross_validate: bool = False
    need: re.Pattern[str] = WHOLE_ID

    @model_validator(mode="after")
    def _has_topics(self) -> Self:
        if not (self.topics or self.made_topics):
            raise ValueError("give topics or made_topics to train on")
        return self


class TrainingTopics:
    """Builds the indexes and translators that a recipe names, if they are stale."""

    def __init__(self, recipe: TrainingRecipe, models: Models, path: StrPath) -> None:
        self._recipe, self._models, self._path = recipe, models, path
        named = [
            recipe.index,
            *(t.index for t in recipe.topics),
            *(t.index for t in recipe.made_topics),
        ]
        self._indexes = {index: ensure_engine(index) for index in dict.fromkeys(named) if index}
        self._translators = {c: ensure_translator(name) for c, name in recipe.translators.items()}
        self.retriever = self._retriever(None)

    @property
    def inputs(self) -> list[Path]:
        files = [file for index in self._indexes.values() for file in index_files(index)]
        files += [file for name in self._translators.values() for file in name.files()]
        return files + [
            f for each in self._recipe.topics for f in (each.qrels, *each.files.values())
        ]

    @property
    def settings(self) -> dict[str, Any]:
        """Without paths: their content counts as input, wherever it lies."""
        recipe, places = self._recipe, [None, *self._indexes]

        def described(each: TrainingSet | MadeTopics) -> dict[str, Any]:
            keys = each.model_dump(exclude={"qrels", "files", "index"})
            return keys | {
                "index": places.index(each.index),
                **self._retriever(each.index).identity,
            }

        return recipe.model_dump(
            mode="json", include={"k1", "b", "nbest", "need", "cross_validate"}
        ) | {
            "topics": [described(each) | {"files": list(each.files)} for each in recipe.topics],
            "made_topics": list(map(described, recipe.made_topics)),
            "translators": {code: name.settings() for code, name in self._translators.items()},
            **self.retriever.identity,
        }

    @property
    def editions(self) -> dict[str, str]:
        """Of the plug-ins that translate."""
        used = any(name.is_plugin for name in self._translators.values())
        found = self._models.plugins.of_kind(TRANSLATOR) if used else {}
        return {name: each.edition for name, each in found.items()}

    def judged(self) -> Iterator[JudgedTopic]:
        """Every judged topic in every language, translated."""
        for topics in self._recipe.topics:
            retriever, qrels = self._retriever(topics.index), topics.judgments()
            own = retriever.analyzer.language
            originals = topics.texts(own) if own in topics.files else {}
            for language, file in topics.files.items():
                texts = topics.texts(language)
                translator = self._translator(language, retriever, list(texts.values()))
                check_shared_topics(qrels, texts, name=str(file), option="rewrite_ids")
                ids = [id for id in texts if id in qrels]
                jobs = [(texts[id], retriever, translator, self._recipe.nbest) for id in ids]
                found = track(thread_map(lambda job: QueryContext(*job), jobs), file.name, len(ids))
                name, weight = topics.name or topics.qrels.stem, topics.weight
                for id, context in zip(ids, found, strict=True):
                    need = need_of(id, self._recipe.need)
                    original = originals.get(id) if translator else None
                    judged = JudgedTopic(need, language, context, qrels[id], name, weight, original)
                    yield judged._replace(digest=topic_digest(id, qrels[id]))

    def made(self, out: Path) -> Iterator[JudgedTopic]:
        """The collections that hide the topics' sources are indexed inside the folder `out`."""
        for number, keys in enumerate(self._recipe.made_topics):
            source, draw = (
                Index.open(ensure_index(keys.index or self._recipe.index)),
                random.Random(0),
            )
            chosen = draw.sample(
                range(source.document_count), min(keys.documents, source.document_count)
            )
            documents = [*filter(None, map(source.document, source.document_ids(np.sort(chosen))))]
            language, any_made = source.analyzer.language, False
            for make, count in (from_sentences, keys.sentences), (from_titles, keys.titles):
                made = make(documents, source.analyzer, count, draw)
                hidden, topics = joined(made, keys.join, draw) if keys.join > 1 else made
                if not topics:
                    continue
                any_made = True
                folder = out / COLLECTIONS / f"{number}-{make.__name__}"
                build_index([document._asdict() for document in hidden], folder, language)
                retriever = Index.open(folder, self._recipe.k1, self._recipe.b)
                for kind, text, relevant in topics:
                    context, grades = QueryContext(text, retriever), dict.fromkeys(relevant, 1)
                    yield JudgedTopic(text, language, context, grades, f"made {kind}", keys.weight)
            if not any_made:
                needs = f"titles, or texts of at least {LEAST_SENTENCES} sentences"
                raise InputError(f"made_topics: none can be made, as they need {needs}", self._path)

    def _retriever(self, index: Path | str | None) -> Retriever:
        recipe = self._recipe
        return self._models.retriever(self._indexes[index or recipe.index], recipe.k1, recipe.b)

    def _translator(self, language: str, index: Retriever, sources: list[str]) -> Translator | None:
        target = index.analyzer.language
        if not (name := self._translators.get(language)):
            if language != target:
                problem = f"translators: none is given for the topics in '{language}'"
                raise InputError(problem, self._path)
            return None
        translator = self._models.translator(name, index, RETRIEVAL, sources)
        for way, stated, wanted in (
            ("from", translator.source_language, language),
            ("into", translator.target_language, target),
        ):
            if stated not in ("", wanted):
                raise InputError(f"translates {way} '{stated}', not '{wanted}'", str(name))
        return translator
