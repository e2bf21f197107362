"""`clir embed`."""

from pathlib import Path
from typing import Annotated

import typer

from clir.runtime.progress import log

commands = typer.Typer()


@commands.command()
def embed(
    index: Annotated[Path, typer.Option(metavar="DIR", help="An index made by clir index.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to store the vectors.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A sentence-transformers model. Default: all-MiniLM-L6-v2."
        ),
    ] = None,
    multilingual: Annotated[
        bool, typer.Option("--multilingual", help="Give the model queries untranslated.")
    ] = False,
    query_prompt: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Goes before queries. Default: the model's.")
    ] = None,
    passage_prompt: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Goes before documents. Default: the model's."),
    ] = None,
) -> None:
    """Store a vector for each document of an index, for `clir search --vectors`."""
    from clir.neural.models import ENCODER
    from clir.neural.vectors import build_vectors

    build_vectors(index, out, model or ENCODER, multilingual, query_prompt, passage_prompt)
    log.info("Wrote %s", out)
