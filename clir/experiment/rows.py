"""The rows of an experiment: those its recipe lists, and those that every table needs."""

from typing import NamedTuple

from clir.errors import InputError
from clir.experiment.keys import DEFAULT, FIRST_BEST, TRANSLATOR_PARTS, ExperimentRecipe, System
from clir.runtime.files import StrPath


class Rows(NamedTuple):
    systems: list[System]
    collection_language: str
    # The languages of the translated rows; the collection's, if nothing is translated.
    languages: list[str]
    # Plain BM25 on topics in the collection's language, if the experiment has such topics.
    monolingual: System | None
    baseline: System
    plotted: System

    def languages_of(self, system: System) -> list[str]:
        return [self.collection_language] if system.queries == "monolingual" else self.languages


def plan_rows(recipe: ExperimentRecipe, language: str, path: StrPath) -> Rows:
    """`language` is the collection's, and `path` the recipe's, for messages."""
    for code in recipe.topics.files:
        if code != language and code not in recipe.translators:
            problem = f"the index is in '{language}', and translators has no '{code}'"
            raise InputError(f"topics.files.{code}: {problem}", path)
    systems = [_with_reranker(system, recipe) for system in recipe.systems or _usual(recipe)]
    for system in systems:
        if lacking := _lacking(system, recipe, language):
            raise InputError(f"systems: '{system.name}' needs {lacking}", path)

    monolingual = baseline = None
    if recipe.translators:
        baseline = _include(systems, System(name=FIRST_BEST, strategy=FIRST_BEST))
    if language in recipe.topics.files:
        name = "English" if language == "en" else "monolingual"
        monolingual = _include(systems, System(name=name, queries="monolingual"))
        feedback = System(name=f"{name} with feedback", queries="monolingual", strategy=DEFAULT)
        _include(systems, _with_reranker(feedback, recipe), systems.index(monolingual) + 1)
        for system in [s for s in systems if s.neural and s.translates and recipe.translators]:
            _include(systems, _monolingual_twin(system, name), systems.index(system) + 1)
    _check_names(systems, path)

    baseline = _named(systems, recipe.baseline, "baseline", path) or baseline or monolingual
    assert baseline is not None
    plotted = _named(systems, recipe.plot, "plot", path) or max(
        reversed(systems),
        key=lambda s: (
            s != baseline,
            s.name == DEFAULT,
            s.queries == ("translated" if recipe.translators else "monolingual"),
        ),
    )
    languages = list(recipe.translators) or [language]
    return Rows(systems, language, languages, monolingual, baseline, plotted)


def _usual(recipe: ExperimentRecipe) -> list[System]:
    no_feedback = System(name="default without feedback", strategy=DEFAULT, feedback=False)
    if not recipe.translators:
        return [no_feedback]
    strategies = [FIRST_BEST, "rerank", "merge", "structured"]
    return [
        System(name="untranslated", queries="untranslated"),
        *(System(name=s, strategy=s) for s in strategies if s != "rerank" or recipe.reranker),
        no_feedback,
        System(name=DEFAULT, strategy=DEFAULT),
        System(name="oracle", queries="oracle"),
    ]


def _lacking(system: System, recipe: ExperimentRecipe, language: str) -> str | None:
    """What the row needs and the recipe does not give."""
    if system.queries == "monolingual" and language not in recipe.topics.files:
        return f"topics.files.{language}"
    if system.queries in ("oracle", "untranslated") and not recipe.translators:
        return "translators"
    if system.strategy == "rerank" and not system.reranker:
        return "a reranker"
    for part in system.without:
        if part in TRANSLATOR_PARTS and not (system.translates and recipe.translators):
            return f"a translator to go without '{part}'"
        if part not in TRANSLATOR_PARTS and system.strategy != DEFAULT:
            return f"the strategy '{DEFAULT}' to go without '{part}'"
    return None


def _with_reranker(system: System, recipe: ExperimentRecipe) -> System:
    """Monolingual rows take it too: its term models shape feedback, which must be the same."""
    if system.strategy != FIRST_BEST and "reranker" not in system.model_fields_set:
        return system.model_copy(update={"reranker": recipe.reranker})
    return system


def _monolingual_twin(system: System, language: str) -> System:
    """Neural ranking helps any query, so its gain must not be credited to translation."""
    twin = System(name="twin", queries="monolingual")
    same: dict[str, object] = {"neural": system.neural, "name": f"{language}, {system.name}"}
    if system.strategy == DEFAULT:
        same |= {key: getattr(system, key) for key in ("strategy", "feedback", "reranker")}
        same["without"] = [part for part in system.without if part not in TRANSLATOR_PARTS]
    return twin.model_copy(update=same)


def _include(systems: list[System], wanted: System, position: int = 0) -> System:
    """The listed system that does what `wanted` does; `wanted` is added if there is none."""
    for system in systems:
        if _method(system) == _method(wanted):
            return system
    systems.insert(position, wanted)
    return wanted


def _method(system: System) -> dict[str, object]:
    return system.model_dump(exclude={"name", "expect"}) | {"feedback": system.uses_feedback}


def _check_names(systems: list[System], path: StrPath) -> None:
    seen: dict[str, System] = {}
    for system in systems:
        if (other := seen.setdefault(system.slug, system)) is not system:
            problem = f"the rows '{other.name}' and '{system.name}' would share their run files"
            raise InputError(f"systems: {problem}; rename one", path)


def _named(systems: list[System], name: str | None, key: str, path: StrPath) -> System | None:
    found = next((system for system in systems if system.name == name), None)
    if name is not None and found is None:
        names = ", ".join(system.name for system in systems)
        raise InputError(f"{key}: no system is called '{name}'; there are: {names}", path)
    return found
