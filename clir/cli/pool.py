"""`clir pool`."""

from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import Encoding, RewriteIds, Split
from clir.runtime.progress import log

commands = typer.Typer()
NO_JUDGMENTS = "none"


@commands.command()
def pool(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments so far, or 'none'.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...")],
    depth: Annotated[int, typer.Option(min=1, help="Documents to take from each ranking.")] = 10,
    rewrite_ids: RewriteIds = None,
    split: Split = None,
    encoding: Encoding = "utf-8",
) -> None:
    """List the unjudged top documents of some runs, as `topic TAB document`, for assessment."""
    from clir.evaluate.pool import pool
    from clir.formats.qrels import read_qrels
    from clir.formats.runs import read_run
    from clir.formats.topic_ids import check_shared_topics, rewrite_topic_ids

    judged = read_qrels(qrels, encoding, split=split) if str(qrels) != NO_JUDGMENTS else {}

    def read(path: Path) -> dict[str, dict[str, float]]:
        run = rewrite_topic_ids(read_run(path, encoding), rewrite_ids)
        check_shared_topics(judged, run, str(path))
        return run

    pairs = pool(judged, map(read, runs), depth)
    print("".join(f"{topic}\t{document}\n" for topic, document in pairs), end="")
    log.info("%d documents to judge, for %d topics", len(pairs), len(dict(pairs)))
