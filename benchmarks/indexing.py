"""From a JSONL file to an index on disk, in a fresh process, on all cores."""

from collections.abc import Iterator

from benchmarks import collection, peers
from benchmarks.harness import Bench, Comparison, Result
from clir.runtime.files import checksum

_WARM_UP_DOCUMENTS = 100
_MOST_SIZE_RATIO = 1.25
_REPEATS = 3


def measure(bench: Bench) -> Iterator[Comparison]:
    size = collection.usual_size(bench)
    collection.index(bench, _WARM_UP_DOCUMENTS)
    checksum(collection.documents(bench, size))  # so that nobody reads it from a cold disk
    ours = _fastest(peers.OURS, bench, size)
    others = {
        peer: peers.build(peer, bench, size, reuse=not bench.rebuild)
        if peer.slow_to_build
        else _fastest(peer, bench, size)
        for peer in peers.PEERS
    }
    if ours.disk_bytes and (theirs := others[peers.TANTIVY].disk_bytes):
        ratio = ours.disk_bytes / theirs
        outcome = "met" if ratio <= _MOST_SIZE_RATIO else "missed"
        note = f"{ratio:.2f} times tantivy's size, target {_MOST_SIZE_RATIO}: {outcome}"
        ours = ours._replace(note=note)
    yield Comparison(f"index {size:,} documents", ours, list(others.values()), target_ratio=2)


def _fastest(engine: peers.Engine, bench: Bench, size: int) -> Result:
    builds = (peers.build(engine, bench, size, reuse=False) for _ in range(_REPEATS))
    return min(builds, key=lambda result: result.seconds or 0)
