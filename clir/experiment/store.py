"""The folder of an experiment: run files with their scores, kept until they are stale."""

import json
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import xxhash

import clir
from clir.errors import InputError
from clir.experiment.report import Outcome, Report
from clir.formats.tables import to_csv, to_latex, to_markdown
from clir.runtime.files import checksum, write_whole

SCORES = ".scores"
RENDERERS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


@cache
def _code_digest() -> str:
    """A changed strategy changes a run as surely as a changed setting does."""
    files = sorted(Path(clir.__file__).parent.rglob("*.py"))
    return xxhash.xxh3_64_hexdigest(" ".join(map(checksum, files)).encode())


def stamp(dependencies: list[Any]) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps([dependencies, _code_digest()]).encode())


def check_folder(folder: Path) -> None:
    if folder.is_file():
        raise InputError("is a file; refusing to overwrite it", folder)
    if folder.is_dir() and any(folder.iterdir()) and not (folder / SCORES).is_dir():
        raise InputError("holds files but no experiment; refusing to overwrite it", folder)


def claim_folder(folder: Path) -> None:
    (folder / SCORES).mkdir(parents=True, exist_ok=True)


def saved_outcome(run: Path, stamp: str) -> Outcome | None:
    """The scores of the run file, if it is whole and was made under this stamp."""
    with suppress(FileNotFoundError, ValueError):
        match json.loads(_record(run).read_bytes()):
            case [made_under, digest, scores, ranks] if (made_under, digest) == (
                stamp,
                checksum(run),
            ):
                return Outcome(scores, ranks)
    return None


def save_outcome(run: Path, stamp: str, outcome: Outcome) -> None:
    with write_whole(_record(run)) as out:
        json.dump([stamp, checksum(run), *outcome], out)


def _record(run: Path) -> Path:
    return run.parent / SCORES / f"{run.stem}.json"


def save_report(report: Report, folder: Path) -> None:
    """Write the tables and plots, unless they are there already."""
    texts = {folder / "by-topic.csv": to_csv(*report.by_topic())}
    tables = {"table": report.table(), "summary": report.summary()}
    if report.cross_validation:
        tables["cross-validation"] = report.cross_validation_table()
    for name, table in tables.items():
        for suffix, render in RENDERERS.items():
            texts[folder / f"{name}.{suffix}"] = render(*table)
    # Written last, and so a sign that the plots are up to date.
    texts[folder / SCORES / "plotted"] = stamp([report.rows.plotted.name, *texts.values()])
    stale = [p for p, text in texts.items() if not p.is_file() or p.read_bytes() != text.encode()]

    oracle = next((system for system in report.rows.systems if system.queries == "oracle"), None)
    changes, ranks = folder / "change-by-topic.png", folder / "oracle-rank.png"
    if stale or not changes.is_file() or (oracle and not ranks.is_file()):
        from clir.experiment.plots import plot_changes, plot_oracle_ranks

        plot_changes(report, changes)
        if oracle:
            plot_oracle_ranks(report, oracle, ranks)
    # An earlier version of the recipe may have left these, and they would mislead.
    if not oracle:
        ranks.unlink(missing_ok=True)
    if not report.cross_validation:
        for suffix in RENDERERS:
            (folder / f"cross-validation.{suffix}").unlink(missing_ok=True)
    for path in stale:
        with write_whole(path) as out:
            out.write(texts[path])
