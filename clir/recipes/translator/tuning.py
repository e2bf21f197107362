"""The tuning passes of a translation recipe."""

from clir.errors import InputError
from clir.evaluate.translation import OBJECTIVES
from clir.formats.parallel import read_references
from clir.index.reader import Index
from clir.recipes.index import ensure_index
from clir.recipes.translator.keys import TranslatorRecipe, Tuning
from clir.recipes.translator.retrieval_objective import RetrievalObjective
from clir.runtime.files import StrPath
from clir.translate.train.tuning import Pass, References


def prepare(recipe: TranslatorRecipe, tuning: Tuning, held_out: References) -> Pass:
    index = Index.open(ensure_index(tuning.index)) if tuning.index else None
    words = index.words if index else None
    if index and tuning.to_retrieval:
        sources, grades = _judged_topics(recipe, tuning)
        return Pass(sources, RetrievalObjective(index, grades, tuning.metric), words, tuning.seed)
    rows = held_out if tuning.like else tuning_pairs(recipe, tuning)
    return Pass.on_pairs(rows, OBJECTIVES[tuning.metric.lower()], words, tuning.seed)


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
