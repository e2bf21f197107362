"""The recipe of an experiment, and the rows of the table that it asks for."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from clir.errors import InputError
from clir.evaluate.measure_names import parse_measures
from clir.evaluate.measures import is_count
from clir.limits import NBEST
from clir.recipes.index import IndexPath
from clir.recipes.sections import RecipePath, Section, TranslatorPath
from clir.recipes.topics import TopicSet
from clir.recipes.vectors import Neural
from clir.search.strategies import STRATEGIES
from clir.search.strategies.default import PARTS
from clir.translate.open import RETRIEVAL
from clir.translate.recover.recovery import METHODS

FIRST_BEST = "first-best"
DEFAULT = "default"
RECOVERY = "recovery"
# The parts that `without` takes from the translator; the others are the default strategy's.
TRANSLATOR_PARTS = METHODS | {RECOVERY}


def _false_is_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Path | None:
    return None if value is False else validate(value)


class System(Section):
    """A row of the table."""

    name: str = Field(min_length=1, max_length=100)
    queries: Literal["translated", "monolingual", "untranslated", "oracle"] = "translated"
    strategy: str = FIRST_BEST
    # TOML has no null, so `false` declines the experiment's reranker.
    reranker: Annotated[RecipePath | None, WrapValidator(_false_is_none)] = None
    feedback: bool = True
    without: list[str] = Field(default_factory=list)
    nbest: int = Field(default=20, ge=1, le=NBEST)
    weights: str = RETRIEVAL
    translators: dict[str, TranslatorPath] = Field(default_factory=dict)
    neural: Neural | None = None
    expect: dict[str, float] = Field(default_factory=dict)

    @property
    def slug(self) -> str:
        """The name, made fit for a file name and a run tag."""
        return "-".join(re.findall(r"\w+", self.name.lower())) or "system"

    @property
    def translates(self) -> bool:
        return self.queries in ("translated", "oracle")

    @property
    def uses_feedback(self) -> bool:
        return self.feedback and self.strategy == DEFAULT

    @field_validator("strategy")
    @classmethod
    def _known(cls, strategy: str) -> str:
        if strategy not in STRATEGIES:
            raise ValueError(f"unknown strategy {strategy!r}; choose from {', '.join(STRATEGIES)}")
        return strategy

    @field_validator("without")
    @classmethod
    def _known_parts(cls, parts: list[str]) -> list[str]:
        if unknown := set(parts) - (known := {*PARTS, *TRANSLATOR_PARTS}):
            choices = ", ".join(sorted(known))
            raise ValueError(f"unknown part {min(unknown)!r}; choose from {choices}")
        return parts

    @model_validator(mode="after")
    def _keys_take_effect(self) -> Self:
        idle = set() if self.translates else {"translators", "weights", "nbest"}
        if self.queries == "oracle":
            idle = {"strategy", "reranker", "feedback", "neural"}
        if given := sorted(idle & self.model_fields_set):
            raise ValueError(f"'{given[0]}' has no effect on {self.queries} queries")
        if self.queries == "translated" and "strategy" not in self.model_fields_set:
            raise ValueError("name a strategy, or set 'queries' for a reference row")
        if "feedback" in self.model_fields_set and self.feedback and self.strategy != DEFAULT:
            raise ValueError(f"only the strategy '{DEFAULT}' has feedback")
        return self


class ExperimentRecipe(Section):
    kind: Literal["experiment"]
    index: IndexPath
    topics: TopicSet
    translators: dict[str, TranslatorPath] = Field(default_factory=dict)
    reranker: RecipePath | None = None
    systems: list[System] = Field(default_factory=list)
    baseline: str | None = None
    plot: str | None = None
    measures: list[str] = Field(["P@10", "nDCG@10", "MAP"], min_length=1)
    depth: int = Field(1000, ge=10)
    k1: float = Field(0.9, ge=0)
    b: float = Field(0.4, ge=0, le=1)
    tolerance: float = Field(0.005, ge=0)

    @field_validator("measures")
    @classmethod
    def _averaged(cls, names: list[str]) -> list[str]:
        try:
            measures = list(parse_measures(names))
        except InputError as error:
            raise ValueError(str(error)) from error
        for name in measures:
            if is_count(name) or name.startswith("gm_"):
                raise ValueError(f"{name} is not a mean over topics; clir evaluate computes it")
        return measures

    @model_validator(mode="after")
    def _languages_agree(self) -> Self:
        for language in self.translators:
            if language not in self.topics.files:
                raise ValueError(f"translators.{language}: topics.files has no '{language}'")
        for system in self.systems:
            for language in system.translators.keys() - self.translators.keys():
                raise ValueError(f"'{system.name}' replaces translators.{language}, which is unset")
            for measure in system.expect.keys() - set(self.measures):
                raise ValueError(f"'{system.name}' expects {measure}, which is not in measures")
        return self
