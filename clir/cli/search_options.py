"""The options of `Searcher.open`, which `search`, `explain` and `serve` all take."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from clir.cli.options import PluginFiles

IndexOption = Annotated[
    str, typer.Option("--index", metavar="DIR", help="An index, Lucene index or OpenSearch URL.")
]
SearchSettings = dict[str, Any]


def _options(
    reranker: Annotated[str | None, typer.Option(metavar="DIR", help="A trained reranker.")] = None,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="first-best, rerank, merge, structured, default, or a plug-in's."
            " With no translator or reranker: plain BM25.",
        ),
    ] = None,
    rankers: Annotated[
        list[str] | None,
        typer.Option("--ranker", metavar="NAME", help="Reorder the hits; repeat for several."),
    ] = None,
    ranking_model: Annotated[
        str | None, typer.Option(metavar="DIR", help="Rank by this model, not the shipped one.")
    ] = None,
    plugins: PluginFiles = None,
    feedback: Annotated[
        bool, typer.Option(help="Expand the default strategy's query from its hits.")
    ] = True,
    feedback_documents: Annotated[
        int | None, typer.Option(help="Hits that feedback reads.")
    ] = None,
    feedback_terms: Annotated[int | None, typer.Option(help="Terms that feedback adds.")] = None,
    feedback_weight: Annotated[float | None, typer.Option(help="Their weight in all.")] = None,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="Leave out a part of the strategy or of word recovery."),
    ] = None,
    nbest: Annotated[int, typer.Option(help="Hypotheses to consider.")] = 20,
    weights: Annotated[
        str, typer.Option(metavar="NAME", help="The translator's set of weights.")
    ] = "retrieval",
    k1: Annotated[
        float | None,
        typer.Option("--k1", help="BM25's saturation of term frequency. Default: 0.9."),
    ] = None,
    b: Annotated[
        float | None, typer.Option("--b", help="BM25's length normalisation. Default: 0.4.")
    ] = None,
    vectors: Annotated[
        str | None, typer.Option(metavar="DIR", help="Add dense retrieval; see clir embed.")
    ] = None,
    cross_encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Rerank the top documents with this model.")
    ] = None,
    cross_depth: Annotated[
        int | None, typer.Option(help="Documents that the cross-encoder reads. Default: 20.")
    ] = None,
    cross_multilingual: Annotated[
        bool, typer.Option("--cross-multilingual", help="Give it the query untranslated.")
    ] = False,
) -> None:
    """Only its signature is used."""


def with_search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Puts the options in place of the command's parameter `settings`, which gets their values."""
    shared = inspect.signature(_options).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in shared}
        command(settings={k: v for k, v in given.items() if v is not None}, **arguments)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, own in inspect.signature(command).parameters.items()
        for each in (shared.values() if name == "settings" else [own])
    ]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
