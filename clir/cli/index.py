"""`clir index`."""

from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import Encoding
from clir.errors import InputError
from clir.runtime.progress import log

commands = typer.Typer()


@commands.command()
def index(
    out: Annotated[
        str, typer.Option(metavar="DIR", help="Folder of the index, or OpenSearch URL.")
    ],
    documents: Annotated[
        list[Path] | None, typer.Argument(metavar="DOCS...", help="Files or folders of documents.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="Language of the documents, such as de. Default: en.")
    ] = None,
    encoding: Encoding = "utf-8",
    append: Annotated[
        bool, typer.Option("--append", help="Add the documents to the index in DIR.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Append, overwriting documents of the same id.")
    ] = False,
    delete: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Delete this document from the index.")
    ] = None,
    delete_from: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Delete the ids in a file, one a line.")
    ] = None,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Rewrite an older release's index, to search faster.")
    ] = False,
    shards: Annotated[
        int | None, typer.Option(min=1, help="Shards of an OpenSearch index. Default: 1.")
    ] = None,
) -> None:
    """Build a BM25 index, or add, replace and delete its documents."""
    from clir.artefact import read_manifest
    from clir.formats.lines import read_lines
    from clir.index.build import build_index
    from clir.index.layout import KIND
    from clir.index.update import update_index, upgrade_index
    from clir.names import is_url

    if is_url(out):
        from clir.index.opensearch.bulk import index_documents

        if append or replace or delete or delete_from or not documents:
            raise InputError("an OpenSearch index is built whole; name all its documents")
        count = index_documents(documents, out, language or "en", encoding, shards or 1)
        log.info("%s: %s", out, _count(count, "document"))
        return
    if shards:
        raise InputError("only an OpenSearch index has shards; give its URL as --out")
    ids = list(delete or ())
    if delete_from:
        ids += filter(None, (line.strip() for _, line in read_lines(delete_from, encoding)))
    if append or replace or delete or delete_from:
        if not (documents or delete or delete_from):
            raise InputError("name the files or folders of documents to add")
        update_index(
            documents or [], out, replace=replace, delete=ids, language=language, encoding=encoding
        )
    elif upgrade and not documents:
        upgrade_index(out)
    elif documents:
        build_index(documents, out, language or "en", encoding)
    else:
        raise InputError("name the files or folders of documents to index")
    facts = read_manifest(out, KIND)["facts"]
    log.info(
        "%s: %s, %s", out, _count(facts["documents"], "document"), _count(facts["terms"], "term")
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
