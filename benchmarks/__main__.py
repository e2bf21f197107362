"""Run the named stages, or all of them, and print a Markdown table for each."""

import importlib
import logging
import pkgutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated

import typer

import benchmarks
from benchmarks import report
from benchmarks.harness import ROOT, Bench, Comparison, ProcessError
from clir.errors import ClirError
from clir.runtime.progress import log, stage

Stage = Callable[[Bench], Iterable[Comparison]]


def find_stages(names: list[str] | None) -> dict[str, Stage]:
    modules = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    stages = {}
    for name in names or [name for name in modules if name != "__main__"]:
        module = importlib.import_module(f"benchmarks.{name}") if name in modules else None
        if measure := getattr(module, "measure", None):
            stages[name] = measure
        elif names:
            raise typer.BadParameter(f"no stage {name!r}; there are {', '.join(find_stages(None))}")
    return stages


def main(
    data: Annotated[
        Path, typer.Option(envvar="CLIR_DATA", exists=True, help="The folder of corpora.")
    ],
    stages: Annotated[list[str] | None, typer.Argument(help="Default: all.")] = None,
    work: Annotated[
        Path, typer.Option(help="Where inputs, indexes and models are kept between runs.")
    ] = ROOT / "build" / "benchmarks",
    small: Annotated[bool, typer.Option("--small", help="Try out on tiny inputs.")] = False,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Build again the slow things kept from earlier runs.")
    ] = False,
) -> None:
    """Time each stage beside its peers."""
    chosen = find_stages(stages)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    bench = Bench(data.resolve(), work.resolve() / ("small" if small else ""), small, rebuild)
    bench.work.mkdir(parents=True, exist_ok=True)
    print(f"Measured on {report.hardware()}.", flush=True)
    failed = False
    for name, measure in chosen.items():
        comparisons = []
        try:
            with stage(f"Stage {name}"):
                for comparison in measure(bench):
                    comparisons.append(comparison)
        except (ProcessError, ClirError) as error:
            # The rows so far and the other stages are still worth having.
            log.error("Stage %s failed: %s", name, error)
            failed = True
        if comparisons:
            print(f"\n## {name}\n\n{report.table(comparisons).rstrip()}", flush=True)
    raise typer.Exit(failed)


if __name__ == "__main__":
    typer.run(main)
