"""`clir pool`."""

from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import Encoding
from clir.progress import log

commands = typer.Typer()


@commands.command()
def pool(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments so far.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...")],
    depth: Annotated[int, typer.Option(min=1, help="Documents to take from each ranking.")] = 10,
    encoding: Encoding = "utf-8",
) -> None:
    """List the unjudged top documents of some runs, as `topic TAB document`, for assessment."""
    from clir.evaluate.pool import pool
    from clir.formats.qrels import read_qrels
    from clir.formats.runs import read_run

    pairs = pool(read_qrels(qrels, encoding), (read_run(run, encoding) for run in runs), depth)
    print("".join(f"{topic}\t{document}\n" for topic, document in pairs), end="")
    log.info("%d documents to judge, for %d topics", len(pairs), len(dict(pairs)))
