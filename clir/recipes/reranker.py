"""The recipe of a reranker."""

import os
import re
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field
from xxhash import xxh32_hexdigest

from clir.artefact import build_artefact, is_current
from clir.bm25 import BM25
from clir.context import QueryContext
from clir.errors import InputError
from clir.formats.thesaurus import read_thesaurus
from clir.formats.topic_ids import check_shared_topics
from clir.index.open import index_files
from clir.index.reader import Index
from clir.learn.folds import WHOLE_ID, need_of
from clir.limits import NBEST
from clir.plugins import TRANSLATOR, Named, Plugins
from clir.recipes.index import ensure_engine, ensure_index
from clir.recipes.sections import (
    IndexPath,
    Method,
    RecipePath,
    RecipePaths,
    Section,
    TranslatorPath,
    as_list,
    is_recipe,
    load_recipe,
    output_folder,
)
from clir.recipes.topics import TopicSet
from clir.recipes.translator import ensure_translator
from clir.rerank.encyclopedia import Encyclopedia
from clir.rerank.features import Resources, group_names, make_groups
from clir.rerank.learners import make_learner
from clir.rerank.reranker import KIND, used_plugins
from clir.rerank.thesaurus import Thesaurus
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage, track
from clir.runtime.source_code import code_digest
from clir.runtime.threads import thread_map
from clir.search.models import Models
from clir.search.training import JudgedTopic, train_reranker
from clir.translate.names import TranslatorName
from clir.translation import RETRIEVAL, Translator

ALL_GROUPS = "all"


class RerankerRecipe(Section):
    kind: Literal["reranker"]
    index: IndexPath
    k1: float = Field(BM25.k1, ge=0)
    b: float = Field(BM25.b, ge=0, le=1)
    topics: list[TopicSet] = Field(min_length=1)
    translators: dict[str, TranslatorPath] = {}
    plugins: RecipePaths = []
    model: Method = Named("lightgbm")
    groups: Annotated[list[str], BeforeValidator(as_list)] = Field([ALL_GROUPS], min_length=1)
    encyclopedia: RecipePath | None = None
    thesaurus: RecipePaths = []
    nbest: int = Field(20, ge=1, le=NBEST)
    term_models: bool = True
    cross_validate: bool = False
    ablate_groups: bool = False
    need: re.Pattern[str] = WHOLE_ID


def ensure_reranker(
    path: StrPath, plugins: Any = (), bm25: BM25 | None = None, variants: Path | None = None
) -> Path:
    """The reranker that `path` names: a recipe's, built if stale, or a finished one as it is.

    An experiment gives the `bm25` that it searches with, which holds unless the recipe sets its
    own. If that or the experiment's `plugins` change the reranker, it is built under `variants`.
    """
    if not is_recipe(path):
        return Path(path)
    recipe, out = load_recipe(path, RerankerRecipe), output_folder(path)
    own, models = Plugins(recipe.plugins), Models([*recipe.plugins, Plugins(plugins)])
    names = _groups(recipe, models.plugins)
    if bm25 and variants:
        given = {} if {"k1", "b"} & recipe.model_fields_set else asdict(bm25)
        varied = recipe.model_copy(update=given)
        if (varied.k1, varied.b, names) != (recipe.k1, recipe.b, _groups(recipe, own)):
            place = xxh32_hexdigest(os.fsencode(os.path.relpath(path, variants)))
            recipe, out = varied, variants / f"{out.name}-{place}-k1-{varied.k1}-b-{varied.b}"
    try:
        groups = make_groups(names, models.plugins)
        learner = make_learner(recipe.model, models.plugins)
    except InputError as error:
        raise InputError(str(error), path) from None
    index = ensure_engine(recipe.index)
    retriever = models.retriever(index, recipe.k1, recipe.b)
    translators = {code: ensure_translator(given) for code, given in recipe.translators.items()}
    encyclopedia = ensure_index(recipe.encyclopedia) if recipe.encyclopedia else None
    inputs = [*index_files(index), *(file for t in translators.values() for file in t.files())]
    inputs += [file for topics in recipe.topics for file in (topics.qrels, *topics.files.values())]
    inputs += [*recipe.thesaurus, *filter(None, [encyclopedia])]
    used = used_plugins(groups, recipe.model, models.plugins)
    if any(name.is_plugin for name in translators.values()):
        used |= models.plugins.of_kind(TRANSLATOR)
    code = {name: each.edition for name, each in used.items()}
    settings = _settings(recipe) | {**retriever.identity, "groups": list(groups), "plugins": code}
    if all(code.values()) and is_current(out, KIND, settings, inputs):
        log.debug("%s is up to date", out)
        return out
    with stage(f"Building {out}"), build_artefact(out, KIND, settings, inputs) as writer:
        resources = _resources(recipe, encyclopedia, retriever)
        absent = [name for name, resource in resources._asdict().items() if resource is None]
        if not (usable := {name: group for name, group in groups.items() if name not in absent}):
            raise InputError(f"groups: none is left, as no {min(groups)} was given", path)
        reranker, report = train_reranker(
            list(_judged_topics(recipe, models, retriever, translators, path)),
            usable,
            resources,
            (recipe.model.name, learner),
            term_models=recipe.term_models,
            validate=recipe.cross_validate,
            ablate=recipe.ablate_groups,
        )
        reranker.save(writer, recipe.model, models.plugins)
        writer.facts |= report
        writer.facts["left_out"] = {g: f"no {g} was given" for g in groups if g in absent}
    return out


def _groups(recipe: RerankerRecipe, plugins: Plugins) -> list[str]:
    named = [group for group in recipe.groups if group != ALL_GROUPS]
    return [*group_names(plugins), *named] if ALL_GROUPS in recipe.groups else named


def _judged_topics(
    recipe: RerankerRecipe,
    models: Models,
    retriever: Retriever,
    translators: dict[str, TranslatorName],
    path: StrPath,
) -> Iterator[JudgedTopic]:
    """Every judged topic in every language, translated."""
    for topics in recipe.topics:
        qrels = topics.judgments()
        for language, file in topics.files.items():
            texts, translator = topics.texts(language), None
            if name := translators.get(language):
                translator = models.translator(name, retriever, RETRIEVAL, list(texts.values()))
                _check_languages(translator, language, retriever, str(name))
            elif language != retriever.analyzer.language:
                raise InputError(f"translators: none is given for the topics in '{language}'", path)
            check_shared_topics(qrels, texts, name=str(file), option="rewrite_ids")
            ids = [id for id in texts if id in qrels]
            jobs = [(texts[id], retriever, translator, recipe.nbest) for id in ids]
            found = track(thread_map(lambda job: QueryContext(*job), jobs), file.name, len(ids))
            for id, context in zip(ids, found, strict=True):
                yield JudgedTopic(need_of(id, recipe.need), language, context, qrels[id])


def _check_languages(translator: Translator, source: str, index: Retriever, name: StrPath) -> None:
    for way, stated, wanted in (
        ("from", translator.source_language, source),
        ("into", translator.target_language, index.analyzer.language),
    ):
        if stated not in ("", wanted):
            raise InputError(f"translates {way} '{stated}', not '{wanted}'", name)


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
    paths = {"index", "topics", "translators", "encyclopedia", "thesaurus", "plugins"}
    return recipe.model_dump(mode="json", exclude=paths) | {
        "topics": [
            t.model_dump(exclude={"qrels"}) | {"files": list(t.files)} for t in recipe.topics
        ],
        "translators": {code: name.settings() for code, name in recipe.translators.items()},
        "code": code_digest(__name__),
    }
