"""The rows of an experiment: those its recipe lists, and those that every table needs."""

from typing import Any, NamedTuple

from clir.errors import InputError
from clir.experiment.keys import ANY_LANGUAGE, ExperimentRecipe, Row, System
from clir.plugins import RANKER, Plugins
from clir.runtime.files import StrPath
from clir.search.strategies import STRATEGIES, make_strategy
from clir.search.strategies.default import FEEDBACK, Default
from clir.search.strategies.simple import FirstBest, Rerank
from clir.translation import RECOVERY_PARTS

MEAN = "mean"


class Sweep(NamedTuple):
    """The settings that one row of the table is chosen from."""

    points: list[System]
    labels: list[str]


class Rows(NamedTuple):
    systems: list[System]
    # By the name of the row.
    sweeps: dict[str, Sweep]
    collection_language: str
    # The languages of the translated rows; the collection's, if nothing is translated.
    languages: list[str]
    # Plain BM25 on topics in the collection's language, if the experiment has such topics.
    monolingual: System | None
    baseline: System
    plotted: System

    def languages_of(self, system: System) -> list[str]:
        if system.run:
            whole = MEAN if len(self.languages) > 1 else self.languages[0]
            return [whole if code == ANY_LANGUAGE else code for code in system.run]
        return [self.collection_language] if system.queries == "monolingual" else self.languages

    def is_partial(self, system: System) -> bool:
        """Whether it is an outside run in only some languages, whose mean compares with nothing."""
        languages = set(self.languages_of(system))
        return languages not in ({MEAN}, {self.collection_language}, set(self.languages))


def table_rows(recipe: ExperimentRecipe, language: str, plugins: Plugins, path: StrPath) -> Rows:
    """`language` is the collection's, and `path` the recipe's, for messages."""
    for code in recipe.topics.files:
        if code != language and code not in recipe.translators:
            problem = f"the index is in '{language}', and translators has no '{code}'"
            raise InputError(f"topics.files.{code}: {problem}", path)

    def completed(system: System) -> System:
        try:
            return _completed(system, recipe, language, plugins)
        except InputError as error:
            raise InputError(f"systems: '{system.name}': {error}", path) from None

    def row(**keys: Any) -> System:
        return completed(System(**keys))

    systems, sweeps = [], {}
    for listed in recipe.systems or map(Row.model_validate, _usual(recipe)):
        points = list(map(completed, listed.named_points()))
        if points[0].choose:
            name = listed.points[0].name
            sweeps[name] = Sweep(points, listed.labels)
            points = [points[0].model_copy(update={"name": name})]
        systems += points

    monolingual = baseline = None
    if recipe.translators:
        baseline = _include(systems, row(name=FirstBest.name, strategy=FirstBest.name))
    if language in recipe.topics.files:
        name = "English" if language == "en" else "monolingual"
        monolingual = _include(systems, row(name=name, queries="monolingual"))
        feedback = row(name=f"{name} with feedback", queries="monolingual", strategy=Default.name)
        _include(systems, feedback, systems.index(monolingual) + 1)
        for system in list(systems) if recipe.translators else ():
            if system.neural and system.translates and not system.choose:
                _include(systems, _monolingual_twin(system, name), systems.index(system) + 1)
    for group in (systems, *(sweep.points for sweep in sweeps.values())):
        _check_names(group, path)

    baseline = _named(systems, recipe.baseline, "baseline", path) or baseline or monolingual
    assert baseline is not None
    plotted = _named(systems, recipe.plot, "plot", path) or max(
        reversed(systems),
        key=lambda s: (
            s != baseline and not s.run,
            s.name == Default.name,
            s.queries == ("translated" if recipe.translators else "monolingual"),
        ),
    )
    languages = list(recipe.translators) or [language]
    rows = Rows(systems, sweeps, language, languages, monolingual, baseline, plotted)
    for system in (baseline, plotted):
        if rows.is_partial(system):
            problem = f"'{system.name}' needs a run for each of {', '.join(languages)}"
            raise InputError(f"as the baseline or in the plot, {problem}", path)
    return rows


def _usual(recipe: ExperimentRecipe) -> list[dict[str, Any]]:
    bare = {"name": "default without feedback", "strategy": Default.name, "feedback": False}
    if not recipe.translators:
        return [bare]
    *others, last = ({"name": name, "strategy": name} for name in STRATEGIES)
    return [
        {"name": "untranslated", "queries": "untranslated"},
        *(row for row in others if recipe.reranker or row["name"] != Rerank.name),
        bare,
        last,
        {"name": "oracle", "queries": "oracle"},
    ]


def _completed(system: System, recipe: ExperimentRecipe, language: str, plugins: Plugins) -> System:
    """The row with the experiment's settings where it has none, after checking that it can run."""
    if system.run:
        if language in system.run and len(system.run) > 1 and language not in recipe.translators:
            raise InputError(f"give run.{language} a row of its own, as it is not translated")
        return system
    strategy = make_strategy(
        system.strategy, plugins, system.without, system.feedback, **system.feedback_settings
    )
    inherited = {"index": recipe.index, "k1": recipe.k1, "b": recipe.b}
    update: dict[str, Any] = {k: v for k, v in inherited.items() if dict(system)[k] is None}
    # Monolingual rows take the reranker too, so that they differ in nothing but translation.
    if strategy.uses_reranker and "reranker" not in system.model_fields_set:
        update["reranker"] = recipe.reranker
    if (strategy.ranker or system.neural) and "ranking_model" not in system.model_fields_set:
        update["ranking_model"] = recipe.ranking_model
    update["feedback"] = system.feedback and FEEDBACK in strategy.parts
    if system.feedback and "feedback" in system.model_fields_set and not update["feedback"]:
        raise InputError(f"the strategy '{strategy.name}' has no feedback")
    system = system.model_copy(update=update)
    if not system.reranker:
        strategy.check(None, None)
    for ranker in system.rankers:
        plugins.make(RANKER, ranker)
    if lacking := _lacking(system, recipe, language):
        raise InputError(f"needs {lacking}")
    return system


def _lacking(system: System, recipe: ExperimentRecipe, language: str) -> str | None:
    """What the row needs and the recipe does not give."""
    if system.queries == "monolingual" and language not in recipe.topics.files:
        return f"topics.files.{language}"
    if system.queries in ("oracle", "untranslated") and not recipe.translators:
        return "translators"
    methods = RECOVERY_PARTS.intersection(system.without)
    if methods and not (system.translates and recipe.translators):
        return f"a translator to go without '{min(methods)}'"
    if system.choose == "dev" and recipe.dev:
        monolingual = system.queries == "monolingual" or not recipe.translators
        if not ({language} if monolingual else recipe.translators.keys()) & recipe.dev.files.keys():
            return "dev topics in one of its languages"
    return None


def _monolingual_twin(system: System, language: str) -> System:
    """Neural ranking helps any query, so its gain must not be credited to translation."""
    plain = System(name="twin", queries="monolingual")
    update = {key: dict(plain)[key] for key in ("queries", "translators", "weights", "nbest")}
    without = [part for part in system.without if part not in RECOVERY_PARTS]
    update |= {"name": f"{language}, {system.name}", "without": without, "expect": {}}
    return system.model_copy(update=update)


def _include(systems: list[System], wanted: System, position: int = 0) -> System:
    """The listed system that does what `wanted` does; `wanted` is added if there is none."""
    for system in systems:
        if _method(system) == _method(wanted):
            return system
    systems.insert(position, wanted)
    return wanted


def _method(system: System) -> dict[str, object]:
    return {key: value for key, value in system if key not in ("name", "expect")}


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
