"""The shapes of the replies, for the type checker and for the OpenAPI description."""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

Highlights = Annotated[
    list[tuple[int, int]],
    Field(description="[start, end) in Unicode code points, ascending and not overlapping."),
]


class Problem(TypedDict):
    detail: str


class Shown(TypedDict):
    title: str
    title_highlights: Highlights
    snippet: str
    highlights: Highlights


class Hit(Shown):
    id: str
    score: float
    original: NotRequired[Annotated[Shown, Field(description="Present if translated.")]]


class Alternative(TypedDict):
    text: str
    score: Annotated[float, Field(description="The translator's total score.")]
    predicted_p10: Annotated[float | None, Field(description="Null without a reranker.")]
    features: NotRequired[dict[str, float | None]]


class Reading(TypedDict):
    language: str
    detected: bool
    translation: str
    untranslated: list[str]


class SearchReply(Reading):
    alternatives: list[Alternative]
    hits: list[Hit]
    offset: int
    more: Annotated[bool, Field(description="Whether a next page can be asked for.")]
    results_language: str
    timings: Annotated[dict[str, float], Field(description="Milliseconds.")]


class Group(TypedDict):
    weight: float
    alternatives: dict[str, float]


class Clause(TypedDict):
    required: list[list[str]]
    excluded: list[list[list[str]]]


class WeightedQuery(TypedDict):
    terms: dict[str, float]
    groups: list[Group]
    clauses: list[Clause]


class RewriteReply(Reading):
    query: WeightedQuery
    words: Annotated[dict[str, str], Field(description="A word for each stemmed term.")]
    opensearch: Annotated[dict[str, Any], Field(description="The body of a _search request.")]


class Document(TypedDict):
    id: str
    title: str
    text: str


class Language(TypedDict):
    code: str
    translated_results: bool


class Pair(TypedDict):
    sourceLang: str
    targetLang: str
    systemIds: list[str]


class Languages(TypedDict):
    collection_language: str
    documents: int
    languages: list[Language]
    pairs: list[Pair]


class Health(TypedDict):
    status: Literal["ok", "degraded"]
    workers: int
    workers_expected: int
    stale_workers: Annotated[int, Field(description="Those whose last reload failed.")]
    indexes: Annotated[list[str], Field(description="Checksums in use; two during a reload.")]
