"""`clir search` and `clir explain`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from clir.cli.options import Encoding, RewriteIds, Split, TopicFields, TopicLanguage
from clir.errors import InputError
from clir.search.strategies import STRATEGIES

if TYPE_CHECKING:
    from clir.search.searcher import Searcher

commands = typer.Typer()

IndexOption = Annotated[
    str, typer.Option("--index", metavar="DIR", help="An index, Lucene index or OpenSearch URL.")
]
TranslatorOption = Annotated[
    str | None,
    typer.Option(
        "--translator", metavar="DIR", help="A system, moses.ini, n-best file, URL or hf:MODEL."
    ),
]
RerankerOption = Annotated[
    str | None, typer.Option("--reranker", metavar="DIR", help="A trained reranker.")
]
StrategyOption = Annotated[
    str | None,
    typer.Option(
        "--strategy",
        metavar="NAME",
        help=f"{', '.join(STRATEGIES)}. With no translator or reranker: plain BM25.",
    ),
]
Feedback = Annotated[bool, typer.Option(help="Expand the default strategy's query from its hits.")]
Nbest = Annotated[int, typer.Option(help="Hypotheses to consider.")]
Topics = Annotated[str | None, typer.Option("--topics", metavar="FILE", help="A topic file.")]
K1 = Annotated[float, typer.Option("--k1", help="BM25's saturation of term frequency.")]
B = Annotated[float, typer.Option("--b", help="BM25's length normalisation.")]


@commands.command()
def search(
    index: IndexOption,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    translator: TranslatorOption = None,
    reranker: RerankerOption = None,
    strategy: StrategyOption = None,
    feedback: Feedback = True,
    topics: Topics = None,
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="The run file to write.")] = None,
    hits: Annotated[
        int | None, typer.Option("--hits", "-k", help="Default: 10, or 1,000 for each topic.")
    ] = None,
    nbest: Nbest = 20,
    k1: K1 = 0.9,
    b: B = 0.4,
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
    if not cross_encoder and (cross_depth is not None or cross_multilingual):
        raise InputError("--cross-depth and --cross-multilingual need --cross-encoder MODEL")
    from clir.formats.runs import write_run
    from clir.formats.tables import one_line
    from clir.formats.topics import read_topics
    from clir.index.open import engine_settings, index_files, open_retriever
    from clir.names import is_name, pool_members, without_secrets
    from clir.runtime.files import refuse_overwriting
    from clir.runtime.progress import log
    from clir.search.searcher import Searcher

    retriever, neural = open_retriever(index, k1, b), None
    if vectors or cross_encoder:
        from clir.neural.ranker import DEPTH, NeuralRanker

        depth = DEPTH if cross_depth is None else cross_depth
        neural = NeuralRanker.open(vectors, cross_encoder, depth, cross_multilingual)
    models = (retriever, translator, reranker, strategy, feedback)
    opening = partial(Searcher.open, *models, nbest=nbest, neural=neural)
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
    translators = pool_members(translator or "") or [translator or ""]
    given = (*index_files(index), *translators, reranker, vectors, cross_encoder, topics)
    inputs = [path for path in given if path and (is_name(path) or Path(path).exists())]
    refuse_overwriting(out, inputs)
    reading = partial(
        read_topics, topics, fields, encoding=encoding, rewrite_ids=rewrite_ids, split=split
    )
    searcher, texts = _with_topics(opening, reading, translator, topic_language)
    hits = 1000 if hits is None else hits
    settings = searcher.settings | {"hits": hits, "k1": k1, "b": b, "split": split}
    settings |= {"translator": translator and without_secrets(translator)}
    settings |= {"fields": fields, "topic_language": topic_language, "rewrite_ids": rewrite_ids}
    settings |= engine_settings(searcher.retriever)
    write_run(out, searcher.run(texts, hits), tag, settings=settings, inputs=inputs)


@commands.command()
def explain(
    index: IndexOption,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]")] = None,
    translator: TranslatorOption = None,
    reranker: RerankerOption = None,
    strategy: StrategyOption = None,
    feedback: Feedback = True,
    topics: Topics = None,
    topic: Annotated[
        str | None, typer.Option(metavar="ID", help="The query's id in --topics and --qrels.")
    ] = None,
    qrels: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judgments, to show the true P@10.")
    ] = None,
    nbest: Nbest = 20,
    k1: K1 = 0.9,
    b: B = 0.4,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    fields: TopicFields = None,
    topic_language: TopicLanguage = None,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Show one query's hypotheses with their features and their predicted and true P@10."""
    if (query is None) == (topics is None):
        raise InputError("give either a query, or --topics FILE and --topic ID")
    if topic is None and (topics or qrels):
        raise InputError("name the topic with --topic ID")
    import json

    from clir.formats.qrels import read_qrels
    from clir.formats.topics import read_topics
    from clir.index.open import open_retriever
    from clir.search.explain import explanation, render
    from clir.search.searcher import Searcher

    grades = None
    if qrels is not None and (grades := read_qrels(qrels, encoding).get(str(topic))) is None:
        raise InputError(f"has no judgments for topic {topic!r}", qrels)
    models = (open_retriever(index, k1, b), translator, reranker, strategy, feedback)
    opening = partial(Searcher.open, *models, nbest=nbest)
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
    facts = explanation(searcher, query or "", grades)
    print(json.dumps(facts, ensure_ascii=False, indent=1) if as_json else render(facts))


def _with_topics(
    open_searcher: Callable[..., "Searcher"],
    read_topics: Callable[[str | None], dict[str, str]],
    translator: str | None,
    language: str | None,
) -> tuple["Searcher", dict[str, str]]:
    """Topics are by default in the translator's language, but an n-best file needs them first."""
    if translator and language is None:
        from clir.names import pool_members
        from clir.translate.open import is_nbest_file

        if not any(map(is_nbest_file, pool_members(translator) or [translator])):
            searcher = open_searcher()
            assert searcher.translator
            return searcher, read_topics(searcher.translator.source_language)
    texts = read_topics(language)
    return open_searcher(sources=list(texts.values())), texts
