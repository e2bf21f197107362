"""Comparisons as Markdown."""

import platform
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.harness import Comparison, Result
from clir.formats.tables import to_markdown
from clir.runtime.threads import thread_count

_HEADER = ("Work", "System", "Time", "Times clir's", "Peak memory", "On disk", "Note")


def table(comparisons: Iterable[Comparison]) -> str:
    return to_markdown(_HEADER, [row for comparison in comparisons for row in _rows(comparison)])


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = named[1] if named else platform.machine()
    return f"{thread_count()} cores of {processor}, Python {platform.python_version()}"


def verdict(comparison: Comparison) -> str:
    """The target, and whether our time meets it."""
    seconds = comparison.ours.seconds
    peers = [peer.seconds for peer in comparison.peers if peer.seconds is not None]
    checks = []
    if ratio := comparison.target_ratio:
        checks.append((f"{ratio:g}x", min(peers) / ratio if peers else None))
    if limit := comparison.target_seconds:
        checks.append((_time(limit), limit))
    return "; ".join(f"target {name}: {_outcome(seconds, most)}" for name, most in checks)


def _outcome(seconds: float | None, most: float | None) -> str:
    if seconds is None or most is None:
        return "not measured"
    return "met" if seconds <= most else "missed"


def _rows(comparison: Comparison) -> Iterator[list[str]]:
    ours = comparison.ours
    note = "; ".join(filter(None, (verdict(comparison), ours.note)))
    yield [comparison.work, *_cells(ours._replace(note=note), None)]
    for peer in sorted(comparison.peers, key=lambda peer: (peer.seconds is None, peer.seconds)):
        yield ["", *_cells(peer, ours.seconds)]


def _cells(result: Result, our_seconds: float | None) -> list[str]:
    system, seconds, peak, disk, note = result
    ratio = f"{seconds / our_seconds:.1f}" if seconds and our_seconds else ""
    return [system, _time(seconds) if seconds else "", ratio, _size(peak), _size(disk), note]


def _time(seconds: float) -> str:
    value, unit = (seconds * 1000, "ms") if seconds < 0.1 else (seconds, "s")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _size(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:,.{0 if size >= 1e7 else 1}f} MB"
