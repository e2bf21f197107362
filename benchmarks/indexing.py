"""From a JSONL file to an index on disk, in a fresh process, on all cores."""

from collections.abc import Iterator

from benchmarks import collection, peers
from benchmarks.harness import Bench, Comparison

_WARM_UP_DOCUMENTS = 100
_MOST_SIZE_RATIO = 1.25


def measure(bench: Bench) -> Iterator[Comparison]:
    size = collection.usual_size(bench)
    collection.index(bench, _WARM_UP_DOCUMENTS)
    ours = peers.build(peers.OURS, bench, size, reuse=False)
    others = {
        peer: peers.build(peer, bench, size, reuse=peer.slow_to_build and not bench.rebuild)
        for peer in peers.PEERS
    }
    if ours.disk_bytes and (theirs := others[peers.TANTIVY].disk_bytes):
        ratio = ours.disk_bytes / theirs
        outcome = "met" if ratio <= _MOST_SIZE_RATIO else "missed"
        note = f"{ratio:.2f} times tantivy's size, target {_MOST_SIZE_RATIO}: {outcome}"
        ours = ours._replace(note=note)
    yield Comparison(f"index {size:,} documents", ours, list(others.values()), target_ratio=2)
