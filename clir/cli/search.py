"""`clir search` and `clir explain`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clir.cli.options import Encoding, RewriteIds, Split, TopicFields, TopicLanguage
from clir.cli.search_options import IndexOption, SearchSettings, with_search_options
from clir.errors import InputError

if TYPE_CHECKING:
    from clir.search.searcher import Searcher

commands = typer.Typer()

TranslatorOption = Annotated[
    str | None,
    typer.Option(
        "--translator",
        metavar="DIR",
        help="A system, moses.ini, n-best file, URL, hf:MODEL or plugin:NAME.",
    ),
]
Topics = Annotated[str | None, typer.Option("--topics", metavar="FILE", help="A topic file.")]


@commands.command()
@with_search_options
def search(
    index: IndexOption,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    translator: TranslatorOption = None,
    *,
    settings: SearchSettings,
    topics: Topics = None,
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="The run file to write.")] = None,
    hits: Annotated[
        int | None, typer.Option("--hits", "-k", help="Default: 10, or 1,000 for each topic.")
    ] = None,
    tag: Annotated[str, typer.Option(help="The run's name, in its last column.")] = "clir",
    fields: TopicFields = None,
    topic_language: TopicLanguage = None,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Search for one query (rank, id, score and title), or write a TREC run for topics."""
    if (query is None) == (topics is None) or (topics is None) != (out is None):
        raise InputError("give either a query, or --topics FILE and --out RUN")
    from clir.formats.runs import write_run
    from clir.formats.tables import one_line
    from clir.formats.topics import read_topics
    from clir.index.open import index_files
    from clir.names import is_name
    from clir.runtime.files import refuse_overwriting
    from clir.runtime.progress import log
    from clir.search.searcher import Searcher

    opening = partial(Searcher.open, index, translator, **settings)
    if topics is None or out is None:
        searcher = opening()
        result = searcher.search(query or "", 10 if hits is None else hits)
        if translator:
            log.info("Searched for: %s", one_line(result.rewrite.translation))
        for rank, hit in enumerate(result.hits, 1):
            document = searcher.retriever.document(hit.id)
            title = one_line(document.title or document.text[:100]) if document else ""
            print(f"{rank}\t{hit.id}\t{hit.score:.4f}\t{title}")
        return
    from clir.translate.names import parse_translator

    name = parse_translator(translator) if translator else None
    models = map(settings.get, ("reranker", "ranking_model", "vectors", "cross_encoder"))
    given = [*index_files(index), *(name.paths() if name else ()), *models]
    given += [*settings.get("plugins", ()), topics]
    inputs = [path for path in given if path and (is_name(path) or Path(path).exists())]
    refuse_overwriting(out, inputs)
    reading = partial(
        read_topics, topics, fields, encoding=encoding, rewrite_ids=rewrite_ids, split=split
    )
    searcher, texts = _with_topics(opening, reading, translator, topic_language)
    hits = 1000 if hits is None else hits
    recorded = searcher.settings | {"hits": hits, "translator": name and str(name), "split": split}
    recorded |= {"fields": fields, "topic_language": topic_language, "rewrite_ids": rewrite_ids}
    recorded |= {key: settings[key] for key in ("weights", "without") if key in settings}
    write_run(out, searcher.run(texts, hits), tag, settings=recorded, inputs=inputs)


@commands.command()
@with_search_options
def explain(
    index: IndexOption,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    translator: TranslatorOption = None,
    *,
    settings: SearchSettings,
    topics: Topics = None,
    topic: Annotated[
        str | None, typer.Option(metavar="ID", help="The query's id in --topics and --qrels.")
    ] = None,
    qrels: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judgments, to show the true P@10.")
    ] = None,
    documents: Annotated[
        list[str] | None,
        typer.Option("--document", metavar="ID", help="Explain this document beside the top ten."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    fields: TopicFields = None,
    topic_language: TopicLanguage = None,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show one query's hypotheses and terms, and why each document stands where it does."""
    if (query is None) == (topics is None):
        raise InputError("give either a query, or --topics FILE and --topic ID")
    if topic is None and (topics or qrels):
        raise InputError("name the topic with --topic ID")
    import json

    from clir.formats.qrels import read_qrels
    from clir.formats.topics import read_topics
    from clir.search.explain import explanation, render
    from clir.search.searcher import Searcher

    grades = None
    if qrels is not None and (grades := read_qrels(qrels, encoding).get(str(topic))) is None:
        raise InputError(f"has no judgments for topic {topic!r}", qrels)
    opening = partial(Searcher.open, index, translator, **settings)
    if topics is None:
        searcher = opening()
    else:
        reading = partial(
            read_topics, topics, fields, encoding=encoding, rewrite_ids=rewrite_ids, split=split
        )
        searcher, texts = _with_topics(opening, reading, translator, topic_language)
        if topic not in texts:
            raise InputError(f"has no topic {topic!r}", topics)
        query = texts[topic]
    facts = explanation(searcher, query or "", grades, documents or ())
    print(json.dumps(facts, ensure_ascii=False, indent=1) if as_json else render(facts))


def _with_topics(
    open_searcher: Callable[..., "Searcher"],
    read_topics: Callable[[str | None], dict[str, str]],
    translator: str | None,
    language: str | None,
) -> tuple["Searcher", dict[str, str]]:
    """Topics are by default in the translator's language, but an n-best file needs them first."""
    if translator and language is None:
        from clir.translate.names import parse_translator

        if not parse_translator(translator).needs_sources:
            searcher = open_searcher()
            assert searcher.translator
            return searcher, read_topics(searcher.translator.source_language or None)
    texts = read_topics(language)
    return open_searcher(sources=list(texts.values())), texts
