"""`clir run`, `clir init` and `clir demo`: the commands that work on a workspace."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from clir.cli.options import PluginFiles
from clir.runtime.progress import log

commands = typer.Typer()


@commands.command()
def run(
    recipes: Annotated[list[Path], typer.Argument(metavar="RECIPE...", help="TOML recipes.")],
    check: Annotated[
        bool, typer.Option("--check", help="Fail unless the scores are those the recipe expects.")
    ] = False,
    plugins: PluginFiles = None,
) -> None:
    """Build a recipe and whatever it names that is stale, and print its results."""
    from clir.experiment.build import run_recipe

    for recipe in recipes:
        print(run_recipe(recipe, check=check, plugins=plugins or ()), flush=True)


@commands.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Lay out a workspace with the sample and the recipes. No file is overwritten."""
    from clir.recipes.workspace import init_workspace

    for path in init_workspace(folder):
        log.warning("Kept your %s", path)
    log.info("Next: clir run %s", shlex.quote(str(folder / "runs" / "sample.toml")))


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("clir-demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then serve the search page.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Port for --serve.")] = 8000,
) -> None:
    """Train, index, rerank, evaluate and search on a small sample, offline."""
    from clir.experiment.demo import Demo

    sample = Demo(folder)
    print(sample.build(), sample.example(), sample.next_steps(), sep="\n", end="", flush=True)
    if serve:
        from clir.server import run as server
        from clir.server.settings import Settings

        translators = tuple(map(str, sample.translators))
        server.serve(
            Settings(
                index=str(sample.index),
                translators=translators,
                search={"reranker": str(sample.reranker)},
                port=port,
            )
        )
