"""The recipe of a reranker."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from clir.artefact import build_artefact, is_current
from clir.errors import InputError
from clir.formats.thesaurus import read_thesaurus
from clir.formats.topic_ids import check_shared_topics
from clir.index.open import engine_settings, index_files, open_retriever
from clir.index.reader import Index
from clir.limits import NBEST
from clir.names import is_remote, without_secrets
from clir.recipes.index import IndexPath, ensure_engine, ensure_index
from clir.recipes.inputs import translator_files
from clir.recipes.sections import (
    RecipePath,
    RecipePaths,
    Section,
    TranslatorPath,
    is_recipe,
    load_recipe,
    output_folder,
)
from clir.recipes.topics import TopicSet
from clir.rerank.encyclopedia import Encyclopedia
from clir.rerank.evidence import Evidence
from clir.rerank.features import GROUPS, Resources
from clir.rerank.reranker import KIND
from clir.rerank.thesaurus import Thesaurus
from clir.rerank.training import JudgedTopic
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage, track
from clir.runtime.threads import thread_map
from clir.search.training import train_reranker
from clir.translation import Translator


class RerankerRecipe(Section):
    kind: Literal["reranker"]
    index: IndexPath
    topics: list[TopicSet] = Field(min_length=1)
    translators: dict[str, TranslatorPath] = {}
    model: Literal["lightgbm", "linear"] = "lightgbm"
    groups: list[str] = Field(list(GROUPS), min_length=1)
    encyclopedia: RecipePath | None = None
    thesaurus: RecipePaths = []
    nbest: int = Field(20, ge=1, le=NBEST)
    term_models: bool = True
    cross_validate: bool = False
    ablate_groups: bool = False
    # What this pattern matches in a topic id names the need that the topic is a variant of.
    need: re.Pattern[str] = re.compile(".*")

    @field_validator("groups")
    @classmethod
    def _known(cls, groups: list[str]) -> list[str]:
        if unknown := set(groups) - set(GROUPS):
            raise ValueError(f"unknown group {min(unknown)!r}; choose from {', '.join(GROUPS)}")
        return groups


def ensure_reranker(path: StrPath) -> Path:
    """The reranker that `path` names: a recipe's, built if stale, or a finished one as it is."""
    from clir.recipes.translator import ensure_translator

    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, RerankerRecipe), output_folder(path)
    index = ensure_engine(recipe.index)
    retriever = open_retriever(index)
    translators = {code: ensure_translator(given) for code, given in recipe.translators.items()}
    encyclopedia = ensure_index(recipe.encyclopedia) if recipe.encyclopedia else None
    topic_files = [
        file for topics in recipe.topics for file in (topics.qrels, *topics.files.values())
    ]
    local = chain.from_iterable(map(translator_files, translators.values()))
    inputs = [*index_files(index), *local, *topic_files, *recipe.thesaurus]
    inputs += filter(None, [encyclopedia])
    settings = _settings(recipe) | engine_settings(retriever)
    if is_current(out, KIND, settings, inputs):
        log.debug("%s is up to date", out)
        return out
    with stage(f"Building {out}"), build_artefact(out, KIND, settings, inputs) as writer:
        resources = _resources(recipe, encyclopedia, retriever)
        absent = {name for name, resource in resources._asdict().items() if resource is None}
        groups = [group for group in recipe.groups if group not in absent]
        if not groups:
            raise InputError(f"groups: none is left, as no {recipe.groups[0]} was given", path)
        topics = list(_judged_topics(recipe, retriever, translators, path))
        reranker, report = train_reranker(
            topics,
            groups,
            resources,
            recipe.model,
            term_models=recipe.term_models,
            validate=recipe.cross_validate,
            ablate=recipe.ablate_groups,
        )
        reranker.save(writer)
        writer.facts |= report
        writer.facts["left_out"] = {g: f"no {g} was given" for g in recipe.groups if g in absent}
    return out


def _judged_topics(
    recipe: RerankerRecipe, retriever: Retriever, translators: dict[str, Any], path: StrPath
) -> Iterator[JudgedTopic]:
    """Every judged topic in every language, translated."""
    from clir.translate.open import RETRIEVAL, open_translator

    for topics in recipe.topics:
        qrels = topics.judgments()
        for language, file in topics.files.items():
            texts, translator = topics.texts(language), None
            if language in translators:
                words = getattr(retriever, "words", None)
                sources = list(texts.values())
                translator = open_translator(
                    translators[language], weights=RETRIEVAL, sources=sources, collection=words
                )
                _check_languages(translator, language, retriever, translators[language])
            elif language != retriever.analyzer.language:
                raise InputError(f"translators: none is given for the topics in '{language}'", path)
            check_shared_topics(qrels, texts, name=str(file), option="rewrite_ids")
            ids = [id for id in texts if id in qrels]
            jobs = [(texts[id], retriever, translator, recipe.nbest) for id in ids]
            found = track(thread_map(lambda job: Evidence(*job), jobs), file.name, len(ids))
            for id, evidence in zip(ids, found, strict=True):
                need = recipe.need.search(id)
                yield JudgedTopic(need[0] if need else id, language, evidence, qrels[id])


def _check_languages(translator: Translator, source: str, index: Retriever, name: StrPath) -> None:
    for way, stated, wanted in (
        ("from", translator.source_language, source),
        ("into", translator.target_language, index.analyzer.language),
    ):
        if stated not in ("", wanted):
            raise InputError(f"translates {way} '{stated}', not '{wanted}'", without_secrets(name))


def _resources(recipe: RerankerRecipe, encyclopedia: Path | None, index: Retriever) -> Resources:
    articles = Index.open(encyclopedia) if encyclopedia else None
    if articles and articles.analyzer.language != index.analyzer.language:
        raise InputError("the encyclopedia is not in the collection's language", encyclopedia)
    entries = chain.from_iterable(map(read_thesaurus, recipe.thesaurus))
    return Resources(
        Encyclopedia.build(articles) if articles else None,
        Thesaurus.build(entries, index.analyzer) if recipe.thesaurus else None,
    )


def _settings(recipe: RerankerRecipe) -> dict[str, Any]:
    """The recipe without its paths: their content counts as input, wherever it lies."""
    paths = {"index", "topics", "translators", "encyclopedia", "thesaurus"}
    return recipe.model_dump(mode="json", exclude=paths) | {
        "topics": [
            t.model_dump(exclude={"qrels"}) | {"files": list(t.files)} for t in recipe.topics
        ],
        "translators": {
            code: is_remote(t) and without_secrets(t) for code, t in recipe.translators.items()
        },
    }
