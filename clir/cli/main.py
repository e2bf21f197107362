"""The `clir` program: gathers the commands, and turns errors into one line each."""

import atexit
import gc
import importlib
import io
import logging
import os
import pkgutil
import sys
from pathlib import Path
from typing import Annotated

import typer

import clir.cli
from clir.errors import ClirError

app = typer.Typer(
    help="Cross-lingual search: translate queries, retrieve with BM25, rerank and evaluate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# Command modules import the engines inside their functions, which keeps `--help` quick.
for module in pkgutil.iter_modules(clir.cli.__path__, "clir.cli."):
    if commands := getattr(importlib.import_module(module.name), "commands", None):
        app.add_typer(commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("clir", version("clir-toolkit"))
        raise typer.Exit


@app.callback()
def options(
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    log = logging.getLogger("clir")
    log.handlers = [logging.StreamHandler()]
    log.propagate = False
    log.setLevel(logging.DEBUG if debug else logging.WARNING if quiet else logging.INFO)


def _switches_first(arguments: list[str]) -> list[str]:
    """`--quiet` and `--debug` belong to the program, but may be typed after the command."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return sorted(arguments[:end], key=lambda a: a not in ("--quiet", "--debug")) + arguments[end:]


def _flush_output() -> None:
    """Meet a closed pipe or a full disk now. At exit, Python would report it in its own way."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # drops what is buffered
        raise


def main() -> None:
    # Collecting garbage during imports and at exit would take a fifth of a short command's time.
    gc.set_threshold(250_000)
    gc.callbacks.append(lambda *_: gc.set_threshold(50_000))  # shorter pauses after the first
    atexit.register(gc.freeze)
    if sys.stdout is None:  # started with standard output closed
        sys.stdout = Path(os.devnull).open("w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # data is UTF-8 whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="\n")
    try:
        try:
            app(_switches_first(sys.argv[1:]), prog_name="clir")
        finally:
            _flush_output()
    except BrokenPipeError:
        sys.exit(1)
    except (ClirError, OSError) as error:
        if logging.getLogger("clir").isEnabledFor(logging.DEBUG):
            raise
        named = isinstance(error, OSError) and error.filename
        sys.exit(f"clir: {error.filename}: {error.strerror}" if named else f"clir: {error}")  # type: ignore[union-attr]
