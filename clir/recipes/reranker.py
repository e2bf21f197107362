"""The recipe of a reranker."""

import os
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from xxhash import xxh32_hexdigest

from clir.artefact import build_artefact, is_current
from clir.bm25 import BM25
from clir.errors import InputError
from clir.formats.thesaurus import read_thesaurus
from clir.index.reader import Index
from clir.plugins import Named, Plugins
from clir.recipes.index import ensure_index
from clir.recipes.sections import (
    Method,
    RecipePath,
    RecipePaths,
    as_list,
    is_recipe,
    load_recipe,
    output_folder,
)
from clir.recipes.training import TrainingRecipe, TrainingSet, TrainingTopics
from clir.rerank.encyclopedia import Encyclopedia
from clir.rerank.features import Resources, group_names, make_groups
from clir.rerank.learners import make_learner
from clir.rerank.reranker import KIND, used_plugins
from clir.rerank.thesaurus import Thesaurus
from clir.retrieval import Retriever
from clir.runtime.files import StrPath
from clir.runtime.progress import log, stage
from clir.runtime.source_code import code_digest
from clir.search.models import Models
from clir.search.reranker_training import train_reranker

ALL_GROUPS = "all"


class RerankerRecipe(TrainingRecipe):
    kind: Literal["reranker"]
    topics: list[TrainingSet] = Field(min_length=1)
    model: Method = Named("lightgbm")
    groups: Annotated[list[str], BeforeValidator(as_list)] = Field([ALL_GROUPS], min_length=1)
    encyclopedia: RecipePath | None = None
    thesaurus: RecipePaths = []
    faithfulness: float = Field(2, ge=0, le=10)
    term_models: bool = False
    ablate_groups: bool = False

    @model_validator(mode="after")
    def _uses_made_topics(self) -> Self:
        if self.made_topics and not self.term_models:
            raise ValueError("made_topics train only term models; set term_models = true")
        return self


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
    training = TrainingTopics(recipe, models, path)
    encyclopedia = ensure_index(recipe.encyclopedia) if recipe.encyclopedia else None
    inputs = [*training.inputs, *recipe.thesaurus, *filter(None, [encyclopedia])]
    used = used_plugins(groups, recipe.model, models.plugins)
    code = {name: each.edition for name, each in used.items()} | training.editions
    keys = {"model", "faithfulness", "term_models", "ablate_groups"}
    settings = recipe.model_dump(mode="json", include=keys) | training.settings
    settings |= {"groups": list(groups), "plugins": code, "code": code_digest(__name__)}
    if all(code.values()) and is_current(out, KIND, settings, inputs):
        log.debug("%s is up to date", out)
        return out
    with stage(f"Building {out}"), build_artefact(out, KIND, settings, inputs) as writer:
        resources = _resources(recipe, encyclopedia, training.retriever)
        absent = [name for name, resource in resources._asdict().items() if resource is None]
        if not (usable := {name: group for name, group in groups.items() if name not in absent}):
            raise InputError(f"groups: none is left, as no {min(groups)} was given", path)
        reranker, report = train_reranker(
            list(training.judged()),
            usable,
            resources,
            (recipe.model.name, learner),
            made=list(training.made(out)),
            faithfulness=recipe.faithfulness,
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


def _resources(recipe: RerankerRecipe, encyclopedia: Path | None, index: Retriever) -> Resources:
    articles = Index.open(encyclopedia) if encyclopedia else None
    if articles and articles.analyzer.language != index.analyzer.language:
        raise InputError("the encyclopedia is not in the collection's language", encyclopedia)
    entries = chain.from_iterable(map(read_thesaurus, recipe.thesaurus))
    return Resources(
        Encyclopedia.build(articles) if articles else None,
        Thesaurus.build(entries, index.analyzer) if recipe.thesaurus else None,
    )
