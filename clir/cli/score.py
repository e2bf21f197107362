"""`clir score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import Encoding

commands = typer.Typer()


@commands.command()
def score(
    outputs: Annotated[
        list[str] | None,
        typer.Argument(help="Files with a translation a line. The first is the baseline."),
    ] = None,
    references: Annotated[
        list[Path] | None,
        typer.Option("--reference", "-r", help="A reference a line. Repeat for several."),
    ] = None,
    pairs: Annotated[
        Path | None, typer.Option(help="A test set of source texts and their references.")
    ] = None,
    translators: Annotated[
        list[str] | None,
        typer.Option("--translator", metavar="DIR", help="Translate the pairs, and score that."),
    ] = None,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="The pairs have the target language first.")
    ] = False,
    queries: Annotated[
        bool,
        typer.Option("--queries", help="Ignore case and tokenisation; use the query weights."),
    ] = False,
    metrics: Annotated[
        list[str] | None,
        typer.Option("--metric", "-m", help="BLEU, chrF, TER, PER or CDER. Default: all."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the bootstrap samples.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score translations, with 95% intervals and paired tests."""
    from clir.evaluate.translation_scores import METRICS
    from clir.experiment.score_translators import score_systems, score_table

    results = score_systems(
        outputs or (),
        translators or (),
        references=references or (),
        pairs=pairs,
        reverse=reverse,
        queries=queries,
        metrics=metrics or METRICS,
        seed=seed,
        encoding=encoding,
    )
    if as_json:
        print(json.dumps({name: result.as_json() for name, result in results.items()}, indent=1))
    else:
        print(score_table(results), end="")
