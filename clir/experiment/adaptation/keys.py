"""The recipe of an adaptation study: translation recipes that change step by step."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from clir.errors import InputError
from clir.evaluate.translation_scores import metric_name
from clir.recipes.sections import RecipePath, Section, as_list, check_recipe, filled
from clir.recipes.topics import TopicSet
from clir.recipes.translator.keys import TranslatorRecipe
from clir.runtime.files import StrPath

PLACEHOLDER = "{language}"
Names = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]


class Step(Section):
    """Its other keys replace those of the step before it, or of the one named by `after`."""

    model_config = ConfigDict(extra="allow")

    name: str
    after: str | None = None
    into: dict[str, dict[str, Any]] = {}  # keys for one target language only


class Retrieval(Section):
    index: RecipePath
    topics: dict[str, TopicSet] = Field(min_length=1)
    measures: Names = ["P@10"]
    strategies: Names = ["first-best"]


class Tests(Section):
    """What the systems of one language are scored on."""

    tests: dict[str, RecipePath]
    retrieval: Retrieval | None = None


class Direction(NamedTuple):
    name: str
    language: str
    tests: Tests
    recipes: dict[str, TranslatorRecipe]


class Study(Section):
    kind: Literal["adaptation"]
    languages: Annotated[list[Annotated[str, Field(pattern="^[a-z]+$")]], Field(min_length=1)]
    target: str = Field("en", pattern="^[a-z]+$")
    both_directions: bool = False
    translate: Literal["queries", "sentences"] = "queries"
    metrics: Names = ["BLEU", "1-PER"]
    tests: dict[str, Any] = Field(min_length=1)
    retrieval: dict[str, Any] | None = None
    steps: list[Step] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        earlier: set[str | None] = {None}
        for step in self.steps:
            if step.name in earlier:
                raise ValueError(f"two steps are called {step.name!r}")
            if step.after not in earlier:
                raise ValueError(f"after: no earlier step is called {step.after!r}")
            earlier.add(step.name)
        try:
            for metric in self.metrics:
                metric_name(metric)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    def directions(self, path: StrPath) -> Iterator[Direction]:
        """Every direction's recipes, checked, in the order that lets them share most."""
        for language in self.languages:
            for reverse in (False, True)[: 1 + self.both_directions]:
                source, target = (self.target, language) if reverse else (language, self.target)
                scored = {"tests": self.tests, "retrieval": None if reverse else self.retrieval}
                tests = check_recipe(filled(scored, PLACEHOLDER, language), Tests, path)
                table = {"kind": "translator", "source": source, "target": target}
                recipes = self._recipes(table | {"reverse": reverse}, language, path)
                yield Direction(f"{source}-{target}", language, tests, dict(recipes))

    def _recipes(
        self, table: dict[str, Any], language: str, path: StrPath
    ) -> Iterator[tuple[str, TranslatorRecipe]]:
        tables: dict[str, dict[str, Any]] = {}
        for step in self.steps:
            table = tables[step.after] if step.after else table
            table = table | (step.model_extra or {}) | step.into.get(table["target"], {})
            tables[step.name] = table
            try:
                yield (
                    step.name,
                    check_recipe(filled(table, PLACEHOLDER, language), TranslatorRecipe, path),
                )
            except InputError as error:
                raise InputError(f"step {step.name!r}: {error.problem}", path) from None
