"""The tuning passes of a translation recipe."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from clir.errors import InputError
from clir.evaluate.translation import OBJECTIVES
from clir.formats.parallel import read_references
from clir.index.reader import Index
from clir.recipes.index import ensure_index
from clir.recipes.translator.keys import TranslatorRecipe, Tuning
from clir.recipes.translator.retrieval_objective import RetrievalObjective
from clir.runtime.files import StrPath
from clir.translate import mert
from clir.translate.open import QUERY, SENTENCE, translator_of
from clir.translate.system import System

References = list[tuple[str, list[str]]]


class Pass(NamedTuple):
    """A tuning pass with its files read."""

    sources: Sequence[str]
    objective: mert.Objective
    collection: Index | None
    seed: int

    def run(self, system: System, name: str) -> System:
        words = self.collection.words if self.collection else None
        translator = translator_of(system, weights=name, collection=words)
        before = {} if name == SENTENCE else system.weights.get(QUERY, {})
        translator = replace(translator, given_weights=system.weights.get(name, before))
        weights = mert.tune(translator, self.sources, self.objective, self.seed)
        return system.with_weights(name, weights)


def prepare(recipe: TranslatorRecipe, tuning: Tuning, held_out: References) -> Pass:
    index = Index.open(ensure_index(tuning.index)) if tuning.index else None
    if index and tuning.to_retrieval:
        sources, grades = _judged_topics(recipe, tuning)
        return Pass(sources, RetrievalObjective(index, grades, tuning.metric), index, tuning.seed)
    rows = held_out if tuning.like else tuning_pairs(recipe, tuning)
    objective = OBJECTIVES[tuning.metric.lower()]([references for _, references in rows])
    return Pass([text for text, _ in rows], objective, index, tuning.seed)


def tuning_pairs(recipe: TranslatorRecipe, tuning: Tuning) -> References:
    if tuning.pairs:
        return read_pairs(recipe, tuning.pairs)[: tuning.size]
    rows = []
    for topics in tuning.topics:
        sources, targets = topics.texts(recipe.source), topics.texts(recipe.target)
        if not sources.keys() & targets.keys():
            problem = f"shares no topic id with {topics.files[recipe.target]}"
            raise InputError(problem, topics.files[recipe.source])
        rows += [(text, [targets[id]]) for id, text in sources.items() if id in targets]
    return rows[: tuning.size]


def read_pairs(recipe: TranslatorRecipe, path: StrPath) -> References:
    return read_references(
        path, recipe.source, recipe.target, recipe.encoding, reverse=recipe.reverse
    )


def _judged_topics(
    recipe: TranslatorRecipe, tuning: Tuning
) -> tuple[list[str], list[dict[str, int]]]:
    sources, grades = [], []
    for topics in tuning.topics:
        texts, judgments = topics.texts(recipe.source), topics.judgments()
        judged = [id for id in texts if id in judgments]
        if not judged:
            raise InputError(f"judges no topic of {topics.files[recipe.source]}", topics.qrels)
        sources += [texts[id] for id in judged]
        grades += [judgments[id] for id in judged]
    return sources[: tuning.size], grades[: tuning.size]
