"""`clir train`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from clir.cli.options import Encoding
from clir.errors import InputError
from clir.runtime.progress import log

commands = typer.Typer()


class SeveralPaths(TyperCommand):
    """Reads `--parallel A B` as `--parallel A --parallel B`, so that a shell's `*` works."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        option, has_value = "", False
        for argument in args:
            if argument.startswith("--"):
                option, has_value = argument.partition("=")[0], "=" in argument
            elif has_value and option in ("--parallel", "--monolingual"):
                spelt_out.append(option)
            else:
                has_value = True
            spelt_out.append(argument)
        return super().parse_args(ctx, spelt_out)


@commands.command(cls=SeveralPaths)
def train(
    source: Annotated[str, typer.Option(metavar="CODE", help="Language to translate, such as de.")],
    target: Annotated[str, typer.Option(metavar="CODE", help="Language to translate into.")],
    parallel: Annotated[
        list[Path], typer.Option(metavar="PATH...", help="Files or folders of parallel text.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to store the system.")],
    monolingual: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH...", help="Target-language text; a language model for each."),
    ] = None,
    tune: Annotated[
        Path | None, typer.Option(metavar="PAIRS", help="Tune the weights on these pairs.")
    ] = None,
    metric: Annotated[
        Literal["per", "bleu", "cder"] | None,
        typer.Option(help="What to tune to: per (the default) for queries, bleu for sentences."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the tuning.")] = 0,
    reverse: Annotated[
        bool, typer.Option("--reverse", help="The files have the target language first.")
    ] = False,
    order: Annotated[int, typer.Option(help="Order of the language models.")] = 5,
    phrase_length: Annotated[int, typer.Option(help="Most words in a phrase.")] = 7,
    singleton_length: Annotated[
        int, typer.Option(help="Most source words in a phrase pair that is seen only once.")
    ] = 2,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a phrase-based translator from parallel text."""
    if metric and not tune:
        raise InputError("--metric needs pairs to tune on; add --tune PAIRS")

    from clir.evaluate.translation import OBJECTIVES
    from clir.translate.phrases import PhraseSettings
    from clir.translate.train import Tuning, train_translator
    from clir.translation import QUERY, SENTENCE

    weights = SENTENCE if metric == "bleu" else QUERY
    system = train_translator(
        source,
        target,
        parallel,
        out,
        monolingual or (),
        tuning=Tuning(tune, OBJECTIVES[metric or "per"], weights, seed) if tune else None,
        order=order,
        phrases=PhraseSettings(phrase_length, singleton_length),
        reverse=reverse,
        encoding=encoding,
    )
    pairs, options = system.facts["pairs"], sum(system.facts["options"])
    log.info("Wrote %s: %s phrase pairs from %s pairs", out, f"{options:,}", f"{pairs:,}")
