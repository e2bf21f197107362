"""The folder of an experiment: run files with their scores, kept until they are stale."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash

from clir.errors import InputError
from clir.experiment.report import Outcome, Report
from clir.formats.tables import to_csv, to_latex, to_markdown
from clir.rank.model import SHIPPED
from clir.runtime.files import checksum, write_whole
from clir.runtime.source_code import code_digest

SCORES = ".scores"
RENDERERS = {"csv": to_csv, "md": to_markdown, "tex": to_latex}


def stamp(dependencies: list[Any]) -> str:
    """A changed strategy changes a run as surely as a changed setting does."""
    code = code_digest("clir.experiment.run"), checksum(SHIPPED)
    return xxhash.xxh3_64_hexdigest(json.dumps([dependencies, code]).encode())


def run_path(folder: Path, slug: str, language: str) -> Path:
    return folder / f"{slug}.{language}.run"


def sweep_path(folder: Path, slug: str, split: str, language: str) -> Path:
    """Where the run of one point of a sweep is kept, apart from those that are reported."""
    return run_path(folder / "sweeps", f"{slug}.{split}", language)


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
    claim_folder(folder)
    texts = {folder / "by-topic.csv": to_csv(*report.by_topic().cells())}
    for name, table in report.tables().items():
        for suffix, render in RENDERERS.items():
            if table.records:
                texts[folder / f"{name}.{suffix}"] = render(*table.cells())
            else:  # an earlier version of the recipe may have left it, and it would mislead
                (folder / f"{name}.{suffix}").unlink(missing_ok=True)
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
    if not oracle:
        ranks.unlink(missing_ok=True)
    for path in stale:
        with write_whole(path) as out:
            out.write(texts[path])
