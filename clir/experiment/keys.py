"""The keys of an experiment's recipe."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import xxhash
from pydantic import (
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from clir.bm25 import BM25
from clir.errors import InputError
from clir.evaluate.measure_names import parse_measures
from clir.evaluate.measures import is_count
from clir.experiment.sweeps import combinations
from clir.learn.folds import FOLDS, WHOLE_ID
from clir.limits import NBEST
from clir.neural.ranker import CROSS_DEPTH, MOST_DEPTH
from clir.plugins import Named
from clir.recipes.sections import (
    IndexPath,
    Method,
    ModelName,
    RecipePath,
    RecipePaths,
    Section,
    TranslatorPath,
    as_list,
)
from clir.recipes.topics import TopicSet
from clir.search.strategies.simple import FirstBest
from clir.translation import RETRIEVAL

# The language of an outside run that is given as one file.
ANY_LANGUAGE = ""
_LONGEST_SLUG = 120
_FEEDBACK_KEYS = {"feedback_documents", "feedback_terms", "feedback_weight"}


def _false_is_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Path | None:
    return None if value is False else validate(value)


def _by_language(value: Any) -> Any:
    return value if isinstance(value, dict) else {ANY_LANGUAGE: value}


class Neural(Section):
    vectors: RecipePath | None = None
    cross_encoder: ModelName | None = None
    cross_depth: int = Field(CROSS_DEPTH, ge=1, le=MOST_DEPTH)
    cross_multilingual: bool = False

    @model_validator(mode="after")
    def _keys_take_effect(self) -> Self:
        if not self.cross_encoder and (self.model_fields_set - {"vectors"} or not self.vectors):
            raise ValueError("name a cross_encoder, or only vectors")
        return self


class System(Section):
    """A row of the table, with one value for each setting."""

    name: str = Field(min_length=1, max_length=100)
    queries: Literal["translated", "monolingual", "untranslated", "oracle"] = "translated"
    strategy: Method = Named(FirstBest.name)
    rankers: Annotated[list[Method], BeforeValidator(as_list)] = []
    # TOML has no null, so `false` declines the experiment's reranker or ranking model.
    reranker: Annotated[RecipePath | None, WrapValidator(_false_is_none)] = None
    ranking_model: Annotated[RecipePath | None, WrapValidator(_false_is_none)] = None
    index: IndexPath | None = None
    k1: float | None = Field(default=None, ge=0)
    b: float | None = Field(default=None, ge=0, le=1)
    feedback: bool = True
    feedback_documents: int | None = None
    feedback_terms: int | None = None
    feedback_weight: float | None = None
    without: list[str] = []
    nbest: int = Field(default=20, ge=1, le=NBEST)
    weights: str = RETRIEVAL
    translators: dict[str, TranslatorPath] = {}
    neural: Neural | None = None
    # Somebody else's run, in place of all the settings above.
    run: Annotated[dict[str, RecipePath], BeforeValidator(_by_language)] = {}
    rewrite_ids: str | None = None
    choose: Literal["dev", "cross-validation"] | None = None
    expect: dict[str, float] = {}

    @property
    def slug(self) -> str:
        """The name, made fit for a file name and a run tag."""
        slug = "-".join(re.findall(r"\w+", self.name.lower().replace("=-", "=minus "))) or "system"
        if len(slug.encode()) <= _LONGEST_SLUG:
            return slug
        return f"{slug[: _LONGEST_SLUG // 4]}-{xxhash.xxh32_hexdigest(slug.encode())}"

    @property
    def translates(self) -> bool:
        return self.queries in ("translated", "oracle")

    @property
    def feedback_settings(self) -> dict[str, Any]:
        return self.model_dump(include=_FEEDBACK_KEYS, exclude_none=True)

    @model_validator(mode="after")
    def _keys_take_effect(self) -> Self:
        given = self.model_fields_set
        if self.run:
            if idle := given - {"name", "run", "rewrite_ids", "expect"}:
                raise ValueError(f"'{min(idle)}' has no effect on an outside run")
            return self
        if self.rewrite_ids:
            raise ValueError("rewrite_ids is for an outside run; or set topics.rewrite_ids")
        idle = set() if self.translates else {"translators", "weights", "nbest"}
        if self.queries == "oracle":
            idle = {"strategy", "rankers", "reranker", "ranking_model", "feedback", "neural"}
            idle |= _FEEDBACK_KEYS
        if idle & given:
            raise ValueError(f"'{min(idle & given)}' has no effect on {self.queries} queries")
        if self.queries == "translated" and "strategy" not in given:
            raise ValueError("name a strategy or a run, or set 'queries' for a reference row")
        return self


class Row(Section):
    """A row as the recipe has it. It is a sweep if any of its settings is a list."""

    points: list[System]
    # For each point, its value of every swept setting.
    labels: list[str]

    @model_validator(mode="before")
    @classmethod
    def _expanded(cls, row: Any) -> dict[str, Any]:
        if not isinstance(row, dict):
            raise ValueError(f"expected a table such as {{ name = ... }}, not {row!r}")
        points = combinations(row)
        if row.get("choose") and len(points) == 1:
            raise ValueError("choose needs a setting with a list of values")
        if row.get("expect") and len(points) > 1 and not row.get("choose"):
            raise ValueError("expect needs one row; add choose, or give each value a row")
        return {
            "points": [point.value for point in points],
            "labels": [", ".join(point.choices) for point in points],
        }

    def named_points(self) -> list[System]:
        return [
            point.model_copy(update={"name": f"{point.name} ({label})"}) if label else point
            for point, label in zip(self.points, self.labels, strict=True)
        ]


class DevTopics(TopicSet):
    # An n-best file translates only one set of topics.
    translators: dict[str, TranslatorPath] = {}


class ExperimentRecipe(Section):
    kind: Literal["experiment"]
    index: IndexPath
    topics: TopicSet
    dev: DevTopics | None = None
    translators: dict[str, TranslatorPath] = {}
    reranker: RecipePath | None = None
    ranking_model: RecipePath | None = None
    plugins: RecipePaths = []
    systems: list[Row] = []
    baseline: str | None = None
    plot: str | None = None
    measures: list[str] = Field(["P@10", "nDCG@10", "MAP"], min_length=1)
    test: Literal["wilcoxon", "t", "randomisation"] = "wilcoxon"
    depth: int = Field(1000, ge=10)
    k1: float = Field(BM25.k1, ge=0)
    b: float = Field(BM25.b, ge=0, le=1)
    folds: int = Field(FOLDS, ge=2, le=1000)
    need: re.Pattern[str] = WHOLE_ID
    tolerance: float = Field(0.005, ge=0)

    @property
    def points(self) -> list[System]:
        return [point for row in self.systems for point in row.points]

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
        for system in self.points:
            for language in system.translators.keys() - self.translators.keys():
                raise ValueError(f"'{system.name}' replaces translators.{language}, which is unset")
            for language in system.run.keys() - self.topics.files.keys() - {ANY_LANGUAGE}:
                raise ValueError(f"'{system.name}' has run.{language}, and topics.files has none")
            for measure in system.expect.keys() - set(self.measures):
                raise ValueError(f"'{system.name}' expects {measure}, which is not in measures")
            if system.choose == "dev" and not self.dev:
                raise ValueError(f"'{system.name}' is chosen on dev topics; add the table [dev]")
        return self
