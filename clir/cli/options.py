"""Options that mean the same in every command that takes them."""

from typing import Annotated

import typer

Encoding = Annotated[
    str, typer.Option("--encoding", help="Encoding of the input, such as cp1250 or utf-16.")
]
TopicFields = Annotated[
    list[str] | None,
    typer.Option(
        "--fields", help="Topic fields that make the query, such as title,desc. Default: the title."
    ),
]
TopicLanguage = Annotated[
    str | None,
    typer.Option("--topic-language", help="Language to take from a multilingual topic file."),
]
RewriteIds = Annotated[
    str | None,
    typer.Option(
        "--rewrite-ids",
        metavar="PATTERN=NEW",
        help="Rewrite topic ids by a regular expression: '^0+=' or 'clef2015.test=qtest'.",
    ),
]
Split = Annotated[
    str | None,
    typer.Option("--split", help="Split of a BEIR collection: train, dev, test or all."),
]
PluginFiles = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="FILE", help="A Python file of your own methods, to be run."),
]
